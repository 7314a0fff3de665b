"""Holds the result of matching a name, with the steps that led to it."""

from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.index import IndexEntry
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold


class MatchStep(NamedTuple):
    """One decision of the matcher. `rule` is a code, and `evidence` explains it to a reader."""

    rule: str
    before: str
    after: str
    evidence: str


class Match(NamedTuple):
    """A matched name. `spelling` is the name or alias that matched, and `key` is its key.

    `listed` is False for a name that neither the lexicon nor the user's overrides hold.
    """

    name: str
    product: Product | None
    steps: tuple[MatchStep, ...]
    spelling: str
    key: str
    is_food: bool = True
    listed: bool = True

    @property
    def category(self) -> str | None:
        return self.product.category if self.product else None

    def after(self, *steps: MatchStep) -> "Match":
        """Return this match with earlier steps in front of its own."""
        name, product, own, spelling, key, is_food, listed = self
        return Match(name, product, steps + own, spelling, key, is_food, listed)

    def to(self, entry: IndexEntry, rule: str, evidence: str) -> "Match | None":
        """Return the match that a rule turns this one into, or None if that is the same food or a tool."""
        if entry.name == self.name or entry.rule == "non-food":
            return None
        return match_by(rule, self.name, entry, evidence).after(*self.steps)


def match_of(written: str, entry: IndexEntry) -> Match:
    """Return the match of a text that is the entry's spelling, perhaps inflected."""
    key, steps = fold(entry.spelling), []
    if written != entry.spelling and fold(written) != key:
        steps.append(MatchStep("inflection", written, entry.spelling, "number, endings or word order differ"))
        written = entry.spelling
    steps.append(MatchStep(entry.rule, written, entry.name, entry.evidence))
    return Match(entry.name, entry.product, tuple(steps), entry.spelling, key, entry.is_food)


def match_by(rule: str, written: str, entry: IndexEntry, evidence: str) -> Match:
    """Return the match of a text that a rule has traced to an entry."""
    return match_of(entry.spelling, entry).after(MatchStep(rule, written, entry.spelling, evidence))


def unknown(written: str, name: str) -> Match:
    step = MatchStep("unknown", written, name, "not in the lexicon; it keeps a name of its own")
    return Match(name, None, (step,), name, fold(name), listed=False)


def non_food(written: str, evidence: str) -> Match:
    return Match(
        written, None, (MatchStep("non-food", written, "", evidence),), written, fold(written), False
    )
