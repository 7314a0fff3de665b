"""Reads the weight or volume that a line states beside its count: `à 500 g`, `(Abtropfgewicht 240 g)`."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from rezeptwerk.cleaning.ingredients.lines.notation import read_quantity, standard_notation
from rezeptwerk.cleaning.ingredients.lines.notes import own_part

MetricUnit = Literal["g", "ml"]
METRIC_UNITS: dict[str | None, tuple[float, MetricUnit]] = {
    "mg": (0.001, "g"),
    "g": (1, "g"),
    "dag": (10, "g"),
    "Pfund": (500, "g"),
    "kg": (1000, "g"),
    "ml": (1, "ml"),
    "cl": (10, "ml"),
    "dl": (100, "ml"),
    "l": (1000, "ml"),
}

_NUMBER = r"(?:[0-9]+ ?)?[½¼¾⅓⅔⅛]|(?:[0-9] )?[0-9]/[0-9]|[0-9]+(?:[.,][0-9]+)?"
_UNIT = r"(?:kg|kilo(?:gramm)?|gr?|gramm|dag|pfund|pfd|[mcd]?l|liter|ltr)\b\.?"
_MEASURE = re.compile(
    rf"(?<![0-9/])(?P<low>{_NUMBER})"
    rf"(?: ?(?P<low_unit>{_UNIT})?(?: ?- ?| bis )(?:ca\.? ?)?(?P<high>{_NUMBER}))?"
    rf"[ -]?(?P<unit>{_UNIT})",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[();]|,(?![0-9])")
_ABOUT = r"(?:(?:ca|circa|etwa|ungefähr|rund|gut|knapp|mind|max|jeweils)\b\W*)*"
_EACH_BEFORE = re.compile(rf"\b(?:[aàáâ]|je|jeweils|jede[rs]?|(?:pro|je) \w+|zu)\W*{_ABOUT}$", re.IGNORECASE)
_EACH_AFTER = re.compile(
    r" ?(?:(?:pro|je|per) |/ ?(?:st|dose|glas|scheibe|filet)|das stück|jede)", re.IGNORECASE
)
_TOTAL = re.compile(r"\b(?:insg|zusammen|zus\.|gesamt(?!gewicht)|total|entspr|ergibt|ergeben)", re.IGNORECASE)
_NET = re.compile(
    r"abtr|\batg\b|abgetropft|einwaage|fruchtfleisch|geputzt|\bnetto\b|gewogen|geschält\b[^,]*$",
    re.IGNORECASE,
)
_MAKES = re.compile(rf"\b(?:für|f ?\.|pro|auf|reicht)\W*(?:je )?{_ABOUT}$", re.IGNORECASE)
# After these words, a measure belongs to another food, to a part of this one, or to the shop's package.
_ELSEWHERE = re.compile(
    rf"\b(?:(?:davon|oder|bzw|alternativ|ersatzweise|statt|plus|und|in|mit|ab|bis|nur)\W*{_ABOUT}|für .*)$",
    re.IGNORECASE,
)
_OTHER_FOOD = re.compile(
    r" (?:\w+e[sm] )?(?:wasser|milch|flüssigkeit|mehl|brühe|fett|eiwei(?:ß|ss)|zucker)\b", re.IGNORECASE
)


class Size(NamedTuple):
    """A stated weight or volume. A range gives its middle."""

    amount: float
    unit: MetricUnit
    each: bool | None = None
    """True if it is that of each piece or container, False if it is the total, None if the line is silent."""
    net: bool = False
    """True if it is the drained or trimmed weight."""


@lru_cache(maxsize=1 << 14)
def read_size(note: str) -> tuple[Size | None, float | None]:
    """Return the size that a note states, and the millilitres that the food makes: `für 500 ml Wasser`."""
    sizes: list[Size] = []
    makes_ml = None
    note = own_part(note)
    for measure in _MEASURE.finditer(note):
        before = _CLAUSE_END.split(note[: measure.start()])[-1]
        after = _CLAUSE_END.split(note[measure.end() :])[0]
        if not (size := _convert(measure)):
            continue
        if _MAKES.search(before):
            makes_ml = makes_ml or (size.amount if size.unit == "ml" else None)
        elif not _belongs_elsewhere(before, after):
            is_each = _EACH_BEFORE.search(before) or _EACH_AFTER.match(after)
            each = True if is_each else False if _TOTAL.search(before + after) else None
            # "Abtropfgewicht, 240 g" has its label in the clause before.
            label = before if before.strip() else note[: measure.start()].rstrip(", ").rpartition(",")[2]
            is_net = _NET.search(before) or _NET.search(after) or ("gewicht" in label and _NET.search(label))
            sizes.append(size._replace(each=each, net=bool(is_net)))
    return next((size for size in sizes if size.net), sizes[0] if sizes else None), makes_ml


def _belongs_elsewhere(before: str, after: str) -> bool:
    return bool(_ELSEWHERE.search(before) or _OTHER_FOOD.match(after) or after.lstrip().startswith("davon"))


def _convert(measure: re.Match[str]) -> Size | None:
    ends = [(measure["low"], measure["low_unit"] or measure["unit"]), (measure["high"], measure["unit"])]
    amounts = []
    for number, written_unit in ends:
        if number:
            quantity = read_quantity(standard_notation(f"{number} {written_unit} _"))
            if not quantity.amount or quantity.unit not in METRIC_UNITS:
                return None
            factor, unit = METRIC_UNITS[quantity.unit]
            amounts.append(quantity.amount * factor)
    return Size(round(sum(amounts) / len(amounts), 3), unit)
