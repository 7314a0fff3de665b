"""Finds the food in one clause, and sorts the words around it."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.compounds import (
    ANIMALS,
    CUTS_OF_MEAT,
    FLAVOURED,
    FORMS,
    MADE,
    PARTS,
    PLACES,
    VAGUE,
)
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import (
    BRANDS,
    VETOES,
    Kind,
    TaggedWord,
    classify,
    looks_like_adjective,
    split_words,
)
from rezeptwerk.cleaning.ingredients.lexicon.index import IndexEntry
from rezeptwerk.cleaning.ingredients.lexicon.match import Match, unknown
from rezeptwerk.cleaning.ingredients.lexicon.matcher import Matcher
from rezeptwerk.cleaning.ingredients.lexicon.spelling import capitalise
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS

_VETOES = VETOES | BRANDS
_RAW = ("fruit", "vegetables", "mushrooms", "herbs", "spices", "nuts")
_MADE = ("bread", "pasta", "prepared", "sweets", "baking", "condiments", "dairy")
_ANIMAL_NAMES = ("kalb", "lamm", "rind", "schwein")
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
    adjectives: tuple[TaggedWord, ...] = ()
    others: tuple[TaggedWord, ...] = ()
    note: str = ""
    doubtful: bool = False
    vetoed: bool = False
    has_known_head: bool = False
    parts: tuple[str, ...] = ()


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
        if not food and 1 < len(words) <= _MAX_UNKNOWN_WORDS and self._has_unknown(words, nouns):
            span, food = range(len(words)), self._matcher.misspelt_phrase(words)
        doubtful = not nouns and not food
        if not food:
            span, food = (
                self._among_nouns(words, roles, nouns, " - " in text)
                if nouns
                else self._among_descriptors(words)
            )
        rest = [at for at in range(len(words)) if at not in span]
        beside = range(len(words)) if doubtful else rest
        others = tuple([words[at] for at in beside if roles[at] is _Role.NOUN or roles[at] is _Role.PART])
        noun = food.key if food else ""
        return Phrase(
            food,
            noun,
            tuple([words[at] for at in beside if roles[at] is _Role.ADJECTIVE]),
            others,
            " ".join([words[at].text for at in rest]),
            doubtful,
            not _VETOES.isdisjoint([word.key for word in words]),
            food is not None and not food.listed and self._has_head(food),
            tuple({key: None for key in (noun, *[word.key for word in others]) if key in PARTS}),
        )

    def as_last_resort(self, phrase: Phrase) -> Phrase:
        """Find a food in a cut without its animal ("1 Lende"), or in a typo shaped like an adjective."""
        for word in phrase.others[:1]:
            if word.key in CUTS_OF_MEAT:
                return Phrase(_unknown_words([word]), word.key, phrase.adjectives)
        for word in phrase.adjectives[-1:]:
            if word.kind is Kind.NOUN and (food := self._matcher.noun(word.text)).product:
                return Phrase(food, food.key, phrase.adjectives[:-1])
        return phrase

    def _has_unknown(self, words: Sequence[TaggedWord], nouns: list[int]) -> bool:
        return not all(self._matcher.noun(words[at].text).listed for at in nouns)

    def _find_role(self, text: str) -> _Role:
        word = classify(text)
        if word.kind is not Kind.NOUN:
            return _Role.ADJECTIVE if word.kind is Kind.ADJECTIVE else _Role.FILLER
        is_unit, is_part = text.lower() in UNITS, word.key in PARTS or word.key in FORMS
        if not is_unit and self._matcher.index.get(word.key):
            return _Role.NOUN
        if is_part or is_unit:
            return _Role.PART if is_part else _Role.FILLER
        if looks_like_adjective(word) and not self._is_compound(word):
            return _Role.ADJECTIVE
        return _Role.NOUN

    def _is_compound(self, word: TaggedWord) -> bool:
        """Return whether a word shaped like a participle is a compound noun, as Gemüsesaft is."""
        compounds, listed = self._matcher.compounds, self._matcher.index.entries
        if "-" in word.text and self._matcher.noun(word.text.partition("-")[0]).product:
            return True
        return any(
            (len(head) > 3 and head in listed) or compounds.modifier(modifier)
            for modifier, head in compounds.splits(word.key)
        )

    def _listed_span(self, words: Sequence[TaggedWord], roles: list[_Role]) -> tuple[range, Match | None]:
        """Find the longest run of words that is a listed name, with no known food before it."""
        index = self._matcher.index
        known = (
            at
            for at, word in enumerate(words)
            if roles[at] is _Role.NOUN and index.get(word.key) and word.key not in VAGUE
        )
        last_start = next(known, len(words))
        for size in range(min(len(words), _MAX_NAME_WORDS), 1, -1):
            for start in range(min(len(words) - size, last_start) + 1):
                span = range(start, start + size)
                inside = roles[start : start + size]
                if _Role.NOUN not in inside and (start or _Role.NOUN in roles):
                    continue
                if food := self._matcher.phrase(words[start : start + size]):
                    return span, food
        return range(0), None

    def _among_descriptors(self, words: Sequence[TaggedWord]) -> tuple[range, Match | None]:
        for at in reversed(range(len(words))):
            word, index = words[at], self._matcher.index
            entry = index.entries.get(word.key) or (word.kind is Kind.NOUN and index.get(word.key))
            if entry and entry.is_food:
                return range(at, at + 1), self._matcher.noun(word.text)
        return range(0), None

    def _among_nouns(
        self, words: Sequence[TaggedWord], roles: list[_Role], nouns: list[int], is_dashed: bool
    ) -> tuple[range, Match | None]:
        run = range(nouns[0], nouns[0] + 1)
        while run.stop < len(words) and roles[run.stop] in (_Role.NOUN, _Role.PART):
            run = range(run.start, run.stop + 1)
        if 1 < len(run) <= _MAX_UNKNOWN_WORDS and (
            food := self._as_compound(words[run.start : run.stop], is_dashed)
        ):
            return run, food
        matches = {at: self._matcher.noun(words[at].text) for at in nouns}
        last = matches.get(run[-1])
        if len(run) == 2 and last and self._is_described_by(last, matches[run[0]]):
            return run[1:], last
        if words[run[0]].key in ANIMALS:  # "Schwein Bauchspeck roh", as tables of nutrients put it
            for at in nouns[1:2]:
                of_another = (
                    matches[at].name.lower().startswith(_ANIMAL_NAMES)
                    and words[run[0]].key not in matches[at].name.lower()
                )
                if matches[at].category in ("meat", "sausages") and not of_another:
                    return range(at, at + 1), matches[at]
        for wanted in (_is_spelt_right, _is_listed, self._has_head):
            for at, match in matches.items():
                if wanted(match):
                    return range(at, at + 1), match
        if len(nouns) > _MAX_UNKNOWN_WORDS:
            return range(0), None
        run = range(run.start, max(at for at in nouns if at in run) + 1)
        return run, matches[run.start] if len(run) == 1 else _unknown_words(words[run.start : run.stop])

    def _is_described_by(self, last: Match, first: Match) -> bool:
        """Return True for "Steak Tatarsauce" and "Sahne Hering", and False for "Rotwein Qualitätswein"."""
        if last.product and first.category != last.category:
            is_made = not MADE.isdisjoint([last.name, *self._matcher.lineage(last.product)])
            if is_made or first.key in PLACES:
                return True
        if last.listed:
            return first.category in (*_RAW, "dairy") and last.category in ("fish", "sausages")
        head = self._matcher.head(last.key)
        if first.product and head and head.category in _RAW and first.category not in _RAW:
            return False  # "Frischkäse Paprika-Chili" names a flavour
        is_gloss = first.product and (
            (head and head.category == first.category) or self._matcher.compounds.compose(last.key, first.key)
        )
        return self._has_head(last) and not is_gloss

    def _as_compound(self, words: Sequence[TaggedWord], is_dashed: bool) -> Match | None:
        """Match a compound that is written as separate words: "Kurkuma - Pulver", "Yuzu Saft"."""
        match = self._matcher.noun("-".join([word.text for word in words]))
        if match.listed:
            return match
        last = words[-1].key
        if last in PARTS and words[0].key.endswith("fleisch"):
            return None  # the part narrows the meat: "Rindfleisch Schulter"
        known = [self._matcher.compounds.modifier(word.key) for word in words[:-1]]
        head = self._matcher.index.get(last)
        if _category(head) == "herbs" and _category(known[0]) not in (None, *_RAW):
            return None  # "Frischkäse Kräuter" names a flavour
        if last in FLAVOURED or last in VAGUE:
            return match if all(known) or len(words) == 2 else None
        if _category(known[0]) in _RAW and _category(head) in _MADE and words[0].key not in VAGUE:
            return match  # "Pilz Ravioli" are no mushrooms
        categories = {_category(entry) for entry in (*known, head) if entry}
        return match if all(known) and (last in PARTS or (is_dashed and len(categories) > 1)) else None

    def _has_head(self, match: Match) -> bool:
        heads = [head for _, head in self._matcher.compounds.splits(match.key)]
        return self._matcher.head(match.key) is not None or any(head in FLAVOURED for head in heads)


def _category(entry: IndexEntry | None) -> str | None:
    return entry.product.category if entry and entry.product else None


def _is_spelt_right(match: Match) -> bool:
    return match.listed and match.is_food and match.steps[0].rule != "typo"


def _is_listed(match: Match) -> bool:
    return match.listed


def _unknown_words(words: Sequence[TaggedWord]) -> Match:
    written = " ".join(word.text for word in words)
    name = " ".join("-".join(map(capitalise, word.text.split("-"))) for word in words)
    return unknown(written, name)
