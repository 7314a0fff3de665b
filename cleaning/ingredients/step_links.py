"""Finds the steps that use each food of a recipe's list.

A step may call a food by an alias (`Möhren` for Karotte), by a wider name (`Käse` for Gouda) or in a compound
(`Zwiebelwürfel`). Each word goes to the foods that it fits best, so `Zucker` passes over Vanillezucker if the
list has plain sugar too. Where words do not decide, the order of the list does (`list_order`).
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
from rezeptwerk.cleaning.ingredients.list_order import Listing

_LISTS = read_groups("step_words")
_VERBS = dict(pair.split(" = ") for pair in _LISTS["verb"])
_NO_FOODS = Nouns(_LISTS["no food"])
_NO_FOOD_KEYS = frozenset(map(fold, _LISTS["no food"]))
_CATEGORY_WORDS = {pair.split(" = ")[0]: set(pair.split(" = ")[1].split(", ")) for pair in _LISTS["category"]}
_AKIN = [frozenset(group.split(", ")) for group in _LISTS["akin"]]
_RESULTS = frozenset(_LISTS["result"])
_EMPTY_PARTS = frozenset(_LISTS["empty part"])
_WORD = re.compile(rf"Cr[eèé]me [fF]ra[iî]ch\w*|[A-ZÄÖÜ][^\W\d_]+|(?:{'|'.join(_VERBS)})(?=e?n\b|e?t|e\b)")
_WITHOUT = re.compile(r"\bohne (?:[a-zäöü]+ )?\w+")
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


class _Use(NamedTuple):
    """Where a word stands in a recipe, and how well it fits the recipe's foods."""

    steps: set[int]
    fits: dict[str, Fit]
    best: Fit

    def best_foods(self) -> list[str]:
        return [food for food, fit in self.fits.items() if fit == self.best]


