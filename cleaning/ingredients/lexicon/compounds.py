"""Takes German compounds apart and puts them together."""

import re
from functools import cached_property, lru_cache
from itertools import chain

from rezeptwerk.cleaning.ingredients.lexicon.index import Index, IndexEntry
from rezeptwerk.cleaning.ingredients.lexicon.spelling import (
    capitalise,
    fold,
    same_modifier,
    same_noun,
    skeleton,
)
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups


class Nouns:
    """A set of nouns that also finds their plurals."""

    def __init__(self, nouns: list[str]) -> None:
        self._by_skeleton: dict[str, list[tuple[str, str]]] = {}
        for noun in nouns:
            self._by_skeleton.setdefault(skeleton(fold(noun)), []).append((fold(noun), noun))
        self.skeletons = self._by_skeleton.keys()

    def get(self, key: str) -> str | None:
        """Return the noun as the list spells it."""
        for other, noun in self._by_skeleton.get(skeleton(key), ()):
            if same_noun(key, other):
                return noun
        return None

    def __contains__(self, key: str) -> bool:
        return skeleton(key) in self._by_skeleton and self.get(key) is not None


_LISTS = read_groups("compounds")
HARMLESS_MODIFIERS = tuple(map(fold, _LISTS["modifier"]))
FORMS = Nouns(_LISTS["form"])
CUTS_OF_MEAT = Nouns(_LISTS["cut of meat"])
PARTS = Nouns(_LISTS["part"] + _LISTS["cut of meat"])
FLAVOURED = Nouns(_LISTS["flavoured"])
ANIMALS = Nouns(_LISTS["animal"])
VAGUE = Nouns(_LISTS["vague"])
STYLES = frozenset(map(fold, _LISTS["style"]))
MIXTURES = frozenset(_LISTS["mixture"])
ASSORTMENTS = frozenset(_LISTS["assortment"])
MADE = frozenset(_LISTS["made"])
PLACES = Nouns(_LISTS["place"])
_TOOLS = read_groups("non_foods")["ending"]
NON_FOOD_ENDINGS = Nouns(_TOOLS)
_FORM_GROUPS = [
    (category, nouns)
    for group, nouns in _LISTS.items()
    if group.startswith("form of ")
    for category in group.removeprefix("form of ").split(", ")
]
FORMS_BY_CATEGORY = {
    category: Nouns([noun for other, nouns in _FORM_GROUPS if other == category for noun in nouns])
    for category, _ in _FORM_GROUPS
}
_FIRST_PARTS = read_groups("first_parts")
_STANDARD_PARTS = _FIRST_PARTS | read_groups("last_parts")
_REGIONAL = [other for others in _STANDARD_PARTS.values() for other in others]
_REGIONAL_PARTS = Nouns(_REGIONAL)
_FIRST_OF_STANDARD = {fold(part): fold(others[0]) for part, others in _STANDARD_PARTS.items()}
_NO_HEADS = ("modifier", "style", "made", "mixture", "assortment", "place")
_HEADS = Nouns(
    [*chain(*(nouns for group, nouns in _LISTS.items() if group not in _NO_HEADS)), *_REGIONAL, *_TOOLS]
)
_LINKLESS = re.compile(r"(?<=..beer)en?$|(?<=kirsch)en?$")
_MIN_PART = 3
# "entfetten" holds no Ente.
_VERB_PREFIXES = ("ent", "ver", "zer")


@lru_cache(maxsize=1 << 12)
def _standard_parts(key: str) -> tuple[str, ...]:
    part = _REGIONAL_PARTS.get(key)
    return tuple(standard for standard, others in _STANDARD_PARTS.items() if part in others) if part else ()


def _standard_first_part(word: str) -> str:
    """Return one spelling for "Marillen" and "Aprikosen", and for "Himbeeren" and "Himbeer"."""
    key = fold(word)
    standard = _standard_parts(key)
    for part in _FIRST_PARTS:
        if part in standard or fold(part) == key:
            return part
    return _LINKLESS.sub("", word)


