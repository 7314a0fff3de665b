"""Reads a user's `overrides.toml`, which has the last word on names."""

import tomllib
from dataclasses import dataclass, field
from typing import Any

from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.diets import ALLERGENS, DIETS, UNKNOWN_DIET

FORMAT = 1
_KEYS = ("format", "not_food", "never_merge", "merge", "rename", "diet", "allergens")
_MAX_NAME_LENGTH = 100

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Overrides:
    """`merge` and `rename` hold (from, to) pairs, with chains followed to their end."""

    not_food: tuple[str, ...] = ()
    never_merge: Pairs = ()
    merge: Pairs = ()
    rename: Pairs = ()
    diet: Pairs = ()
    allergens: tuple[tuple[str, tuple[str, ...]], ...] = ()
    origin: str = field(default="overrides", compare=False, repr=False)


def parse_overrides(text: str, origin: str) -> Overrides:
    """Reads the file's text. Any mistake raises an InputError that starts with `origin`."""
    try:
        return _read(tomllib.loads(text.removeprefix("\ufeff")), origin)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{origin}: not valid TOML: {error}. Names need double quotes.") from None
    except _MistakeError as error:
        raise InputError(f"{origin}: {error}") from None


class _MistakeError(Exception):
    pass


def _read(document: dict[str, Any], origin: str) -> Overrides:
    version = document.get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise _MistakeError(f"format: expected {FORMAT}, found {version!r}.")
    if version > FORMAT:
        raise _MistakeError(f"format: {version} is newer than this Rezeptwerk reads ({FORMAT}). Upgrade it.")
    for key in document:
        if key not in _KEYS:
            raise _MistakeError(f"unknown key {key!r}. The keys are {', '.join(_KEYS)}.")
    not_food = tuple(_name(name, place) for place, name in _items(document, "not_food"))
    never_merge = tuple(_pair(pair, place) for place, pair in _items(document, "never_merge"))
    merge, rename = _table(document, "merge"), _table(document, "rename")
    targets = _targets(merge, rename)
    overrides = Overrides(
        *(not_food, never_merge, _followed(merge, targets), _followed(rename, targets)),
        *(_diets(document), _allergens(document), origin),
    )
    _check_contradictions(overrides, targets)
    return overrides


def _items(document: dict[str, Any], key: str) -> list[tuple[str, Any]]:
    items = document.get(key, [])
    if not isinstance(items, list):
        raise _MistakeError(f"{key}: expected a list in square brackets, found {items!r}.")
    return [(f"{key}, entry {number}", item) for number, item in enumerate(items, start=1)]


def _name(value: object, place: str) -> str:
    if not isinstance(value, str) or len(value) > _MAX_NAME_LENGTH or not fold(value):
        raise _MistakeError(
            f"{place}: expected a name in quotes, of at most {_MAX_NAME_LENGTH} characters, found {value!r}."
        )
    return " ".join(value.split())


def _pair(value: object, place: str) -> tuple[str, str]:
    if not isinstance(value, list) or len(value) != 2:
        raise _MistakeError(f'{place}: expected a pair such as ["Bier", "Eier"], found {value!r}.')
    return _name(value[0], place), _name(value[1], place)


def _table(document: dict[str, Any], key: str) -> Pairs:
    table = document.get(key, {})
    if not isinstance(table, dict):
        raise _MistakeError(f'{key}: expected a [{key}] table of "from" = "to" lines, found {table!r}.')
    for name in _KEYS:
        if name in table and not isinstance(table[name], str):
            raise _MistakeError(f"[{key}] {name}: this line must stand above the first table. Move it up.")
    return tuple((_name(old, f"[{key}]"), _name(new, f"[{key}] {old!r}")) for old, new in table.items())


def _diets(document: dict[str, Any]) -> Pairs:
    pairs = _table(document, "diet")
    return tuple((name, _one_of((*DIETS, UNKNOWN_DIET), diet, f"[diet] {name!r}")) for name, diet in pairs)


def _allergens(document: dict[str, Any]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    table = document.get("allergens", {})
    if not isinstance(table, dict) or not all(isinstance(each, list) for each in table.values()):
        raise _MistakeError(
            f'allergens: expected an [allergens] table of "food" = ["milk"] lines, found {table!r}.'
        )
    return tuple(
        (
            _name(name, "[allergens]"),
            tuple(_one_of(ALLERGENS, each, f"[allergens] {name!r}") for each in listed),
        )
        for name, listed in table.items()
    )


def _one_of(allowed: tuple[str, ...], value: object, place: str) -> str:
    if (word := str(value).lower()) not in allowed:
        raise _MistakeError(f"{place}: expected one of {', '.join(allowed)}, found {value!r}.")
    return word


def _targets(merge: Pairs, rename: Pairs) -> dict[str, str]:
    targets: dict[str, str] = {}
    for old, new in (*merge, *rename):
        if (other := targets.setdefault(fold(old), new)) != new:
            raise _MistakeError(f"[merge], [rename]: {old!r} becomes both {other!r} and {new!r}. Keep one.")
    return targets


def _final(name: str, targets: dict[str, str]) -> str:
    chain = {fold(name): name}
    while (target := targets.get(fold(name))) and target != name:
        if fold(target) != fold(name) and fold(target) in chain:
            cycle = " -> ".join(map(repr, [*chain.values(), target]))
            raise _MistakeError(f"[merge], [rename]: {cycle} is a cycle. Remove one of its lines.")
        name = chain[fold(target)] = target
    return name


def _followed(pairs: Pairs, targets: dict[str, str]) -> Pairs:
    return tuple((old, _final(old, targets)) for old, _ in pairs)


def _check_contradictions(overrides: Overrides, targets: dict[str, str]) -> None:
    for number, (a, b) in enumerate(overrides.never_merge, start=1):
        if fold(a) == fold(b):
            raise _MistakeError(f"never_merge, entry {number}: {a!r} and {b!r} are spellings of one name.")
        if fold(_final(a, targets)) == fold(_final(b, targets)):
            raise _MistakeError(
                f"never_merge, entry {number}: [merge] or [rename] joins {a!r} and {b!r}. "
                "Remove one of the two."
            )
    moved = {*targets, *map(fold, targets.values())}
    for number, name in enumerate(overrides.not_food, start=1):
        if fold(name) in moved:
            raise _MistakeError(
                f"not_food, entry {number}: {name!r} is also in [merge] or [rename]. Remove one of the two."
            )
