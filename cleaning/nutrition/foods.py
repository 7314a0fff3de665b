"""Looks up a food's nutrients and weights, which it inherits from its wider products."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product, read_products
from rezeptwerk.cleaning.nutrition.tables import Nutrients, read_nutrients, read_weights
from rezeptwerk.common.errors import InputError


class Food(NamedTuple):
    """What is known of a food in one form. An unknown food has no kinds, no nutrients and no weights."""

    kinds: frozenset[str]
    """The shipped names of its product and the wider ones, and its category."""
    form: str | None
    bls_code: str | None
    nutrients: Nutrients
    """For 100 g of the edible part."""
    weights: Mapping[str, float]
    """The edible grams of each unit, and `density`, `usual`, `edible` and `drained`."""


class FoodTable:
    """Joins the shipped tables with a user's overrides and copy of BLS, which count in that order."""

    def __init__(self, lexicon: Lexicon, bls: Mapping[str, Nutrients] | None = None) -> None:
        self.lexicon = lexicon
        self._bls = bls or {}
        # A user may rename a product, which keeps its id.
        self._shipped_names = {product.id: product.name for product in read_products()}
        self._products = {product.name: product for product in lexicon.products}
        self._lineage = lru_cache(maxsize=1 << 16)(self._find_lineage)
        self.get = lru_cache(maxsize=1 << 16)(self._get)
        for override in lexicon.product_overrides.values():
            if bls and override.bls_code and override.bls_code not in bls:
                raise InputError(
                    f"{lexicon.overrides.origin}: {override.place} bls_code: "
                    f"your copy of BLS has no {override.bls_code}."
                )

    def _get(self, name: str, form: str | None = None) -> Food:
        """Return a food in a form such as `cooked`, or in its usual form if the tables lack that one."""
        lineage = self._lineage(name)
        form = form if form and self._has_form(lineage, form) else None
        kinds = {*map(self._shipped_name, lineage), *(product.category for product in lineage[:1])}
        bls_code, nutrients = self._nutrients(lineage, form)
        return Food(frozenset(kinds), form, bls_code, nutrients, self._weights(lineage, form))

    def _find_lineage(self, name: str) -> list[Product]:
        """Return the name's product, if it has one, and the wider ones, nearest first."""
        product = self.lexicon.find(name)
        wider = [self._products[ancestor] for ancestor in self.lexicon.ancestors(name)]
        return [product, *wider] if product else wider

    def _shipped_name(self, product: Product) -> str:
        return self._shipped_names.get(product.id, product.name)

    def _has_form(self, lineage: list[Product], form: str) -> bool:
        """Look no further than the first product with nutrients of its own: peas are no dried pulses."""
        for product in lineage:
            name = self._shipped_name(product)
            override = self.lexicon.product_overrides.get(product.name)
            if (name, form) in read_nutrients():
                return True
            if (name, None) in read_nutrients() or (override and (override.nutrients or override.bls_code)):
                break
        return False

    def _nutrients(self, lineage: list[Product], form: str | None) -> tuple[str | None, Nutrients]:
        code, nutrients = None, Nutrients()
        for product in reversed(lineage):
            if row := read_nutrients().get((self._shipped_name(product), form)):
                code, nutrients = row.bls_code, self._with_bls(row.nutrients, row.bls_code)
            if not form and (override := self.lexicon.product_overrides.get(product.name)):
                code = override.bls_code or code
                nutrients = self._with_bls(nutrients, override.bls_code)._replace(**override.nutrients)
        if nutrients.sugar and nutrients.carbohydrate is not None:
            # The two may come from different sources.
            nutrients = nutrients._replace(sugar=min(nutrients.sugar, nutrients.carbohydrate))
        return code, nutrients

    def _with_bls(self, nutrients: Nutrients, code: str | None) -> Nutrients:
        pairs = zip(nutrients, self._bls.get(code or "", nutrients), strict=True)
        return Nutrients(*(ours if theirs is None else theirs for ours, theirs in pairs))

    def _weights(self, lineage: list[Product], form: str | None) -> dict[str, float]:
        table = read_weights()
        weights = dict(table.get((lineage[0].category, None), {})) if lineage else {}
        for product in reversed(lineage):
            weights |= table.get((self._shipped_name(product), None), {})
            if override := self.lexicon.product_overrides.get(product.name):
                if override.density:
                    weights |= {"density": override.density, "EL": None, "TL": None}
                weights |= override.grams
        for product in reversed(lineage if form else []):
            weights |= table.get((self._shipped_name(product), form), {})
        return {measure: value for measure, value in weights.items() if value is not None}
