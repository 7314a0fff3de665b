"""Renders a page as one file without scripts. Every value is escaped."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from rezeptwerk.common.messages import percent
from rezeptwerk.reports.html.charts import BOTTOM, HEIGHT, TOP, Plot, cloud

LONGEST_CELL = 200


@cache
def environment_of(package: str) -> Environment:
    """Make a Jinja environment that finds the package's own templates and the shared ones."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"cell": _cell, "percent": _percent, "words": lambda name: name.replace("_", " ")}
    frame = {"height": HEIGHT, "top": TOP, "bottom": BOTTOM}
    environment.globals |= {"Plot": Plot, "cloud": cloud, "frame": frame}
    return environment


def _cell(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:,.2f}".rstrip("0").rstrip(".")
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    text = "–" if value is None else str(value)
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"


def _percent(part: float | None, whole: float = 1) -> str:
    return "–" if part is None or not whole else percent(part / whole)
