"""The result of parsing one food of an ingredient line."""

from dataclasses import dataclass

from rezeptwerk.cleaning.ingredients.lexicon.match import MatchStep
from rezeptwerk.cleaning.ingredients.lines.sizes import Size


@dataclass(frozen=True, slots=True)
class Mention:
    """One food of a line, with its amount. `steps` explains how the line's words became `name`."""

    name: str
    known: bool
    """True if `name` is a product of the lexicon or of the overrides."""
    amount: float | None
    amount_max: float | None
    unit: str | None
    note: str | None
    alternatives: tuple[str, ...]
    steps: tuple[MatchStep, ...]
    optional: bool = False
    size: Size | None = None
    """The weight or volume that the line states beside a count, as in `2 Filets à 200 g`."""
    makes_ml: float | None = None
    """The liquid that a cube or a powder is meant for, as in `1 Brühwürfel für 500 ml`."""
