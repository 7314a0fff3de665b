"""The figures that describe a source, for the report and the history. Unlike metrics, they never fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from rezeptwerk.warehouse.checks.features import Recipe
from rezeptwerk.warehouse.checks.metrics import has_unknown_foods


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    of: Callable[[Recipe], float | None] = lambda recipe: None
    """A recipe's value. The source's is the mean of those that are not None."""
    is_share: bool = True
    note: str = ""


MEASURES = (
    Measure("unknown_names_share", "recipes full of unknown foods", has_unknown_foods),
    Measure("amounts", "lines with an amount", lambda r: len(r.amounts) / len(r.lines) if r.lines else None),
    Measure("units", "lines with a unit", lambda r: r.units / len(r.lines) if r.lines else None),
    Measure("lines_named", "lines that the text names", lambda r: r.lines_named if r.lines else None),
    Measure("with_photo", "recipes with a photo", lambda r: bool(r.photos)),
    Measure("with_servings", "recipes with servings", lambda r: bool(r.row["servings"])),
    Measure("with_time", "recipes with a time", lambda r: any(r.times)),
    Measure("with_category", "recipes with a category", lambda r: bool(r.row["categories"])),
    Measure("with_rating", "recipes with a rating", lambda r: bool(r.row["rating"])),
    Measure("title_chars", "characters in a title", lambda r: len(r.title), is_share=False),
    Measure("lines", "lines in a list", lambda r: len(r.lines), is_share=False),
    Measure("text_chars", "characters in a text", lambda r: len(r.text), is_share=False),
    Measure("photos", "photos per recipe", lambda r: len(r.photos), is_share=False),
)


def measure(recipes: Sequence[Recipe]) -> dict[str, float | None]:
    values = {each.name: [value for value in map(each.of, recipes) if value is not None] for each in MEASURES}
    return {name: round(fmean(own), 4) if own else None for name, own in values.items()}
