"""Declares chefkoch.de.

No sitemap is known, and robots.txt expressly allows the list of the newest recipes.
"""

import re
from dataclasses import replace

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.galleries import PHOTO_FILE, with_photos_on
from rezeptwerk.crawlers.extraction.fields.photos import USEFUL_WIDTH, absolute, width_in
from rezeptwerk.crawlers.extraction.markup.nuxt import NuxtState
from rezeptwerk.crawlers.extraction.markup.schema_org import Markup
from rezeptwerk.crawlers.extraction.portal_rules import (
    json_values,
    with_rows,
)
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.extraction.shown.layout import Element, Line, lines_of, text_of
from rezeptwerk.crawlers.extraction.shown.shown_steps import steps_among
from rezeptwerk.crawlers.portals.paging import PageInPath
from rezeptwerk.crawlers.portals.portal import Portal

PHOTO_PATHS = (
    re.compile(rf"/rezepte/(?P<recipe>\d+)/bilder/(?P<photo>\d+)/(?P<size>[\w-]+)/{PHOTO_FILE}"),
    re.compile(rf"/ck\.de/rezepte/\d+/(?P<recipe>\d+)/(?P<photo>\d+)-(?P<size>\w+)-{PHOTO_FILE}"),
)


def _page_rule(markup: Markup, document: Document) -> Markup:
    tables = document.root.xpath(
        "//table[contains(@class, 'ingredients') or contains(@class, 'incredients')]"
    )
    recipe = with_rows(
        markup.recipe, [line for table in tables for line in (*_title_above(table), *lines_of(table))]
    )
    if not recipe.instructions:
        boxes = document.root.xpath(
            "//*[@id='rezept-zubereitung' or @class='instruction__text']"
            " | //h2[normalize-space()='Zubereitung']/following-sibling::div[@class='ds-box'][1]"
        )
        recipe = replace(
            recipe, instructions=tuple(step for box in boxes for step in steps_among(lines_of(box)))
        )
    state = NuxtState(json_values(document.scripts("id", "__nuxt_data__")))
    recipe = with_photos_on(document, recipe, PHOTO_PATHS, PORTAL.recipe_id(recipe.url))
    counts = [count for count in state.of_recipe("imageCount") if isinstance(count, int)]
    recipe = replace(recipe, gallery=_gallery_url(document, recipe, max(counts, default=0)))
    paid = any(flag is True for flag in state.of_recipe("isPlus"))
    return replace(markup, recipe=recipe, paid=markup.paid or paid)


def _title_above(table: Element) -> list[Line]:
    return [
        Line(text_of(title), heading=True)
        for title in table.xpath("preceding-sibling::*[1][self::h3 or self::h4]")
    ]


def _gallery_url(document: Document, recipe: ExtractedRecipe, photo_count: int) -> str | None:
    """Return the URL of the recipe's gallery.

    Pages up to 2024 link to their gallery. Later ones only say how many photos there are.
    """
    if not (recipe_id := PORTAL.recipe_id(recipe.url)):
        return None
    path = f"/rezepte/bilderuebersicht/{recipe_id}"
    links = document.root.xpath("//a/@href[contains(concat(., '/'), $path)]", path=f"{path}/")
    if not links and photo_count <= len(recipe.images):
        return None
    return absolute(links[0] if links else path, document.base_url)


def _with_gallery(recipe: ExtractedRecipe, gallery: Document) -> ExtractedRecipe:
    """Add the photos on the page that `recipe.gallery` names. A thumbnail gets the main photo's format."""
    images = with_photos_on(gallery, recipe, PHOTO_PATHS, PORTAL.recipe_id(recipe.url)).images
    main = PHOTO_PATHS[0].search(images[0]) if images else None

    def enlarged(image: str) -> str:
        match, width = PHOTO_PATHS[0].search(image), width_in(image)
        if not (main and match and width and width < USEFUL_WIDTH):
            return image
        return image[: match.start("size")] + main["size"] + image[match.end("size") :]

    return replace(recipe, images=(*recipe.images, *map(enlarged, images[len(recipe.images) :])))


PORTAL = Portal(
    name="chefkoch",
    host="www.chefkoch.de",
    recipe_paths=(r"/rezepte/(\d+)(?:/[^/]+\.html|/)?",),
    forbidding_terms="https://www.chefkoch.de/agb/",
    known_size=342_903,
    # Order 6 is the newest first. A listing ends after 24 pages of 42.
    listings=("/rs/s0o6/Rezepte.html", "/rs/s0/Rezepte.html"),
    start_pages=("/", "/rezepte/"),
    # The filter `ip1` lists the paid recipes.
    listing_patterns=(r"^/rs/s\d+(?!\w*ip1)[^/?]*/(?:[^/?]+/)?[^/?]+\.html$",),
    search="/rs/s0/{}/Rezepte.html",
    newest_search="/rs/s0o6/{}/Rezepte.html",
    paging=PageInPath(first=0, prefix="/rs/s"),
    paid_card="//*[@data-vars-payed-content-type = 'plus_recipe']",
    page_rule=_page_rule,
    with_gallery=_with_gallery,
)
