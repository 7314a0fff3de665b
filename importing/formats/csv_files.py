"""CSV and TSV. The header decides the separator: it is the one under which a row names a recipe's fields.

`csv.Sniffer` and DuckDB's sniffer fail on a title row and on Excel's `sep=` line.
"""

import csv
import io
import logging
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from rezeptwerk.importing.fields.columns import Columns
from rezeptwerk.importing.fields.names import names_a_person
from rezeptwerk.importing.formats.base import FileFormat, ProbedFile
from rezeptwerk.importing.formats.json_files import starts_like_json
from rezeptwerk.importing.formats.refused import MARKDOWN_SUFFIXES
from rezeptwerk.importing.formats.rows import MAX_ROW_CHARS, TOO_LONG, BadRow, Row, UnreadableError
from rezeptwerk.importing.formats.streams import BreaksOffError, TextFile
from rezeptwerk.importing.formats.tables import MAX_ROWS_ABOVE_HEADER, column_names, header_rank, recipe_rows

log = logging.getLogger(__name__)

SEPARATORS = ",;\t|"
_EXCEL_SEPARATOR = re.compile(r'"?sep=([^" \n])', re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    separator: str
    line: int
    """The line on which it ends."""


def is_table(file: ProbedFile) -> bool:
    header = find_header(file)
    return header is not None and file.columns.layout(header.names).is_recipe


def read_table(file: ProbedFile) -> Iterator[Row | BadRow]:
    header = find_header(file)
    assert header
    yield from recipe_rows(_rows(file.text, header, file.columns), header.names, file.columns)
    if not file.chosen_encoding and (name := file.text.encoding.name) in ("mac-roman", "cp850"):
        log.warning("%s was read as %s. If that is wrong, name its --encoding.", file.name, name)


def find_header(file: ProbedFile) -> Header | None:
    if starts_like_json(head := file.head_text):
        return None
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    declared = _EXCEL_SEPARATOR.match(head)

    def rank(header: Header) -> tuple[int, ...]:
        return header_rank(header.names, header.line, file.columns)

    # Prose has commas too, and may well speak of a title and ingredients.
    is_prose = file.suffix in MARKDOWN_SUFFIXES and not head.startswith("```")
    separators = "|" if is_prose else SEPARATORS + (declared[1] if declared else "")
    return max((row for each in separators for row in _first_rows(head, each)), key=rank, default=None)


def _rows(file: TextFile, header: Header, columns: Columns) -> Iterator[Row | BadRow]:
    layout = columns.layout(header.names)
    # Programs leave out empty cells at a row's end, but a row that ends before its steps is broken.
    core = {layout.single.get(field) for field in ("title", "ingredients", "instructions")}
    needed = 1 + max(place for place, name in enumerate(header.names) if name in core)
    for record in _Records(islice(file.lines(), header.line, None), header):
        if isinstance(record, BadRow):
            yield record
            continue
        line, cells = record
        width = len(header.names)
        if _is_blank(cells) or cells[0].startswith("```") or column_names(cells) == header.names:
            continue
        if len(cells) < needed or any(map(str.strip, cells[width:])):
            cause = f"the row has {len(cells)} cells, and the header {width}"
            yield BadRow(line, cause, _without_people(cells, header))
        else:
            yield Row(line, dict(zip(header.names, [*cells, *[""] * width], strict=False)))


def _is_blank(cells: list[str]) -> bool:
    """Empty, or the rule below the header of a Markdown table."""
    return not "".join(cells).strip(" \t\n\xa0-:=")


def _opened(cells: list[str], separator: str) -> list[str]:
    """Excel quotes each row as one cell when it saves a file whose separator it did not recognise."""
    if len(cells) == 1 and separator in cells[0]:
        with suppress(csv.Error):
            return next(csv.reader(cells, delimiter=separator, skipinitialspace=True, strict=True))
    return cells


def _first_rows(head: str, separator: str) -> Iterator[Header]:
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for row in islice(reader, MAX_ROWS_ABOVE_HEADER):
            if sum(map(bool, cells := _opened(row, separator))) > 1:
                yield Header(column_names(cells), separator, reader.line_num)


def _without_people(cells: list[str], header: Header) -> list[str]:
    """Blank every cell to which a surplus or a lack of separators may have moved an author."""
    shift = len(cells) - len(header.names)
    people = [place for place, name in enumerate(header.names) if names_a_person(name)]
    return [
        "" if any(min(0, shift) <= place - person <= max(0, shift) for person in people) else cell
        for place, cell in enumerate(cells)
    ]


class _Records:
    """Rows with their first line. The lines that an unclosed quote swallowed are read again."""

    def __init__(self, lines: Iterator[tuple[int, str]], header: Header) -> None:
        self._lines = lines
        self._header = header
        self._taken: list[tuple[int, str]] = []
        self._returned: deque[tuple[int, str]] = deque()
        self._padding = re.compile(rf'(?<=") +(?={re.escape(header.separator)}|$)')

    def __iter__(self) -> Iterator[tuple[int, list[str]] | BadRow]:
        broken: list[tuple[int, str]] = []
        cause = ""
        while True:
            self._taken = []
            try:
                cells = self._read()
                if broken and cells is not None and len(cells) != len(self._header.names):
                    raise UnreadableError(cause)
            except UnreadableError as error:
                cause = cause if broken else str(error)
                broken.append(self._taken[0])
                self._returned.extendleft(reversed(self._taken[1:]))
                continue
            except BreaksOffError as error:
                rest = (error.row.line or 0, str(error.row.content or ""))
                yield self._bad_row([*broken, *self._taken, rest], error.row.cause)
                return
            if broken:
                yield self._bad_row(broken, cause)
                broken = []
            if cells is None:
                return
            yield self._taken[0][0], cells

    def _bad_row(self, lines: list[tuple[int, str]], cause: str) -> BadRow:
        text = "".join(line for _, line in lines).rstrip("\n")
        separator = self._header.separator
        if any(map(names_a_person, self._header.names)):
            text = separator.join(_without_people(text.split(separator), self._header))
        return BadRow(lines[0][0] or None, cause, text)

    def _read(self) -> list[str] | None:
        try:
            return self._parse(iter(self._take, None))
        except csv.Error as error:
            if cells := self._with_backslashes():
                return cells
            # Text that merely starts with a quotation: "Omas" Kuchen.
            line = self._taken[0][1].rstrip("\n")
            cells = line.split(self._header.separator)
            is_balanced = self._header.separator == "\t" or all(cell.count('"') % 2 == 0 for cell in cells)
            if is_balanced and len(cells) == len(self._header.names):
                self._returned.extendleft(reversed(self._taken[1:]))
                return [cell[1:-1] if re.fullmatch('".*"', cell) else cell for cell in cells]
            raise UnreadableError("a quote is not closed, or not doubled within its cell") from error

    def _parse(self, lines: Iterator[str]) -> list[str] | None:
        separator = self._header.separator
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), None)
        return cells and _opened(cells, separator)

    def _with_backslashes(self) -> list[str] | None:
        """Read the row again as Spark and MySQL write it, with a backslash before a quote."""
        if '\\"' not in self._taken[-1][1]:
            return None
        self._returned.extendleft(reversed(self._taken))
        self._taken = []
        with suppress(csv.Error):
            return self._parse(line.replace('\\"', '""') for line in iter(self._take, None))
        return None

    def _take(self) -> str | None:
        numbered = self._returned.popleft() if self._returned else next(self._lines, None)
        if numbered is None:
            return None
        self._taken.append(numbered)
        if len(numbered[1]) > MAX_ROW_CHARS:
            raise UnreadableError(TOO_LONG)
        return self._padding.sub("", numbered[1])


CSV = FileFormat("CSV, TSV", (".csv", ".tsv", ".tab"), is_table, read_table)
