"""Excel's and LibreOffice's workbooks. Each sheet is a table of its own."""

import logging
import pickle
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from rezeptwerk.common.messages import counted
from rezeptwerk.importing.fields.cells import text_of
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.formats.tables import MAX_ROWS_ABOVE_HEADER, column_names, header_rank, table_layout
from rezeptwerk.importing.rows import NoLayoutError, Reason, Row, UnreadableError

log = logging.getLogger(__name__)

MAX_MEMORY = 2**30
_FULL = "it needs more than 1 GiB of memory. Delete any stray cell far from its table, or save it as CSV"


class Sheet(NamedTuple):
    number: int
    name: str
    merged: list[tuple[tuple[int, int], tuple[int, int]]]
    """The first and the last cell of each merged area, as row and column."""
    rows: dict[int, dict[int, object]]
    """The filled cells by their row and column, which count from 0."""


def sheets_of(file: InputFile) -> Iterator[InputFile]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("load_workbook.py")), str(MAX_MEMORY)]
    with file.path.open("rb") as stream:
        done = subprocess.run(command, stdin=stream, capture_output=True, check=False)
    if done.returncode:
        kind, _, cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].partition(": ")
        is_full = done.returncode < 0 or kind == "MemoryError"
        raise UnreadableError(_FULL if is_full else f"it cannot be read as a workbook ({cause})")
    without_result, *sheets = pickle.loads(done.stdout)
    if without_result:
        message = "%s: a formula without a saved result was read as empty in %s, such as %s."
        log.warning(message, file, counted(len(without_result), "cell"), without_result[0].decode())
    if not any(rows for _, _, rows in sheets):
        raise UnreadableError("it is empty", Reason.EMPTY)
    yield from (replace(file, sheet=Sheet(n, *sheet), notes=[]) for n, sheet in enumerate(sheets) if sheet[2])


def read_sheet(file: InputFile) -> Iterator[Row]:
    sheet: Sheet = file.sheet
    rows, merged = sheet.rows, sheet.merged
    places = sorted({place for cells in rows.values() for place in cells})
    # A merged cell names all its columns, in each of its rows.
    first = {number: dict(cells) for number, cells in islice(rows.items(), MAX_ROWS_ABOVE_HEADER)}
    for (top, left), (bottom, right) in merged:
        for number, place in product(first, places) if left in first.get(top, ()) else ():
            if top <= number <= bottom and left <= place <= right:
                first[number][place] = rows[top].get(left)
    candidates = (number for number in first if len(rows[number]) > 1)
    headers = {n: column_names([text_of(first[n].get(place)) for place in places]) for n in candidates}
    header = max(headers, key=lambda number: header_rank(headers[number], number, file.options), default=None)
    if header is None:
        raise UnreadableError("it has no row with the names of columns", Reason.NO_RECIPES)
    name_of = dict(zip(places, headers[header], strict=True))
    body = {number: cells for number, cells in rows.items() if number > header}
    columns = table_layout(headers[header], file.options).columns
    if not columns.is_recipe:
        cells = next(iter(body.values()), {})
        raise NoLayoutError({name: cells.get(place, "") for place, name in name_of.items()}, header + 1)
    # A title that is merged over several rows makes them one recipe. A category holds for each row.
    own, continuing = columns.of("id", "url", "title", "ingredients", "instructions"), set()
    for (top, left), (bottom, _) in merged:
        if left in body.get(top, ()):
            for number in filter(body.__contains__, range(top + 1, bottom + 1)):
                if name_of[left] == columns.single["title"]:
                    continuing.add(number)
                elif name_of[left] not in own:
                    body[number][left] = body[top][left]
    for number, cells in body.items():
        values = {name: cells.get(place, "") for place, name in name_of.items()}
        texts = list(map(str, values.values()))
        if "".join(texts).strip() and cells != rows[header]:
            yield Row(number + 1, values, continues=number in continuing)
