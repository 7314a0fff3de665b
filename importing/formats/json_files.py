"""JSON and JSON Lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH
from rezeptwerk.importing.fields.cells import unpack
from rezeptwerk.importing.fields.columns import Columns, Values
from rezeptwerk.importing.fields.entries import is_schema_org
from rezeptwerk.importing.formats.base import FileFormat, ProbedFile
from rezeptwerk.importing.formats.json_text import JsonText, parse_json, without_preamble
from rezeptwerk.importing.formats.rows import MAX_ROW_CHARS, TOO_LONG, BadRow, Row, UnreadableError

_OUTER_FIELDS = ("id", "source", "url", "images")
_WHOLE_OBJECT = re.compile(r'^\{[ "].*\}[ \t]*$', re.MULTILINE)
_START = re.compile(r'\{\s*["}/]|\[\s*[\[\]{/]')
_TITLE = re.compile(r"\W?[A-ZÄÖÜ][^\W\d]|\S+ \S")
_SPREAD_OUT = re.compile(r"\[\s*[{\n]|\{[ \t]*\n")


def starts_like_json(head: str) -> bool:
    return _START.match(without_preamble(head)) is not None


def is_json(file: ProbedFile) -> bool:
    return file.suffix in (*JSON.suffixes, *JSON_LINES.suffixes) or starts_like_json(file.head_text)


def is_json_lines(file: ProbedFile) -> bool:
    """People give either format the other's suffix."""
    if _SPREAD_OUT.match(without_preamble(file.head_text)):
        return False
    return file.suffix in JSON_LINES.suffixes or len(_WHOLE_OBJECT.findall(file.head_text)) > 1


def read_json(file: ProbedFile) -> Iterator[Row | BadRow]:
    text, damage = file.text.read()
    last = None
    for last in _rows(text, file.columns):
        yield last
    if damage and not isinstance(last, BadRow):
        yield BadRow(text.count("\n") + 1, damage)


def read_json_lines(file: ProbedFile) -> Iterator[Row | BadRow]:
    columns = file.columns
    for number, line in file.text.lines():
        if len(line) > MAX_ROW_CHARS:
            yield BadRow(number, TOO_LONG, line)
        elif values := _plain_row(line, columns):
            yield Row(number, values)
        else:
            yield from _unusual_line(number, line, columns)


def _plain_row(line: str, columns: Columns) -> Values | None:
    """The line's recipe, if it is just that. Nearly all are, and need no search."""
    try:
        values = parse_json(line) if line.count("[") + line.count("{") <= MAX_DEPTH else None
    except UnreadableError:
        return None
    if not isinstance(values, dict) or not (layout := columns.layout(tuple(values))).is_recipe:
        return None
    return values if isinstance(values[layout.single["title"]], str) else None


def _unusual_line(number: int, line: str, columns: Columns) -> Iterator[Row | BadRow]:
    if isinstance(values := _spelled_otherwise(line), dict):
        yield Row(number, _unwrap({str(key): value for key, value in values.items()}, columns))
        return
    rows = list(_rows(line, columns))
    bad = [row for row in rows if isinstance(row, BadRow)]
    if bad and not any(isinstance(row, Row) and _has_fields(row.values, columns) for row in rows):
        rows = [replace(bad[0], content=line.rstrip("\n"))]
    for row in rows:
        yield Row(number, row.values) if isinstance(row, Row) else replace(row, line=number)


def _spelled_otherwise(line: str) -> object:
    """A row that Python printed, or that was encoded twice."""
    if line.startswith('"{'):
        with suppress(UnreadableError):
            return unpack(parse_json(line))
    return unpack(line) if line.startswith("{'") else None


def _rows(text: str, columns: Columns) -> Iterator[Row | BadRow]:
    for row in JsonText(text, partial(_is_recipe, columns=columns)).rows():
        if isinstance(row, BadRow):
            yield row
        elif table := _table_rows(row.values, columns):
            yield from (Row(row.line, values) for values in table)
        else:
            yield replace(row, values=_unwrap(row.values, columns))


def _has_fields(values: Values, columns: Columns) -> bool:
    return is_schema_org(values) or columns.layout(tuple(columns.with_nested(values))).is_recipe


def _is_recipe(values: Values, columns: Columns) -> bool:
    return _has_fields(_unwrap(values, columns), columns) or bool(_table_rows(values, columns))


def _unwrap(values: Values, columns: Columns) -> Values:
    """`{"id": 1, "recipe": {…}}` is one row."""
    if _has_fields(values, columns):
        return values
    recipes = [key for key, item in values.items() if isinstance(item, dict) and _has_fields(item, columns)]
    if len(recipes) != 1:
        return values
    others = (
        item[0] if isinstance(item, list) and item else item
        for key, item in values.items()
        if key not in recipes
    )
    if any(isinstance(item, dict) and _has_steps_or_ingredients(item, columns) for item in others):
        return values
    layout = columns.layout(tuple(key for key in values if key not in recipes))
    recipe = cast(Values, values[recipes[0]])
    inner = columns.layout(tuple(recipe))
    outranked = [
        name for field, name in layout.single.items() if field in inner and field not in _OUTER_FIELDS
    ]
    return {**{key: item for key, item in values.items() if key not in (*recipes, *outranked)}, **recipe}


def _has_steps_or_ingredients(values: Values, columns: Columns) -> bool:
    layout = columns.layout(tuple(values))
    return "ingredients" in layout or "instructions" in layout


def _table_rows(values: Values, columns: Columns) -> list[Values]:
    return _pandas_rows(values, columns) or _rows_by_title(values, columns)


def _rows_by_title(values: Values, columns: Columns) -> list[Values]:
    """Recipes without a title of their own, each filed under a name that is written like one."""
    rows: list[Values] = []
    for name, item in values.items():
        if not (_TITLE.match(name) and isinstance(item, dict)):
            return []
        if "title" in (layout := columns.layout(tuple(item))) or "ingredients" not in layout:
            return []
        rows.append({"title": name, **item})
    return rows if len(rows) > 1 else []


def _pandas_rows(values: Values, columns: Columns) -> list[Values]:
    """The rows of a table that was written column by column, or as names and data."""
    names, data = values.get("columns"), values.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    if not columns.layout(tuple(values)).is_recipe:
        return []
    cells = {name: dict(enumerate(item)) if isinstance(item, list) else item for name, item in values.items()}
    table = {name: column for name, column in cells.items() if isinstance(column, dict)}
    indexes = {tuple(column) for column in table.values()}
    if len(table) < len(values) or len(indexes) != 1:
        return []
    return [{name: column[index] for name, column in table.items()} for index in indexes.pop()]


JSON = FileFormat("JSON", (".json", ".jsonld", ".paprikarecipe"), is_json, read_json)
JSON_LINES = FileFormat("JSON Lines", (".jsonl", ".ndjson", ".ldjson", ".jl"), is_json_lines, read_json_lines)
