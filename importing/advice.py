"""Proposes options: for a file that fits no layout, and for the columns that an import did not use."""

import json
import re
import shlex
from dataclasses import dataclass, replace

from rezeptwerk.crawlers.extraction.fields.dates import parse_day
from rezeptwerk.crawlers.extraction.fields.values import parse_minutes, parse_number
from rezeptwerk.importing.fields.cells import leaves, text_of, unpack
from rezeptwerk.importing.fields.ingredient_text import UNIT
from rezeptwerk.importing.fields.names import IDENTIFIER, IN_INGREDIENT, IN_STEP
from rezeptwerk.importing.fields.people import is_personal, without_people
from rezeptwerk.importing.fields.photos import names_photos
from rezeptwerk.importing.fields.recipes import RowReader
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.layouts import Layout
from rezeptwerk.importing.rows import Entry, Row, UnreadableError, Values, as_flags

_SEPARATOR = re.compile(r'\\n|[\n|;"{}[\]]|: |(?<=\d),|, (?=\d)')
_MAX_KEYS_SHOWN = 30
_EXAMPLE_CHARS = 40


@dataclass
class UnusedColumn:
    name: str
    example: str
    field: str | None
    """The field that its first value looks like."""
    recipes: int = 1

    def __str__(self) -> str:
        can_be_kept = not self.name.startswith((IN_INGREDIENT, IN_STEP))
        keep = f", or --keep {shlex.quote(self.name)}" if can_be_kept and not self.field else ""
        option = "" if is_personal(self.name) else f": {as_flags({self.field or 'FIELD': self.name})}{keep}"
        return f"{self.name} (in {self.recipes:,}, {self.example}){option}"


def describe_unused(name: str, value: object, entry: Entry) -> UnusedColumn:
    """Describe a column by its first value, with a field that it looks like and that the recipe lacks."""
    lines, value = entry.facts["ingredients"], unpack(value)
    text = next(filter(None, map(text_of, value if isinstance(value, list) else [value])), "")
    is_part = name.startswith(IN_INGREDIENT) or (isinstance(value, list) and len(value) == len(lines))
    likenesses: dict[str, object] = {
        "images": names_photos(value) and all("://" in photo.origin for photo in entry.photos),
        "amount": is_part and parse_number(text) and not any(line[:1].isdigit() for line in lines),
        "unit": is_part and UNIT.fullmatch(text),
        "note": name.startswith(IN_INGREDIENT) and text and "/" not in text and not parse_number(text),
    }
    if not name.startswith((IN_INGREDIENT, IN_STEP)) and not names_photos(value):
        likenesses |= {
            "url": text.startswith("http"),
            "published": not text.isdigit() and parse_day(value),
            "kcal_per_serving": "kcal" in text.lower()[:20],
            "servings": re.match(r"\D{0,8}\d+ ?(?:Portion|Person|Stück)", text),
            "total_minutes": len(text) < 20 and not parse_number(text) and parse_minutes(text),
            "instructions": len(text) > 20 and " " in text,
        }
    field = next((field for field, fits in likenesses.items() if fits and not entry.facts.get(field)), None)
    return UnusedColumn(name, _example(name, value), None if _is_no_field(name) else field)


def describe_refusal(record: Values, file: InputFile) -> str:
    """Say which fields a record lacks, show its keys with examples, and give the `--map` that reads it."""
    columns, values = Layout(record, file.options).columns, dict(leaves(record))
    used, mapping = columns.of(*columns.single, *columns.numbered), dict.fromkeys(columns.missing, "COLUMN")
    free = [name for name in values if name not in used and not _is_no_field(name)]
    for field in (field for field in ("ingredients", "title", "instructions") if field not in columns):
        scores = {name: _likeness(field, name, values[name]) for name in free if name not in mapping.values()}
        mapping |= {field: max(scores, key=scores.__getitem__)} if any(scores.values()) else {}
    # Reading the record shows what its ingredients and steps need besides.
    for _ in range(2):
        options = replace(file.options, mapping=[*file.options.mapping, *map("=".join, mapping.items())])
        try:
            RowReader(Row(1, record), Layout(record, options), file.photos).entry()
        except UnreadableError as error:
            steps = mapping.get("instructions") or columns.single.get("instructions")
            mapping |= {field: path.replace(IN_STEP, f"{steps}.") for field, path in error.mapping.items()}
    advice = f"Try {as_flags(mapping)}"
    for name, value in record.items():
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, dict) and Layout(first, file.options).fits:
            advice += f". If {name!r} holds whole recipes, try only {as_flags({'recipes': name})}"
            break
    shown = [f"{name[:60]!r} ({_example(name, value)})" for name, value in values.items()][:_MAX_KEYS_SHOWN]
    missing = " and ".join(columns.missing)
    return f"it has no column for {missing}. Its first record has {', '.join(shown)}. {advice}"


def _likeness(field: str, name: str, value: object) -> int:
    """Score how much a column looks like the title, the ingredients or the instructions."""
    spelled = value if isinstance(value, str) else json.dumps(without_people(value), ensure_ascii=False)
    texts = [text for part in _SEPARATOR.split(spelled) if (text := part.strip(", "))]
    if field == "instructions":
        return sum(len(text) for text in texts if " " in text and text.endswith((".", "!")))
    if field == "title":
        is_title = isinstance(value, str) and re.fullmatch(r"[^\W\d][^\n/]{1,98}[^\n.]", value)
        return bool(is_title) * (1 + bool(re.search("(?i)tit|name", name)))
    is_list = texts[1:] and any(map(str.isalpha, spelled)) and all(t[-1] != "." for t in texts if t[20:])
    amounts = sum(text[0].isnumeric() for text in texts)
    return bool(is_list) * (1 + amounts) + 100 * bool(re.search("(?i)ingred|zutat", name))


def _is_no_field(name: str) -> bool:
    return is_personal(name) or bool(IDENTIFIER.search(name))


def _example(name: str, value: object) -> str:
    if is_personal(name):
        return "people are never stored"
    text = json.dumps(without_people(value), ensure_ascii=False)
    return f"such as {text[:_EXAMPLE_CHARS]}{'…' * (len(text) > _EXAMPLE_CHARS)}"