class Compounds:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._kinds_of = lru_cache(maxsize=1 << 14)(self._find_kinds)
        self._synonyms = lru_cache(maxsize=1 << 14)(self._find_synonyms)
        self.modifier = lru_cache(maxsize=1 << 16)(self._find_modifier)
        self._is_head = lru_cache(maxsize=1 << 16)(self._find_head)
        self.splits = lru_cache(maxsize=1 << 16)(self._find_splits)

    def compose(self, modifier: str, head: str) -> IndexEntry | None:
        """Return the entry that two keys make as a compound: "rind" + "gehacktes" is Rinderhackfleisch."""
        for head_key, _ in self._synonyms(head):
            if kinds := self._kinds_of(head_key):
                for key, stem in self._synonyms(modifier):
                    for other, entry in kinds.get(stem, ()):
                        if same_modifier(key, other):
                            return entry
        return None

    def _find_modifier(self, key: str) -> IndexEntry | None:
        """Return the product that the first part of a compound names, ignoring its linking letter."""
        if key in _VERB_PREFIXES or not (skeleton(key) in self._skeletons or key in _FIRST_OF_STANDARD):
            return None
        for form in (key, f"{key}e", key.removesuffix("s"), *map(fold, _standard_parts(key))):
            if (entry := self._index.get(form)) and entry.product:
                return entry
        return self._index.get(_FIRST_OF_STANDARD[key]) if key in _FIRST_OF_STANDARD else None

    def spell(self, parts: list[str]) -> str:
        """Return one name for an unlisted compound, whatever its hyphens and its number."""
        *front, last = [part.lower() for part in parts]
        if cut := self._cut(last, front):
            front, last = [*front, last[:cut]], last[cut:]
        head = self._head_spelling(fold(last), fold(front[-1])) if front else None
        words = [capitalise(word) for word in (*map(_standard_first_part, front), head or last)]
        if len(words) == 2 and words[0].isalpha() and self._is_head(fold(last)):
            return capitalise("".join(words))
        return "-".join(words)

    def link(self, noun: str) -> str:
        """Return the form that a noun takes in front of another: Feigen-, Erdbeer-, Rinder-."""
        if standard := _standard_parts(fold(noun)):
            return standard[0]
        word = noun.lower()
        if word.endswith(("beere", "kirsche", "minze")):
            return word[:-1]
        return f"{word}n" if word.endswith("e") and not word.endswith(("ee", "se", "lle")) else word

    def _cut(self, word: str, front: list[str]) -> int | None:
        """Return where the last part starts in "yuzusaft", or in "orangensaft" after the food "mango"."""
        for modifier, head in self.splits(fold(word))[:1]:
            if not front or (
                head in FLAVOURED and self.modifier(fold(front[-1])) and self.modifier(modifier)
            ):
                return next((cut for cut in range(len(word)) if fold(word[cut:]) == head), None)
        return None

    def _head_spelling(self, key: str, modifier: str) -> str | None:
        entry = self._index.get(key)
        standard = _standard_parts(key)
        if entry and standard and fold(entry.name) == fold(standard[0]):
            return entry.name
        spelling = entry.spelling if entry and entry.spelling.isalpha() else _HEADS.get(key)
        if entry and key in PARTS and key.endswith("en"):  # listed in the plural, as "Blüten"
            return PARTS.get(key)
        if not spelling:
            return None
        # A short head may be chance, as the Elch of Nüdelchen; and no Kraut turns into Kräuter.
        own = fold(spelling)
        is_chance = len(own) <= 4 and key in (f"{own}en", f"{own}er") and not self.modifier(modifier)
        return spelling if own == f"{key}n" or (len(own) <= len(key) and not is_chance) else None

    def _find_head(self, key: str) -> bool:
        return skeleton(key) in self._skeletons and (key in _HEADS or self._index.get(key) is not None)

    @cached_property
    def _skeletons(self) -> set[str]:
        return {*self._index.skeletons, *_HEADS.skeletons}

    def _find_splits(self, key: str) -> tuple[tuple[str, str], ...]:
        """Return the ways to cut a key before a known word, the longest such word first."""
        cuts = range(2 if key.startswith(("ei", "tk")) else _MIN_PART, len(key) - _MIN_PART + 1)
        return tuple([(key[:cut], key[cut:]) for cut in cuts if self._is_head(key[cut:])])

    def _find_synonyms(self, key: str) -> tuple[tuple[str, str], ...]:
        entry = self.modifier(key)
        names = [key, *map(fold, _standard_parts(key))]
        if entry:
            names += [fold(entry.name), *map(fold, _standard_parts(fold(entry.name)))]
        return tuple((name, skeleton(name)) for name in dict.fromkeys(names))

    def _find_kinds(self, head: str) -> dict[str, list[tuple[str, IndexEntry]]]:
        kinds: dict[str, list[tuple[str, IndexEntry]]] = {}
        for modifier, entry in self._index.ending_in(head):
            if " " not in modifier:
                kinds.setdefault(skeleton(modifier), []).append((modifier, entry))
        return kinds
