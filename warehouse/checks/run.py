"""Runs all checks, and turns each failure into a warning or a block, as the settings say."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rezeptwerk.common.files import timestamp
from rezeptwerk.schemas.settings.checks import Action
from rezeptwerk.schemas.tables import RAW_RECIPES
from rezeptwerk.warehouse.checks.base import NOTHING_PUBLISHED, CheckInput
from rezeptwerk.warehouse.checks.batches import compare_batches, compare_ingredient_mix
from rezeptwerk.warehouse.checks.comparison import conclude
from rezeptwerk.warehouse.checks.coverage import check_coverage
from rezeptwerk.warehouse.checks.custom import check_custom
from rezeptwerk.warehouse.checks.integrity import (
    check_accounting,
    check_constraints,
    check_not_empty,
    check_references,
)
from rezeptwerk.warehouse.checks.leakage import check_leakage
from rezeptwerk.warehouse.checks.lost_recipes import check_lost_recipes
from rezeptwerk.warehouse.checks.measures import measure
from rezeptwerk.warehouse.checks.metrics import METRICS
from rezeptwerk.warehouse.checks.page_yield import check_page_yield
from rezeptwerk.warehouse.checks.revisions import compare_revisions
from rezeptwerk.warehouse.checks.sampling import Samples, draw_samples
from rezeptwerk.warehouse.checks.splits import check_moved_labels, check_moved_splits, check_split_shares
from rezeptwerk.warehouse.query.sql import view_version
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import Database, connect
from rezeptwerk.warehouse.versions.verdicts import Finding, Verdict

Check = Callable[[Database, CheckInput], Finding]

NOT_EMPTY = "not_empty"
CUSTOM = "custom."
# Each but the first has a setting of its name.
CHECKS: dict[str, Check] = {
    NOT_EMPTY: check_not_empty,
    "constraints": check_constraints,
    "references": check_references,
    "accounting": check_accounting,
    "leakage": check_leakage,
    "moved_splits": check_moved_splits,
    "moved_labels": check_moved_labels,
    "split_shares": check_split_shares,
    "coverage": check_coverage,
    "page_yield": check_page_yield,
    "lost_recipes": check_lost_recipes,
}
SAMPLE_CHECKS = (*METRICS, "revisions", "ingredient_mix")


def run_checks(checked: CheckInput, key: str) -> Verdict:
    with connect(checked.home.scratch) as database:
        view_version(database, checked.version)
        is_new = f"part IN {[part.number for part in checked.new_parts]}::BIGINT[] AS is_new"
        latest = RawStore(checked.home).latest(database, checked.parts)
        latest.select(f"recipe_id, source, batch, part, retired, {is_new}").create(RAW_RECIPES.name)
        samples, custom = draw_samples(database, checked), checked.settings.custom
        checks: dict[str, Check] = {
            **CHECKS,
            **{name: partial(_check_samples, name, samples) for name in SAMPLE_CHECKS},
            **{f"{CUSTOM}{name}": partial(check_custom, own.sql) for name, own in custom.items()},
        }
        findings = [_run(name, check, database, checked) for name, check in checks.items()]
    return Verdict(
        version=checked.version.id,
        key=key,
        checked=timestamp(),
        baseline=checked.baseline.version.id if checked.baseline else None,
        parts={str(part.number): part.batch for part in checked.parts},
        fresh=checked.fresh,
        settings=checked.settings.model_dump(),
        findings=findings,
        measures={source: measure(sample.recipes) for source, sample in samples.present.items()},
    )


def _check_samples(name: str, samples: Samples, database: Database, checked: CheckInput) -> Finding:
    if name == "revisions":
        changes = list(compare_revisions(samples, checked.settings))
        return conclude(changes) if changes else Finding("No known recipe has changed.")
    if name == "ingredient_mix":
        moves = compare_ingredient_mix(samples, checked.settings)
        return conclude(moves) if checked.baseline else NOTHING_PUBLISHED
    return conclude(compare_batches(name, samples, checked.settings, checked.version.settings))


def _run(name: str, check: Check, database: Database, checked: CheckInput) -> Finding:
    action = _action(name, checked)
    if action == "off":
        return Finding(f"checks.{name} is off.", "off", check=name)
    finding = replace(check(database, checked), check=name)
    if finding.status not in ("blocked", "warned"):
        return finding
    recipe_id = next((row["recipe_id"] for row in finding.rows if "recipe_id" in row), None)
    command = [
        "rezeptwerk",
        *(["why", recipe_id] if recipe_id else ["report"]),
        "--version",
        checked.version.id,
    ]
    status = finding.status if action == "block" else "warned"
    return replace(finding, status=status, next_step=finding.next_step or shlex.join(command))


def _action(name: str, checked: CheckInput) -> Action:
    if name == NOT_EMPTY:
        return "block"
    if name.startswith(CUSTOM):
        return checked.settings.custom[name.removeprefix(CUSTOM)].action
    chosen: Action | None = getattr(checked.settings, name)
    # The thesis splits at random, and so leaks by design.
    return chosen or ("warn" if checked.version.settings.profile == "thesis" else "block")
