"""Reads the model-written tables in `data/`.

A row lists the products that it holds for. `Reis (cooked)` names a form of a product, and in the table of
weights a word in lower case, such as `fruit`, names a whole category.
"""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent / "data"

Key = tuple[str, str | None]
"""A product's name and its form, which is None for the food as recipes usually mean it."""


class Nutrients(NamedTuple):
    """Energy in kcal and the others in grams. Carbohydrate includes sugar, but not fibre."""

    kcal: float | None = None
    protein: float | None = None
    fat: float | None = None
    carbohydrate: float | None = None
    sugar: float | None = None
    fibre: float | None = None
    salt: float | None = None


class NutrientRow(NamedTuple):
    bls_code: str | None
    nutrients: Nutrients
    alcohol: float
    """In grams. It only serves to check the energy."""


@cache
def read_nutrients() -> dict[Key, NutrientRow]:
    """Return the nutrients of 100 g of the edible part, for each product or form that has a row."""
    return {
        key: NutrientRow(
            row["bls_code"] or None,
            Nutrients(*(float(row[name]) for name in Nutrients._fields)),
            float(row["alcohol"]),
        )
        for path in sorted((_FOLDER / "nutrients").glob("*.tsv"))
        for key, row in read_rows(path)
    }


@cache
def read_weights() -> dict[Key, dict[str, float | None]]:
    """Return the grams of each unit, and `density`, `usual`, `edible` and `drained`.

    A later row adds to an earlier one. A dash, read as None, keeps a product from inheriting that weight.
    """
    weights: dict[Key, dict[str, float | None]] = {}
    for key, row in read_rows(_FOLDER / "weights.tsv"):
        for entry in row["weights"].split():
            measure, value = entry.split("=")
            weights.setdefault(key, {})[measure] = None if value == "-" else float(value)
    return weights


def read_rows(path: Path) -> Iterator[tuple[Key, dict[str, str]]]:
    """Yield each row of a table once for each product that it lists."""
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        for product in row["products"].split("; "):
            name, _, form = product.removesuffix(")").partition(" (")
            yield (name, form or None), row
