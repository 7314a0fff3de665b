"""What `normalize` gives for a line."""

from typing import Literal, NotRequired, TypedDict

Region = Literal["de", "at", "ch"]
"""Where a recipe was written: a few words mean another food in Austria or Switzerland."""


class Explanation(TypedDict):
    stage: str
    rule: str
    before: str
    after: str
    evidence: str


class Ingredient(TypedDict):
    name: str
    amount: float | None
    amount_max: float | None
    unit: str | None
    note: str | None
    alternatives: list[str]
    optional: bool
    """The line leaves it to the cook: `evtl.`, `nach Belieben`."""
    known: bool
    """The lexicon or the overrides have this name."""
    grams: float | None
    """The estimated weight of what is eaten of it."""
    grams_from: str | None
    """How that weight was found, as in `ingredient_lines`."""
    nutrients: dict[str, float | None] | None
    """In those grams: `kcal`, and grams of `protein`, `fat`, `carbohydrate`, `sugar`, `fibre` and `salt`."""
    steps: NotRequired[list[Explanation]]
    """How the line became this name; only if asked for."""


class NormalizedLine(TypedDict):
    line: str
    heading: str | None
    """The heading that the line is or, if the lines are read as one recipe, that it stands under."""
    ingredients: list[Ingredient]
