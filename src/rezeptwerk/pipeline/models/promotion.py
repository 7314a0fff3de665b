"""Promotion: which run `predict` and `serve` use. A run earns it by its scores on validation data."""

import logging
from contextlib import suppress
from typing import Any

from rezeptwerk.common.errors import GateError, InputError, RezeptwerkError
from rezeptwerk.common.files import timestamp
from rezeptwerk.model.data.recipes import require_splits
from rezeptwerk.model.record import RunRecord
from rezeptwerk.pipeline.models.training import evaluate_run, score_run
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.training import TrainSettings
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.versions.store import Version, VersionStore

# Two runs of one preset differ by about half of this.
BITS_PER_BYTE_MARGIN = 1.01

log = logging.getLogger(__name__)


def promote_run(home: Home, reference: str, settings: Settings, *, force: bool = False) -> Run:
    """Promote the run, or raise a `GateError` that says why not. Either way the run keeps the decision."""
    runs = RunStore(home)
    run = runs.resolve(reference)
    record = RunRecord.read(run.path)
    with home.lock("promote"):
        try:
            current = runs.promoted()
        except RezeptwerkError as error:
            if not force:
                raise RezeptwerkError(f"{error} `promote --force` writes it anew.") from error
            current = None
        if run == current:
            log.info("Run %s is the promoted one already", run.id)
            return run
        f1, objection = ({}, None) if force else _compare(home, run, record.version, current, settings)
        if not objection:
            runs.promote(run)
        run.store_decision(
            {
                "decided": timestamp(),
                "promoted": not objection,
                "forced": force,
                "objection": objection,
                "against": current.id if current else None,
                "f1": f1,
            }
        )
    if objection:
        raise GateError(f"Run {run.id} is not promoted: {objection}. `promote --force` overrides this.")
    return run


def finished_run(home: Home, version: str, settings: TrainSettings) -> Run | None:
    """Find the newest undamaged run on this version with these settings, on whatever device."""
    for run in reversed(RunStore(home).all()):
        with suppress(RezeptwerkError):
            # Reading a record checks the weights, so the runs of other versions are passed over first.
            if run.version == version and RunRecord.read(run.path).settings.deciding() == settings.deciding():
                return run
    return None


def why_not_train(home: Home, version: Version, settings: TrainSettings) -> str | None:
    """Say why a version needs no training, or give None if it has photos and no run of it was judged yet."""
    try:
        require_splits(ShardFolder.open(version.shards), "train", "validation")
    except InputError as error:
        return str(error)
    run = finished_run(home, version.id, settings)
    if run and (run.has_decision or run == RunStore(home).promoted()):
        return f"Version {version.id} has been trained on with these settings, in run {run.id}."
    return None


def _compare(
    home: Home, run: Run, version_id: str, current: Run | None, settings: Settings
) -> tuple[dict[str, Any], str | None]:
    """Give the F1 scores on the version's validation split, and the reasons not to promote the run."""
    version, device = VersionStore(home).resolve(version_id, settings.profile), settings.train.device
    if version.settings.profile != settings.profile:
        # Profiles name ingredients differently and split differently, so the current model would always lose.
        return {}, f"its data has the profile {version.settings.profile}, and the home {settings.profile}"
    scores = run.scores("validation") or evaluate_run(home, run.id, "validation", device)
    if "passed" not in scores["model"]:
        # An earlier release stored these scores.
        scores = score_run(home, run, version, "validation", device)
    f1 = {"model": scores["model"]["f1"], "baseline": scores["baselines"]["frequency"]["f1"]}
    if f1["model"] <= f1["baseline"]:
        return f1, f"its F1 of {f1['model']:.2f} does not beat the frequency baseline's {f1['baseline']:.2f}"
    if current:
        # Its stored scores are of an older version's validation split.
        rival = score_run(home, current, version, "validation", device)
        f1["current"] = rival["model"]["f1"]
        if f1["model"] < f1["current"]:
            return f1, f"its F1 of {f1['model']:.2f} is below the {f1['current']:.2f} of run {current.id}"
        if shortfall := _writes_worse(scores["model"], rival):
            return f1, f"it writes worse than run {current.id}: {shortfall}"
    log.info("F1 on version %s: %s", version.id, ", ".join(f"{name} {f1[name]:.2f}" for name in f1))
    return f1, None


def _writes_worse(ours: dict[str, Any], rival: dict[str, Any]) -> str | None:
    """Say how a run's texts fall short of the rival's, by more than chance."""
    theirs, (least_passed, _) = rival["model"], rival["intervals"]["model"]["passed"]
    if ours["passed"] < least_passed:
        return f"{ours['passed']:.0f}% of its recipes pass the checks, against {theirs['passed']:.0f}%"
    if theirs["bits_per_byte"] is None:
        return None
    if ours["bits_per_byte"] is None:
        return "it has learnt no text"
    if ours["bits_per_byte"] > BITS_PER_BYTE_MARGIN * theirs["bits_per_byte"]:
        return f"it needs {ours['bits_per_byte']:.3f} bits per byte, against {theirs['bits_per_byte']:.3f}"
    return None
