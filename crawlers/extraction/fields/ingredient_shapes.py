"""Reads ingredient lines from nested lists and objects, in a page's markup or in an imported row."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rezeptwerk.crawlers.extraction.fields.keys import INGREDIENT_LISTS, PART_NAMES, pick

MEMBERS = (
    *INGREDIENT_LISTS,
    "items",
    "list",
    "liste",
    "lines",
    "entries",
    "itemlistelement",
    "payload",
    "data",
)
# Under these keys even a text or one object is a list. Under the others it is a food.
_ALWAYS_MEMBERS = ("ingredients", "zutaten", "recipeingredient", "items", "itemlistelement")
HEADINGS = (*PART_NAMES["group"], "name", "title", "titel", "label")
_AMOUNTS = ("requiredquantity", *PART_NAMES["amount"])
_STARTS_WITH_AMOUNT = re.compile(r"[\d¼½¾⅓⅔⅛]")
# The UN/CEFACT codes of weights and volumes, which schema.org uses as `unitCode`.
UNIT_CODES = {
    "MGM": "mg",
    "DJ": "dag",
    "ONZ": "oz",
    "LBR": "lb",
    "GRM": "g",
    "KGM": "kg",
    "MLT": "ml",
    "CLT": "cl",
    "DLT": "dl",
    "LTR": "l",
    "G21": "Tasse",
    "G24": "EL",
    "G25": "TL",
}


class GroupedLine(NamedTuple):
    line: str
    group: str | None = None


@dataclass(frozen=True)
class ShapeReader:
    """Reads nested ingredients. The caller says how to read text, since templates and spreadsheets differ."""

    text: Callable[[object], str]
    """A name, unit or number as one line. Anything else is empty."""
    entry_lines: Callable[[str], list[str]]
    """The lines of a text that is one entry of a list."""
    list_lines: Callable[[str], list[str]]
    """The lines of a text that stands for a whole list."""
    names_foods: Callable[[str], bool]
    """Whether the text under a key lists foods below that heading, or is that food's amount."""
    amount: re.Pattern[str]
    """A text that is only an amount."""
    nameless: Callable[[Mapping[object, object], str], str]
    """The line for an object with an amount but no name, given that amount."""

    def read(self, value: object, group: str | None = None) -> Iterator[GroupedLine]:
        """Yield the ingredient lines in a value, of which some may be empty."""
        if isinstance(value, Mapping):
            yield from self._object(value, group)
        elif isinstance(value, list | tuple):
            for item in value:
                if isinstance(item, str):
                    yield from (GroupedLine(line, group) for line in self.entry_lines(item))
                elif self._is_one_line(item):
                    yield GroupedLine(_joined(self._amount(item[0]), *map(self.text, item[1:])), group)
                else:
                    yield from self.read(item, group)
        elif isinstance(value, str):
            yield from (GroupedLine(line, group) for line in self.list_lines(value))
        else:
            yield GroupedLine(self.text(value), group)

    def _is_one_line(self, item: object) -> bool:
        """Tell one line in parts, `[200, "g", "Mehl"]`, from a group of lines, `["200 g Mehl", "2 Eier"]`."""
        if not isinstance(item, list | tuple) or not 2 <= len(item) <= 4:
            return False
        if any(isinstance(part, list | Mapping) for part in item):
            return False
        first, *rest = map(self.text, item)
        is_amount = bool(self.amount.fullmatch(first)) if first else any(rest)
        return is_amount and any(rest) and not any(map(_STARTS_WITH_AMOUNT.match, rest))

    def _object(self, item: Mapping[object, object], group: str | None) -> Iterator[GroupedLine]:
        has_amount = any(pick(item, _AMOUNTS))
        members: object = next((value for value in pick(item, MEMBERS) if isinstance(value, list)), None)
        if members is None and not has_amount:
            members = next(pick(item, _ALWAYS_MEMBERS), None)
        if isinstance(members, str | list | Mapping):
            yield from self.read(members, self._part(item, HEADINGS) or group)
            return
        line, name, note, heading = (
            self._part(item, PART_NAMES[part]) for part in ("line", "name", "note", "group")
        )
        amount, unit = self._amount(next(pick(item, _AMOUNTS), None)), self._unit(item)
        if line or name or note:
            # A `text` beside the amount is often the whole line already.
            text = name if name.startswith(f"{amount} ") else _joined(amount, unit, name)
            joint = ", " if name and not note.startswith("(") else " "
            yield GroupedLine(line or joint.join(filter(None, [text, note.lstrip(", ")])), heading or group)
        elif unit or has_amount:
            yield GroupedLine(self.nameless(item, _joined(amount, unit)), group)
        elif not {"name", "text", "@type", "@id"} & item.keys():
            yield from self._keyed(item, group)

    def _keyed(self, item: Mapping[object, object], group: str | None) -> Iterator[GroupedLine]:
        """Read an object whose keys are foods (`{"Mehl": "200 g"}`), headings or mere numbers."""
        for key, value in item.items():
            name = self.text(key)
            if name.isdigit():
                yield from self.read([value], group)
            elif isinstance(value, Mapping) and any(pick(value, _AMOUNTS)):
                yield from self.read({"name": name, **value}, group)
            elif isinstance(value, list | Mapping) or (isinstance(value, str) and self.names_foods(value)):
                yield from self.read(value, name)
            else:
                yield GroupedLine(_joined(self._amount(value), name), group)

    def _part(self, item: Mapping[object, object], names: tuple[str, ...]) -> str:
        """Return the first text under these keys. A food or a unit may be an object with a name."""
        values = (value.get("name") if isinstance(value, Mapping) else value for value in pick(item, names))
        return next(filter(None, map(self.text, values)), "")

    def _unit(self, item: Mapping[object, object]) -> str:
        return self._part(item, PART_NAMES["unit"]) or UNIT_CODES.get(self._part(item, ("unitcode",)), "")

    def _amount(self, value: object) -> str:
        if isinstance(value, Mapping):
            return _joined(self._amount(next(pick(value, _AMOUNTS), None)), self._unit(value))
        if isinstance(value, str) and re.fullmatch(r"\d{1,9}\.\d{4,20}", value):
            value = float(value)
        if isinstance(value, float):
            # In a German line, 1.125 would mean more than a thousand.
            value = re.sub(r"^([1-9]\d*)\.(\d{3})$", r"\1,\2", self.text(round(value, 4)))
        text = re.sub(r"^(\d+)\.0$", r"\1", self.text(value))
        return "" if text == "0" else text


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
