"""Recipes in schema.org data."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.extraction.values import parse_minutes, parse_servings


def recipes_in(document: object, base_url: str = "") -> list[ExtractedRecipe]:
    """Every recipe in parsed schema.org JSON."""
    return [
        ExtractedRecipe(
            url=node.get("url") or base_url,
            title=node.get("name", ""),
            ingredients=tuple(_texts(node.get("recipeIngredient"))),
            instructions=tuple(_texts(node.get("recipeInstructions"))),
            images=tuple(urljoin(base_url, image) for image in _texts(node.get("image"))),
            servings=parse_servings(node.get("recipeYield")),
            total_minutes=parse_minutes(node.get("totalTime")),
        )
        for node in _nodes(document)
        if "Recipe" in node.get("@type", "")
    ]


def _nodes(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nodes(item)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from (" ".join(line.split()) for line in value.splitlines() if line.strip())
    elif isinstance(value, dict):
        yield from _texts(value.get("itemListElement") or value.get("text") or value.get("url"))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
