"""Finds a list of ingredients that repeats its first lines."""

from collections.abc import Sequence

# A portal's preview of three lines is often scraped together with the list.
PREVIEW_LINES = 3


def repeated_start(lines: Sequence[str], headings: Sequence[str | None]) -> int:
    """Count the first lines that are repeated right away, under the same headings. It is mostly 0."""
    if not lines or lines.count(lines[0]) < 2:
        return 0
    rows = [*zip(lines, headings or [None] * len(lines), strict=False)]
    sizes = (size for size in range(2, len(rows) // 2 + 1) if rows[size] == rows[0])
    return next((n for n in sizes if rows[:n] == rows[n : 2 * n] and (n > 2 or is_copy(n, len(rows)))), 0)


def is_copy(repeated: int, lines: int) -> bool:
    """Return whether a repetition is a scraper's mistake. A cake with two equal layers means it."""
    return repeated in (PREVIEW_LINES, lines / 2)
