"""Finds what a user's overrides can change, so that a build reads only those lines and recipes again.

It errs on the side of too much: a line that it names is read with and without the overrides, and compared.
"""

import re
from dataclasses import replace
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from rezeptwerk.cleaning.ingredients.diets.foods import food_facts
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon, load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.product_overrides import ProductOverride
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, skeleton, without_umlauts

# A shorter stem, such as that of `Reis`, is in many words by chance, so it counts only at a word's ends.
MIN_INNER_STEM = 4
MIN_PART_LETTERS = 3
MAX_TYPO_SHARE = 0.3


class OverrideScope:
    """Holds the differences between a lexicon with overrides and the shipped one."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.shipped = load_lexicon()
        before, after = _describe_products(self.shipped), _describe_products(lexicon)
        self.products = {name for name in before | after if before.get(name) != after.get(name)}
        """The products that came, went or differ, by their names before and after."""
        old, new = (
            {key: entry._replace(product=None) for key, entry in each.matcher.index.entries.items()}
            for each in (self.shipped, lexicon)
        )
        keys = [key for key in old | new if old.get(key) != new.get(key) or old[key].name in self.products]
        # A line that reached an old spelling by its parts or by a typo has that product's name as its phrase.
        meant = (fold(old[key].name) for key in keys if key in old)
        stems = {re.escape(skeleton(key.replace(" ", ""))) for key in (*keys, *meant)}
        patterns = (s if len(s) >= MIN_INNER_STEM else rf"\b{s}|{s}[enrs]*\b" for s in sorted(stems))
        self._any_stem = re.compile("|".join(patterns) or "(?!)")
        self._added = [
            key for key in keys if key not in old or old[key].is_food != new.get(key, old[key]).is_food
        ]
        words = {word for key in self._added for word in key.split()}
        ends = (end for word in words for cut in range(len(word)) for end in (word[:cut], word[cut:]))
        self._parts = {*map(skeleton, words), *(s for s in map(skeleton, ends) if len(s) >= MIN_PART_LETTERS)}
        self.may_affect = lru_cache(maxsize=1 << 18)(self._may_affect)

    def is_named_in(self, text: str) -> bool:
        """Tell whether a word or a name contains a changed spelling, in any inflection."""
        key = fold(text)
        return bool(self._any_stem.search(f"{key} {without_umlauts(key)}"))

    def _may_affect(self, word: str) -> bool:
        """Tell whether a word contains a changed spelling, or may be a part or a typo of a new one."""
        key = fold(word)
        return (
            skeleton(key) in self._parts
            or self.is_named_in(word)
            or bool(
                process.extractOne(
                    key, self._added, scorer=OSA.normalized_distance, score_cutoff=MAX_TYPO_SHARE
                )
            )
        )

    def lines_to_compare(self, mentions: pa.Table) -> pa.Array:
        """Return the distinct lines that the overrides may affect, given how the shipped lexicon read
        them."""
        lines, phrases = pc.unique(mentions["line"]), mentions["phrase"]
        words = pc.split_pattern_regex(lines, r"[^\pL\pM]+")
        offered = mentions["alternatives"].combine_chunks()
        # An unknown name may have a typo in any of its parts.
        is_unknown = pc.and_not(phrases.is_valid(), mentions["known"])
        by_word = lines.take(words.value_parent_indices().filter(self._affected(words.flatten())))
        by_offer = mentions["line"].take(
            offered.value_parent_indices().filter(self._affected(offered.flatten()))
        )
        by_phrase = mentions["line"].filter(pc.or_(self._affected(phrases), is_unknown))
        return pc.unique(pa.chunked_array([by_word, *by_offer.chunks, *by_phrase.chunks]))

    def _affected(self, words: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        hits = [word for word in pc.unique(words).to_pylist() if word and self.may_affect(word)]
        return pc.is_in(words, pa.array(hits, pa.string()))


override_scope = lru_cache(maxsize=2)(OverrideScope)


def _describe_products(lexicon: Lexicon) -> dict[str, object]:
    """Return for each product all that reading or weighing a line can depend on, except its aliases."""
    facts, wide = food_facts(lexicon), {product.parent for product in lexicon.products}
    own = {
        name: stated
        for name, override in lexicon.product_overrides.items()
        if (stated := replace(override, name="", aliases=())) != ProductOverride("")
    }
    described: dict[str, object] = {}
    for product in lexicon.products:
        lineage = [(name, own.get(name)) for name in (product.name, *lexicon.lineage(product))]
        described[product.name] = (
            product.id,
            product.category,
            lineage,
            product.name in wide,
            facts[product.name],
        )
    return described
