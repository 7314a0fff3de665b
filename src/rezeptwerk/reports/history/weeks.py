"""Places versions on an axis of weeks, and turns their figures into lines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from math import ceil

from rezeptwerk.reports.html.charts import BOTTOM, LEFT, RIGHT, TOP, Axis, Plot, Point

# As many dates as fit side by side on a phone.
MAX_TICKS = 4
# Sources that differ by more than this factor share a log scale.
MAX_LINEAR_RATIO = 30


def week_of(time: str) -> int:
    """Return the number of the week that a time is in. Weeks begin on Monday."""
    return (date.fromisoformat(time[:10]).toordinal() - 1) // 7


def places(times: Sequence[str]) -> list[float]:
    """Place times on the axis. A week is one unit wide, and its times are spread evenly over it."""
    weeks = [week_of(time) for time in times]
    sizes, seen, found = Counter(weeks), Counter[int](), []
    for week in weeks:
        found.append(week + (seen[week] + 0.5) / sizes[week])
        seen[week] += 1
    return found


class WeekAxis(Axis):
    @classmethod
    def spanning(cls, weeks: Sequence[float]) -> "WeekAxis":
        return cls(list(range(int(min(weeks)), int(max(weeks)) + 2)), LEFT, RIGHT, "linear")

    def label(self, value: float) -> str:
        """Label every few ticks with the date of their Monday."""
        if (value - self.ticks[0]) % ceil(len(self.ticks) / MAX_TICKS):
            return ""
        monday = date.min + timedelta(weeks=value)
        return f"{monday:%b %Y}" if len(self.ticks) > 40 else f"{monday.day} {monday:%b}"


@dataclass(frozen=True)
class WeeklyChart:
    plot: Plot
    lines: dict[str, list[list[Point]]]
    """For each name, the stretches between its unknown values. Empty if all are unknown."""


def chart(
    axis: WeekAxis, weeks: Sequence[float], values: Mapping[str, Sequence[float | None]], *, is_share: bool
) -> WeeklyChart | None:
    """Plot a line for each name in `values`, or return None if no value is known."""
    known = [value for row in values.values() for value in row if value is not None]
    if not known:
        return None
    if is_share:
        y = Axis.around(known, "share", least=0.05)
    elif min(known) >= 1 and max(known) > MAX_LINEAR_RATIO * min(known):
        y = Axis.reaching(max(known), BOTTOM, TOP, "log")
    else:
        y = Axis.around(
            known, least=5 if all(isinstance(value, int) for value in known) else max(known) / 10 or 1
        )
    return WeeklyChart(Plot(axis, y), {name: _stretches(weeks, row) for name, row in values.items()})


def _stretches(weeks: Sequence[float], values: Sequence[float | None]) -> list[list[Point]]:
    groups = groupby(zip(weeks, values, strict=True), key=lambda point: point[1] is None)
    return [[(x, y) for x, y in points if y is not None] for is_gap, points in groups if not is_gap]
