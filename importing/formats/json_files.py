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
_WRAPPER_KEYS = _RECIPE_KEYS + _LIST_KEYS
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
        return BadRow(number, TOO_LONG, line)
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
    first, numbers, is_wrapped = [], count(1), False
    for row in islice(rows, _SAMPLE):
        first.append(row)
        if isinstance(row, Row) and (records := _unwrap(row.values, file.options)):
            is_wrapped = records[0] is not row.values
            break
    else:
        if example := _likeliest_record([row.values for row in first if isinstance(row, Row)], file.options):
            raise NoLayoutError(example)
    file.notes += ["within a wrapper"] if is_wrapped else []
    for row in chain(first, rows):
        if isinstance(row, BadRow):
            yield row
            continue
        records = (is_wrapped and _unwrap(row.values, file.options)) or [row.values]
        # In a document that is one wrapper, the records have no lines of their own, and are counted.
        is_list = row.is_whole_file and is_wrapped and not _is_envelope(row.values, records[0])
        file.place_name = "record" if is_list else "line"
        for record in map(unpack, records):
            line = next(numbers) if is_list else row.line
            if isinstance(record, dict) and record:
                yield Row(line, record, row.is_whole_file and not is_list)
            elif record not in (None, {}, []):
                yield BadRow(line, "it is not a JSON object", record)


def _is_envelope(value: Any, record: Any) -> bool:
    """Tell `{"id": 1, "recipe": {…}}` from a wrapper with a list, given its first record."""
    inner = [each for each in value.values() if isinstance(each, dict) and each and each is not record]
    is_filed = isinstance(record, dict) and str(record.get("title")) in value
    return isinstance(record, dict) and not is_filed and any(each.items() <= record.items() for each in inner)


def _unwrap(value: Any, options: Options, *, needs_steps: bool = False) -> list[Any]:
    """List the outermost objects that fit a layout, and their neighbours. A recipe is never looked into.

    A group of ingredients also has a name and a list. So below what may be a recipe with unknown keys,
    an object needs instructions to count, unless its key calls it a recipe.
    """
    if isinstance(value, list):
        lists = [_unwrap(item, options, needs_steps=needs_steps) for item in value]
        pairs = zip(value, lists, strict=True) if any(lists) else ()
        return [record for item, records in pairs for record in records or [item]]
    if not isinstance(value, dict):
        return []
    if rows := _pandas_rows(value, layout := Layout(value, options)):
        return rows if Layout(rows[0], options).fits else []
    if layout.is_schema_org or (layout.fits and "instructions" in layout.columns):
        return [value]
    german = (item.get("de") if isinstance(item, dict) else item for item in value.values())
    texts = [text for text in german if isinstance(text, str)]
    is_titled = isinstance(value.get(layout.columns.single.get("title")), str) or any(map(_NAME.match, texts))
    has_parts, found = bool(layout.columns.of("ingredients", "instructions")), {}
    for key, item in value.items():
        is_list = plain_name(key) in _LIST_KEYS
        if is_chosen := key == options.mapped.get("recipes"):
            options.seen.add("recipes")
        if is_chosen or plain_name(key) in _RECIPE_KEYS:
            found[key] = _unwrap(item, options)
        elif not (is_titled and has_parts) and (is_list or not (is_titled or has_parts)):
            is_doubtful = needs_steps or is_titled or (bool(texts) and not is_list)
            found[key] = _unwrap(item, options, needs_steps=is_doubtful)
    if not (found := {key: records for key, records in found.items() if records}):
        if is_titled or has_parts:
            return [value] if layout.fits and not needs_steps else []
        return _filed_by_title(value, options, needs_steps=needs_steps or len(value) < 2)
    # So this is a wrapper, and its other keys may hold recipes too.
    found = {k: r for k, v in value.items() if (r := found.get(k) or _unwrap(v, options, needs_steps=True))}
    (key, records), *others = found.items()
    if not others and records[0] is value[key]:
        # Of the fields that both have, the envelope keeps those that identify the recipe.
        inner = Layout(value[key], options).columns
        lost = layout.columns.of(*(inner.single.keys() - {"id", "source", "url", "images"}))
        return [{name: item for name, item in value.items() if name not in (key, *lost)} | value[key]]
    # Among recipes that are filed by their ids, an object that fits no layout is a bad row.
    misfits = [item for name, item in value.items() if name not in found and isinstance(item, dict)]
    return [*chain(*found.values()), *(misfits if others and len(found) > len(misfits) else ())]


def _filed_by_title(value: dict[str, Any], options: Options, *, needs_steps: bool) -> list[Any]:
    records = [{"title": key, **item} for key, item in value.items() if isinstance(item, dict)]
    titled = (each for each in records if _TITLE.fullmatch(str(each["title"])))
    layouts = [Layout(each, options) for each in titled if plain_name(each["title"]) not in _WRAPPER_KEYS]
    fitting = sum(each.fits and ("instructions" in each.columns or not needs_steps) for each in layouts)
    return records if 2 * fitting > len(value) else []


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


def _likeliest_record(values: list[Any], options: Options) -> dict[str, Any]:
    """Find the object to show in a refusal: the first one, or else what a mere wrapper holds."""
    items = chain.from_iterable(value if isinstance(value, list) else [value] for value in values)
    first, *others = [item for item in items if isinstance(item, dict) and item] or [{}]
    if not first or others:
        return first
    layout = Layout(first, options)
    inner = _pandas_rows(first, layout) or [v for key, v in first.items() if plain_name(key) in _RECIPE_KEYS]
    texts = sum(isinstance(item, str) and " " in item for item in first.values())
    if not inner and not layout.columns.of("title", "ingredients", "instructions") and texts < 2:
        lists = [item for item in first.values() if isinstance(item, list)]
        inner = max(lists, key=len) if lists else [] if texts else [*first.values()]
    record = _likeliest_record(inner, options)
    return record if record and not Layout(record, options).fits else first
