"""Finds a unit that does not follow the amount: `2 Knoblauchzehen`, `Zucker Prise`, `2 Thymian (Zweige)`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rezeptwerk.cleaning.ingredients.lexicon.match import Match
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS, read_groups

_LISTS = read_groups("implied_units")
_WORD_ENDS = {
    **{fold(spelling): unit for spelling, unit in UNITS.items() if unit in _LISTS["in a word"]},
    **{fold(end): unit for unit, ends in _LISTS.items() if unit[0].isupper() for end in (unit, *ends)},
}
# The shorter spellings are abbreviations, which no word ends in.
_WORD_END = re.compile(rf"(?<=...)(?:{'|'.join(end for end in _WORD_ENDS if len(end) > 3)})$")
_NO_UNIT = re.compile(rf"(?:{'|'.join(map(fold, _LISTS['no unit']))})(?:e?[ns]?)$")
_NAMING_RULES = ("lexicon", "alias", "inflection", "form", "compound", "typo", "override")
_PREPOSITION = re.compile(
    r"\b(?:in|im|am|aus|als|mit|ohne|vo[nm]|zu[mr]?|für|pro|je|laut|lt|nach|siehe|oder|d\w\w)\b|\d", re.I
)
_ARTICLE = re.compile(r"\bein(?:e[nr]?)?\b", re.I)
CUTS = frozenset(_LISTS["cut"])


def unit_in_word(food: Match) -> str | None:
    """Return the unit or cut that the written name ends in and the product's name does not."""
    own = _word_end(food.name)
    for step in reversed(food.steps) if food.product else ():
        if step.rule in _NAMING_RULES and (unit := _word_end(step.before)):
            return unit if not own or (unit != own and unit in CUTS) else None
    return None


@lru_cache(maxsize=1 << 14)
def _word_end(text: str) -> str | None:
    key = fold(text)
    end = _WORD_END.search(key)
    return _WORD_ENDS[end[0]] if end and not _NO_UNIT.search(key) else None


def unit_in_notes(notes: Sequence[str], *, has_amount: bool) -> tuple[str | None, Sequence[str]]:
    """Return the unit that a note ends in, and the notes without it."""
    allowed = _LISTS["after the name"] + ([] if has_amount else _LISTS["after the name, without an amount"])
    for at, note in enumerate(notes):
        rest, _, word = note.rpartition(" ")
        if has_amount and _ARTICLE.search(rest):  # `8 Tortillas, ca. eine Packung`
            continue
        if (unit := UNITS.get(word.lower().rstrip("."))) in allowed and not _PREPOSITION.search(rest):
            return unit, [*notes[:at], rest, *notes[at + 1 :]]
    return None, notes
