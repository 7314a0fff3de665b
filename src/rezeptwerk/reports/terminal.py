"""Tables for the terminal."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from rezeptwerk.common.messages import printable


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Format rows as aligned columns under a header. Columns of numbers are aligned to the right."""
    values = list(rows)
    lines = [[printable(value) for value in row] for row in [header, *values]]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    numeric = [all(_is_number(row[column]) for row in values) for column in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell.rjust(width) if is_numeric else cell.ljust(width)
            for cell, width, is_numeric in zip(line, widths, numeric, strict=True)
        ).rstrip()
        for line in lines
    )


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return value == "unknown" or not value.strip("0123456789.,%-")
    return value is None or isinstance(value, int | float | Decimal)
