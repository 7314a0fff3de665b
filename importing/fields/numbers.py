"""A row's numbers and its day."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from rezeptwerk.crawlers.extraction.fields.calories import is_per_portion, parse_kcal
from rezeptwerk.crawlers.extraction.fields.dates import parse_day
from rezeptwerk.crawlers.extraction.fields.keys import pick, plain_name
from rezeptwerk.crawlers.extraction.fields.nutrients import parse_grams
from rezeptwerk.crawlers.extraction.fields.values import (
    parse_count,
    parse_minutes,
    parse_number,
    parse_servings,
)
from rezeptwerk.importing.fields.cells import stated, text_of, unpack
from rezeptwerk.importing.fields.names import FIELD_NAMES, NUTRIENTS
from rezeptwerk.importing.rows import Values

_KINDS = {"published": "certain day, such as 2021-03-04"} | dict.fromkeys(NUTRIENTS, "number for a portion")
_LABELS = {"protein": "eiwei(?:ß|ss)|proteine?", "fat": "fett|fat", "carbohydrate": r"kohlenhydrate|carb\w+"}
_EXPONENT = re.compile(r"\d+(?:\.\d+)?e[+-]?\d{1,2}", re.IGNORECASE)
_SCALE = re.compile(r"\s?(?:(?:/|von|of|out of)\s?\d+)?\s?(?:sterne?n?|stars?)?$", re.IGNORECASE)
_IN_HOURS = re.compile(r"(?:\(|\[|\bin )(?:h|std|stunden|hours)\b", re.IGNORECASE)
_MAX_MINUTES = 2 * 365 * 24 * 60
_ZERO = re.compile(r"[A-Za-z ]*0[\D0]*")
_IN_KILOJOULES = re.compile(r"(?<![a-z])kj\b", re.IGNORECASE)


def read_numbers(fields: Values, columns: Mapping[str, str], warnings: list[str]) -> dict[str, Any]:
    """Read the fields that hold a number or a day. Where something else stands, add a warning."""
    cells = {field: cell for field, cell in fields.items() if field in _PARSERS}
    if isinstance(rating := cells.get("rating"), dict):
        cells["rating"] = next(pick(rating, (*FIELD_NAMES["rating"], "value", "average")), None)
        cells.setdefault("rating_count", next(pick(rating, (*FIELD_NAMES["rating_count"], "count")), None))
    numbers = {}
    for field, cell in cells.items():
        column = columns.get(field, "")
        if field in NUTRIENTS:
            cell = _nutrient(field, unpack(cell), column)
        value = _in_usual_unit(as_number(cell), column)
        numbers[field] = _PARSERS[field](value)
        if numbers[field] is None:
            text = str(value) if isinstance(value, date) else stated(value)
            if text and not _ZERO.fullmatch(text):
                warnings.append(f"{field} is no {_KINDS.get(field, 'number')}, and was left empty")
    # Apps write zeros for what is unknown.
    if not any(numbers.get(field) for field in NUTRIENTS[1:]):
        numbers |= {field: None for field in NUTRIENTS[1:] if field in numbers}
    return numbers


def _nutrient(field: str, value: object, column: str) -> object:
    """Pick one nutrient from an object or a text that lists several."""
    if isinstance(value, dict):
        is_portion = is_per_portion(text_of(next(pick(value, ("servingsize",)), "")))
        own = {key: item for key, item in value.items() if is_per_portion(str(key))}
        return next(pick(own, FIELD_NAMES[field]), None) if is_portion else None
    if (names := _LABELS.get(field.partition("_")[0])) and plain_name(column) in FIELD_NAMES[
        "kcal_per_serving"
    ]:
        text = text_of(value)[:500]
        label, grams = rf"(?<!tigte )(?<!rated )\b(?:{names})\b", r"(\d+(?:[.,]\d+)? ?g)\b"
        # `12 g Fett, 30 g Kohlenhydrate`, or `Fett: 12 g Kohlenhydrate: 30 g`.
        is_label_first = re.search(r"(?i)(?:fett|fat|eiwei(?:ß|ss)|protein):? ?\d", text)
        found = re.search(f"(?i){label}:? ?{grams}" if is_label_first else f"(?i){grams} {label}", text)
        return found[1] if found and is_per_portion(text) else None
    return value


def _in_usual_unit(value: object, column: str) -> object:
    if _IN_HOURS.search(column) and (hours := parse_number(value)):
        return hours * 60
    is_kilojoules = _IN_KILOJOULES.search(column) and re.fullmatch(r"[\d.,' ]+", text_of(value))
    return f"{text_of(value)} kJ" if is_kilojoules else value


def _parse_minutes(value: object) -> float | None:
    """Read minutes, but no timestamp under the name `time`, and no spreadsheet's fraction of a day."""
    minutes = parse_minutes(value)
    return None if not minutes or minutes > _MAX_MINUTES or 0 < (parse_number(value) or 0) < 1 else minutes


def _parse_rating(value: object) -> float | None:
    """Read a rating. Scrapers write 0 for a recipe that nobody has rated."""
    return parse_number(_SCALE.sub("", value[:50], count=1) if isinstance(value, str) else value) or None


def _parse_day(value: object) -> str | None:
    if isinstance(value, dict):
        value = value.get("$date")
    return parse_day(". ".join(map(text_of, value)) if isinstance(value, list) else value)


_PARSERS: dict[str, Callable[[object], object]] = {
    "servings": parse_servings,
    "prep_minutes": _parse_minutes,
    "cook_minutes": _parse_minutes,
    "total_minutes": _parse_minutes,
    "rating": _parse_rating,
    "rating_count": parse_count,
    "published": _parse_day,
    "kcal_per_serving": parse_kcal,
    **dict.fromkeys(NUTRIENTS[1:], parse_grams),
}


def as_number(value: object) -> object:
    if isinstance(value, str):
        text = stated(value)
        # Folding everything would turn 1½ into 11⁄2.
        text = re.sub("[！-～]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
        return float(text) if _EXPONENT.fullmatch(text) else text
    if isinstance(value, timedelta):
        return value.total_seconds() / 60
    if isinstance(value, time):
        return value.hour * 60 + value.minute
    return float(value) if isinstance(value, Decimal) else value
