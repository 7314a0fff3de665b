"""Finds a spelling in the lexicon, whatever its case, number, adjective endings and word order."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, TaggedWord, phrase_key, split_words
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, same_noun, skeleton
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups


class IndexEntry(NamedTuple):
    """A spelling with what it names. `product` is None for a non-food, or a name that a user fixed."""

    spelling: str
    name: str
    product: Product | None
    rule: str
    evidence: str
    is_food: bool = True


def entries_of(products: Sequence[Product]) -> list[IndexEntry]:
    """Return all spellings of the lexicon. Where two share a key, the earlier one wins."""
    entries = [IndexEntry(p.name, p.name, p, "lexicon", f"product {p.id}") for p in products]
    for p in products:
        regions = {alias: f" ({region})" for alias, region in p.regions}
        entries += (
            IndexEntry(a, p.name, p, "alias", f"alias of {p.id}{regions.get(a, '')}") for a in p.aliases
        )
    non_foods = read_groups("non_foods")["word"]
    return entries + [
        IndexEntry(word, word, None, "non-food", "a listed non-food", False) for word in non_foods
    ]


def regional_senses(entries: Sequence[IndexEntry], region: str) -> Iterator[IndexEntry]:
    """Yield the words that mean another product in a region, unless the overrides define them."""
    senses = [sense.split(" = ") for sense in read_groups("regional").get(region, ())]
    spelt = {entry.spelling: entry for entry in entries} if senses else {}
    for word, product in senses:
        if word not in spelt or spelt[word].rule != "override":
            yield spelt[product]._replace(spelling=word, rule="alias", evidence=f"its meaning in {region}")


class Index:
    def __init__(self, entries: Iterable[IndexEntry]) -> None:
        self.entries: dict[str, IndexEntry] = {}
        self._keys_by_skeleton: dict[str, list[str]] = {}
        self.skeletons = self._keys_by_skeleton.keys()
        for entry in entries:
            self.add(entry)

    def add(self, entry: IndexEntry) -> None:
        """Add a spelling under those of its keys that are still free."""
        keys = [fold(entry.spelling)]
        if " " in entry.spelling and len(words := split_words(entry.spelling)) > 1:
            keys.append(phrase_key(words))
        for key in keys:
            if key not in self.entries:
                self.entries[key] = entry
                self._keys_by_skeleton.setdefault(skeleton(key), []).append(key)

    def get(self, key: str) -> IndexEntry | None:
        """Return the entry of a key, in singular or plural."""
        if entry := self.entries.get(key):
            return entry
        for other in self.keys_like(key):
            if same_noun(key, other) and (len(key) > 3 or len(key) > len(other)):
                return self.entries[other]
        return None

    def keys_like(self, key: str) -> Sequence[str]:
        """Return the keys that differ from this one only in umlauts and endings."""
        return self._keys_by_skeleton.get(skeleton(key), ())

    def find(self, words: Sequence[TaggedWord]) -> IndexEntry | None:
        """Return the entry that these words spell together."""
        if len(words) < 2:
            return self.get(words[0].key) if words else None
        return self.get("".join([word.key for word in words])) or self.find_phrase(words)

    def find_phrase(self, words: Sequence[TaggedWord]) -> IndexEntry | None:
        """Return the entry of a noun with its adjectives. "Wein, weißer" finds the compound Weißwein."""
        key = phrase_key(words)
        if entry := self.get(key):
            return entry
        return self.get(key.replace(" ", "")) if any(w.kind is Kind.ADJECTIVE for w in words) else None

    def ending_in(self, head: str) -> Iterator[tuple[str, IndexEntry]]:
        """Yield the compounds and phrases that end in a noun, each with the key of what precedes it."""
        tail, stems = skeleton(head)[::-1], self._reversed_skeletons
        at = bisect_left(stems, tail)
        while tail and at < len(stems) and stems[at].startswith(tail):
            for key in self._keys_by_skeleton[stems[at][::-1]]:
                cut = key.find(head[0], 2, -1)
                while cut > 0 and not same_noun(key[cut:], head):
                    cut = key.find(head[0], cut + 1, -1)
                if cut > 0:
                    yield key[:cut], self.entries[key]
            at += 1

    @cached_property
    def _reversed_skeletons(self) -> list[str]:
        return sorted(stem[::-1] for stem in self._keys_by_skeleton)
