"""JSON and JSON Lines. The values at a file's top level are its records, or wrappers around them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice, starmap
from typing import Any

from rezeptwerk.crawlers.extraction.fields.keys import plain_name
from rezeptwerk.importing.fields.cells import unpack
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.layouts import Layout, Options
from rezeptwerk.importing.rows import MAX_ROW_CHARS, TOO_LONG, BadRow, NoLayoutError, Row, UnreadableError
from rezeptwerk.importing.streams import CHUNK

MAX_VALUE_CHARS = 2**27
_SAMPLE = 1000
_RECIPE_KEYS = "recipes rezepte recipe rezept recipelist rezeptliste gerichte speisen dishes meals".split()
_LIST_KEYS = "items data daten results hits entries eintraege list liste payload records rows source".split()
_IDENTIFYING = {"id", "source", "url", "images"}
_NAME = re.compile(r"[A-ZÄÖÜ][a-zäöüß]{2}")
_TITLE = re.compile(r"[^\d_]*[^\W\d_]{3}[^\d_]*|\S+ \S.*")
_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_DECODER = json.JSONDecoder(strict=False)


def read_json(file: InputFile) -> Iterator[Row | BadRow]:
    # The first pass reads to the end, so that nothing of a damaged document lands.
    is_one_object = sum(1 for _ in _top_values(file)) == 1 and file.head_text.lstrip().startswith("{")
    return _rows((Row(line, value, is_one_object) for line, value in _top_values(file)), file)


def read_json_lines(file: InputFile) -> Iterator[Row | BadRow]:
    lines = ((number, line) for number, line in file.text.lines() if line.strip(" \t\n\x1a"))
    return _rows(starmap(_parse, lines), file)


def _top_values(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Yield a document's value, or each item of its list, with its line. A list may have any length."""
    chunks, text, start, dropped, line, depth = file.text.chunks(), "", 0, 0, 1, 0
    while gap := _BETWEEN_VALUES.match(text, start):
        depth += gap[0].count("[") - gap[0].count("]")
        line, start = line + gap[0].count("\n"), gap.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(text) - 10 or error.msg.startswith("Unterminated")
            if is_cut and len(text) - start >= MAX_VALUE_CHARS:
                cause = f"an object has over {MAX_VALUE_CHARS:,} characters. Save a plain list, or JSON Lines"
                raise UnreadableError(cause, line=line) from error
            if is_cut and (more := "".join(islice(chunks, 1 + (len(text) - start) // CHUNK))):
                text, start, dropped = text[start:] + more, 0, dropped + start
                continue
            if start == len(text) and not depth:
                return
            fault = error.msg.removesuffix(" at").lower() if error.pos < len(text) else "it is cut off"
            cause = f"invalid JSON at character {dropped + error.pos + 1:,} of the file: {fault}"
            raise UnreadableError(cause, line=line + text.count("\n", start, error.pos)) from error
        except ValueError as error:
            raise UnreadableError("invalid JSON: a number has too many digits", line=line) from error
        yield line, value
        line, start = line + text.count("\n", start, end), end


def _parse(number: int, line: str) -> Row | BadRow:
    if len(line) > MAX_ROW_CHARS:
        return BadRow(number, TOO_LONG, line[:CHUNK])
    try:
        return Row(number, _DECODER.decode(line))
    except (ValueError, RecursionError) as error:
        # Python prints an object with other quotes.
        if line.startswith("{'") and isinstance(value := unpack(line), dict):
            return Row(number, {str(key): item for key, item in value.items()})
        fault = getattr(error, "msg", "it is nested too deeply, or a number is too long")
        return BadRow(number, f"invalid JSON: {fault.removesuffix(' at').lower()}", line.rstrip("\n"))


def _rows(rows: Iterator[Row | BadRow], file: InputFile) -> Iterator[Row | BadRow]:
    """Read all values as records, or all as wrappers, as the first one with a recipe shows."""
    first, numbers, options, is_wrapped = [], count(1), file.options, False
    for row in islice(rows, _SAMPLE):
        first.append(row)
        if isinstance(row, Row) and _any_fits(records := _unwrap(row.values, options), options):
            is_wrapped = records[0] is not row.values
            break
    else:
        records = _unwrap([row.values for row in first if isinstance(row, Row)], options)
        if example := next((record for record in records if isinstance(record, dict) and record), None):
            raise NoLayoutError(example)
    file.notes += ["within a wrapper"] if is_wrapped else []
    for row in chain(first, rows):
        if isinstance(row, BadRow) or (not is_wrapped and isinstance(row.values, dict) and row.values):
            yield row
            continue
        records = _unwrap(row.values, options)
        # In a document that is one wrapper, the records have no lines of their own, and are counted.
        is_list = row.is_whole_file and is_wrapped and not isinstance(records[0], _Opened)
        file.place_name = "record" if is_list else "line"
        for record in records:
            line = next(numbers) if is_list else row.line
            if isinstance(record, dict) and record:
                yield Row(line, record, row.is_whole_file and not is_list)
            elif record not in (None, {}):
                yield BadRow(line, "it is not a JSON object", record)


class _Opened(dict[str, Any]):
    """One recipe with the keys of the envelope around it, such as `{"id": 1, "recipe": {…}}`."""


def _unwrap(value: Any, options: Options) -> list[Any]:
    """List the records in a value. An object is one record, unless it is a table or a wrapper."""
    if isinstance(value := unpack(value), list):
        return [record for item in value for record in _unwrap(item, options)]
    if not isinstance(value, dict):
        return [value]
    layout = Layout(value, options)
    if rows := _pandas_rows(value, layout):
        return rows
    if layout.is_schema_org or (layout.fits and "instructions" in layout.columns):
        return [value]
    return _wrapped_records(value, layout) or [value]


def _wrapped_records(wrapper: dict[str, Any], layout: Layout) -> list[Any]:
    """List the records that an object holds, which are none if it may be a recipe with unknown keys.

    A group of ingredients also has a name and a list. So beside a title, only a key such as `recipes` is
    opened, and beside any text the records need instructions, unless their key says what they are.
    """
    options, columns = layout.options, layout.columns
    german = (item.get("de") if isinstance(item, dict) else item for item in wrapper.values())
    texts = [text for text in german if isinstance(text, str)]
    is_titled = isinstance(wrapper.get(columns.single.get("title", "")), str) or any(map(_NAME.match, texts))
    may_be_recipe = is_titled or bool(columns.of("ingredients", "instructions"))
    parts: dict[str, Any] = {key: item for key, item in wrapper.items() if isinstance(item, dict | list)}
    options.seen.update(["recipes"] if options.mapped.get("recipes") in parts else [])
    named = [key for key in parts if plain_name(key) in _RECIPE_KEYS or key == options.mapped.get("recipes")]
    lists = [key for key in parts if plain_name(key) in _LIST_KEYS]
    inner = {key: _unwrap(parts[key], options) for key in (lists if may_be_recipe and not named else parts)}
    found = {}
    for key, records in inner.items():
        is_trusted = key in named or not (may_be_recipe or named or (texts and key not in lists))
        if _any_fits(records, options, needs_steps=not is_trusted):
            found[key] = records
    if not found and not may_be_recipe and (filed := _filed_by_title(wrapper, options)):
        return filed
    if not found:
        # A refusal shows the first of what are likeliest to be the records.
        is_wrapper = not may_be_recipe and sum(" " in text for text in texts) < 2
        lost = max((inner[key] for key in named or (inner if is_wrapper else ())), key=len, default=[])
        return lost if lost and isinstance(lost[0], dict) and not _any_fits(lost, options) else []
    (key, records), *others = found.items()
    if not others and records[0] is parts[key]:
        # Of the fields that both have, the envelope keeps those that identify the recipe.
        lost = columns.of(*(Layout(parts[key], options).columns.single.keys() - _IDENTIFYING))
        return [_Opened({name: v for name, v in wrapper.items() if name not in (key, *lost)} | parts[key])]
    # Among recipes that are filed by their ids, an object that fits no layout is a bad row.
    misfits = [item for name, item in parts.items() if name not in found and isinstance(item, dict)]
    records = [*chain(*found.values()), *(misfits if others and len(found) > len(misfits) else ())]
    return [dict(record) if isinstance(record, _Opened) else record for record in records]


def _any_fits(records: list[Any], options: Options, *, needs_steps: bool = False) -> bool:
    layouts = (Layout(record, options) for record in records if isinstance(record, dict))
    return any(each.fits and (not needs_steps or "instructions" in each.columns) for each in layouts)


def _filed_by_title(wrapper: dict[str, Any], options: Options) -> list[Any]:
    records = [{"title": key, **item} for key, item in wrapper.items() if isinstance(item, dict)]
    keys = (key for key in wrapper if plain_name(key) not in _RECIPE_KEYS + _LIST_KEYS)
    titled = [
        {"title": k, **wrapper[k]} for k in keys if _TITLE.fullmatch(k) and isinstance(wrapper[k], dict)
    ]
    fitting = sum(_any_fits([each], options, needs_steps=len(wrapper) < 2) for each in titled)
    return records if 2 * fitting > len(wrapper) else []


def _pandas_rows(table: dict[str, Any], layout: Layout) -> list[dict[str, Any]]:
    """Give the rows of a table that was written as names and data, or column by column."""
    with suppress(LookupError, TypeError):
        if isinstance(table["columns"], list) and all(isinstance(row, list) for row in table["data"]):
            return [dict(zip(map(str, table["columns"]), row, strict=False)) for row in table["data"]]
    if not layout.columns.is_recipe or not all(isinstance(cells, dict | list) for cells in table.values()):
        return []
    columns = {name: dict(enumerate(v)) if isinstance(v, list) else v for name, v in table.items()}
    index, *others = {tuple(cells) for cells in columns.values()}
    return [] if others or "de" in index else [{name: columns[name][at] for name in table} for at in index]
