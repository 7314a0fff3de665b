"""Reads a user's `overrides.toml`, which corrects and extends the lexicon."""

import tomllib
from dataclasses import dataclass, field
from typing import Any

from rezeptwerk.cleaning.ingredients.lexicon.override_values import (
    OverrideError,
    read_choice,
    read_list,
    read_name,
)
from rezeptwerk.cleaning.ingredients.lexicon.product_overrides import ProductOverride, read_product_overrides
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.diets import ALLERGENS, DIETS, UNKNOWN_DIET

FORMAT = 1
_KEYS = ("format", "not_food", "never_merge", "merge", "rename", "diet", "allergens", "products")

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Overrides:
    """The content of `overrides.toml`. `merge` and `rename` pair each name with its final target."""

    not_food: tuple[str, ...] = ()
    never_merge: Pairs = ()
    merge: Pairs = ()
    rename: Pairs = ()
    diet: Pairs = ()
    allergens: tuple[tuple[str, tuple[str, ...]], ...] = ()
    products: tuple[ProductOverride, ...] = ()
    origin: str = field(default="overrides", compare=False, repr=False)


def parse_overrides(text: str, origin: str) -> Overrides:
    """Parse the file's text. Any mistake raises an InputError that starts with `origin`."""
    try:
        return _read(tomllib.loads(text.removeprefix("\ufeff")), origin)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{origin}: not valid TOML: {error}. Names need double quotes.") from None
    except OverrideError as error:
        raise InputError(f"{origin}: {error}") from None


def _read(document: dict[str, Any], origin: str) -> Overrides:
    version = document.get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise OverrideError(f"format: expected {FORMAT}, found {version!r}.")
    if version > FORMAT:
        raise OverrideError(f"format: {version} is newer than this Rezeptwerk reads ({FORMAT}). Upgrade it.")
    for key in document:
        if key not in _KEYS:
            raise OverrideError(f"unknown key {key!r}. The keys are {', '.join(_KEYS)}.")
    not_food = tuple(read_name(name, place) for place, name in _items(document, "not_food"))
    never_merge = tuple(_pair(pair, place) for place, pair in _items(document, "never_merge"))
    merge, rename = _table(document, "merge"), _table(document, "rename")
    targets = _targets(merge, rename)
    overrides = Overrides(
        *(not_food, never_merge, _followed(merge, targets), _followed(rename, targets)),
        *(
            _diets(document),
            _allergens(document),
            read_product_overrides(document.get("products", {})),
            origin,
        ),
    )
    _check_contradictions(overrides, targets)
    return overrides


def _items(document: dict[str, Any], key: str) -> list[tuple[str, Any]]:
    items = read_list(document.get(key, []), key)
    return [(f"{key}, entry {number}", item) for number, item in enumerate(items, start=1)]


def _pair(value: object, place: str) -> tuple[str, str]:
    if not isinstance(value, list) or len(value) != 2:
        raise OverrideError(f'{place}: expected a pair such as ["Bier", "Eier"], found {value!r}.')
    return read_name(value[0], place), read_name(value[1], place)


def _table(document: dict[str, Any], key: str) -> Pairs:
    table = document.get(key, {})
    if not isinstance(table, dict):
        raise OverrideError(f'{key}: expected a [{key}] table of "from" = "to" lines, found {table!r}.')
    for name in _KEYS:
        if name in table and not isinstance(table[name], str):
            raise OverrideError(f"[{key}] {name}: this line must stand above the first table. Move it up.")
    return tuple(
        (read_name(old, f"[{key}]"), read_name(new, f"[{key}] {old!r}")) for old, new in table.items()
    )


def _diets(document: dict[str, Any]) -> Pairs:
    pairs = _table(document, "diet")
    return tuple(
        (name, read_choice((*DIETS, UNKNOWN_DIET), diet, f"[diet] {name!r}")) for name, diet in pairs
    )


def _allergens(document: dict[str, Any]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    table = document.get("allergens", {})
    if not isinstance(table, dict) or not all(isinstance(each, list) for each in table.values()):
        raise OverrideError(
            f'allergens: expected an [allergens] table of "food" = ["milk"] lines, found {table!r}.'
        )
    return tuple(
        (
            read_name(name, "[allergens]"),
            tuple(read_choice(ALLERGENS, each, f"[allergens] {name!r}") for each in listed),
        )
        for name, listed in table.items()
    )


def _targets(merge: Pairs, rename: Pairs) -> dict[str, str]:
    targets: dict[str, str] = {}
    for old, new in (*merge, *rename):
        if (other := targets.setdefault(fold(old), new)) != new:
            raise OverrideError(f"[merge], [rename]: {old!r} becomes both {other!r} and {new!r}. Keep one.")
    return targets


def _final(name: str, targets: dict[str, str]) -> str:
    chain = {fold(name): name}
    while (target := targets.get(fold(name))) and target != name:
        if fold(target) != fold(name) and fold(target) in chain:
            cycle = " -> ".join(map(repr, [*chain.values(), target]))
            raise OverrideError(f"[merge], [rename]: {cycle} is a cycle. Remove one of its lines.")
        name = chain[fold(target)] = target
    return name


def _followed(pairs: Pairs, targets: dict[str, str]) -> Pairs:
    return tuple((old, _final(old, targets)) for old, _ in pairs)


def _check_contradictions(overrides: Overrides, targets: dict[str, str]) -> None:
    for number, (a, b) in enumerate(overrides.never_merge, start=1):
        if fold(a) == fold(b):
            raise OverrideError(f"never_merge, entry {number}: {a!r} and {b!r} are spellings of one name.")
        if fold(_final(a, targets)) == fold(_final(b, targets)):
            raise OverrideError(
                f"never_merge, entry {number}: [merge] or [rename] joins {a!r} and {b!r}. "
                "Remove one of the two."
            )
    moved = {*targets, *map(fold, targets.values())}
    products = {fold(name): each for each in overrides.products for name in (each.name, *each.aliases)}
    for number, name in enumerate(overrides.not_food, start=1):
        if product := products.get(fold(name)):
            raise OverrideError(
                f"not_food, entry {number}: {name!r} is also in {product.place}. Remove one of the two."
            )
        if fold(name) in moved:
            raise OverrideError(
                f"not_food, entry {number}: {name!r} is also in [merge] or [rename]. Remove one of the two."
            )
