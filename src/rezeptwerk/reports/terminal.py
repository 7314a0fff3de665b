"""Tables for the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import zip_longest

from rezeptwerk.common.messages import printable

GAP = "  "
MIN_COLUMN_WIDTH = 8


def terminal_width() -> int:
    """Return the width of the terminal. A pipe has no limit, so that `grep` finds whole sentences."""
    return shutil.get_terminal_size((sys.maxsize, 24)).columns


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], width: int | None = None) -> str:
    """Format rows as aligned columns under a header. Columns of numbers are aligned to the right.

    With a `width`, the cells of the widest columns are wrapped until the table fits.
    """
    values = list(rows)
    lines = [[printable(value) for value in row] for row in [header, *values]]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    numeric = [all(_is_number(row[column]) for row in values) for column in range(len(header))]
    while width and sum(widths) + len(GAP) * (len(widths) - 1) > width and max(widths) > MIN_COLUMN_WIDTH:
        widths[widths.index(max(widths))] -= 1
    lines.insert(1, ["-" * each for each in widths])
    return "\n".join(
        GAP.join(
            cell.rjust(each) if is_numeric else cell.ljust(each)
            for cell, each, is_numeric in zip(line, widths, numeric, strict=True)
        ).rstrip()
        for cells in lines
        for line in zip_longest(*map(_wrap, cells, widths), fillvalue="")
    )


def _wrap(cell: str, width: int) -> list[str]:
    return [cell] if len(cell) <= width else textwrap.wrap(cell, width)


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return value == "unknown" or not value.strip("0123456789.,%-")
    return value is None or isinstance(value, int | float | Decimal)
