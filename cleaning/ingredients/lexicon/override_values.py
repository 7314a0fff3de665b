"""Validates the single values of `overrides.toml`. Each error names the value's place in the file."""

from collections.abc import Sequence

from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold

MAX_NAME_LENGTH = 100


class OverrideError(Exception):
    """A mistake in the overrides. `parse_overrides` adds the file's name."""


def read_name(value: object, place: str) -> str:
    if not isinstance(value, str) or len(value) > MAX_NAME_LENGTH or not fold(value):
        raise OverrideError(
            f"{place}: expected a name in quotes, of at most {MAX_NAME_LENGTH} characters, found {value!r}."
        )
    return " ".join(value.split())


def read_choice(allowed: Sequence[str], value: object, place: str) -> str:
    if (word := str(value).lower()) not in allowed:
        raise OverrideError(f"{place}: expected one of {', '.join(allowed)}, found {value!r}.")
    return word


def read_list(value: object, place: str) -> list[object]:
    if not isinstance(value, list):
        raise OverrideError(f"{place}: expected a list in square brackets, found {value!r}.")
    return value


def read_number(value: object, least: float, most: float, place: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise OverrideError(
            f"{place}: expected a number from {least:g} to {most:g}, without quotes, found {value!r}."
        )
    return float(value)
