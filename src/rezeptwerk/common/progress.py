"""Shows the progress of long work on stderr: as a bar in a terminal, and as occasional lines in a log."""

import sys
from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar, overload

from tqdm import tqdm  # noqa: TID251

Item = TypeVar("Item")
ProgressBar: TypeAlias = "tqdm[Any]"

SECONDS_BEFORE_BAR = 1.0
SECONDS_BETWEEN_LINES = 30.0


@overload
def show_progress(label: str, *, unit: str, total: int | None = None, hide: bool = False) -> ProgressBar: ...
@overload
def show_progress(
    label: str, items: Iterable[Item], *, unit: str, total: int | None = None
) -> "tqdm[Item]": ...
def show_progress(
    label: str,
    items: Iterable[Item] | None = None,
    *,
    unit: str,
    total: int | None = None,
    hide: bool = False,
) -> "tqdm[Item]":
    """Count the `items` as they are taken, or else the calls of `update`. Quick work shows nothing."""
    options: dict[str, Any] = {
        "iterable": items,
        "desc": label,
        "total": total,
        "unit": f" {unit}",
        "unit_scale": unit == "bytes",
        "disable": hide,
        "leave": False,
        # By default tqdm skips the clock for as many items as came quickly, and is silent when they slow.
        "miniters": 1,
    }
    if sys.stderr.isatty():
        return tqdm(delay=SECONDS_BEFORE_BAR, **options)
    return _LogLines(delay=SECONDS_BETWEEN_LINES, mininterval=SECONDS_BETWEEN_LINES, **options)


class _LogLines(tqdm):  # type: ignore[type-arg]
    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        # tqdm passes an empty message to wipe its bar.
        if msg is None:
            # With no columns there is no bar. A line is one write, so that processes do not mix theirs.
            sys.stderr.write(self.format_meter(**{**self.format_dict, "ncols": 0}) + "\n")
            sys.stderr.flush()
