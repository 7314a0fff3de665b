"""Finds the food in one clause, and sorts the words around it."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.lexicon.compounds import FLAVOURED, FORMS, PARTS
from rezeptwerk.cleaning.lexicon.descriptors import (
    BRANDS,
    VETOES,
    Kind,
    Word,
    classify,
    looks_like_adjective,
    split_words,
)
from rezeptwerk.cleaning.lexicon.match import Match, Step
from rezeptwerk.cleaning.lexicon.matcher import Matcher
from rezeptwerk.cleaning.lexicon.spelling import capitalise, fold
from rezeptwerk.cleaning.lines.quantity import UNITS

_MAX_WORDS = 14
_MAX_NAME_WORDS = 5
# More unknown words than this in a row are a sentence.
_MAX_UNKNOWN_WORDS = 3


class _Role(Enum):
    NOUN = auto()
    PART = auto()
    ADJECTIVE = auto()
    FILLER = auto()


class Phrase(NamedTuple):
    """A clause's food, and its other words.

    `noun` is the key of the words that name the food. `others` are further nouns, among them parts such as
    "Schale". A `doubtful` food is a word that may as well be an adjective or a unit: "orange", "Rippe".
    """

    food: Match | None
    noun: str = ""
    adjectives: tuple[Word, ...] = ()
    others: tuple[Word, ...] = ()
    note: str = ""
    doubtful: bool = False
    vetoed: bool = False


class PhraseReader:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.read = lru_cache(maxsize=1 << 16)(self._read)
        self._role = lru_cache(maxsize=1 << 16)(self._find_role)

    def _read(self, text: str) -> Phrase:
        words = split_words(text)[:_MAX_WORDS]
        roles = [self._role(word.text) for word in words]
        nouns = [at for at, role in enumerate(roles) if role is _Role.NOUN]
        span, food = self._listed_span(words, roles) if len(words) > 1 else (range(0), None)
        doubtful = not nouns and not food
        if not food:
            span, food = self._among_nouns(words, roles, nouns) if nouns else self._among_descriptors(words)
        rest = [at for at in range(len(words)) if at not in span]
        beside = range(len(words)) if doubtful else rest
        return Phrase(
            food,
            "".join([words[at].key for at in span]),
            tuple([words[at] for at in beside if roles[at] is _Role.ADJECTIVE]),
            tuple([words[at] for at in beside if roles[at] in (_Role.NOUN, _Role.PART)]),
            " ".join([words[at].text for at in rest]),
            doubtful,
            any(word.key in VETOES or word.key in BRANDS for word in words),
        )

    def _find_role(self, text: str) -> _Role:
        word = classify(text)
        if word.kind is not Kind.NOUN:
            return _Role.ADJECTIVE if word.kind is Kind.ADJECTIVE else _Role.FILLER
        is_unit, is_part = text.lower() in UNITS, word.key in PARTS or word.key in FORMS
        if not is_unit and self._matcher.index.get(word.key):
            return _Role.NOUN
        if is_part or is_unit:
            return _Role.PART if is_part else _Role.FILLER
        if (
            looks_like_adjective(word)
            and not self._has_long_head(word)
            and not self._matcher.noun(text).product
        ):
            return _Role.ADJECTIVE
        return _Role.NOUN

    def _has_long_head(self, word: Word) -> bool:
        return any(len(head) > 3 for _, head in self._matcher.compounds.splits(word.key))

    def _listed_span(self, words: Sequence[Word], roles: list[_Role]) -> tuple[range, Match | None]:
        """The longest run of words that is a listed name, unless it is only a known noun with adjectives."""
        for size in range(min(len(words), _MAX_NAME_WORDS), 1, -1):
            for start in range(len(words) - size + 1):
                span = range(start, start + size)
                inside = roles[start : start + size]
                if _Role.NOUN not in inside and size < len(words):
                    continue
                if food := self._matcher.phrase(words[start : start + size]):
                    return span, food
        return range(0), None

    def _among_descriptors(self, words: Sequence[Word]) -> tuple[range, Match | None]:
        for at in reversed(range(len(words))):
            word, index = words[at], self._matcher.index
            entry = index.entries.get(word.key) or (word.kind is Kind.NOUN and index.get(word.key))
            if entry and entry.is_food:
                return range(at, at + 1), self._matcher.noun(word.text)
        return range(0), None

    def _among_nouns(
        self, words: Sequence[Word], roles: list[_Role], nouns: list[int]
    ) -> tuple[range, Match | None]:
        run = range(nouns[0], nouns[0] + 1)
        while run.stop < len(words) and roles[run.stop] in (_Role.NOUN, _Role.PART):
            run = range(run.start, run.stop + 1)
        if 1 < len(run) <= _MAX_UNKNOWN_WORDS and (food := self._as_compound(words[run.start : run.stop])):
            return run, food
        matches = {at: self._matcher.noun(words[at].text) for at in nouns}
        for wanted in (_is_spelt_right, _is_listed, self._has_head):
            for at, match in matches.items():
                if wanted(match):
                    return range(at, at + 1), match
        if len(nouns) > _MAX_UNKNOWN_WORDS:
            return range(0), None
        run = range(run.start, max(at for at in nouns if at in run) + 1)
        return run, matches[run.start] if len(run) == 1 else _unknown_words(words[run.start : run.stop])

    def _as_compound(self, words: Sequence[Word]) -> Match | None:
        """A compound that is written apart: "Kurkuma - Pulver", "Yuzu Saft"."""
        match = self._matcher.noun("-".join([word.text for word in words]))
        if match.listed:
            return match
        last = words[-1].key
        is_kind = last in FLAVOURED or (last in PARTS and self._matcher.compounds.modifier(words[0].key))
        return match if is_kind else None

    def _has_head(self, match: Match) -> bool:
        return self._matcher.head(fold(match.name)) is not None


def _is_spelt_right(match: Match) -> bool:
    return match.listed and match.is_food and match.steps[0].rule != "typo"


def _is_listed(match: Match) -> bool:
    return match.listed


def _unknown_words(words: Sequence[Word]) -> Match:
    written = " ".join(word.text for word in words)
    name = " ".join("-".join(map(capitalise, word.text.split("-"))) for word in words)
    step = Step("unknown", written, name, "not in the lexicon; it keeps a name of its own")
    return Match(name, None, (step,), listed=False)
