"""How the inputs of two versions differ: batches, settings, overrides and code."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rezeptwerk.schemas.settings.data import DataSettings

Manifest = Mapping[str, Any]


@dataclass(frozen=True)
class Difference:
    key: str
    old: Any
    new: Any


def batches(old: Manifest, new: Manifest) -> dict[str, list[int]]:
    """List the batches added and removed. A batch counts as soon as one of its parts does."""
    before, after = ({(p["batch"], p["part"]) for p in m["inputs"]["parts"]} for m in (old, new))
    return {
        "added": sorted({batch for batch, _ in after - before}),
        "removed": sorted({batch for batch, _ in before - after}),
    }


def settings(old: Manifest, new: Manifest) -> list[Difference]:
    return _differences(
        *(DataSettings.from_stored(m["settings"]).model_dump(mode="json") for m in (old, new))
    )


def overrides(old: Manifest, new: Manifest) -> list[Difference]:
    before, after = _as_tables(old["overrides"]), _as_tables(new["overrides"])
    return _differences(before, after) or [
        Difference(f"order of {section}", list(before[section]), list(after[section]))
        for section in before
        if list(before[section]) != list(after[section])
    ]


def code(old: Manifest, new: Manifest) -> list[Difference]:
    """Compare the source of each stage, the libraries, the lexicon and the spaCy model."""
    return _differences(*({**m["software"], "models": m["models"]} for m in (old, new)))


def _as_tables(content: Mapping[str, Any]) -> dict[str, Any]:
    """Turn each list into a table of its items, so that a new item shows as one difference."""
    return {
        section: entries
        if isinstance(entries, dict)
        else {item if isinstance(item, str) else " / ".join(item): True for item in entries}
        for section, entries in content.items()
    }


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Difference]:
    before, after = dict(_leaves(old)), dict(_leaves(new))
    pairs = (Difference(key, before.get(key), after.get(key)) for key in before | after)
    return [pair for pair in pairs if pair.old != pair.new]


def _leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
