"""Helpers for the page rules in `crawlers/portals`. A rule that finds nothing changes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rezeptwerk.crawlers.extraction.fields.ingredients import group_name, with_ingredients
from rezeptwerk.crawlers.extraction.fields.text import one_line
from rezeptwerk.crawlers.extraction.markup.lenient_json import BrokenJsonError, read_json
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.extraction.shown.layout import Line
from rezeptwerk.crawlers.extraction.shown.shown_ingredients import rows_among


def with_groups(recipe: ExtractedRecipe, titles: Sequence[object]) -> ExtractedRecipe:
    """Set each line's group from `titles`, provided that there is one title for each line."""
    groups = tuple(group_name(one_line(title)) if isinstance(title, str) else None for title in titles)
    fits = any(groups) and len(groups) == len(recipe.ingredients)
    return replace(recipe, ingredient_groups=groups) if fits else recipe


def with_rows(recipe: ExtractedRecipe, lines: list[Line]) -> ExtractedRecipe:
    """Replace the markup's ingredients by the page's list, unless that is shorter and so probably cut off."""
    rows = rows_among(lines)
    half = len(rows) // 2
    if half >= len(recipe.ingredients) and rows[:half] == rows[half:]:
        rows = rows[:half]
    return with_ingredients(recipe, rows) if len(rows) >= len(recipe.ingredients) else recipe


def json_values(texts: list[str]) -> list[object]:
    try:
        return [value for text in texts for value in read_json(text)]
    except BrokenJsonError:
        return []


def objects_with(key: str, value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        if key in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_with(key, item)


def members(parent: object, key: str) -> list[dict[str, Any]]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
