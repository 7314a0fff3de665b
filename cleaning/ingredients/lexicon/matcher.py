"""Matches one noun to a product: by its spelling, as a compound, or as a typo."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from rezeptwerk.cleaning.ingredients.lexicon.compounds import (
    FORMS,
    FORMS_BY_CATEGORY,
    HARMLESS_MODIFIERS,
    NON_FOOD_ENDINGS,
    Compounds,
)
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import BRANDS, Kind, TaggedWord, classify
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.index import Index, IndexEntry
from rezeptwerk.cleaning.ingredients.lexicon.match import (
    Match,
    MatchStep,
    match_by,
    match_of,
    non_food,
    unknown,
)
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, same_noun, without_umlauts
from rezeptwerk.cleaning.ingredients.lexicon.typos import SAME_SOUND, Typos
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups, read_keys

# No food has a longer name, and the rules below try every cut of a word.
_MAX_WORD_LENGTH = 60
_MIN_REST = 4
_MIN_MISSPELT_PART = 6
# Two edits can make a shorter compound into another food.
_MIN_LONG_WORD = 12
_DIMINUTIVE = re.compile(r"(?<=....)(?:li|erln?|lein|chen)$")
_JOINT = re.compile(r"[- ]")
_NO_TYPOS = read_keys("staples")["no typo"]
_FROM_ANIMALS = frozenset(read_groups("distinct")["vegan"])


class Matcher:
    def __init__(self, index: Index, lineage: Callable[[Product], Sequence[str]]) -> None:
        self.index = index
        self.compounds = Compounds(index)
        self._typos = Typos(index)
        self.lineage = lineage
        self.noun = lru_cache(maxsize=1 << 16)(self._match_noun)

    def phrase(self, words: Sequence[TaggedWord]) -> Match | None:
        """Match the listed name that these words spell together."""
        entry = self.index.find(words)
        return match_of(" ".join([word.text for word in words]), entry) if entry else None

    def misspelt_phrase(self, words: Sequence[TaggedWord]) -> Match | None:
        """Match a listed name of several words that has a typo: "Kräuter der Provance"."""
        corrected = self._typos.correct("".join([word.key for word in words]))
        if not corrected or len(corrected[0].spelling.split()) != len(words):
            return None
        return match_by("typo", " ".join([word.text for word in words]), *corrected)

    def head(self, key: str) -> Product | None:
        """Return the product that a compound is a kind of: Likör for Yuzulikör."""
        for _, head in self.compounds.splits(key[-_MAX_WORD_LENGTH:]):
            if (entry := self.index.get(head)) and entry.product:
                return entry.product
        return None

    def is_from_animals(self, product: Product) -> bool:
        """Return whether a vegan version of the product would be an imitation, and so another product."""
        return not _FROM_ANIMALS.isdisjoint((product.category, product.name, *self.lineage(product)))

    def _match_noun(self, text: str) -> Match:
        """Match a word. An unlisted one gets a clean name of its own."""
        key = fold(text)
        if entry := self.index.get(key):
            return match_of(text, entry)
        if len(key) > _MAX_WORD_LENGTH:
            return non_food(text, "too long for a name")
        return (
            self.derived(text, key)
            or self._as_typo(text, key)
            or self._as_non_food(text, key)
            or self._as_unknown(text)
        )

    def derived(self, text: str, key: str) -> Match | None:
        """Match an unlisted word that is formed from a listed one, and spelt right."""
        return (
            self._as_compound(text, key)
            or self._without_modifier(text, key)
            or self._as_diminutive(text, key)
        )

    def _as_compound(self, text: str, key: str) -> Match | None:
        splits = self.compounds.splits(key)
        if splits and self.compounds.modifier(splits[0][0]):  # the r of Kokosreis links no Kokos to Eis
            splits = tuple([split for split in splits if len(split[0]) != len(splits[0][0]) + 1])
        for modifier, head in splits:
            if entry := self.compounds.compose(modifier, head):
                return match_by("compound", text, entry, f"the same parts: {modifier} + {head}")
        for modifier, head in splits:
            entry = self.compounds.modifier(modifier)
            if entry and (reason := self._adds_nothing(head, entry)):
                return match_by(reason[0], text, entry, reason[1])
        return None

    def _adds_nothing(self, head: str, modifier: IndexEntry) -> tuple[str, str] | None:
        """Return the rule and the evidence by which a compound means just its first part."""
        if not (product := modifier.product):
            return None
        if form := FORMS.get(head) or FORMS_BY_CATEGORY.get(product.category, FORMS).get(head):
            return "form", f"{form} only says how the product is cut or packed"
        key = fold(modifier.spelling)
        if any(same_noun(own, head) for _, own in (("", key), *self.compounds.splits(key))):
            return "compound", "the last part is said twice"
        wider = self.index.get(head)
        if wider and wider.name in self.lineage(product):
            return "compound", f"{product.name} is a kind of {wider.name}"
        return None

    def _without_modifier(self, text: str, key: str) -> Match | None:
        first, _, rest = text.partition("-")
        word = classify(first)
        if rest and (word.key in HARMLESS_MODIFIERS or word.key in BRANDS):
            return self.noun(rest).after(
                MatchStep("form", text, rest, f"{first} does not change the product")
            )
        if rest and classify(last := text.rpartition("-")[2]).kind is not Kind.NOUN:
            if fold(last) in NON_FOOD_ENDINGS:  # "Pralinen-Formen"
                return None
            front = text.rpartition("-")[0]
            return self.noun(front).after(
                MatchStep("descriptor", text, front, f"{last} does not change the product")
            )
        for modifier in HARMLESS_MODIFIERS if key.startswith(HARMLESS_MODIFIERS) else ():
            rest = key.removeprefix(modifier)
            match = self.noun(rest) if _MIN_REST <= len(rest) < len(key) else None
            if match and match.product and match.steps[0].rule != "typo":
                return match.after(MatchStep("form", text, rest, f"{modifier} does not change the product"))
        return None

    def _as_typo(self, text: str, key: str) -> Match | None:
        corrected, splits = self._typos.correct(key), self.compounds.splits(key)
        firsts = [first for first, _ in splits] + [key[:-2]] * key.endswith("ei")  # too short for a split
        if key in _NO_TYPOS or any(map(self.compounds.modifier, firsts)):
            # Two correct words make no typo: Kokosreis is no Kokoseis.
            return match_by("typo", text, *corrected) if corrected and corrected[1] == SAME_SOUND else None
        if corrected:
            return match_by("typo", text, *corrected)
        for first, head in splits[:1]:  # "Schockoladenwürfel"
            if len(first) >= _MIN_MISSPELT_PART and (corrected := self._typos.correct(first)):
                respelt = f"{corrected[0].spelling}-{head}"
                if match := self._as_compound(respelt, fold(respelt)):
                    return match.after(MatchStep("typo", text, respelt, corrected[1]))
        is_short_compound = splits and len(splits[0][1]) > _MIN_REST and len(key) < _MIN_LONG_WORD
        staple = None if is_short_compound else self._typos.correct_staple(key)
        return match_by("typo", text, *staple) if staple else None

    def _as_diminutive(self, text: str, key: str) -> Match | None:
        """Match the Swiss "Tomätli" and the Austrian "Würsterl". A Brötli is a Brötchen, not a Brot."""
        ending = _DIMINUTIVE.search(key)
        if not ending:
            return None
        base, standard = key[: ending.start()], f"{key[: ending.start()]}chen"
        evidence = "a diminutive"
        if entry := self.index.get(standard):
            return match_by("inflection", text, entry, evidence)
        if any(head.endswith("chen") for _, head in self.compounds.splits(standard)):
            match = self._as_compound(standard, standard)
            return match.after(MatchStep("inflection", text, standard, evidence)) if match else None
        for stem in (base, f"{base}l"):
            for other in self.index.keys_like(stem):
                entry = self.index.entries[other]
                if entry.product and without_umlauts(other).removesuffix("e") == without_umlauts(stem):
                    return match_by("inflection", text, entry, evidence)
        return None

    def _as_non_food(self, text: str, key: str) -> Match | None:
        for _, head in self.compounds.splits(key)[:1] or [("", key)]:
            entry = self.index.get(head)
            if (ending := NON_FOOD_ENDINGS.get(head)) and not (entry and entry.product):
                return non_food(text, f"a kind of {ending}")
        return None

    def _as_unknown(self, text: str) -> Match:
        name = self.compounds.spell(_JOINT.split(text))
        key = fold(name)
        if key != fold(text):
            if entry := self.index.get(key):
                return match_by("compound", text, entry, "the standard word for its last part")
            if corrected := self._as_compound(text, key) or self._as_typo(text, key):
                return corrected
        return unknown(text, name)
