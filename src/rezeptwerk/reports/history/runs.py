"""Describes a home's training runs, for `runs`, `status` and the history."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.reports.score_tables import figure
from rezeptwerk.reports.terminal import format_table
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore

log = logging.getLogger(__name__)


def describe_runs(home: Home) -> list[dict[str, Any]]:
    """Describe the runs, oldest first. `model` and `baselines` are the scores on the validation split."""
    runs = RunStore(home)
    try:
        promoted = runs.promoted()
    except RezeptwerkError as error:
        log.warning("%s", error)
        promoted = None
    return [
        {
            "run": run.id,
            "preset": run.preset,
            "version": run.version,
            "created": run.created,
            "promoted": run == promoted,
            **_scores(run, "validation"),
            "test": _scores(run, "test"),
        }
        for run in runs.all()
    ]


def _scores(run: Run, split: str) -> dict[str, Any]:
    try:
        scores = run.scores(split) or {}
    except RezeptwerkError as error:
        log.warning("%s", error)
        scores = {}
    return {"model": scores.get("model"), "baselines": scores.get("baselines")}


def runs_table(runs: Sequence[Mapping[str, Any]]) -> str:
    rows = [
        (
            run["run"],
            run["created"][:10],
            run["preset"],
            run["version"],
            figure(run["model"]["f1"]) if run["model"] else "-",
            figure(max(each["f1"] for each in run["baselines"].values())) if run["baselines"] else "-",
            "yes" if run["promoted"] else "",
        )
        for run in runs
    ]
    return format_table(("run", "created", "preset", "version", "F1", "baseline", "promoted"), rows)
