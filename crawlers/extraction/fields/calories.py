"""Reads the kilocalories in a portion, however a source spells them."""

import re

KILOJOULES_PER_KCAL = 4.184
MAX_KCAL = 10_000

_NUMBER = (
    r"(?<![\d.,-])(?P<whole>[1-9]\d?[.,'’ ]\d{3}(?!\d)|\d+)(?:[.,](?P<decimals>\d+))?"
    r"(?: ?(?:-|–|bis) ?\d[\d.,]*)?"
)
_LABEL = r"(?:kcal|(?:kilo)?[kc]alorie[ns]?|cal\b)"
_KILOJOULES = r"(?:kj\b|kilojoule)"
_SPELLINGS = [
    (re.compile(pattern), scale)
    for pattern, scale in (
        (rf"{_LABEL}[^\d:,;\n]{{0,20}}: ?(?:ca\.? ?)?{_NUMBER}(?![\d.,]| ?{_KILOJOULES}| ?m?g\b)", 1),
        (rf"{_NUMBER} ?{_LABEL}", 1),
        (rf"{_LABEL} {_NUMBER}(?![\d.,]| ?{_KILOJOULES}| ?m?g\b)", 1),
        (rf"{_NUMBER} ?{_KILOJOULES}", 1 / KILOJOULES_PER_KCAL),
        (rf"^(?:ca\.?|etwa|~)? ?{_NUMBER}(?: ?(?:pro|je|per|/) ?[a-zü]+| p\. ?p\.)?$", 1),
    )
]
_NO_PORTION = re.compile(
    r"(?:^|pro|je|per|[/(_:]|kcal|kalorien?)[ _]?100(?:\.0)?[ _]?(?:g|ml)|gesamt|\btotal$"
)
_MAX_CHARS = 500


def is_per_portion(basis: str) -> bool:
    """Return False if a serving size, a column's name or a value speaks of 100 g or of the whole dish."""
    return not _NO_PORTION.search(basis.lower())


def parse_kcal(value: object) -> float | None:
    """Read `450`, `1.250 kcal`, `Kalorien: 450,5` or `1883 kJ`.

    A range gives its lower end, and zero None.
    """
    if isinstance(value, str):
        kcal = _spelled(value[:_MAX_CHARS].lower().replace("\xa0", " ").strip())
    else:
        kcal = value if isinstance(value, int | float) and not isinstance(value, bool) else 0
    return round(float(kcal), 1) if 0.1 <= kcal <= MAX_KCAL else None


def _spelled(text: str) -> float:
    for spelling, scale in _SPELLINGS if is_per_portion(text) else ():
        if match := spelling.search(text):
            return float(re.sub(r"\D", "", match["whole"]) + "." + (match["decimals"] or "0")) * scale
    return 0
