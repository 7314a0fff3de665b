"""The columns and keys that an import did not use, and the option that would take each."""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from rezeptwerk.crawlers.extraction.fields.dates import parse_day
from rezeptwerk.crawlers.extraction.fields.values import parse_minutes, parse_number
from rezeptwerk.importing.fields.anonymous import without_people
from rezeptwerk.importing.fields.cells import text_of, unpack
from rezeptwerk.importing.fields.ingredient_objects import UNIT
from rezeptwerk.importing.fields.names import IN_INGREDIENT, IN_STEP, names_a_person
from rezeptwerk.importing.fields.photos import names_photos
from rezeptwerk.importing.formats.rows import Entry

MAX_NAMES = 500
_EXAMPLE_CHARS = 40
_IDENTIFIER = re.compile(r"(?:\b|_|(?<=[a-z])(?=[A-Z]))(?i:id|uid|key|order|position|slug|hash)$")


@dataclass
class UnusedColumn:
    name: str
    example: str
    field: str | None
    """The field that its first value looks like, or `FIELD`. None if no option takes it."""
    recipes: int = 0

    @property
    def is_likely_needed(self) -> bool:
        return self.field not in (None, "FIELD")

    def __str__(self) -> str:
        option = f": --map {shlex.quote(f'{self.field}={self.name}')}" if self.field else ""
        return f"{self.name} (in {self.recipes:,}, {self.example}){option}"


class UnusedColumns:
    def __init__(self) -> None:
        self._found: dict[str, UnusedColumn] = {}

    def take(self, entry: Entry) -> None:
        for name, value in entry.unused.items():
            if name not in self._found and len(self._found) < MAX_NAMES:
                self._found[name] = _describe(name, value, entry)
            if name in self._found:
                self._found[name].recipes += 1

    def by_need(self) -> list[UnusedColumn]:
        return sorted(self._found.values(), key=lambda column: not column.is_likely_needed)


def _describe(name: str, value: object, entry: Entry) -> UnusedColumn:
    if any(map(names_a_person, name.split("."))):
        return UnusedColumn(name, "people are never stored", None)
    text = json.dumps(without_people(value), ensure_ascii=False)
    example = f"such as {text[:_EXAMPLE_CHARS]}{'…' * (len(text) > _EXAMPLE_CHARS)}"
    if name.startswith(IN_STEP):
        return UnusedColumn(name, example, "images" if names_photos(value) else None)
    if _IDENTIFIER.search(name) or isinstance(value, bool):
        return UnusedColumn(name, example, "FIELD")
    field = (
        _likely_part(value, entry) if name.startswith(IN_INGREDIENT) else _likely_field(unpack(value), entry)
    )
    return UnusedColumn(name, example, field or "FIELD")


def _likely_part(value: object, entry: Entry) -> str | None:
    if parse_number(value):
        return None if any(line[:1].isdigit() for line in entry.recipe.ingredients) else "amount"
    text = text_of(value)
    return "unit" if UNIT.fullmatch(text) else "note" if text and "/" not in text else None


def _likely_field(value: object, entry: Entry) -> str | None:
    """Only a field that the recipe lacks."""
    recipe = entry.recipe
    items = value if isinstance(value, list) else [value]
    text = next(filter(None, map(text_of, items)), "")
    if names_photos(value):
        return "images" if all("://" in photo.origin for photo in entry.photos) else None
    if (
        isinstance(value, list)
        and len(value) == len(recipe.ingredients)
        and (part := _likely_part(text, entry))
    ):
        return part if part != "note" else None
    likenesses: Mapping[str, object] = {
        "url": text.startswith("http"),
        "published": not text.isdigit() and parse_day(value),
        "kcal_per_serving": "kcal" in text.lower()[:20],
        "servings": re.match(r"\D{0,8}\d+ ?(?:Portion|Person|Stück)", text),
        "total_minutes": len(text) < 20 and not parse_number(text) and parse_minutes(text),
        "instructions": len(text) > 20 and " " in text,
    }
    return next((field for field, fits in likenesses.items() if fits and not getattr(recipe, field)), None)
