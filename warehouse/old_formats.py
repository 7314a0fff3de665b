"""Converts documents of earlier releases while they are read.

Most of a home is migrated once, by `pipeline/migrations.py`. These documents cannot be: `pull` brings old
verdicts at any time, and a read-only home is never migrated.
"""

from typing import Any

OUTCOMES = {"drifted": "warned", "steady": "passed", "too few rows": "not_measured"}


def convert_verdict(content: dict[str, Any]) -> None:
    """Convert a verdict of format 1, which had counts by check and source beside its measures."""
    content.pop("signs", None)
    measures = content.setdefault("measures", {})
    for source, counts in content.pop("tallies").get("unknown_names", {}).items():
        measures.setdefault(source, {}).update(_unknown_names_share(*counts))
    for finding in content["findings"]:
        outcomes = OUTCOMES | ({"drifted": "blocked"} if finding["status"] == "blocked" else {})
        for row in finding["comparisons"]:
            row["is_limit"] = row.pop("is_floor", False)
            row["measure"] = row.pop("ingredient", None) or row.get("measure")
            row["outcome"] = outcomes.get(row["outcome"], row["outcome"])


def convert_source_figures(source: dict[str, Any]) -> None:
    """Convert a source's figures in a history entry, which in format 1 had such counts and no `pending`."""
    source.setdefault("pending", None)
    source["measures"] |= _unknown_names_share(*source.pop("tallies", {}).get("unknown_names", (0, 0)))


def _unknown_names_share(affected: int, total: int) -> dict[str, float]:
    return {"unknown_names_share": affected / total} if total else {}
