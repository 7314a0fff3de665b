"""A script that reads a workbook from standard input, and pickles its sheets to standard output.

calamine allocates every cell between a sheet's corners, and aborts its process if it cannot. One stray cell
far from the table is enough. So it runs in this process of its own, whose memory is limited.
"""

import pickle
import re
import resource
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from lxml import etree
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

# calamine gives a formula that no program has calculated as an empty cell.
_NOT_CALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]* t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def load(file: IO[bytes]) -> Iterator[Any]:
    """Yield the cells without a result, and then each sheet's name, merged areas and rows by number."""
    ods, without_result = dict[str, Any](), []
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            # Reading a member checks its checksum.
            for name in archive.namelist():
                without_result += _NOT_CALCULATED.findall(archive.read(name))
            ods = _ods_extras(archive.open("content.xml")) if "content.xml" in archive.namelist() else {}
    yield without_result
    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    for name in (each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
        sheet: Any = workbook.get_sheet_by_name(name, load_merged_cells=not ods)
        merged, errors = ods.get(name, ([], {}) if ods else (sheet.merged_cell_ranges, {}))
        left, rows = sheet.start[1] if sheet.start else 0, {}
        for number, row in enumerate(sheet.iter_rows(preserve_errors=True)) if sheet.start else ():
            if row.count("") < len(row) or number in errors:
                cells = {place: _plain(cell) for place, cell in enumerate(row, left) if cell != ""}
                rows[number] = cells | errors.get(number, {})
        yield name, merged, rows


def _plain(cell: object) -> object:
    if isinstance(cell, CellError):
        return cell.value if cell.value.endswith(("!", "?", "/A")) else "#ERROR!"
    # A spreadsheet keeps 15 digits, so a longer id is rounded, and must look it.
    return f"{cell:E}" if isinstance(cell, float) and cell >= 1e15 else cell


def _ods_extras(content: IO[bytes]) -> dict[str, Any]:
    """Find each sheet's merged areas and formula errors, which calamine does not give for this format."""

    def own(element: Any) -> dict[str, str]:
        return {re.sub(r"^\{.*calcext.*\}", "calc-", key).rpartition("}")[2]: v for key, v in element.items()}

    sheets, row = dict[str, Any](), 0
    for _, element in etree.iterparse(content, tag="{*}table-row", resolve_entities=False):
        if (name := own(next(element.iterancestors("{*}table")))["name"]) not in sheets:
            sheets[name], row = ([], {}), 0
        column = 0
        for cell in map(own, element):
            height, width = (int(cell.get(f"number-{each}-spanned", 1)) for each in ("rows", "columns"))
            if height * width > 1:
                sheets[name][0].append(((row, column), (row + height - 1, column + width - 1)))
            if cell.get("calc-value-type") == "error":
                sheets[name][1].setdefault(row, {})[column] = "#ERROR!"
            column += int(cell.get("number-columns-repeated", 1))
        row += int(own(element).get("number-rows-repeated", 1))
        element.clear()
    return sheets


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The limit may be lower already.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
    pickle.dump(list(load(sys.stdin.buffer)), sys.stdout.buffer)
