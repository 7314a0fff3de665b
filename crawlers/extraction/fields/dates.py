"""Reads a day, however a source spells it. What is unreadable or could be two days is None.

dateutil would fill in what a text leaves out, and choose between `03/04` and `04/03` without a word.
"""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

_MONTHS = "jan|jän feb m[aä]r|maer|mrz apr ma[iy] jun jul aug sep o[ck]t nov de[cz]".split()
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]*)\.?"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d(?!:))"
_SPELLINGS = [
    re.compile(rf"(?<![\w.:/-]){pattern}(?!\d)")
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_DAY}[ /-]?{_MONTH},?[ /-]{_YEAR}",
        rf"{_MONTH} {_DAY},? (?:[\d:]{{8}} (?:\w+ )?)?{_YEAR}",
        rf"(?P<day>\d\d?)(?P<either_order>[/-])(?P<month>\d\d?)[/-]{_YEAR}",
    )
]
_UNIX_START, _EXCEL_START = datetime(1970, 1, 1), datetime(1899, 12, 30)
# A number counts Excel's days, or Unix seconds or milliseconds. For a recipe's lifetime these never overlap.
_COUNTS = (
    (3e4, 7e4, _EXCEL_START, timedelta(days=1)),
    (5e8, 4e9, _UNIX_START, timedelta(seconds=1)),
    (5e11, 4e12, _UNIX_START, timedelta(milliseconds=1)),
)
_MAX_CHARS = 100


def parse_day(value: object) -> str | None:
    """Return the day as `2021-03-04`, in the source's own time zone."""
    text = " ".join(str(value)[:_MAX_CHARS].lower().split())
    day = _counted(text) or _spelled(text)
    # Programs write the start of their calendar for "unknown".
    return day.isoformat() if day and 1900 < day.year < 2100 and day != _UNIX_START.date() else None


def _counted(text: str) -> date | None:
    number = float(text.replace(",", ".")) if re.fullmatch(r"\d+(?:[.,]\d+)?", text) else 0
    return next(
        ((start + number * unit).date() for low, high, start, unit in _COUNTS if low < number < high), None
    )


def _spelled(text: str) -> date | None:
    if not (match := next(filter(None, (spelling.search(text) for spelling in _SPELLINGS)), None)):
        return None
    day, month, year = int(match["day"]), _month(match["month"]), int(match["year"])
    if len(match["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if "either_order" in match.groupdict() and day != month and day <= 12:
        if month <= 12:
            return None
        day, month = month, day
    with suppress(ValueError):
        return date(year, month, day)
    return None


def _month(text: str) -> int:
    return (
        int(text) if text.isdigit() else next(n for n, name in enumerate(_MONTHS, 1) if re.match(name, text))
    )
