"""Looks up each product's diet and allergens: in the overrides, in `stated/`, else at its parent."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.entries import read_products
from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.diets import UNKNOWN_DIET

T = TypeVar("T")
Allergens = tuple[str, ...]

_FOLDER = Path(__file__).parent / "stated"
_NO_LIST: dict[str, Allergens | None] = {"none": (), "unknown": None}


class FoodFacts(NamedTuple):
    """A product's diet and allergens. None means unknown."""

    diet: str | None
    allergens: Allergens | None


@cache
def read_stated() -> tuple[dict[str, str], dict[str, Allergens | None]]:
    """Read the shipped diets and allergens, each by the product's id."""
    rows = [
        f"{line}\t".split("\t")[:3]
        for path in sorted(_FOLDER.glob("*.tsv"))
        for line in path.read_text(encoding="utf-8").splitlines()[1:]
    ]
    diets = {product_id: diet for product_id, diet, _ in rows if diet}
    return diets, {
        product_id: _NO_LIST.get(cell, tuple(cell.split())) for product_id, _, cell in rows if cell
    }


@lru_cache(maxsize=4)
def food_facts(lexicon: Lexicon) -> dict[str, FoodFacts]:
    """Return each product's diet and allergens, by its name."""
    diets, allergens = read_stated()
    own = lexicon.product_overrides.items()
    own_diets = [(name, each.diet) for name, each in own if each.diet]
    own_allergens = [(name, each.allergens) for name, each in own if each.allergens is not None]
    diets = diets | _by_id(lexicon, "diet", [*own_diets, *lexicon.overrides.diet])
    allergens = allergens | _by_id(lexicon, "allergens", [*own_allergens, *lexicon.overrides.allergens])
    parents = _parent_ids(lexicon)
    facts = {}
    for product in lexicon.products:
        lineage = [product.id]
        while (parent := parents.get(lineage[-1])) and parent not in lineage:
            lineage.append(parent)
        diet, listed = _nearest(diets, lineage), _nearest(allergens, lineage)
        facts[product.name] = FoodFacts(
            None if diet == UNKNOWN_DIET else diet, listed and tuple(sorted(set(listed)))
        )
    return facts


def _parent_ids(lexicon: Lexicon) -> dict[str, str]:
    """Return the shipped parents and those that `[products]` gives. A merge or a ban changes no diet."""
    shipped = {product.name: product.id for product in read_products()}
    parents = {product.id: shipped[product.parent] for product in read_products() if product.parent}
    ids = {product.name: product.id for product in lexicon.products}
    for product in lexicon.products:
        if product.parent and (own := lexicon.product_overrides.get(product.name)) and own.parent:
            parents[product.id] = ids[product.parent]
    return parents


def _nearest(stated: Mapping[str, T], lineage: list[str]) -> T | None:
    return next((stated[product_id] for product_id in lineage if product_id in stated), None)


def _by_id(lexicon: Lexicon, table: str, entries: Iterable[tuple[str, T]]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, value in entries:
        place = f"{lexicon.overrides.origin}: [{table}] {name!r}"
        if not (product := lexicon.find(name)):
            raise InputError(
                f"{place}: the lexicon has no such food. Correct the spelling, or add it as "
                f'[products."{name}"].'
            )
        if found.setdefault(product.id, value) != value:
            raise InputError(f"{place}: another line says otherwise of {product.name!r}. Keep one.")
    return found
