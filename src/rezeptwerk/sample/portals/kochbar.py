"""Imitates Kochbar: capped listings with masked links, Nuxt state, and the name before the amount."""

import re
from collections.abc import Sequence
from functools import partial
from html import escape

from rezeptwerk.sample.portals import listings, site
from rezeptwerk.sample.portals.site import SampleSite, ServedPage, tag
from rezeptwerk.sample.records import SampleRecipe

LISTING = "/rezepte/alle-rezepte.html"


def build(base_url: str, recipes: Sequence[SampleRecipe]) -> SampleSite:
    # Each page links to the next recipe of its course, so the links alone do not lead everywhere.
    pages: dict[str, ServedPage] = {}
    for path in sorted({_category_path(recipe) for recipe in recipes}):
        course = [recipe for recipe in recipes if _category_path(recipe) == path]
        pages |= {
            _path(one): _recipe_page(one, other)
            for one, other in zip(course, [*course[1:], course[0]], strict=True)
        }
    pages["/kochen/"] = site.text_page("Kochen", "/kochen/", sorted(set(map(_category_path, recipes))))
    pages["/"] = site.text_page("Startseite", "/", [LISTING])
    pages["/robots.txt"] = site.robots("/user/", "/suche")
    return SampleSite(
        pages, r"/kbrezept/\d+_(\d+)/[\w/-]+\.jpg", site.photos_by_seed(recipes), partial(_listing, recipes)
    )


def _path(recipe: SampleRecipe) -> str:
    return f"/rezept/{recipe.id}/{recipe.slug}.html"


def _category_path(recipe: SampleRecipe) -> str:
    return f"/kochen/{re.sub('[^a-z]', '', recipe.course.lower())}.html"


def _listing(recipes: Sequence[SampleRecipe], target: str) -> ServedPage | None:
    """Render a listing that states no total. A page number past the end gives the first page again."""
    asked = re.fullmatch(r"([^?]+)(?:\?page=(\d{1,9}))?", target)
    hits = [recipe for recipe in recipes if asked and asked[1] in (LISTING, _category_path(recipe))]
    if asked and not hits and (topic := re.fullmatch(r"/rezepte/(\w+)\.html", asked[1])):
        hits = listings.search(recipes, topic[1])
    if not asked or not hits:
        return None
    pages, number = listings.pages_of(listings.newest_first(hits)), int(asked[2] or 1)
    teasers = (
        tag("div", recipe.title, "masked-url", **{"data-url": _path(recipe).replace("/", "|")})
        for recipe in pages[number - 1 if 0 < number <= len(pages) else 0]
    )
    return site.html_page("Rezepte", asked[1], "".join(teasers))


def _recipe_page(recipe: SampleRecipe, related: SampleRecipe) -> ServedPage:
    photos = [
        f"/kbrezept/{recipe.id}_{photo.seed}/1200x1200/{recipe.slug.lower()}-rezept.jpg"
        for photo in recipe.photos
    ]
    tables = "".join(
        f"<table>{tag('caption', group) if group else ''}"
        f"{''.join('<tr>' + site.tags('td', (line.description, line.quantity)) + '</tr>' for line in lines)}"
        "</table>"
        for group, lines in site.grouped_lines(recipe)
    )
    method = "".join(
        (tag("h3", heading) if heading else "") + site.tags("p", steps)
        for heading, steps in _step_groups(recipe)
    )
    body = (
        f'{tag("h1", recipe.title)}<div class="jt-gallery">{site.pictures(photos)}</div>'
        f'<div class="jt-ingredients">{tables}</div>{method}{_state(recipe, photos)}'
        f"<aside>{tag('a', 'Das passt dazu', href=_path(related))}</aside>"
    )
    described = site.schema_recipe(
        recipe,
        _path(recipe),
        name=f"{recipe.title} - von {site.AUTHOR}" if recipe.published >= "2025" else recipe.title,
        image=photos[0] if photos else None,
        recipeYield=f"{recipe.servings} servings",
        # A heading passes for a step here.
        recipeInstructions=[
            {"@type": "HowToStep", "text": text}
            for heading, steps in _step_groups(recipe)
            for text in (heading, *steps)
            if text
        ],
    )
    title = f"{recipe.title} - Rezept mit Bild"
    head = f'<meta property="og:title" content="{escape(title)}">{site.script(described)}'
    return site.html_page(title, _path(recipe), body, head=head)


def _step_groups(recipe: SampleRecipe) -> list[tuple[str | None, tuple[str, ...]]]:
    if not any(line.group for line in recipe.lines) or len(recipe.steps) < 3:
        return [(None, recipe.steps)]
    return [(None, recipe.steps[:2]), ("Fertigstellen", recipe.steps[2:])]


def _state(recipe: SampleRecipe, photos: Sequence[str]) -> str:
    groups = [
        {
            "name": group,
            "ingredients": [
                {"name": line.description, "amount": line.amount, "unit": line.unit} for line in lines
            ],
        }
        for group, lines in site.grouped_lines(recipe)
    ]
    details = {
        "id": recipe.id,
        "name": recipe.title,
        "numberOfPersons": recipe.servings,
        "ingredientGroups": groups,
        "stepGroups": [
            {"title": heading, "steps": [{"text": step} for step in steps]}
            for heading, steps in _step_groups(recipe)
        ],
        "images": [{"url": url, "isCategoryImage": False, "isVideoImage": False} for url in photos],
    }
    return site.nuxt_state({f"RecipeDetail_{recipe.id}": details})
