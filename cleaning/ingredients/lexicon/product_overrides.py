"""Reads the `[products."Name"]` tables of `overrides.toml`, which add a product or correct one."""

import re
from dataclasses import dataclass, field, fields
from typing import Any

from rezeptwerk.cleaning.ingredients.lexicon.entries import list_categories
from rezeptwerk.cleaning.ingredients.lexicon.override_values import (
    OverrideError,
    read_choice,
    read_list,
    read_name,
    read_number,
)
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS
from rezeptwerk.schemas.diets import ALLERGENS, DIETS, UNKNOWN_DIET

# Each nutrient with the most that 100 g of a food can hold.
_NUTRIENTS = {"kcal": 950, **dict.fromkeys(("protein", "fat", "carbohydrate", "sugar", "fibre", "salt"), 100)}
_FIXED_UNITS = ("mg", "g", "dag", "kg", "Pfund", "oz", "lb", "ml", "cl", "dl", "l")
_BLS_CODE = re.compile(r"[A-Z][0-9A-Z]{6}")


@dataclass(frozen=True, slots=True)
class ProductOverride:
    """What the user says of one product. What is None or missing comes from the lexicon or the parent."""

    name: str
    parent: str | None = None
    category: str | None = None
    aliases: tuple[str, ...] = ()
    diet: str | None = None
    allergens: tuple[str, ...] | None = None
    grams: dict[str, float] = field(default_factory=dict, hash=False)
    """The weight of one unit, by the unit's standard name, such as `Stück` or `EL`."""
    density: float | None = None
    """In grams per millilitre."""
    bls_code: str | None = None
    nutrients: dict[str, float] = field(default_factory=dict, hash=False)
    """For 100 g."""

    @property
    def place(self) -> str:
        return _place(self.name)


_KEYS = [each.name for each in fields(ProductOverride)][1:]


def read_product_overrides(tables: object) -> tuple[ProductOverride, ...]:
    if not isinstance(tables, dict):
        raise OverrideError(f'products: expected tables such as [products."Haggis"], found {tables!r}.')
    return tuple(_read_product(read_name(name, "[products]"), table) for name, table in tables.items())


def _place(name: str) -> str:
    return f'[products."{name}"]'


def _read_product(name: str, table: object) -> ProductOverride:
    if not isinstance(table, dict):
        raise OverrideError(
            f"[products] {name!r}: expected a table that starts with {_place(name)}, found {table!r}."
        )
    values = {key: _read_value(key, value, f"{_place(name)} {key}") for key, value in table.items()}
    return ProductOverride(name, **values)


def _read_value(key: str, value: object, place: str) -> Any:
    match key:
        case "parent":
            return read_name(value, place)
        case "category":
            return read_choice(list_categories(), value, place)
        case "aliases":
            return tuple(read_name(alias, place) for alias in read_list(value, place))
        case "diet":
            return read_choice((*DIETS, UNKNOWN_DIET), value, place)
        case "allergens":
            return tuple(read_choice(ALLERGENS, allergen, place) for allergen in read_list(value, place))
        case "grams":
            return _read_grams(_table(value, place, '{ "Stück" = 120 }'), place)
        case "density":
            return read_number(value, 0.01, 3, place)
        case "bls_code":
            if not isinstance(value, str) or not _BLS_CODE.fullmatch(value):
                raise OverrideError(f'{place}: expected seven characters such as "G480100", found {value!r}.')
            return value
        case "nutrients":
            return _read_nutrients(_table(value, place, "{ kcal = 250 }"), place)
    raise OverrideError(
        f"{place}: unknown key. A product has {', '.join(_KEYS)}. "
        "The file's other lists must stand above its first table."
    )


def _table(value: object, place: str, example: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise OverrideError(f"{place}: expected a table such as {example}, found {value!r}.")
    return value


def _read_grams(table: dict[str, object], place: str) -> dict[str, float]:
    grams: dict[str, float] = {}
    for written, value in table.items():
        unit = UNITS.get(written.lower().rstrip("."))
        if unit is None:
            raise OverrideError(f"{place}: {written!r} is no unit. Use one such as Stück, EL, Dose or Bund.")
        if unit in _FIXED_UNITS:
            raise OverrideError(f"{place}: {written!r} needs no weight. For volumes, give `density`.")
        if unit in grams:
            raise OverrideError(f"{place}: {unit!r} is given twice. Keep one.")
        grams[unit] = read_number(value, 0.001, 50_000, f"{place} {written!r}")
    return grams


def _read_nutrients(table: dict[str, object], place: str) -> dict[str, float]:
    nutrients = {}
    for written, value in table.items():
        name = read_choice(list(_NUTRIENTS), written, place)
        nutrients[name] = read_number(value, 0, _NUTRIENTS[name], f"{place} {name} (for 100 g)")
    return nutrients
