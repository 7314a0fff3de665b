"""Imitates Chefkoch: capped listings and a search, Nuxt state, and JSON-LD without groups."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from rezeptwerk.sample.portals import listings, site
from rezeptwerk.sample.portals.site import SampleSite, ServedPage, tag
from rezeptwerk.sample.records import SampleLine, SampleRecipe

TAG_LISTING = "/rs/s0t21/Rezepte.html"
PAID_RECIPE = "/rezepte/1/Nur-mit-Abo.html"


def build(base_url: str, recipes: Sequence[SampleRecipe]) -> SampleSite:
    pages = {_path(recipe): _recipe_page(recipe) for recipe in recipes}
    pages["/"] = site.text_page("Startseite", "/", ["/rs/s0o6/Rezepte.html", TAG_LISTING])
    pages["/robots.txt"] = site.robots("/rezepte/*?*", "/rs/s0t*", "/rezeptbilder/", "/user/profil/")
    return SampleSite(
        pages,
        r"/rezepte/\d+/bilder/(\d+)/[\w-]+/[\w-]+\.jpg",
        site.photos_by_seed(recipes),
        partial(_listing, recipes),
    )


def _path(recipe: SampleRecipe) -> str:
    return f"/rezepte/{recipe.id}/{recipe.slug}.html"


def _listing(recipes: Sequence[SampleRecipe], target: str) -> ServedPage | None:
    """Render a listing whose pager has no links, and whose total counts a paid recipe.

    Past the end it gives 404.
    """
    if not (asked := re.fullmatch(r"/rs/s(\d{1,9})(o6)?/(?:([^/]+)/)?Rezepte\.html", target)):
        return None
    number, words = int(asked[1]), unquote_plus(asked[3] or "")
    hits = listings.search(listings.newest_first(recipes) if asked[2] else recipes, words)
    if number >= len(pages := listings.pages_of(hits)):
        return None
    cards = (tag("a", recipe.title, "ds-recipe-card__link", href=_path(recipe)) for recipe in pages[number])
    body = tag("h1", f"{len(hits) + (not words)} Rezepte")
    body += "".join(f'<div class="ds-recipe-card">{card}</div>' for card in cards)
    if not words and not number:
        paid = tag("a", "Nur mit Abo", href=PAID_RECIPE)
        body += f'<div class="ds-recipe-card" data-vars-payed-content-type="plus_recipe">{paid}</div>'
    return site.html_page("Rezepte", target, body + tag("a", "Nach Stichwort", href=TAG_LISTING))


def _recipe_page(recipe: SampleRecipe) -> ServedPage:
    photos = [
        f"/rezepte/{recipe.id}/bilder/{photo.seed}/<format>/{recipe.slug.lower()}.jpg"
        for photo in recipe.photos
    ]
    slides = site.pictures(photo.replace("<format>", "crop-640x360") for photo in photos)
    tables = "".join(
        f'<table class="ds-ingredients-table">{_heading(group)}'
        f"<tbody>{''.join(map(_row, lines))}</tbody></table>"
        for group, lines in site.grouped_lines(recipe)
    )
    body = (
        f'{tag("h1", recipe.title)}<div class="ds-slider ds-slider--image">{slides}</div>'
        f'<section class="recipe-ingredients">{tables}</section>{site.tags("p", recipe.steps)}'
        f"{tag('a', 'Für zwei', href=f'{_path(recipe)}?portionen=2')}{_state(recipe, photos)}"
    )
    head = site.script(_json_ld(recipe, photos[0].replace("<format>", "crop-960x540") if photos else None))
    return site.html_page(f"{recipe.title} von {site.AUTHOR}", _path(recipe), body, head=head)


def _heading(group: str | None) -> str:
    return f'<thead><tr><th colspan="2">{tag("h3", group)}</th></tr></thead>' if group else ""


def _row(line: SampleLine) -> str:
    usage = tag("span", line.usage, "ds-ingredients-table__ingredient-properties") if line.usage else ""
    return (
        '<tr class="ds-ingredients-table__tr">'
        f"{tag('td', line.quantity, 'ds-ingredients-table__td ds-ingredients-table__td--first')}"
        '<td class="ds-ingredients-table__td">'
        f"{tag('span', line.food, 'ds-ingredients-table__ingredient-name')}{usage}</td></tr>"
    )


def _json_ld(recipe: SampleRecipe, photo: str | None) -> dict[str, Any]:
    steps = [{"@type": "HowToStep", "name": n, "text": step} for n, step in enumerate(recipe.steps, 1)]
    # Both forms of recent years occur: a plain Recipe, and a graph that refers to the photo.
    in_graph = recipe.published >= "2025"
    photo_id = {"@id": f"{_path(recipe)}#primaryimage"}
    described = site.schema_recipe(
        recipe,
        _path(recipe),
        name=f"{recipe.title} von {site.AUTHOR}" if in_graph else f"{recipe.title} - einfach und lecker",
        image=photo_id if photo and in_graph else photo,
        prepTime=f"P0DT0H{recipe.minutes}M",
        recipeIngredient=[
            f"{line.amount} {line.unit} {line.food}" + (f" ({line.usage})" if line.usage else "")
            for line in recipe.lines
        ],
        recipeInstructions=[{"@type": "HowToSection", "name": "Zubereitung", "itemListElement": steps}],
    )
    if not in_graph:
        return described
    images = [{"@type": "ImageObject", **photo_id, "url": photo}] if photo else []
    return {"@context": described.pop("@context"), "@graph": [described, *images]}


def _state(recipe: SampleRecipe, photos: Sequence[str]) -> str:
    groups = [
        {"header": group or " ", "ingredients": [_ingredient(line) for line in lines]}
        for group, lines in site.grouped_lines(recipe)
    ]
    details = {
        "id": recipe.id,
        "title": recipe.title,
        "servings": recipe.servings,
        "imageCount": len(photos),
        "previewImageUrlTemplate": photos[0] if photos else None,
        "isPlus": False,
        "instructions": "\n\n".join(recipe.steps),
        "ingredientGroups": groups,
    }
    images = [
        {"id": str(photo.seed), "urlTemplate": url} for photo, url in zip(recipe.photos, photos, strict=True)
    ]
    return site.nuxt_state({f"recipe-{recipe.id}-": details, f"images-{recipe.id}": images})


def _ingredient(line: SampleLine) -> dict[str, Any]:
    usage = f", {line.usage}" if line.usage else ""
    return {"name": line.food, "unit": line.unit, "amount": line.value, "usageInfo": usage}
