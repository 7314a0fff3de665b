"""Declares kochbar.de. No sitemap is known. Topic lists lie beside the list of all recipes."""

import re
from dataclasses import replace

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.galleries import PHOTO_FILE, with_photos_on
from rezeptwerk.crawlers.extraction.markup.nuxt import NuxtState
from rezeptwerk.crawlers.extraction.markup.schema_org import Markup
from rezeptwerk.crawlers.extraction.portal_rules import (
    json_values,
    with_groups,
)
from rezeptwerk.crawlers.portals.paging import PageInQuery
from rezeptwerk.crawlers.portals.portal import Portal

PHOTO_PATHS = (re.compile(rf"/kbrezept/(?P<recipe>\d+)_(?P<photo>\d+)/(?P<size>[\w-]+)/{PHOTO_FILE}"),)


def _page_rule(markup: Markup, document: Document) -> Markup:
    state = NuxtState(json_values(document.scripts("id", "__nuxt_data__")))
    groups = [
        state.member(group, "name")
        for group in state.items(next(iter(state.of_recipe("ingredientGroups")), None))
        for _ in state.items(state.member(group, "ingredients"))
    ]
    recipe = with_groups(markup.recipe, groups)
    return replace(markup, recipe=with_photos_on(document, recipe, PHOTO_PATHS, PORTAL.recipe_id(recipe.url)))


PORTAL = Portal(
    name="kochbar",
    host="www.kochbar.de",
    recipe_paths=(r"/rezept/(\d+)(?:/[^/]+\.html|/)?",),
    known_size=531_750,
    listings=("/rezepte/alle-rezepte.html",),
    start_pages=("/", "/rezepte/", "/kochen/"),
    listing_patterns=(r"^/(?:rezepte|kochen|kochrezepte)/[^?]*(?:\?(?:&?(?:page|sort|suchbegriff)=\w*)+)?$",),
    search="/rezepte/{}.html",
    newest_search="/rezepte/{}.html?sort=create",
    paging=PageInQuery(first=1),
    page_rule=_page_rule,
)
