"""Summarises the changes between two versions as one JSON value, for `diff` and the report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from rezeptwerk.schemas.stage import Stage
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.diff import inputs
from rezeptwerk.warehouse.query.diff.changes import KINDS, SUBJECTS, Change, changes
from rezeptwerk.warehouse.query.diff.own_tables import own_table_changes
from rezeptwerk.warehouse.versions.store import Version


def summarise(
    home: Home, old: Version, new: Version, examples: int | None = 10, *, stages: Sequence[Stage]
) -> dict[str, Any]:
    """Return the counts, the causes, and up to `examples` rows for each kind of change, or all for None."""
    counts = Counter[tuple[str, str, str]]()
    ranked: dict[tuple[str, str], list[tuple[int, Change]]] = defaultdict(list)
    for change in changes(home, old, new, stages):
        group = (change.subject, change.change, change.cause)
        counts[group] += 1
        # Taking the first of each cause, then the second, shows a rare cause beside a frequent one.
        if examples is None or counts[group] <= examples:
            ranked[group[:2]].append((0 if examples is None else counts[group], change))

    def rows(subject: str, kind: str) -> list[dict[str, Any]]:
        chosen = sorted(ranked[subject, kind], key=lambda item: item[0])[:examples]
        return [{k: v for k, v in vars(c).items() if k not in ("subject", "change")} for _, c in chosen]

    def count(subject: str, kind: str) -> int:
        return sum(number for group, number in counts.items() if group[:2] == (subject, kind))

    manifests = old.manifest, new.manifest
    return {
        "old": old.id,
        "new": new.id,
        "batches": inputs.batches(*manifests),
        "settings": [*map(vars, inputs.settings(*manifests))],
        "overrides": [*map(vars, inputs.overrides(*manifests))],
        "code": [*map(vars, inputs.code(*manifests))],
        "own_tables": list(own_table_changes(old, new)),
        "counts": {subject: {kind: count(subject, kind) for kind in KINDS} for subject in SUBJECTS},
        "causes": [
            {"subject": subject, "change": kind, "cause": cause, "count": number}
            for (subject, kind, cause), number in counts.most_common()
        ],
        **{subject: {kind: rows(subject, kind) for kind in KINDS} for subject in SUBJECTS},
    }
