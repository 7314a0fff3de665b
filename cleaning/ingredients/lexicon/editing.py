"""Applies a user's overrides to the lexicon's products and spellings."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from rezeptwerk.cleaning.ingredients.lexicon.descriptors import split_words
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.index import Index, IndexEntry, entries_of
from rezeptwerk.cleaning.ingredients.lexicon.overrides import Overrides
from rezeptwerk.cleaning.ingredients.lexicon.product_overrides import ProductOverride
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.lexicon.typos import Typos
from rezeptwerk.common.errors import InputError

USER_CATEGORY = "user"
# A build makes the lexicon once for each region.
_warn_once = cache(logging.getLogger(__name__).warning)


def apply_overrides(products: Sequence[Product], overrides: Overrides) -> list[IndexEntry]:
    """Return all spellings, each with the product that it names under the overrides."""
    editor = _Editor(products, overrides.origin)
    for a, b in overrides.never_merge:
        editor.keep_apart(a, b)
    new_names = {fold(new) for old, new in overrides.rename if fold(old) != fold(new)}
    for product in overrides.products:
        if fold(product.name) not in new_names:
            editor.add_product(product)
    for old, new in overrides.rename:
        editor.rename(old, new)
    for source, target in overrides.merge:
        editor.merge(source, target)
    for product in overrides.products:
        editor.add_aliases(product)
        editor.set_parent(product)
    for product in overrides.products:
        editor.set_category(product)
    for a, b in overrides.never_merge:
        editor.check_apart(a, b)
    for name in overrides.not_food:
        editor.ban(name)
    return editor.entries()


class _Editor:
    """Applies overrides one by one. It leaves the index as it is, and tracks each spelling's product."""

    def __init__(self, products: Sequence[Product], origin: str) -> None:
        self._origin = origin
        self._entries = entries_of(products)
        self._index = Index(self._entries)
        self._typos = Typos(self._index)
        self._products = {product.id: product for product in products}
        self._owners = {entry.spelling: entry.product.id for entry in self._entries if entry.product}
        self._parents = {p.id: self._owners[p.parent] for p in products if p.parent}
        self._merged: dict[str, str] = {}
        self._reasons: dict[str, str] = {}
        self._banned: set[str] = set()
        self._aliases: set[str] = set()

    def add_product(self, override: ProductOverride) -> None:
        """Add a product unless the lexicon has it. An alias with a parent becomes a product of its own."""
        spelling = self._spelling(override.name, override.place)
        owner = self._owner(spelling)
        if not owner or (override.parent and owner.name != spelling):
            self._new_product(spelling, override.place)

    def add_aliases(self, override: ProductOverride) -> None:
        product = self._product_of(override)
        for alias in override.aliases:
            spelling = self._spelling(alias, override.place)
            other = self._owner(spelling)
            if other and other is not product and (other.name == spelling or spelling in self._aliases):
                raise InputError(
                    f"{self._origin}: {override.place} aliases: {alias!r} already names the product "
                    f"{other.name!r}. Remove the alias, or use [merge] to join the two."
                )
            self._owners[spelling], self._reasons[spelling] = product.id, override.place
            self._aliases.add(spelling)

    def set_parent(self, override: ProductOverride) -> None:
        if not override.parent:
            return
        place, product = f"{self._origin}: {override.place} parent", self._product_of(override)
        parent = self._owner(self._spelling(override.parent, override.place))
        if not parent:
            similar = self._typos.correct(fold(override.parent))
            advice = f"Did you mean {similar[0].name!r}?" if similar else "Name one, or add it to [products]."
            raise InputError(f"{place}: {override.parent!r} is no product. {advice}")
        if product in self._lineage(parent):
            raise InputError(f"{place}: {product.name!r} would be a kind of itself. Choose a wider product.")
        self._parents[product.id] = parent.id

    def set_category(self, override: ProductOverride) -> None:
        if override.category:
            product = self._product_of(override)
            self._products[product.id] = replace(product, category=override.category)

    def _product_of(self, override: ProductOverride) -> Product:
        spelling = self._spelling(override.name, override.place)
        return self._owner(spelling) or self._new_product(spelling, override.place)

    def _lineage(self, product: Product) -> list[Product]:
        """Return the product, its parent, and so on."""
        found = [product]
        while (parent_id := self._parents.get(found[-1].id)) and self._current(parent_id) not in found:
            found.append(self._current(parent_id))
        return found

    def keep_apart(self, a: str, b: str) -> None:
        reason = f"never_merge {a!r}, {b!r}"
        first, second = self._spelling(a, reason), self._spelling(b, reason)
        if (product := self._owner(first)) and product is self._owner(second):
            if first == second:  # a singular and its plural
                loose = self._add(b if fold(b) != fold(second) else a, reason)
            else:
                loose = first if second == product.name else second
            self._new_product(loose, reason, like=product)

    def rename(self, old: str, new: str) -> None:
        reason = f"[rename] {old!r} = {new!r}"
        spelling = self._spelling(old, reason)
        product = self._owner(spelling) or self._new_product(spelling, reason)
        taken = self._spelling(new, reason)
        if (other := self._owner(taken)) and other is not product and other.name == taken:
            raise InputError(
                f"{self._origin}: {reason}: {taken!r} is another product. Use [merge] to join them."
            )
        self._products[product.id] = replace(product, name=new)
        self._owners[taken] = self._owners[self._add(new, reason)] = product.id
        self._give_reason(product.id, reason)

    def merge(self, source: str, target: str) -> None:
        reason = f"[merge] {source!r} = {target!r}"
        target = self._meant(target, reason)
        spelling, wanted = self._spelling(source, reason), self._spelling(target, reason)
        old = self._owner(spelling)
        new = self._owner(wanted) or self._new_product(wanted, reason, like=old)
        if not old or old.name != spelling:
            self._owners[spelling], self._reasons[spelling] = new.id, reason
        elif old is new:
            self.rename(source, target)
        else:
            self._give_reason(old.id, reason)
            self._merged[old.id] = new.id

    def check_apart(self, a: str, b: str) -> None:
        first, second = (self._owner(self._spelling(name, "")) for name in (a, b))
        if first and first is second:
            raise InputError(
                f"{self._origin}: never_merge {a!r}, {b!r}: [merge] or [rename] makes both {first.name!r}. "
                "Remove one of the two."
            )

    def ban(self, name: str) -> None:
        reason = f"not_food {name!r}"
        spelling = self._spelling(name, reason)
        if (product := self._owner(spelling)) and product.name == spelling:
            self._banned.update(self._give_reason(product.id, reason))
        self._banned.add(spelling)
        self._reasons[spelling] = reason

    def entries(self) -> list[IndexEntry]:
        spellings = defaultdict(list)
        for spelling in self._owners:
            if (product := self._owner(spelling)) and spelling not in self._banned:
                spellings[product.id].append(spelling)
        products = {key: self._finished(self._products[key], texts) for key, texts in spellings.items()}
        entries = []
        for entry in self._entries:
            owner = self._owner(entry.spelling)
            if reason := self._reasons.get(entry.spelling):
                is_food = entry.spelling not in self._banned
                entry = IndexEntry(entry.spelling, entry.spelling, None, "override", reason, is_food)
            if owner and entry.is_food:
                entry = entry._replace(name=owner.name, product=products[owner.id])
            entries.append(entry)
        return sorted(entries, key=lambda entry: entry.rule != "override")

    def _finished(self, product: Product, spellings: list[str]) -> Product:
        parent_id = self._parents.get(product.id)
        while parent_id and ((parent := self._current(parent_id)) is product or parent.name in self._banned):
            parent_id = self._parents.get(parent_id)
        aliases = tuple(spelling for spelling in spellings if spelling != product.name)
        regions = tuple(pair for pair in product.regions if pair[0] in aliases)
        if product.category == USER_CATEGORY:
            categories = (each.category for each in self._lineage(product) if each.category != USER_CATEGORY)
            product = replace(product, category=next(categories, USER_CATEGORY))
        return replace(product, parent=parent.name if parent_id else None, aliases=aliases, regions=regions)

    def _meant(self, target: str, reason: str) -> str:
        """Correct a misspelt target, which would otherwise become a product of its own."""
        if self._index.find(split_words(target)) or not (corrected := self._typos.correct(fold(target))):
            return target
        product = corrected[0].spelling
        _warn_once(
            f"{self._origin}: {reason}: {target!r} is no product, and is read as {product!r} "
            f"({corrected[1]}). "
            f'Correct it or, if it is another food, add ["{target}", "{product}"] to never_merge.'
        )
        return product

    def _spelling(self, name: str, reason: str) -> str:
        """Return the listed spelling of a name. An unlisted name is added, so that no rule changes it."""
        entry = self._index.entries.get(fold(name)) or self._index.find(split_words(name))
        if entry and not entry.is_food and reason:
            self._reasons[entry.spelling] = reason
        return entry.spelling if entry else self._add(name, reason)

    def _add(self, name: str, reason: str) -> str:
        entry = IndexEntry(name, name, None, "override", reason)
        self._entries.append(entry)
        self._index.add(entry)
        self._reasons[name] = reason
        return name

    def _owner(self, spelling: str) -> Product | None:
        return self._current(self._owners[spelling]) if spelling in self._owners else None

    def _current(self, product_id: str) -> Product:
        while product_id in self._merged:
            product_id = self._merged[product_id]
        return self._products[product_id]

    def _new_product(self, spelling: str, reason: str, like: Product | None = None) -> Product:
        product = Product(
            f"user-{fold(spelling)}", spelling, like.category if like else USER_CATEGORY, None, ()
        )
        self._products[product.id] = product
        self._owners[spelling], self._reasons[spelling] = product.id, reason
        if like and like.id in self._parents:
            self._parents[product.id] = self._parents[like.id]
        return product

    def _give_reason(self, product_id: str, reason: str) -> list[str]:
        spellings = [text for text, owner in self._owners.items() if self._current(owner).id == product_id]
        self._reasons.update(dict.fromkeys(spellings, reason))
        return spellings
