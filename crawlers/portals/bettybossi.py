"""Declares bettybossi.ch.

Its French pages hold the same recipes under the same ids, so only German paths count.
"""

import re
from dataclasses import replace

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.photos import absolute
from rezeptwerk.crawlers.extraction.markup.schema_org import Markup
from rezeptwerk.crawlers.extraction.portal_rules import (
    json_values,
    members,
    objects_with,
    with_groups,
)
from rezeptwerk.crawlers.portals.paging import PageInQuery
from rezeptwerk.crawlers.portals.portal import Portal


def _page_rule(markup: Markup, document: Document) -> Markup:
    recipe, language = markup.recipe, markup.recipe.language or "de"
    holder = next(objects_with("recipeApiData", json_values(document.scripts("id", "__next_data__"))), {})
    data = next(iter(members(holder, "recipeApiData")), {})
    state = next(iter(members(data.get("recipe"), language)), {})
    groups = [
        part.get("Titel")
        for part in members(state, "Subrezepte")
        for step in members(part, "Schritte")
        for _ in members(step, "Zutaten")
    ]
    recipe = with_groups(recipe, groups)
    media = (absolute(str(medium.get("mdc_url")), document.base_url) for medium in members(state, "Medien"))
    images = _photos([*recipe.images, *(url for url in media if url and "/image/" in url)])
    paid = markup.paid or data.get("isPremium") is True
    return replace(markup, recipe=replace(recipe, images=images), paid=paid)


def _photos(urls: list[str]) -> tuple[str, ...]:
    """Keep one URL for each photo. A photo is a folder here, and the last segment picks one of its crops."""
    photos: dict[str, str] = {}
    for url in urls:
        photos.setdefault(url.rpartition("/")[0] if re.search("/rdbimg/|/image_", url) else url, url)
    return tuple(photos.values())


PORTAL = Portal(
    name="bettybossi",
    host="www.bettybossi.ch",
    recipe_paths=(r"/de/rezepte/rezept/[^/]+-(\d+)/?", r"(?i)/de/Rezept/ShowRezept/(BB_[^/]+)-de/?"),
    known_size=5_218,
    sitemaps=("/sitemap-recipe-de.xml",),
    start_pages=("/de/rezepte/", "/"),
    listing_patterns=(r"^/de/rezepte/[^?]*(\?page=\d+)?$",),
    paging=PageInQuery(first=1),
    page_rule=_page_rule,
)
