"""Values inside a row, as `--map` and the table of apps name them."""

from collections.abc import Mapping

from rezeptwerk.importing.fields.cells import has_value


def value_at(values: Mapping[str, object], path: str) -> object:
    """`a.b` reaches into an object, or into each object of a list. `a+b` gives a list of both. Else None."""
    if path in values:
        return values[path]
    if "+" in path:
        return list(filter(has_value, (value_at(values, each) for each in path.split("+")))) or None
    return _inside(values, path.split("."))


def _inside(value: object, keys: list[str]) -> object:
    if not keys:
        return value
    if isinstance(value, list):
        return [found for item in value if (found := _inside(item, keys)) is not None] or None
    return _inside(value.get(keys[0]), keys[1:]) if isinstance(value, Mapping) else None
