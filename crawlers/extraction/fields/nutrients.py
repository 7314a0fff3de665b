"""Reads the grams of protein, fat or carbohydrate that a source states for a portion."""

import re

from rezeptwerk.crawlers.extraction.fields.calories import is_per_portion

MAX_GRAMS = 1000

_AMOUNT = re.compile(
    r"[^\d<>-]*(?P<number>\d+(?:[.,]\d+)?)(?: ?(?:-|–|bis) ?\d[\d.,]*)? ?(?P<unit>%|[^\W\d]*)"
)
_GRAMS_PER_UNIT = {"mg": 0.001} | dict.fromkeys(("", "g", "gr", "grm", "gram", "grams", "gramm"), 1.0)
_MAX_CHARS = 200


def parse_grams(value: object) -> float | None:
    """Read `12`, `12,5 g`, `Fett: ca. 12 g` or `500 mg`. A range gives its lower end, and zero is a value.

    The result is None for another unit, and for an amount that is stated for 100 g or for the whole dish.
    """
    text = " ".join(str(value)[:_MAX_CHARS].lower().split())
    match = _AMOUNT.match(text) if isinstance(value, str | int | float) and is_per_portion(text) else None
    if not match or match["unit"] not in _GRAMS_PER_UNIT:
        return None
    grams = float(match["number"].replace(",", ".")) * _GRAMS_PER_UNIT[match["unit"]]
    return round(grams, 2) if grams <= MAX_GRAMS else None
