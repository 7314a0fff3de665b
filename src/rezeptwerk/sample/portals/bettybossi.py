"""Imitates Betty Bossi: a sitemap for each language, Next.js state, and HTML in which every amount is NaN."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rezeptwerk.sample.portals import site
from rezeptwerk.sample.portals.site import SampleSite, ServedPage, tag
from rezeptwerk.sample.records import SampleLine, SampleRecipe


def build(base_url: str, recipes: Sequence[SampleRecipe]) -> SampleSite:
    pages = {_path(recipe): _recipe_page(recipe) for recipe in recipes}
    pages |= {path: site.text_page("Recette", path, language="fr") for path in map(_french_path, recipes)}
    sitemaps = {
        f"/sitemap-recipe-{language}.xml": {path(recipe): recipe.published for recipe in recipes}
        for language, path in (("de", _path), ("fr", _french_path))
    }
    pages |= {path: site.sitemap(base_url, changes) for path, changes in sitemaps.items()}
    pages["/sitemap.xml"] = site.sitemap(base_url, dict.fromkeys(sitemaps), index=True)
    pages["/"] = site.text_page("Startseite", "/", map(_path, recipes[:5]))
    pages["/robots.txt"] = site.robots("/de/suche/", "/de/konto/", sitemap=f"{base_url}/sitemap.xml")
    return SampleSite(pages, r"/image/\d+/image_(\d+)/-[\w-]+", site.photos_by_seed(recipes))


def _path(recipe: SampleRecipe) -> str:
    return f"/de/rezepte/rezept/{recipe.slug.lower()}-{recipe.id}/"


def _french_path(recipe: SampleRecipe) -> str:
    return f"/fr/recettes/recette/recette-{recipe.id}/"


def _recipe_page(recipe: SampleRecipe) -> ServedPage:
    photos = [f"/image/{recipe.id}/image_{photo.seed}/-FJPG" for photo in recipe.photos]
    described = site.schema_recipe(
        recipe,
        _path(recipe),
        image=photos[0] if photos else None,
        cookTime=f"PT{recipe.minutes}M",
        totalTime=f"PT{recipe.minutes + 10}M",
        recipeYield=f"{recipe.servings} Personen",
        recipeCategory=", ".join(recipe.categories),
        recipeInstructions=[
            {"@type": "HowToStep", "name": f"Schritt {number}", "position": number, "text": step}
            for number, step in enumerate(recipe.steps, 1)
        ],
    )
    rows = "".join(
        tag("dt", line.description, "Ingredients_name")
        + tag("dd", f"NaN {line.unit}" if line.amount else "", "Ingredients_amount")
        for line in recipe.lines
    )
    body = (
        f"{tag('h1', recipe.title)}{site.pictures(photos[:1])}{tag('output', '0 Personen')}"
        f'<dl class="IngredientsSummary_ingredients">{rows}</dl>'
        f'<dl class="CookingInstructions_ingredients">{rows}</dl><ol>{site.tags("li", recipe.steps)}</ol>'
    ) + site.script(_state(recipe, photos), 'id="__NEXT_DATA__" type="application/json"')
    head = f'<link rel="alternate" hreflang="fr-ch" href="{_french_path(recipe)}">{site.script(described)}'
    page = site.html_page(f"{recipe.title} - Rezept", _path(recipe), body, head=head)
    return replace(page, content_type="text/html")


def _state(recipe: SampleRecipe, photos: Sequence[str]) -> dict[str, Any]:
    parts: list[dict[str, Any]] = [
        {
            "Titel": group or "",
            "Schritte": [{"Zutaten": [_ingredient(line) for line in lines], "Anleitungen": [], "Medien": []}],
        }
        for group, lines in site.grouped_lines(recipe)
    ]
    parts[-1]["Schritte"] += [{"Anleitungen": [{"Text": step}], "Medien": []} for step in recipe.steps]
    german = {
        "RezeptKopf": {"Titel": recipe.title, "Menge_1": recipe.servings, "Abostufe": "PUBLIC"},
        "Medien": [{"mdc_url": url} for url in photos],
        "Subrezepte": parts,
    }
    data = {"recipeId": int(recipe.id), "isPremium": False, "recipe": {"de": german}}
    advert = {"src": "/image/1/image_werbung/-FJPG"}
    return {"props": {"pageProps": {"recipeApiData": data, "teaser": advert}}}


def _ingredient(line: SampleLine) -> dict[str, Any]:
    upper = line.amount.partition("-")[2]
    return {
        "Menge": line.value or None,
        "Menge_max": float(upper) if upper else None,
        "Einheit": line.unit,
        "Zutat_pre_text": "",
        "Zutat": line.name,
        "Zutat_post_text": f", {line.note}" if line.note else "",
    }
