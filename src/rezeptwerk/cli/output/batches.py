"""Formats the batches as a table that fits the terminal."""

import textwrap
from collections.abc import Sequence

from rezeptwerk.common.messages import printable
from rezeptwerk.reports.history.timeline import short_origins
from rezeptwerk.reports.terminal import format_table
from rezeptwerk.warehouse.raw.batches import BatchRecord

HEADER = ("batch", "kind", "started (UTC)", "rows")
MIN_TEXT_WIDTH = 20


def format_batches(batches: Sequence[tuple[BatchRecord, int]], width: int) -> str:
    """Lay out each batch with its number of rows. Its origins and its retraction wrap in the last column."""
    figures = [(b.number, b.kind, b.started[:16].replace("T", " "), f"{rows:,}") for b, rows in batches]
    room = max(width - len(format_table(HEADER, figures).splitlines()[1]) - 2, MIN_TEXT_WIDTH)
    table: list[tuple[object, ...]] = []
    for (batch, _), cells in zip(batches, figures, strict=True):
        texts = [short_origins(batch)]
        if batch.retracted:
            texts.append(f"retracted on {batch.retracted[:10]}{f': {batch.reason}' if batch.reason else ''}")
        first, *others = [line for text in texts for line in textwrap.wrap(printable(text), room) or [""]]
        table += [(*cells, first), *((*[None] * len(cells), line) for line in others)]
    return format_table((*HEADER, "origins"), table)
