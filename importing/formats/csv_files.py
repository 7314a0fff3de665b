"""CSV and TSV. The header decides the separator: it is the one under which a row names a recipe's fields.

`csv.Sniffer` and DuckDB's sniffer fail on a title row and on Excel's `sep=` line.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from rezeptwerk.importing.fields.people import is_personal
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.formats import tables
from rezeptwerk.importing.rows import MAX_ROW_CHARS, TOO_LONG, BadRow, NoLayoutError, Row

_EXCEL_SEPARATOR = re.compile(r'"?sep=([^" \n])', re.IGNORECASE)
_reader = partial(csv.reader, skipinitialspace=True)
_SAMPLE_LINES = 2000

Line = tuple[int, str]
Record = tuple[int, list[str]]


class Header(NamedTuple):
    names: tuple[str, ...]
    separator: str
    line: int
    """The line on which it ends."""


def find_header(file: InputFile) -> Header | None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    head = file.head_text
    declared = _EXCEL_SEPARATOR.match(head)
    # Prose has commas too, and may well speak of a title and ingredients.
    is_prose = file.suffix in (".md", ".markdown") and not head.startswith("```")
    headers = []
    for separator in "|" if is_prose else ",;\t|" + (declared[1] if declared else ""):
        reader = _reader(io.StringIO(head), delimiter=separator)
        with suppress(csv.Error):
            for row in islice(reader, tables.MAX_ROWS_ABOVE_HEADER):
                if sum(map(bool, cells := _opened(row, separator))) > 1:
                    headers.append(Header(tables.column_names(cells), separator, reader.line_num))
    return max(headers, key=lambda h: tables.header_rank(h.names, h.line, file.options), default=None)


def has_known_header(file: InputFile) -> bool:
    header = find_header(file)
    return header is not None and tables.table_layout(header.names, file.options).fits


def read_csv(file: InputFile) -> Iterator[Row | BadRow]:
    header = find_header(file)
    assert header
    names, layout = header.names, tables.table_layout(header.names, file.options)
    head = islice(enumerate(io.StringIO(file.head_text), 1), header.line, _SAMPLE_LINES)
    dialect = _dialect(file.head_text, header.separator)
    sample = [row[1] for row in _records(head, header, dialect) if not isinstance(row, BadRow)]
    if not layout.fits:
        raise NoLayoutError(dict(zip(names, chain(*sample[:1], repeat("")), strict=False)), header.line)
    file.notes += [f"separated by {header.separator!r}"]
    # A missing cell shifts the others. But `Zutat 1`, `Zutat 2`… may end early, if no row is filled up.
    is_ragged = all(cells[-1] for cells in sample) and sum(len(cells) < len(names) for cells in sample) > 1
    optional = [name for each in layout.columns.numbered for name in layout.columns.of(each)[1:] if is_ragged]
    needed = [name for name in names if name not in optional and not name.startswith(tables.UNNAMED)]
    width = 1 + max(map(names.index, needed), default=0)
    for record in _records(islice(file.text.lines(), header.line, None), header, dialect):
        if isinstance(record, BadRow):
            yield record
            continue
        line, cells = record
        if len(cells) < width or any(map(str.strip, cells[len(names) :])):
            cause = f"the row has {len(cells)} cells, and the header {len(names)}"
            yield BadRow(line, cause, _without_people(cells, header))
        else:
            yield Row(line, dict(zip(names, chain(cells, repeat("")), strict=False)))


def _dialect(text: str, separator: str) -> dict[str, Any]:
    """Give the arguments of `csv.reader` for the way in which a file quotes."""
    # Only TSV is written without any quoting, and then hardly a cell ends in a quote.
    if separator == "\t" and not re.search(r'(?m)" *(?:\t|$)', text):
        return {"delimiter": separator, "quoting": csv.QUOTE_NONE}
    is_escaped = re.search(r'\\"\w', text) and not re.search(r'""\w', text)
    return {"delimiter": separator, "escapechar": "\\" if is_escaped else None, "strict": True}


def _records(lines: Iterator[Line], header: Header, dialect: dict[str, Any]) -> Iterator[Record | BadRow]:
    """Yield each row with its first line. The lines that an unclosed quote swallowed are read again."""
    separator, taken, returned = header.separator, list[Line](), deque[Line]()
    padding = re.compile(f'" +(?={re.escape(separator)}|$)')

    def take() -> str | None:
        if (numbered := returned.popleft() if returned else next(lines, None)) is None:
            return None
        taken.append(numbered)
        if len(numbered[1]) > MAX_ROW_CHARS:
            raise csv.Error
        return padding.sub('"', numbered[1])

    broken: list[Line] = []
    while True:
        taken.clear()
        try:
            cells = next(_reader(iter(take, None), **dialect), None)
            cells = cells and _opened(cells, separator)
            # The further lines of a broken row belong to it.
            if broken and cells is not None and len(cells) != len(header.names):
                raise csv.Error
        except csv.Error:
            broken.append(taken[0])
            returned.extendleft(reversed(taken[1:]))
            continue
        if broken:
            text = "".join(line for _, line in broken).rstrip("\n")
            is_long = len(broken[0][1]) > MAX_ROW_CHARS
            cause = TOO_LONG if is_long else "a quote is not closed, or not doubled within its cell"
            yield BadRow(broken[0][0], cause, separator.join(_without_people(text.split(separator), header)))
            broken = []
        if cells is None:
            return
        if not _is_filler(cells, header):
            yield taken[0][0], cells


def _is_filler(cells: list[str], header: Header) -> bool:
    """Tell whether a row is empty, repeats the header, or is the rule or the fence of a Markdown table."""
    if not "".join(cells).strip(" \t\n\xa0-:=\x1a") or cells[0].startswith("```"):
        return True
    return header.names[0].startswith(cells[0].strip()) and tables.column_names(cells) == header.names


def _opened(cells: list[str], separator: str) -> list[str]:
    """Split a row that Excel quoted as one cell, as it does if it did not recognise the separator."""
    if len(cells) == 1 and separator in cells[0]:
        with suppress(csv.Error):
            return next(_reader(cells, delimiter=separator, strict=True))
    return cells


def _without_people(cells: list[str], header: Header) -> list[str]:
    """Blank every cell to which a surplus or a lack of separators may have moved an author."""
    shift = len(cells) - len(header.names)
    people = [place for place, name in enumerate(header.names) if is_personal(name)]
    reach = range(min(0, shift), max(0, shift) + 1)
    return ["" if any(at - person in reach for person in people) else cell for at, cell in enumerate(cells)]
