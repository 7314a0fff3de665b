"""Lets adjectives select a finer product: "Linsen, rote", "Mandeln, gemahlen"."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, combinations, permutations

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import Nouns
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import COLOURS, PREPARATIONS, TaggedWord, split_words
from rezeptwerk.cleaning.ingredients.lexicon.index import IndexEntry
from rezeptwerk.cleaning.ingredients.lexicon.match import Match, MatchStep
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups

_MAX_ADJECTIVES = 5
_IN_COLOURS = ("vegetables", "preserves")
_LISTS = read_groups("distinct")
_DISTINCT = {
    fold(adjective): (adjective, categories, Nouns(_LISTS.get(f"{adjective} already", [])))
    for adjective, categories in _LISTS.items()
    if not adjective.endswith(" already")
}
_ENDINGS = {"neuter": "es", "feminine or plural": "e", "masculine": "er"}
_GENDERS = {fold(end): _ENDINGS[gender] for gender, ends in read_groups("genders").items() for end in ends}


class Adjectives:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._kinds = lru_cache(maxsize=1 << 14)(self._find_kinds)

    def select(self, food: Match, adjectives: Sequence[TaggedWord]) -> tuple[Match, list[TaggedWord]]:
        """Return the finest product that the adjectives select, and the adjectives that did so."""
        if wider := self._without_colour(food, adjectives):
            food, adjectives = wider, [word for word in adjectives if word.stem not in COLOURS]
        left = _candidates(food, adjectives)
        used: list[TaggedWord] = []
        while left and (found := self._find(food, [word.stem for word in left])):
            entry, stems = found
            chosen = [word for word in left if word.stem in stems]
            said = " ".join([word.text for word in chosen])
            is_wider = self._lexicon.is_kind_of(food.product, entry.name)
            if not is_wider and (narrower := food.to(entry, "adjective", f"{said!r} selects a product")):
                food = narrower
                used += chosen
            left = [word for word in left if word not in chosen]
        for word in left:
            if word.stem in _DISTINCT and (variant := self._as_variant(food, word)):
                return variant, [*used, word]
        return food, used

    def _without_colour(self, food: Match, adjectives: Sequence[TaggedWord]) -> Match | None:
        """Return the colourless product if several colours are named: "Paprika rot und gelb"."""
        others = {word.stem for word in adjectives} & COLOURS
        if not others or food.category not in _IN_COLOURS or not food.product or not food.product.parent:
            return None
        own = {word.stem for word in split_words(food.name)} & COLOURS
        wider = self._lexicon.matcher.index.get(fold(food.product.parent))
        return food.to(wider, "adjective", "several colours") if own and others - own and wider else None

    def _find(self, food: Match, stems: list[str]) -> tuple[IndexEntry, tuple[str, ...]] | None:
        if kinds := self._kinds(food.key, food.name):
            for chosen in chain(combinations(stems, 3), permutations(stems, 2), combinations(stems, 1)):
                if entry := kinds.get("".join(chosen)):
                    return entry, chosen
        return None

    def _find_kinds(self, key: str, name: str) -> dict[str, IndexEntry]:
        """Map what may precede a food to the entry that it makes. "frischer Käse" wins over Frischkäse."""
        kinds: dict[str, IndexEntry] = {}
        for noun in dict.fromkeys((key, fold(name))):
            found = self._lexicon.matcher.index.ending_in(noun)
            for front, entry in sorted(found, key=lambda pair: " " not in pair[0]):
                kinds.setdefault(front.replace(" ", ""), entry)
        return kinds

    def _as_variant(self, food: Match, word: TaggedWord) -> Match | None:
        """Return an unlisted product that must not pass for the plain one: "kandierte Feige"."""
        adjective, categories, already = _DISTINCT[word.stem]
        lineage = self._lexicon.lineage(food.product) if food.product else []
        if {food.category, food.name, *lineage}.isdisjoint(categories):
            return None
        for name in (food.spelling, food.name, *lineage):
            if fold(name) in already or any(other.stem in _DISTINCT for other in split_words(name)):
                return None
        key = fold(food.name)
        ending = next((_GENDERS[key[cut:]] for cut in range(len(key)) if key[cut:] in _GENDERS), "er")
        name = f"{adjective}{ending} {food.name}"
        step = MatchStep(
            "adjective", food.name, name, f"{word.text!r} makes another product, which is not listed"
        )
        return Match(name, None, (*food.steps, step), name, fold(name), listed=False)


def _candidates(food: Match, adjectives: Sequence[TaggedWord]) -> list[TaggedWord]:
    """Return the adjectives that may select a product, strongest first. Several colours cancel out."""
    left = list(adjectives[:_MAX_ADJECTIVES])
    if food.category in ("vegetables", "fruit"):
        is_fresh = any(word.stem in ("frisch", "fein", "reif") for word in left)
        left = [w for w in left if w.stem not in PREPARATIONS or not (is_fresh or w.key.endswith("t"))]
    if len(left) > 1:
        if len(COLOURS.intersection([word.stem for word in left])) > 1:
            left = [word for word in left if word.stem not in COLOURS]
        left.sort(key=lambda word: word.stem not in _DISTINCT)
    return left
