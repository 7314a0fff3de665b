"""Narrows a food by what the rest of its line says: "Essig (Sherry)", "Zitrone, Saft davon", "Linsen, rote"."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

from rezeptwerk.cleaning.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.lexicon.compounds import FLAVOURED, PARTS, VAGUE, Nouns
from rezeptwerk.cleaning.lexicon.descriptors import PREPARATIONS, Word, split_words
from rezeptwerk.cleaning.lexicon.index import Entry
from rezeptwerk.cleaning.lexicon.match import Match, Step, match_by
from rezeptwerk.cleaning.lexicon.spelling import fold, same_modifier, same_noun
from rezeptwerk.cleaning.lexicon.wordlists import read_groups

_MAX_ADJECTIVES = 5
_PRODUCE = ("vegetables", "fruit")
_FLAVOURS = ("fruit", "vegetables", "herbs", "nuts", "spices")
_ANIMALS = ("meat", "poultry", "fish")
_DISTINCT_LISTS = read_groups("distinct")
_DISTINCT = {
    fold(adjective): (adjective, categories, Nouns(_DISTINCT_LISTS.get(f"{adjective} already", [])))
    for adjective, categories in _DISTINCT_LISTS.items()
    if not adjective.endswith(" already")
}
_ENDINGS = {"neuter": "es", "feminine or plural": "e", "masculine": "er"}
_GENDERS = {fold(end): _ENDINGS[gender] for gender, ends in read_groups("genders").items() for end in ends}


class Narrower:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._matcher = lexicon.matcher
        self._compose = lru_cache(maxsize=1 << 16)(self._matcher.compounds.compose)
        self._with_adjectives = lru_cache(maxsize=1 << 16)(self._find_with_adjectives)

    def by_wording(self, food: Match, noun: str, clause: str) -> Match | None:
        """The listed name that a food makes with the next clause: "Erbsen" and "mit Möhren"."""
        tail = _key(clause)
        entry = self._matcher.index.get(noun + tail) if len(tail) > 2 else None
        return _to(food, entry, "wording", f"with {clause!r} it is a listed name")

    def to_kind(self, food: Match, other: Match) -> Match | None:
        """The other food, if it is a kind of this one: "Käse (Gouda)", "Milch (Kokosmilch)"."""
        if not other.is_food or other.name == food.name:
            return None
        heads = self._matcher.compounds.splits(_key(other.name))
        if self.is_kind(other, food) or any(same_noun(head, _key(food.name)) for _, head in heads):
            return _replace(food, other, f"a kind of {food.name}")
        return None

    def to_derivative(self, food: Match, noun: str, other: Match) -> Match | None:
        """The other food, if it is made from this one: "Ei, davon das Eigelb"."""
        if other.product and other.name != food.name:
            key = _key(other.name)
            for own in (noun, _key(food.name)):
                if any(same_modifier(key[:cut], own) for cut in range(2, len(key) - 2)):
                    return _replace(food, other, f"made from {food.name}")
        return None

    def to_meant(self, food: Match, other: Match) -> Match | None:
        """The known food in brackets after an unknown or a vague name: "Gewürz (Sumach)"."""
        if not other.product or other.name == food.name or self.is_kind(food, other):
            return None
        if not food.listed and not self.is_vague(other):
            return _replace(food, other, "explains an unknown name")
        return _replace(food, other, f"{food.name} is vague") if self.is_vague(food) else None

    def by_modifier(self, food: Match, noun: str, modifier: str) -> Match | None:
        """The listed compound with another noun in front: "Mehl, Dinkel"."""
        entry = self._compose(modifier.removesuffix("geschmack").removesuffix("fuellung") or modifier, noun)
        return _to(food, entry, "compound", f"the same parts: {modifier} + {noun}")

    def by_part(self, food: Match, noun: str, part: str) -> Match | None:
        """The listed compound with a part behind: "Zitrone, Saft davon"."""
        if part not in PARTS:
            return None
        entry = self._compose(noun, part) or self._compose(noun.removesuffix("fleisch") or noun, part)
        return _to(food, entry, "compound", f"the same parts: {noun} + {part}")

    def by_flavour(self, food: Match, noun: str, other: Match, written: str) -> Match | None:
        """An unlisted compound of two known words: "Sirup (Yuzu)", "Schulter vom Reh"."""
        category = other.product.category if other.product else None
        fits = (noun in FLAVOURED and category in _FLAVOURS) or (noun in PARTS and category in _ANIMALS)
        if not fits or not food.name.isalpha() or not other.name.isalpha():
            return None
        modifier = self._matcher.compounds.link(other.name if len(other.name) <= len(written) else written)
        coined = self._matcher.noun(f"{modifier}-{food.name}")
        return _replace(food, coined, f"{food.name} of the kind {other.name}")

    def by_adjectives(self, food: Match, noun: str, adjectives: Sequence[Word]) -> tuple[Match, list[Word]]:
        """The finest product that the adjectives select, and those of them that did so."""
        left = [word for word in adjectives[:_MAX_ADJECTIVES] if not _is_instruction(word, food)]
        left.sort(key=lambda word: word.stem not in _DISTINCT)
        used: list[Word] = []
        while left and (found := self._with_adjectives(noun, food.name, tuple([word.stem for word in left]))):
            entry, stems = found
            chosen = [word for word in left if word.stem in stems]
            said = " ".join(word.text for word in chosen)
            if narrower := _to(food, entry, "adjective", f"{said!r} selects a product"):
                food, noun = narrower, _key(narrower.name)
                used += chosen
            left = [word for word in left if word not in chosen]
        for word in left:
            if variant := self._as_variant(food, word):
                return variant, [*used, word]
        return food, used

    def is_kind(self, food: Match, wider: Match) -> bool:
        return food.product is not None and wider.name in self._lexicon.lineage(food.product)

    def is_vague(self, food: Match) -> bool:
        return _key(food.name) in VAGUE

    def _find_with_adjectives(
        self, noun: str, name: str, stems: tuple[str, ...]
    ) -> tuple[Entry, tuple[str, ...]] | None:
        index = self._matcher.index
        for chosen in (*permutations(stems, 2), *zip(stems)):
            for key in dict.fromkeys((noun, _key(name))):
                if entry := index.get(" ".join((*chosen, key))) or index.get("".join((*chosen, key))):
                    return entry, chosen
        return None

    def _as_variant(self, food: Match, word: Word) -> Match | None:
        """An unlisted product that must not pass for the plain one: "kandierte Feige"."""
        if word.stem not in _DISTINCT or not food.product:
            return None
        adjective, categories, already = _DISTINCT[word.stem]
        family = (food.name, *self._lexicon.lineage(food.product))
        if food.product.category not in categories or any(_key(name) in already for name in family):
            return None
        if any(other.stem in _DISTINCT for name in family for other in split_words(name)):
            return None
        key = _key(food.name)
        ending = next((_GENDERS[key[cut:]] for cut in range(len(key)) if key[cut:] in _GENDERS), "er")
        name = f"{adjective}{ending} {food.name}"
        step = Step("adjective", food.name, name, f"{word.text!r} makes another product, which is not listed")
        return Match(name, None, (*food.steps, step), listed=False)


_key = lru_cache(maxsize=1 << 16)(fold)


def _is_instruction(word: Word, food: Match) -> bool:
    is_produce = food.product is not None and food.product.category in _PRODUCE
    return is_produce and word.stem in PREPARATIONS and word.key.endswith(("t", "ten"))


def _to(food: Match, entry: Entry | None, rule: str, evidence: str) -> Match | None:
    if not entry or entry.name == food.name or (not entry.is_food and entry.rule != "override"):
        return None
    return match_by(rule, food.name, entry, evidence).after(*food.steps)


def _replace(food: Match, other: Match, evidence: str) -> Match:
    return other.after(*food.steps, Step("narrower", food.name, other.steps[0].before, evidence))
