"""Excel's and LibreOffice's workbooks. Each sheet is a table of its own."""

import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from rezeptwerk.common.messages import counted
from rezeptwerk.importing.archives import DAMAGE, ZIP_MAGIC
from rezeptwerk.importing.fields.cells import text_of
from rezeptwerk.importing.formats.base import FileFormat, ProbedFile
from rezeptwerk.importing.formats.rows import BadRow, Row, UnreadableError
from rezeptwerk.importing.formats.tables import (
    MAX_ROWS_ABOVE_HEADER,
    column_names,
    header_rank,
    recipe_rows,
)

log = logging.getLogger(__name__)

MAX_WORKBOOK_BYTES = 512 * 2**20
_XLS_MAGIC = b"\xd0\xcf\x11\xe0"
# calamine gives an error such as #REF!, and a formula that no program has calculated, as an empty cell.
_CELL_WITHOUT_VALUE = re.compile(
    rb'<c r="(\w+)"(?:[^>]* t="e"|(?![^>]* t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>)'
)
_MAX_EXACT = 1e15

Cells = list[object]


def is_workbook(path: Path, head: bytes) -> bool:
    if head.startswith(ZIP_MAGIC):
        with suppress(*DAMAGE), zipfile.ZipFile(path) as archive:
            is_excel = any(name.startswith("xl/workbook.") for name in archive.namelist())
            return is_excel or {"content.xml", "mimetype"} <= set(archive.namelist())
    return head.startswith(_XLS_MAGIC)


def sheet_names(path: Path, shown_name: str) -> list[str]:
    """Also checks the workbook as a whole."""
    if zipfile.is_zipfile(path) and (cells := _cells_without_value(path)):
        message = "%s: an error, or a formula without a result, was read as empty in %s, such as %s."
        log.warning(message, shown_name, counted(len(cells), "cell"), cells[0].decode())
    with _opened(path) as workbook:
        return [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def read_sheet(file: ProbedFile) -> Iterator[Row | BadRow]:
    assert file.sheet is not None
    with _opened(file.path) as workbook:
        sheet = workbook.get_sheet_by_name(file.sheet)
    if sheet.start is None:
        return
    merges = [
        (range(top, bottom + 1), range(max(left - sheet.start[1], 0), right + 1 - sheet.start[1]))
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ()
    ]
    headers = list(_first_rows(sheet, merges))
    line, names = max(
        headers, key=lambda header: header_rank(header[1], header[0], file.columns), default=(1, ())
    )
    layout = file.columns.layout(names)
    if not layout.is_recipe:
        yield BadRow(line, file.columns.describe_missing(names), foreign=True)
        return
    own = {layout.single.get(field) for field in ("id", "url", "title", "ingredients", "instructions")}
    downward = [(rows, places[0]) for rows, places in merges if rows[0] >= line and rows[1:] and places]
    downward = [(rows, place) for rows, place in downward if place < len(names)]
    # A title that is merged over several rows makes them one recipe. A category holds for each row.
    is_spread = any(names[place] == layout.single["title"] for _, place in downward)
    shared = [(rows, place) for rows, place in downward if names[place] not in own]
    yield from recipe_rows(_rows(sheet, line, names, shared), names, file.columns, is_spread=is_spread)


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        # Given a path, calamine would go by the suffix.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            yield workbook
    except PasswordError as error:
        raise UnreadableError("the workbook has a password. Save it without one") from error
    except CalamineError as error:
        raise UnreadableError(f"it cannot be read as a workbook ({error}). Save it as CSV") from error


def _cells_without_value(path: Path) -> list[bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise UnreadableError(
                    f"it unpacks to more than {MAX_WORKBOOK_BYTES // 2**20} MiB. Save it as CSV"
                )
            return [
                cell
                for member in archive.infolist()
                for cell in _CELL_WITHOUT_VALUE.findall(archive.read(member))
            ]
    except DAMAGE as error:
        raise UnreadableError(f"the workbook is damaged ({error})") from error


def _first_rows(
    sheet: CalamineSheet, merges: list[tuple[range, range]]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each as a header. A merged cell names all its columns, in each of its rows."""
    assert sheet.start
    top = sheet.start[0]
    rows = [
        list(map(text_of, cells)) for cells in islice(sheet.iter_rows(), top, top + MAX_ROWS_ABOVE_HEADER)
    ]
    filled = [sum(map(bool, cells)) for cells in rows]
    for numbers, places in merges:
        if places and places[0] < sheet.width and 0 <= numbers[0] - top < len(rows):
            text = rows[numbers[0] - top][places[0]]
            for cells in rows[numbers[0] - top : numbers[-1] + 1 - top]:
                cells[places[0] : places[-1] + 1] = [text] * len(cells[places[0] : places[-1] + 1])
    return ((top + place + 1, column_names(cells)) for place, cells in enumerate(rows) if filled[place] > 1)


def _rows(
    sheet: CalamineSheet, header_line: int, names: tuple[str, ...], shared: list[tuple[range, int]]
) -> Iterator[Row]:
    """`shared` are the rows and the column of cells that hold for each of those rows."""
    starts = {(rows[0], place): rows[-1] for rows, place in shared}
    ends: dict[int, int] = {}
    above: Cells = []
    for number, row in islice(enumerate(sheet.iter_rows()), header_line, None):
        if not any(cell != "" and str(cell).strip() for cell in row):
            continue
        cells = [
            above[place] if number <= ends.get(place, -1) else _as_shown(cell)
            for place, cell in enumerate(row)
        ]
        ends |= {place: starts[number, place] for place in range(len(row)) if (number, place) in starts}
        above = cells
        if column_names([cell if isinstance(cell, str) else "" for cell in cells]) != names:
            yield Row(number + 1, dict(zip(names, cells, strict=True)))


def _as_shown(cell: object) -> object:
    """A spreadsheet keeps 15 digits, so a longer id is rounded, and must look it."""
    return f"{cell:E}" if isinstance(cell, float) and cell >= _MAX_EXACT else cell


WORKBOOK = FileFormat(
    "a workbook", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), lambda file: file.sheet is not None, read_sheet
)
