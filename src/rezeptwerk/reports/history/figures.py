"""The figures of the history: those of each source in a version, and the scores of the runs."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.checks.measures import MEASURES
from rezeptwerk.warehouse.history.entries import SourceFigures
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Figure:
    name: str
    label: str
    is_share: bool
    note: str = ""


MAIN_FIGURES = (
    Figure("recipes", "recipes kept", False),
    Figure("coverage", "coverage", True, "Recipes found, of those that the portal has."),
    Figure("reject_share", "rejects", True, "Of the raw recipes, for any reason, copies included."),
    Figure(
        "unknown_names_share",
        "unknown names",
        True,
        "Recipes in which over a third of the foods are unknown.",
    ),
)
MEASURED_FIGURES = tuple(
    Figure(each.name, each.label, each.is_share) for each in MEASURES if each.name != "unknown_names_share"
)


def figures_of(source: SourceFigures) -> dict[str, Any]:
    """Flat, with every measure of today, and None for what is unknown."""
    recipes, rejects = source["recipes"], source["rejects"]
    return {
        **{key: source[key] for key in ("recipes", "rejects", "found", "expected", "expected_from")},
        "coverage": _share(source["found"], source["expected"]),
        "reject_share": _share(rejects, None if recipes is None else recipes + rejects),
        **dict.fromkeys(each.name for each in MEASURES),
        **source["measures"],
    }


def _share(part: int | None, whole: int | None) -> float | None:
    return part / whole if part is not None and whole else None


def describe_runs(home: Home) -> list[dict[str, Any]]:
    """Oldest first. `gc` and `forget` leave runs and their scores alone, so the history needs no copy."""
    runs = RunStore(home)
    try:
        promoted = runs.promoted()
    except RezeptwerkError as error:
        log.warning("%s", error)
        promoted = None
    return [
        {
            "run": run.id,
            "version": run.version,
            "created": run.created,
            "promoted": run == promoted,
            **_scores(run),
        }
        for run in runs.all()
    ]


def _scores(run: Run) -> dict[str, Any]:
    try:
        scores = run.scores("validation") or {}
    except RezeptwerkError as error:
        log.warning("%s", error)
        scores = {}
    return {"model": scores.get("model"), "baselines": scores.get("baselines")}


def published_history(home: Home) -> list[dict[str, Any]]:
    """What `history --format json` prints."""
    runs = describe_runs(home)
    return [
        {
            **asdict(entry),
            "sources": {name: figures_of(source) for name, source in entry.sources.items()},
            "runs": [run for run in runs if run["version"] == entry.version],
        }
        for entry in HistoryStore(home).published()
    ]


def source_rows(entry: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A version of which no source is known still has a row."""
    known = {"version": entry["version"], "profile": entry["profile"], "verdict": entry["verdict"]}
    scored = [run["model"]["f1"] for run in entry["runs"] if run["model"]]
    known |= {"published": entry["published"] or entry["checked"], "f1": scored[-1] if scored else None}
    for source, figures in entry["sources"].items() or [(None, {})]:
        yield {**known, "source": source, **figures}
