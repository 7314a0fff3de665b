"""Finds the steps that use each food of a recipe's list.

A step may call a food by an alias (`Möhren` for Karotte), by a wider name (`Käse` for Gouda) or in a compound
(`Zwiebelwürfel`). Each word goes to the foods that it fits best, so `Zucker` passes over Vanillezucker if the
list has plain sugar too.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import Nouns
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, same_noun, skeleton
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups

_LISTS = read_groups("step_words")
_VERBS = dict(pair.split(" = ") for pair in _LISTS["verb"])
_NO_FOODS = Nouns(_LISTS["no food"])
_CATEGORY_WORDS = {pair.split(" = ")[0]: set(pair.split(" = ")[1].split(", ")) for pair in _LISTS["category"]}
_AKIN = [frozenset(group.split(", ")) for group in _LISTS["akin"]]
_EMPTY_PARTS = frozenset(_LISTS["empty part"])
_WORD = re.compile(rf"Cr[eèé]me [fF]ra[iî]ch\w*|[A-ZÄÖÜ][^\W\d_]+|(?:{'|'.join(_VERBS)})(?=e?n\b|e?t|e\b)")
_ALL_FOODS = re.compile(r"[zZ]utaten|\b[aA]lles\b|\b[dD]e[nm] Rest\b")
_MAX_WORD_LETTERS = 40
_MIN_STEM_LETTERS = 4


class Fit(IntEnum):
    NONE = 0
    CATEGORY = 1
    """`Gemüse` for Karotte."""
    AKIN = 2
    """`Hähnchenteile` for Hähnchenbrust, or `Schokolade` for Kuvertüre."""
    RELATED = 3
    """A wider or narrower product, or a compound with it."""
    SAME = 4


class Noun(NamedTuple):
    """What a word of a text, or the name of a food, may refer to."""

    name: str
    """That of its product, else its own."""
    product: Product | None
    key: str
    wider: frozenset[str]
    starts: frozenset[str]
    """The products that its compounds begin with: Ei for `Eiermilch`."""
    parts: frozenset[str]
    """The products that any of its parts name: Ei and Milch."""

    @property
    def kinds(self) -> set[str]:
        """Its name, the wider ones and its category."""
        return {self.name, *self.wider, *([self.product.category] if self.product else [])}


class StepLinker:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.noun = lru_cache(maxsize=1 << 17)(self._read_noun)
        self.fit = lru_cache(maxsize=1 << 18)(self._compare)

    def link(self, foods: Sequence[str], steps: Sequence[str]) -> list[list[int]]:
        """Give for each food the numbers of the steps that use it, from 0."""
        nouns = [set(self.words(step)) for step in steps]
        named: list[set[int]] = [set() for _ in foods]
        for number, words in enumerate(nouns):
            for word in words:
                for place in self.named_by(word, foods):
                    if self.fit(word, foods[place]) > Fit.CATEGORY:
                        named[place].add(number)
        return [
            sorted(own) or self._implied(food, nouns, steps) for food, own in zip(foods, named, strict=True)
        ]

    def _implied(self, food: str, nouns: Sequence[set[str]], steps: Sequence[str]) -> list[int]:
        """Find the steps for a food that no word fits best: by the closest word, else by `alle Zutaten`."""
        fits = [max((self.fit(word, food) for word in words), default=Fit.NONE) for words in nouns]
        closest = [number for number, fit in enumerate(fits) if fit == max(fits) > Fit.NONE]
        return _spelt_in(food, steps) or closest or _with_all_foods(steps)

    def named_by(self, word: str, foods: Sequence[str]) -> list[int]:
        """Give the places of the foods that a noun fits best."""
        fits = [self.fit(word, food) for food in foods]
        best = max(fits, default=Fit.NONE)
        return [place for place, fit in enumerate(fits) if fit == best] if best else []

    def words(self, text: str) -> Iterator[str]:
        """Give the nouns of a text, and the noun behind a verb such as `salzen`."""
        return (_VERBS.get(word, word) for word in _WORD.findall(text))

    def _read_noun(self, text: str) -> Noun:
        lexicon, key = self._lexicon, fold(text)[-_MAX_WORD_LETTERS:]
        if key in _NO_FOODS:
            return Noun(text, None, key, frozenset(), frozenset(), frozenset())
        product = lexicon.find(text)
        if not product and text.replace("-", "").isalpha() and "" not in text.split("-"):
            match = lexicon.matcher.noun(text)
            product = match.product if all(step.rule != "typo" for step in match.steps) else None
        name, words = product.name if product else text, [fold(word) for word in re.split("[ -]", text)]
        wider = frozenset(lexicon.ancestors(name))
        starts = {part for word in words if (part := self._first_part(word))}
        ends = {last.name for word in words if (last := self._last_part(word, is_whole=len(words) == 1))}
        return Noun(name, product, key, wider, frozenset(starts), frozenset(starts | ends))

    def _first_part(self, key: str) -> str | None:
        """Name the food that a compound begins with. A short one counts only before a known word."""
        compounds, key = self._lexicon.matcher.compounds, key[:_MAX_WORD_LETTERS]
        sure = [first for first, _ in compounds.splits(key)]
        for first in (key[:end] for end in range(len(key) - 3, 1, -1)):
            if len(first) >= _MIN_STEM_LETTERS or first in sure:
                entry = compounds.modifier(first)
                if entry and entry.product and first not in _NO_FOODS:
                    return entry.name
        return None

    def _last_part(self, key: str, *, is_whole: bool) -> Product | None:
        own = None if is_whole else self._lexicon.matcher.compounds.modifier(key)
        return own.product if own else self._lexicon.matcher.head(key)

    def _compare(self, written: str, listed: str) -> Fit:
        word, food = self.noun(written), self.noun(listed)
        if word.name == food.name or same_noun(word.key, food.key):
            return Fit.SAME
        if word.name in _CATEGORY_WORDS:
            is_member = not food.kinds.isdisjoint({word.name, *_CATEGORY_WORDS[word.name]})
            return Fit.CATEGORY if is_member or word.name in food.parts else Fit.NONE
        if word.name in food.wider | food.parts or food.name in word.wider | word.parts:
            return Fit.RELATED
        if len(stem := skeleton(word.key)) >= _MIN_STEM_LETTERS and skeleton(food.key).endswith(stem):
            return Fit.RELATED
        if word.starts & (food.parts | food.wider) - _EMPTY_PARTS:
            return Fit.AKIN
        kinds = word.kinds if word.product else word.starts
        return Fit.AKIN if any(group & kinds and group & food.kinds for group in _AKIN) else Fit.NONE


step_linker = lru_cache(maxsize=4)(StepLinker)


def _spelt_in(food: str, steps: Sequence[str]) -> list[int]:
    """Find a name in any case and within other words, for texts that capitalise no nouns."""
    stem = food.lower().rpartition(" ")[2].removesuffix("e")
    return (
        [n for n, step in enumerate(steps) if stem in step.lower()] if len(stem) >= _MIN_STEM_LETTERS else []
    )


def _with_all_foods(steps: Sequence[str]) -> list[int]:
    """Find the first step that takes `alle Zutaten` or the like."""
    return [number for number, step in enumerate(steps) if _ALL_FOODS.search(step)][:1]
