"""A row's numbers and its day."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from rezeptwerk.crawlers.extraction.fields.calories import is_per_portion, parse_kcal
from rezeptwerk.crawlers.extraction.fields.dates import parse_day
from rezeptwerk.crawlers.extraction.fields.keys import pick
from rezeptwerk.crawlers.extraction.fields.values import (
    parse_count,
    parse_minutes,
    parse_number,
    parse_servings,
)
from rezeptwerk.importing.fields.cells import stated, text_of, unpack
from rezeptwerk.importing.fields.names import FIELD_NAMES

_EXPONENT = re.compile(r"\d+(?:\.\d+)?e[+-]?\d{1,2}", re.IGNORECASE)
_SCALE = re.compile(r"\s?(?:(?:/|von|of|out of)\s?\d+)?\s?(?:sterne?n?|stars?)?$", re.IGNORECASE)
_IN_HOURS = re.compile(r"(?:\(|\[|\bin )(?:h|std|stunden|hours)\b", re.IGNORECASE)
_MAX_MINUTES = 2 * 365 * 24 * 60
_ZERO = re.compile(r"[A-Za-z ]*0[\D0]*")
_IN_KILOJOULES = re.compile(r"(?<![a-z])kj\b", re.IGNORECASE)


def read_numbers(
    fields: Mapping[str, object], columns: Mapping[str, str]
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The values of those fields, None where there is none, and the fields where something else stands."""
    cells = {field: fields[field] for field in _PARSERS if field in fields}
    if isinstance(rating := cells.get("rating"), Mapping):
        cells["rating"] = next(pick(rating, (*FIELD_NAMES["rating"], "value", "average")), None)
        cells.setdefault("rating_count", next(pick(rating, (*FIELD_NAMES["rating_count"], "count")), None))
    numbers, unread = {}, []
    for field, cell in cells.items():
        value = _in_usual_unit(_as_number(cell), columns.get(field, ""))
        numbers[field] = _PARSERS[field](value)
        text = str(value) if isinstance(value, date) else stated(value)
        if numbers[field] is None and text and not _ZERO.fullmatch(text):
            unread.append(field)
    return numbers, tuple(unread)


def _in_usual_unit(value: object, column: str) -> object:
    if _IN_HOURS.search(column) and (hours := parse_number(value)):
        return hours * 60
    is_kilojoules = _IN_KILOJOULES.search(column) and re.fullmatch(r"[\d.,' ]+", text_of(value))
    return f"{text_of(value)} kJ" if is_kilojoules else value


def _parse_minutes(value: object) -> float | None:
    """A column named `time` may well hold a timestamp, and a spreadsheet's time is a fraction of a day."""
    minutes = parse_minutes(value)
    return None if not minutes or minutes > _MAX_MINUTES or 0 < (parse_number(value) or 0) < 1 else minutes


def _parse_rating(value: object) -> float | None:
    """Scrapers write 0 for a recipe that nobody has rated."""
    return parse_number(_SCALE.sub("", value[:50], count=1) if isinstance(value, str) else value) or None


def _parse_day(value: object) -> str | None:
    if isinstance(value, Mapping):
        value = value.get("$date")
    return parse_day(". ".join(map(text_of, value)) if isinstance(value, list) else value)


def _parse_kcal(value: object) -> float | None:
    if isinstance(nutrition := unpack(value), Mapping):
        is_portion = is_per_portion(text_of(next(pick(nutrition, ("servingsize",)), "")))
        value = next(pick(nutrition, FIELD_NAMES["kcal_per_serving"]), None) if is_portion else None
    return parse_kcal(value)


_PARSERS: dict[str, Callable[[object], object]] = {
    "servings": parse_servings,
    "prep_minutes": _parse_minutes,
    "cook_minutes": _parse_minutes,
    "total_minutes": _parse_minutes,
    "rating": _parse_rating,
    "rating_count": parse_count,
    "published": _parse_day,
    "kcal_per_serving": _parse_kcal,
}


def _as_number(value: object) -> object:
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
