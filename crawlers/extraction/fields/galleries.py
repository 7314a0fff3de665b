"""Finds a recipe's further photos. The recipe's id in their URLs tells them from those of teasers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.photos import absolute, width_in
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe

PHOTO_FILE = r"[^\s\"'<>\\,]{1,200}?\.(?:jpe?g|png|webp)"
_URL_START = re.compile(r"[\s\"'>,=;(]([^\s\"'<>,=;(]*+)$")


def with_photos_on(
    document: Document, recipe: ExtractedRecipe, patterns: Sequence[re.Pattern[str]], own_id: str | None
) -> ExtractedRecipe:
    """Add the recipe's other photos on the page, each in the main photo's size, else in its largest.

    `patterns` match a photo's path, with the groups `recipe`, `photo` and `size`.
    """
    stated = [match for url in recipe.images for pattern in patterns if (match := pattern.search(url))]
    recipe_id = stated[0]["recipe"] if stated else own_id
    known = {match["photo"] for match in stated}
    source = document.source.replace("\\/", "/").replace("\\u002F", "/")
    sizes: dict[str, list[tuple[bool, int, str]]] = {}
    for pattern in patterns:
        for match in pattern.finditer(source):
            if match["recipe"] != recipe_id or match["photo"] in known:
                continue
            start = _URL_START.search(source, max(0, match.start() - 100), match.start())
            if url := absolute((start[1] if start else "") + match[0], document.base_url):
                like_main = bool(stated) and match["size"] == stated[0]["size"]
                sizes.setdefault(match["photo"], []).append((like_main, width_in(url) or 0, url))
    return replace(recipe, images=(*recipe.images, *(max(variants)[2] for variants in sizes.values())))
