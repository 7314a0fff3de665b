"""Reads numbers, servings and durations, however a source spells them. What is unreadable is None."""

import math
import re
import unicodedata

_GLYPHS = "¼½¾⅓⅔⅛⅜⅝⅞"
_NUMBER = rf"(?:(?:\d{{1,9}}\s+)?\d{{1,3}}\s?[/⁄]\s?\d{{1,3}}|(?:\d{{1,9}}\s?)?[{_GLYPHS}]|\d+(?:[.,]\d+)?)"
_FRACTION = re.compile(r"(?:(\d+)\s+)?(\d+)\s?[/⁄]\s?(\d+)")
_ISO_PART = r"(?:(\d+(?:[.,]\d+)?){})?"
_ISO_DURATION = re.compile(
    "P" + "".join(map(_ISO_PART.format, "YMWD")) + "(?:T" + "".join(map(_ISO_PART.format, "HMS")) + ")?"
)
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(?:\s*(?:h|std\.?|stunden?))?")
_UNIT_MINUTES = {
    r"wochen?|weeks?": 7 * 24 * 60,
    r"tage?n?|days?|d": 24 * 60,
    r"stunden?|stdn?|st|hours?|hrs?|heures?|h": 60,
    r"minuten?|minutes?|mins?|m": 1,
    r"sekunden?|seconds?|se[ck]s?|s": 1 / 60,
}
_SPAN = re.compile(
    rf"(?<![-\d])({_NUMBER})(?:\s*(?:-|–|bis)\s*{_NUMBER})?\s*({'|'.join(_UNIT_MINUTES)})(?![a-zäöü])"
)
_PORTIONS = re.compile(
    rf"({_NUMBER})(?:\s*(?:-|–|bis)\s*{_NUMBER})?\s*(?:portion|person|pers\b|serving|stück|stk)",
    re.IGNORECASE,
)
_MEASURE = re.compile(
    r"\s*(?:er\b|cm|mm|k?gr?\b|gram|kilo|pfund|oz\b|lbs?\b|[mcd]?l\b|(?:milli)?lit(?:er|re)|cups?\b|tasse\b|x\s*\d|×)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(rf"({_NUMBER}){_MEASURE.pattern}", re.IGNORECASE)
_MAX_CHARS = 200


def parse_number(value: object) -> float | None:
    """Read a value that is one number and nothing else: `4`, `4,5`, `4.5`, `1 1/2`, `1½`."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if 0 <= value < 1e15 else None
    text = _short_text(value)
    if not re.fullmatch(_NUMBER, text):
        return None
    if text[-1] in _GLYPHS:
        return float(text[:-1] or 0) + unicodedata.numeric(text[-1])
    if fraction := _FRACTION.fullmatch(text):
        whole, above, below = (float(part or 0) for part in fraction.groups())
        return whole + above / below if below else None
    return parse_number(float(text.replace(",", ".")))


def parse_count(value: object) -> int | None:
    """Read a whole number, which may have thousands separators: `1.234`, `1'234`."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(?:[.,'’ ]\d{3})+", value.strip()):
        value = re.sub(r"\D", "", value)
    number = parse_number(value)
    return int(number) if number is not None and number.is_integer() else None


def parse_servings(value: object) -> float | None:
    """Read `4`, `Für 4 Personen` or `12 Stück`.

    A range gives its lower end, and a weight or a tin's size None.
    """
    if isinstance(value, list):
        items = [item for item in value if not isinstance(item, list)]
        # Some plugins state the number twice, once without its unit: `["500", "500 g"]`.
        measures = {parse_number(found[1]) for item in items if (found := _AMOUNT.match(_short_text(item)))}
        counts = (parse_servings(item) for item in items if (parse_number(item) or -1) not in measures)
        return next(filter(None, counts), None)
    if not isinstance(value, str):
        return parse_number(value) or None
    text = _short_text(value)
    if portions := _PORTIONS.search(text):
        return parse_number(portions[1]) or None
    first = re.search(_NUMBER, text)
    if not first or _MEASURE.match(text, first.end()):
        return None
    return parse_number(first[0]) or None


def parse_minutes(value: object) -> float | None:
    """Read `PT1H20M`, `1 Std. 20 Min.`, `1:20` or a bare number of minutes. Zero gives None."""
    text = _short_text(value).lower()
    minutes = parse_number(value)
    if minutes is None:
        minutes = (
            _iso_minutes(text.upper().replace(" ", "")) or _clock_minutes(text) or _spelled_minutes(text)
        )
    return round(minutes, 2) if minutes and math.isfinite(minutes) and minutes >= 0.01 else None


def _short_text(value: object) -> str:
    return " ".join(value[:_MAX_CHARS].split()) if isinstance(value, str) else ""


def _iso_minutes(text: str) -> float | None:
    # Pages often forget the `T`, so `P30M` means minutes rather than months.
    with_time = re.sub(r"^P((?:[\d.,]+[WD])*)", r"P\1T", text)
    match = _ISO_DURATION.fullmatch(with_time) or _ISO_DURATION.fullmatch(text)
    if not match:
        return None
    scales = (365 * 1440, 30 * 1440, 7 * 1440, 1440, 60, 1, 1 / 60)
    return sum((parse_number(part) or 0) * scale for part, scale in zip(match.groups(), scales, strict=True))


def _clock_minutes(text: str) -> float | None:
    match = _CLOCK.fullmatch(text)
    return int(match[1]) * 60 + int(match[2]) + int(match[3] or 0) / 60 if match else None


def _spelled_minutes(text: str) -> float:
    text = re.sub(r"(?<=\d)(\s?h\s?\d\d)$", r"\1 min", text)
    total = 0.0
    for number, unit in _SPAN.findall(text):
        scale = next(minutes for pattern, minutes in _UNIT_MINUTES.items() if re.fullmatch(pattern, unit))
        total += (parse_number(number) or 0) * scale
    return total
