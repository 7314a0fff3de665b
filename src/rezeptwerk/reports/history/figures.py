"""The figures of the history: those of each source in a version, and the scores of the runs."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from rezeptwerk.reports.history.runs import describe_runs
from rezeptwerk.warehouse.checks.measures import MEASURES, Measure
from rezeptwerk.warehouse.history.entries import SourceFigures
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import VersionStore

MAIN_FIGURES = (
    Measure("recipes", "recipes kept", is_share=False),
    Measure("coverage", "coverage", note="Recipes found, of those that the portal has."),
    Measure("reject_share", "rejects", note="Of the raw recipes, for any reason, copies included."),
    Measure(
        "unknown_names_share", "unknown names", note="Recipes in which over a third of the foods are unknown."
    ),
)
COVERAGE_FIGURES = tuple(Measure(name, name, is_share=False) for name in ("found", "expected", "pending"))
MEASURED_FIGURES = tuple(each for each in MEASURES if each.name != "unknown_names_share")


def figures_of(source: SourceFigures) -> dict[str, Any]:
    """Return a source's figures as one flat dictionary, with None for each measure that is unknown."""
    recipes, rejects = source["recipes"], source["rejects"]
    return {
        **{
            key: source[key]
            for key in ("recipes", "rejects", "found", "expected", "expected_from", "pending")
        },
        "coverage": _share(source["found"], source["expected"]),
        "reject_share": _share(rejects, None if recipes is None else recipes + rejects),
        **dict.fromkeys(each.name for each in MEASURES),
        **source["measures"],
    }


def _share(part: int | None, whole: int | None) -> float | None:
    return part / whole if part is not None and whole else None


def published_history(home: Home) -> list[dict[str, Any]]:
    """Return what `history --format json` prints."""
    runs, current = describe_runs(home), {version.id for version in VersionStore(home).latest().values()}
    return [
        {
            **asdict(entry),
            "current": entry.version in current,
            "sources": {name: figures_of(source) for name, source in entry.sources.items()},
            "runs": [run for run in runs if run["version"] == entry.version],
        }
        for entry in HistoryStore(home).published()
    ]


def source_rows(entry: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a row for each source of a version, or a single one if its sources are unknown."""
    known = {key: entry[key] for key in ("version", "profile", "verdict", "current")}
    scored = [run["model"]["f1"] for run in entry["runs"] if run["model"]]
    known |= {"published": entry["published"] or entry["checked"], "f1": scored[-1] if scored else None}
    for source, figures in entry["sources"].items() or [(None, {})]:
        yield {**known, "source": source, **figures}
