"""The outcome of matching a name, with the steps that led to it."""

from dataclasses import dataclass
from typing import NamedTuple

from rezeptwerk.cleaning.lexicon.entries import Product
from rezeptwerk.cleaning.lexicon.index import Entry
from rezeptwerk.cleaning.lexicon.spelling import fold


@dataclass(frozen=True, slots=True)
class Step:
    """One decision: which rule turned what into what, and on which grounds."""

    rule: str
    before: str
    after: str
    evidence: str


class Match(NamedTuple):
    """`listed` is false for a name that neither the lexicon nor the user's overrides hold."""

    name: str
    product: Product | None
    steps: tuple[Step, ...]
    is_food: bool = True
    listed: bool = True

    def after(self, *steps: Step) -> "Match":
        """This match, with earlier steps in front of its own."""
        return Match(self.name, self.product, steps + self.steps, self.is_food, self.listed)


def match_of(written: str, entry: Entry) -> Match:
    """The match of a text that differs from the entry's spelling in no more than the index ignores."""
    steps = []
    if written != entry.spelling and fold(written) != fold(entry.spelling):
        steps.append(Step("inflection", written, entry.spelling, "number, endings or word order differ"))
        written = entry.spelling
    steps.append(Step(entry.rule, written, entry.name, entry.evidence))
    return Match(entry.name, entry.product, tuple(steps), entry.is_food)


def match_by(rule: str, written: str, entry: Entry, evidence: str) -> Match:
    """The match of a text that a rule led to an entry."""
    return match_of(entry.spelling, entry).after(Step(rule, written, entry.spelling, evidence))
