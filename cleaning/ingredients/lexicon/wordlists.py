"""Reads the plain word lists in `words/`."""

from pathlib import Path

from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold

_FOLDER = Path(__file__).parent / "words"


def read_groups(name: str) -> dict[str, list[str]]:
    """Read a list's lines `group: entry; entry`. A group may take several lines; `#` starts a comment."""
    groups: dict[str, list[str]] = {}
    for line in (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            group, entries = line.split(": ", 1)
            groups.setdefault(group, []).extend(entries.split("; "))
    return groups


def read_keys(name: str) -> dict[str, frozenset[str]]:
    """Read the groups of a list, with each entry folded to its key."""
    return {group: frozenset(map(fold, entries)) for group, entries in read_groups(name).items()}


UNITS = {
    spelling.lower().rstrip("."): unit
    for unit, spellings in read_groups("units").items()
    for spelling in (unit, *spellings)
}
"""The standard name of each unit, by its spellings in lower case."""
