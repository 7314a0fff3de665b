"""Offers the lexicon to the rest of Rezeptwerk: lookups by name, and each product's ancestors."""

from collections.abc import Sequence
from functools import lru_cache

from rezeptwerk.cleaning.ingredients.lexicon.ancestry import wider_product
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import split_words
from rezeptwerk.cleaning.ingredients.lexicon.editing import USER_CATEGORY, apply_overrides
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product, read_products
from rezeptwerk.cleaning.ingredients.lexicon.index import Index, IndexEntry, entries_of, regional_senses
from rezeptwerk.cleaning.ingredients.lexicon.matcher import Matcher
from rezeptwerk.cleaning.ingredients.lexicon.overrides import Overrides
from rezeptwerk.cleaning.ingredients.lexicon.product_overrides import ProductOverride
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.normalized import Region

_NO_OVERRIDES = Overrides()


class Lexicon:
    """The products with their spellings, after a user's overrides are applied."""

    def __init__(
        self, products: Sequence[Product], overrides: Overrides = _NO_OVERRIDES, region: Region = "de"
    ) -> None:
        self.region = region
        self.overrides = overrides
        self._unedited = products
        entries = entries_of(products) if overrides == _NO_OVERRIDES else apply_overrides(products, overrides)
        self._by_name = {entry.name: entry.product for entry in entries if entry.product}
        self.products = tuple(sorted(self._by_name.values(), key=lambda product: product.id))
        self.matcher = Matcher(Index([*regional_senses(entries, region), *entries]), self.lineage)
        self._apart = {frozenset(map(self._identity, pair)) for pair in overrides.never_merge}
        self.product_overrides = self._by_product(overrides.products)
        """What the user says of each product in `[products]`, by the product's final name."""

    def in_region(self, region: Region) -> "Lexicon":
        """Return the same products, with each word in the meaning that it has in a region."""
        return self if region == self.region else Lexicon(self._unedited, self.overrides, region)

    def find(self, name: str) -> Product | None:
        """Return the product that a name spells, ignoring case, number, adjective endings and word order."""
        entry = self._entry(name)
        return entry.product if entry else None

    def ancestors(self, name: str) -> list[str]:
        """Return the wider products, nearest first. For an unknown name, start at what it is a kind of."""
        product = self.find(name)
        if product and (product.parent or product.category != USER_CATEGORY):
            return self.lineage(product)
        head = wider_product(product.name if product else name, self.matcher)
        return [head.name, *self.lineage(head)] if head and head is not product else []

    def may_merge(self, a: str, b: str) -> bool:
        """Return False for two different products, and for a pair that the user keeps apart."""
        first, second = self.find(a), self.find(b)
        if first and second:
            return first is second
        return frozenset((self._identity(a), self._identity(b))) not in self._apart

    def is_fixed(self, name: str) -> bool:
        """Return whether the overrides decide what a name means, so that no corpus stage may merge it."""
        entry = self._entry(name)
        return entry is not None and entry.rule == "override"

    def lineage(self, product: Product) -> list[str]:
        """Return the names of a product's parent, of that one's parent, and so on."""
        names = [product.name]
        while product.parent and product.parent not in names:
            names.append(product.parent)
            product = self._by_name[product.parent]
        return names[1:]

    def is_kind_of(self, product: Product | None, wider: str) -> bool:
        return product is not None and wider in self.lineage(product)

    def _by_product(self, overrides: Sequence[ProductOverride]) -> dict[str, ProductOverride]:
        found: dict[str, ProductOverride] = {}
        for override in overrides:
            place = f"{self.overrides.origin}: {override.place}"
            if not (product := self._by_name.get(override.name) or self.find(override.name)):
                raise InputError(f"{place}: not_food removes this product. Remove one of the two.")
            if (other := found.setdefault(product.name, override)) is not override:
                raise InputError(f"{place}: {other.place} is also about {product.name!r}. Keep one table.")
        return found

    def _entry(self, name: str) -> IndexEntry | None:
        index = self.matcher.index
        return index.entries.get(fold(name)) or index.find(split_words(name))

    def _identity(self, name: str) -> str:
        entry = self._entry(name)
        return fold(entry.name if entry else name)


@lru_cache(maxsize=4)
def load_lexicon(overrides: Overrides = _NO_OVERRIDES) -> Lexicon:
    """Load the shipped lexicon with the overrides. Overrides that contradict it raise an InputError."""
    return Lexicon(read_products(), overrides)
