"""The recipe on a page."""

import json
from contextlib import suppress
from dataclasses import replace

from parsel import Selector
from w3lib.encoding import html_to_unicode

from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.extraction.schema_org import recipes_in
from rezeptwerk.schemas.errors import InputError


class NoRecipeError(InputError):
    """The page yields no recipe. The message names the page and the cause."""


def extract_recipe(
    body: bytes, url: str, *, content_type: str | None = None, portal: str | None = None
) -> ExtractedRecipe:
    page = Selector(html_to_unicode(content_type, body)[1], type="html")
    url = page.css("link[rel=canonical]::attr(href)").get(url)
    for script in page.css("script[type='application/ld+json']::text").getall():
        with suppress(ValueError):
            for recipe in recipes_in(json.loads(script, strict=False), url):
                return replace(recipe, url=url)
    raise NoRecipeError(f"No recipe found on {url or 'the page'}: it has no schema.org Recipe.")
