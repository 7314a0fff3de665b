"""Proposes options: for a file that fits no layout, and for the columns that an import did not use."""

import json
import re
import shlex
from dataclasses import replace

from rezeptwerk.importing.fields.cells import leaves
from rezeptwerk.importing.fields.names import IDENTIFIER, IN_INGREDIENT, IN_STEP
from rezeptwerk.importing.fields.people import example, is_personal, without_people
from rezeptwerk.importing.fields.recipes import RowReader
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.layouts import Layout
from rezeptwerk.importing.rows import Row, UnreadableError, Values, as_flags

_SEPARATOR = re.compile(r'\\n|[\n|;"{}[\]]|: |(?<=\d),|, (?=\d)')
_MAX_KEYS_SHOWN = 30


def describe_unused(name: str, recipes: int, first_value: str) -> str:
    """Describe a column that went into no field, with the options that would take it."""
    is_inner = name.startswith((IN_INGREDIENT, IN_STEP))
    options = f": {as_flags({'FIELD': name})}" + ("" if is_inner else f", or --keep {shlex.quote(name)}")
    return f"{name} (in {recipes:,}, {first_value}){'' if is_personal(name) else options}"


def describe_refusal(record: Values, file: InputFile) -> str:
    """Say which fields a record lacks, show its keys with examples, and give the `--map` that reads it."""
    columns, values = Layout(record, file.options).columns, dict(leaves(record))
    used, mapping = columns.of(*columns.single, *columns.numbered), dict.fromkeys(columns.missing, "COLUMN")
    free = [
        name for name in values if name not in used and not (is_personal(name) or IDENTIFIER.search(name))
    ]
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
    shown = [f"{name[:60]!r} ({example(name, value)})" for name, value in values.items()][:_MAX_KEYS_SHOWN]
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