class StepLinker:
    """Links foods and steps. It remembers the words that it has read, so keep one for many recipes."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.noun = lru_cache(maxsize=1 << 17)(self._read_noun)
        self.fit = lru_cache(maxsize=1 << 18)(self._compare)
        self._word_clues = lru_cache(maxsize=1 << 17)(self._find_word_clues)
        self._food_clues = lru_cache(maxsize=1 << 14)(self._find_food_clues)

    def link(
        self, foods: Sequence[str], steps: Sequence[str], headings: Sequence[str | None] = ()
    ) -> list[list[int]]:
        """Give for each food the numbers of the steps that use it, from 0. `headings` has one for each
        food."""
        distinct = list(dict.fromkeys(foods))
        fitting = self._fitting_words(distinct, steps)
        named = self._named(fitting)
        listing = Listing(foods, headings or [None] * len(foods), steps)
        links = [sorted(named.get(food, ())) for food in foods]
        for place, food in enumerate(foods):
            if not links[place]:
                links[place] = self._implied(place, fitting, listing, links)
            elif "Mehl" in self.noun(food).kinds and foods.count(food) == 1:
                # A text may name flour only for the worktop, after a dough of `alle Zutaten`.
                links[place] = [n for n in listing.collective_steps[:1] if n < links[place][0]] + links[place]
        return listing.share_out(links)

    def _fitting_words(self, foods: Sequence[str], steps: Sequence[str]) -> dict[str, _Use]:
        """Find the words of the steps that fit any of the foods. Few do, so most are never compared."""
        clues = [(food, self._food_clues(food)) for food in foods]
        any_clue = frozenset().union(*[own for _, own in clues])
        uses: dict[str, _Use] = {}
        for number, step in enumerate(steps):
            for word in _WORD.findall(_WITHOUT.sub("", step) if "ohne " in step else step):
                if word in uses:
                    uses[word].steps.add(number)
                elif not any_clue.isdisjoint(own := self._word_clues(word)):
                    noun = _VERBS.get(word, word)
                    fits = {food: self.fit(noun, food) for food, its in clues if not its.isdisjoint(own)}
                    uses[word] = _Use({number}, fits, max(fits.values()))
        return uses

    def _named(self, fitting: dict[str, _Use]) -> dict[str, set[int]]:
        """Give each word to the foods that it names. A wider word prefers the foods without a word of their
        own."""
        named: dict[str, set[int]] = {}
        for use in fitting.values():
            for food in use.best_foods() if use.best is Fit.SAME else ():
                named.setdefault(food, set()).update(use.steps)
        exactly = set(named)
        for word, use in fitting.items():
            if Fit.CATEGORY < use.best < Fit.SAME:
                foods = [food for food in use.best_foods() if self._is_about(_VERBS.get(word, word), food)]
                for food in [food for food in foods if food not in exactly] or foods:
                    named.setdefault(food, set()).update(use.steps)
        return named

    def _is_about(self, written: str, listed: str) -> bool:
        """Tell whether a word is a wider or narrower name of a food, or a compound that begins with it."""
        word, food = self.noun(written), self.noun(listed)
        if word.name in food.wider or food.name in word.wider | word.starts:
            return True
        if word.product:
            return "eggs" in word.kinds & food.kinds or (word.name == "Fleisch" and "poultry" in food.kinds)
        return bool(word.starts & food.wider - _EMPTY_PARTS)

    def _implied(
        self, place: int, fitting: dict[str, _Use], listing: Listing, links: list[list[int]]
    ) -> list[int]:
        """Find the steps for a food that no word names, by ever weaker evidence."""
        food = listing.foods[place]
        uses = {word: use for word, use in fitting.items() if use.fits.get(food)}
        free = [use for use in uses.values() if use.fits[food] == use.best > Fit.CATEGORY]
        groups = [use for word, use in uses.items() if use.fits[food] is Fit.CATEGORY and word not in _VERBS]
        return (
            _closest(food, free)
            or _spelt_in(food, listing.steps)
            or _closest(food, groups)[:1]
            or listing.likeliest(place, listing.collective_steps, links)
            or listing.likeliest(place, _closest(food, list(uses.values())), links)
            or listing.likeliest(place, listing.vague_steps, links)
        )

    def _find_word_clues(self, word: str) -> frozenset[object]:
        """Return keys of which a food has at least one if `fit` finds anything for the two."""
        noun = self.noun(_VERBS.get(word, word))
        kinds = noun.kinds if noun.product else noun.starts
        akin = [group for group in _AKIN if group & kinds]
        members = _CATEGORY_WORDS.get(noun.name, ())
        return frozenset({noun.name, skeleton(noun.key), *noun.wider, *noun.parts, *members, *akin})

    def _find_food_clues(self, food: str) -> frozenset[object]:
        noun = self.noun(food)
        stem = skeleton(noun.key)
        ends = [stem[start:] for start in range(len(stem) - _MIN_STEM_LETTERS + 1)]
        return frozenset({stem, *ends, *noun.kinds, *noun.parts, *(g for g in _AKIN if g & noun.kinds)})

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
        if self._is_no_food(key):
            return Noun(text, None, key, frozenset(), frozenset(), frozenset())
        words = [fold(word) for word in re.split("[ -]", text)]
        starts = {part for word in words if (part := self._first_part(word))}
        ends = {last.name for word in words if (last := self._last_part(word, is_whole=len(words) == 1))}
        product = lexicon.find(text)
        # Most nouns of a text have no food in them, and matching them in full would be most of the work.
        may_be_food = starts or ends or text.endswith(("li", "erl", "chen"))
        if not product and may_be_food and text.replace("-", "").isalpha() and "" not in text.split("-"):
            match = lexicon.matcher.derived(text, key)
            product = match.product if match and all(step.rule != "typo" for step in match.steps) else None
        name = product.name if product else text
        wider = frozenset(lexicon.ancestors(name) if product or ends else ())
        return Noun(name, product, key, wider, frozenset(starts), frozenset(starts | ends))

    def _is_no_food(self, key: str) -> bool:
        """Tell whether a word is listed as no food. `Kirschen` only looks like the plural of `Kirsch`."""
        listed = _NO_FOODS.get(key)
        if listed is None:
            return False
        return key in _NO_FOOD_KEYS or self._lexicon.find(key) in (None, self._lexicon.find(listed))

    def _first_part(self, key: str) -> str | None:
        """Name the food that a compound begins with. A short one counts only before a known word."""
        compounds, key = self._lexicon.matcher.compounds, key[:_MAX_WORD_LETTERS]
        sure = [first for first, _ in compounds.splits(key)]
        # A listed word may well be no compound: a Haselnuss has no Hase in it.
        least = len(key) if compounds.modifier(key) else _MIN_STEM_LETTERS
        for first in (key[:end] for end in range(len(key) - 3, 1, -1)):
            if (len(first) >= least or first in sure) and compounds.modifier(first):
                # Before another noun, a noun may drop its e: the Kirsch of `Kirschmasse` is no spirit.
                stem = f"{first}e" if self._is_no_food(first) else first
                entry = compounds.modifier(stem)
                if entry and entry.product and not self._is_no_food(stem):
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
        if word.name in _RESULTS and food.product and not _is_of_its_category(word, food):
            return Fit.NONE
        if word.name in food.wider | food.parts or food.name in word.wider | word.parts:
            return Fit.RELATED
        if len(stem := skeleton(word.key)) >= _MIN_STEM_LETTERS and skeleton(food.key).endswith(stem):
            return Fit.RELATED
        if word.starts & (food.parts | food.wider) - _EMPTY_PARTS:
            return Fit.AKIN
        kinds = word.kinds if word.product else word.starts
        return Fit.AKIN if any(group & kinds and group & food.kinds for group in _AKIN) else Fit.NONE


step_linker = lru_cache(maxsize=4)(StepLinker)


def _is_of_its_category(word: Noun, food: Noun) -> bool:
    return word.name in food.wider or bool(word.product and word.product.category in food.kinds)


def _spelt_in(food: str, steps: Sequence[str]) -> list[int]:
    """Find a name in any case and within other words, for texts that capitalise no nouns."""
    stem = food.lower().rpartition(" ")[2].removesuffix("e")
    return (
        [n for n, step in enumerate(steps) if stem in step.lower()] if len(stem) >= _MIN_STEM_LETTERS else []
    )


def _closest(food: str, uses: Sequence[_Use]) -> list[int]:
    """Return the steps of those words that fit the food best."""
    best = max((use.fits[food] for use in uses), default=Fit.NONE)
    return sorted({number for use in uses if use.fits[food] == best for number in use.steps})
