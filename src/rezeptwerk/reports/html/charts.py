"""The geometry of the plots, which the templates draw as SVG.

Heights are in pixels and widths in percent, so a narrow window squeezes a plot and not its letters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, log10, sqrt
from typing import Any

HEIGHT = 250
LEFT, RIGHT, TOP, BOTTOM = 0, 100, 24, 206
SMALLEST_WORD, LARGEST_WORD = 11, 42

Point = Sequence[float]


@dataclass(frozen=True)
class Axis:
    """Maps values to places. It reaches from its first tick to its last."""

    ticks: list[float]
    start: float
    end: float
    scale: str
    """`linear`, `log` or `share`."""
    margin: float = 0
    """How far a linear axis begins below its first tick."""

    @classmethod
    def reaching(cls, highest: float, start: float, end: float, scale: str) -> "Axis":
        """Make an axis for counts from 0, or from 1 on a log scale, or for shares from none to all."""
        if scale == "share":
            ticks = [0, 0.25, 0.5, 0.75, 1]
        elif scale == "log":
            ticks = [10**power for power in range(max(1, ceil(log10(max(highest, 1)))) + 1)]
        else:
            highest = max(highest, 1)
            magnitude = 10 ** max(0, floor(log10(highest / 6)))
            step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude * 6 >= highest)
            ticks = [step * number for number in range(ceil(highest / step) + 1)]
        return cls(ticks, start, end, scale)

    @classmethod
    def around(cls, values: Sequence[float], scale: str = "linear", least: float = 0.01) -> "Axis":
        """Make a vertical axis for values that vary little. It spans them and at least `least`, but not 0."""
        spread = max(max(values) - min(values), least)
        low = min(min(values), 1 - spread) if scale == "share" and max(values) <= 1 else min(values)
        magnitude = 10.0 ** floor(log10(spread / 5))
        step = next(factor * magnitude for factor in (1, 2, 5, 10, 20) if factor * magnitude * 5 >= spread)
        numbers = range(floor(round(low / step, 6)), ceil(round((low + spread) / step, 6)) + 1)
        return cls([round(step * number, 6) for number in numbers], BOTTOM, TOP, scale)

    def __call__(self, value: float) -> float:
        if self.scale == "log":
            share = log10(max(value, 1)) / log10(self.ticks[-1])
        else:
            low = self.ticks[0] - self.margin
            share = (value - low) / (self.ticks[-1] - low)
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 2)

    def label(self, value: float) -> str:
        if self.scale == "share":
            return f"{value * 100:g}%"
        for size, letter in ((10**6, "M"), (1000, "k")):
            if value >= size and self.ticks[-1] >= 10_000:
                return f"{value / size:g}{letter}"
        return f"{value:,g}"


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis

    @classmethod
    def around(
        cls, points: Sequence[Point], x_scale: str, y_scale: str, room: float = 0, margin: float = 0
    ) -> "Plot":
        """Make a plot whose axes fit the points. The x axis reaches at least to `room`."""
        return cls(
            replace(Axis.reaching(max(room, *(x for x, _ in points)), LEFT, RIGHT, x_scale), margin=margin),
            Axis.reaching(max(y for _, y in points), BOTTOM, TOP, y_scale),
        )

    def path(self, points: Sequence[Point]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)

    def bar(self, start: float, end: float, value: float) -> dict[str, float | str]:
        """Give the size of a bar, which stays visible however small its count is."""
        height = round(max(BOTTOM - self.y(value), 1.5), 1)
        width = f"{max(self.x(end) - self.x(start) - 0.25, 0.25):.2f}%"
        return {"x": f"{self.x(start)}%", "y": round(BOTTOM - height, 1), "width": width, "height": height}


def cloud(words: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Lay out a word cloud from words in order of frequency, with the largest in the middle."""
    least, most = sqrt(words[-1]["uses"]), sqrt(words[0]["uses"])
    sized = [
        {
            **word,
            "size": round(
                SMALLEST_WORD
                + (LARGEST_WORD - SMALLEST_WORD) * (sqrt(word["uses"]) - least) / (most - least or 1)
            ),
            "tone": rank % 3 if rank < len(words) / 2 else 3,
        }
        for rank, word in enumerate(words)
    ]
    return sized[1::2][::-1] + sized[::2]
