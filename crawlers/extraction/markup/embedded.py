"""Finds JSON-LD that a script writes only in the browser, as Next.js and consent managers do."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from rezeptwerk.crawlers.extraction.markup.lenient_json import read_json

# Code that only builds the list has no string after the bracket.
_STATED_LIST = re.compile(r'recipeIngredient\\*"\s*:\s*\[(?:\s|\\+n)*+\\*"')
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"?')


def embedded_json(scripts: Iterable[str]) -> list[object]:
    values = []
    for text in (text for script in scripts for text in _unquoted(script)):
        with suppress(ValueError):
            values += read_json(text)
    return values


def _unquoted(text: str) -> Iterator[str]:
    """Yield the text that states ingredients, unwrapped from any string literals around it."""
    if not (stated := _STATED_LIST.search(text)):
        return
    if stated[0].startswith('recipeIngredient"'):
        yield text
        return
    for literal in filter(_STATED_LIST.search, _STRING.findall(text)):
        with suppress(ValueError):
            yield from _unquoted(json.loads(literal))
