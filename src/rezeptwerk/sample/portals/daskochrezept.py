"""Imitates DasKochrezept: an empty search as its list, slugs as ids, and several crops of one photo."""

import re
from collections.abc import Sequence
from functools import partial
from urllib.parse import unquote_plus

from rezeptwerk.sample.portals import listings, site
from rezeptwerk.sample.portals.site import SampleSite, ServedPage, tag
from rezeptwerk.sample.records import SampleRecipe

STYLES = "/sites/daskochrezept.de/files/styles"
# A category page whose address looks like a recipe's.
CATEGORY = "/rezepte/suppen"


def build(base_url: str, recipes: Sequence[SampleRecipe]) -> SampleSite:
    pages = {_path(recipe): _recipe_page(recipe) for recipe in recipes}
    soups = [_path(recipe) for recipe in recipes if recipe.course == "Suppe"]
    pages[CATEGORY] = site.text_page("Suppen", CATEGORY, soups)
    pages["/"] = site.text_page("Startseite", "/", [CATEGORY])
    pages["/robots.txt"] = site.robots("/admin/", "/search/")
    return SampleSite(
        pages,
        rf"{STYLES}/\w+/public/rezepte/(\d+)\.jpg",
        site.photos_by_seed(recipes),
        partial(_search, recipes),
    )


def _path(recipe: SampleRecipe) -> str:
    return f"/rezepte/{recipe.id}"


def _search(recipes: Sequence[SampleRecipe], target: str) -> ServedPage | None:
    """Render a page of search results, counted from 0. Without a result it shows suggestions."""
    if not (asked := re.fullmatch(r"/suche\?search=([^&]*)(?:&page=(\d{1,9}))?", target)):
        return None
    hits, number = listings.search(recipes, unquote_plus(asked[1])), int(asked[2] or 0)
    pages = listings.pages_of(hits, max_pages=len(hits))
    body = tag("p", f"{len(hits)} Treffer")
    for recipe in pages[number] if number < len(pages) else recipes[:3]:
        body += tag("a", recipe.title, "teaser-search-result__title", href=_path(recipe))
    for other in range(len(pages)):
        body += tag("a", str(other + 1), "pager-item__inner", href=f"?search={asked[1]}&page={other}")
    return site.html_page("Suche", "/suche", body)


def _recipe_page(recipe: SampleRecipe) -> ServedPage:
    crops = [
        f"{STYLES}/{style}/public/rezepte/{photo.seed}.jpg?h={photo.seed:08x}&itok={style}"
        for photo in recipe.photos
        for style in ("169_xl", "43_l", "11_m")
    ]
    described = site.schema_recipe(
        recipe,
        _path(recipe),
        image={"@type": "ImageObject", "url": crops} if crops else None,
        recipeYield=[str(recipe.servings), f"{recipe.servings} Portionen"],
        recipeInstructions=list(recipe.steps),
    )
    graph = {"@context": described.pop("@context"), "@graph": [{"@type": "WebSite", "url": "/"}, described]}
    body = (
        f"{tag('h1', recipe.title)}{site.pictures(crops[:1])}"
        f"<ul>{site.tags('li', recipe.ingredients)}</ul><ol>{site.tags('li', recipe.steps)}</ol>"
    )
    return site.html_page(f"{recipe.title} | Rezept", _path(recipe), body, head=site.script(graph))
