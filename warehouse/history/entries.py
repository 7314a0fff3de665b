"""Sums up a version and its verdict as an entry of the history. None always means unknown."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rezeptwerk.schemas.tables import RECIPES, REJECTS
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import State, VerdictStore

SourceFigures = dict[str, Any]
"""`recipes` and `rejects`; `found`, `expected`, `expected_from` and `pending`; the verdict's `measures`."""


@dataclass(frozen=True, kw_only=True)
class HistoryEntry:
    version: str
    profile: str | None = None
    checked: str | None = None
    published: str | None = None
    """When it last became the latest."""
    verdict: State = "unchecked"
    blocked_by: list[str] = field(default_factory=list)
    warned_by: list[str] = field(default_factory=list)
    recipes: int | None = None
    rejects: int | None = None
    sources: dict[str, SourceFigures] = field(default_factory=dict)

    @property
    def time(self) -> str | None:
        """When it was published, or if that is unknown, when it was checked."""
        return self.published or self.checked


def describe_version(
    home: Home, version: Version, coverage: Mapping[str, Mapping[str, Any]] | None = None
) -> HistoryEntry:
    """Make an entry from whatever is left of the version and its verdict."""
    verdicts = VerdictStore(home)
    verdict = verdicts.read(version.id)
    manifest: Any = version.manifest if version.manifest_file.exists() else None
    has_data = manifest is not None and not version.is_withdrawn
    counts = _count_by_source(version) if has_data else {}
    measures = verdict.measures if verdict else {}
    return HistoryEntry(
        version=version.id,
        profile=manifest and manifest["settings"]["profile"],
        checked=verdict.checked if verdict else manifest and manifest["created"],
        verdict=verdicts.state(version.id),
        blocked_by=[finding.check for finding in verdict.having("blocked")] if verdict else [],
        warned_by=[finding.check for finding in verdict.having("warned")] if verdict else [],
        recipes=manifest and manifest["counts"][RECIPES.name],
        rejects=manifest and manifest["counts"][REJECTS.name],
        sources={
            source: {
                **{name: counts[name][source] if has_data else None for name in (RECIPES.name, REJECTS.name)},
                **{
                    key: (coverage or {}).get(source, {}).get(key)
                    for key in ("found", "expected", "expected_from", "pending")
                },
                "measures": measures.get(source, {}),
            }
            for source in sorted(set(measures).union(*counts.values(), coverage or ()))
        },
    )


def _count_by_source(version: Version) -> dict[str, Counter[str]]:
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    counts = {}
    for table in (RECIPES, REJECTS):
        # `rejects` has no source, but each id begins with one.
        ids = pq.ParquetFile(version.table_file(table)).read(["recipe_id"])["recipe_id"]
        sources = pc.value_counts(pc.replace_substring_regex(ids, "(?s):.*", "")).to_pylist()
        counts[table.name] = Counter({row["values"].replace("%3A", ":"): row["counts"] for row in sources})
    return counts
