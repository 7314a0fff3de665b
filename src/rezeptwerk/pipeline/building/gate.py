"""The gate, which checks a version and writes its report before it may become `latest`."""

import logging
import time
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import json_sha256
from rezeptwerk.common.messages import printable
from rezeptwerk.pipeline.building.fingerprints import code_checksum
from rezeptwerk.pipeline.building.publishing import current_registry, publish
from rezeptwerk.pipeline.migrations import migrate
from rezeptwerk.reports.quality.writing import ensure_report
from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.warehouse.checks.base import Baseline, CheckInput
from rezeptwerk.warehouse.checks.run import NOT_EMPTY, run_checks
from rezeptwerk.warehouse.crawl.coverage import read_coverage
from rezeptwerk.warehouse.crawl.log import read_crawls
from rezeptwerk.warehouse.history.events import EventLog
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import Part, RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstones
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import STATUS_WORDS, Blocked, Verdict, VerdictStore

log = logging.getLogger(__name__)


def pass_gate(
    home: Home, version: Version, parts: list[Part], settings: CheckSettings, *, fresh: bool
) -> None:
    """Check the version that was built from these parts, and raise `Blocked` unless it may be published.

    `fresh` says that it was built with `--fresh`, so that its splits may differ from those of earlier
    versions.
    """
    started = time.monotonic()
    store = VerdictStore(home)
    migrate(home)
    before = store.read(version.id)
    verdict = _verdict(home, version, parts, settings, fresh=fresh)
    if verdict != before:
        store.write(verdict)
    EventLog(home).add_build(version, verdict)
    effort = "cached" if verdict == before else f"{time.monotonic() - started:.1f} s"
    _log_statuses(verdict, effort)
    _warn(verdict)
    ensure_report(home, version, verdict)
    _require_fit(store, version, verdict)


def publish_version(home: Home, version: Version, settings: CheckSettings, reason: str | None) -> None:
    """Make a stored version `latest`. A reason overrides the checks that block it, and is recorded."""
    store = VerdictStore(home)
    with home.build_lock(version.settings.profile):
        migrate(home)
        before, verdict = store.read(version.id), _check_stored(home, version, settings)
        is_overridden = bool(reason) and _is_blocked(store, verdict) and not _is_empty(verdict)
        if before and _is_blocked(store, verdict) and not is_overridden:
            # A refusal leaves the version's verdict and report as they are.
            _require_fit(store, version, verdict)
        if verdict != before:
            store.write(verdict)
            _warn(verdict)
        if reason and is_overridden:
            store.override(verdict, reason)
            HistoryStore(home).record_override(version.id, version.settings.profile)
        if not version.is_pulled:
            ensure_report(home, version, verdict)
        _require_fit(store, version, verdict)
        for batch in [] if version.is_pulled else RawStore(home).batches.all():
            if batch.retracted and batch.number in verdict.parts.values():
                log.warning("Version %s holds batch %d, which has been retracted.", version.id, batch.number)
        publish(home, version, fresh=verdict.fresh)


def report_on(home: Home, version: Version, settings: CheckSettings) -> Path:
    """Return the path of a stored version's report. A version without a verdict is checked first."""
    store = VerdictStore(home)
    if version.is_pulled:
        if not (page := store.report_file(version.id)).is_file():
            raise InputError(
                f"Version {version.id} is here without its report. Only the home that built it can make one: "
                "`push` it there, and `pull` it again."
            )
        return page
    if not (verdict := store.read(version.id)):
        store.write(verdict := _check_stored(home, version, settings))
    return ensure_report(home, version, verdict)


def _check_stored(home: Home, version: Version, settings: CheckSettings) -> Verdict:
    """Check a version of an earlier build, on its own raw data and against today's split registry.

    Drift is measured from its predecessor, so a later retraction or week cannot excuse it.
    """
    Tombstones(home).require_finished()
    stored = VerdictStore(home).read(version.id)
    if version.is_pulled:
        if stored is None:
            raise InputError(
                f"Version {version.id} came without its verdict. Only the home that built it can check it."
            )
        return stored
    own = Baseline(version, stored).parts
    parts = [part for part in RawStore(home).all_parts() if part.number in own]
    fresh = bool(stored and stored.fresh)
    return _verdict(home, version, parts, settings, fresh=fresh, followed=_predecessor(home, stored))


def _verdict(
    home: Home,
    version: Version,
    parts: list[Part],
    settings: CheckSettings,
    *,
    fresh: bool,
    followed: Version | None = None,
) -> Verdict:
    """Return the stored verdict if nothing has changed that it depends on, and else run the checks."""
    store, profile = VerdictStore(home), version.settings.profile
    history = VersionStore(home).histories().get(profile, [])
    stored = store.read(version.id)
    checks_key = json_sha256(
        {
            "parts": [[part.number, part.sha256] for part in parts],
            "settings": settings.model_dump(),
            "code": code_checksum(run_checks.__module__),
        }
    )
    if stored and history[-1:] == [version]:
        # Its own publication has changed the baseline and the splits, which is no reason to check it again.
        if stored.key.startswith(checks_key):
            return stored
        followed, fresh = _predecessor(home, stored), stored.fresh
    usual = _choose_baseline(history, version, followed)
    baseline = Baseline(usual, store.read(usual.id)) if usual else None
    crawls, coverage, registry = read_crawls(home), read_coverage(home), current_registry(home, profile)
    key = checks_key + json_sha256(
        {
            "crawls": [asdict(crawl) for crawl in crawls],
            "coverage": [asdict(portal) for portal in coverage],
            "baseline": usual and usual.id,
            "registry": registry and registry.name,
            "fresh": fresh,
        }
    )
    if stored and stored.key == key:
        return stored
    checked = CheckInput(home, version, parts, crawls, baseline, registry, fresh, settings, coverage)
    verdict = run_checks(checked, key)
    return replace(verdict, baseline=followed.id) if followed and usual == version else verdict


def _predecessor(home: Home, verdict: Verdict | None) -> Version | None:
    """Return the version that was the latest when this verdict was given."""
    return Version(VersionStore(home).folder / verdict.baseline) if verdict and verdict.baseline else None


def _choose_baseline(history: list[Version], version: Version, followed: Version | None) -> Version | None:
    """Choose the version to compare with: this version's predecessor, or else the last published one.

    A withdrawn version can be the baseline, since its raw data is left. A pulled one can only if none was
    built in this home. If the latest version's predecessor is deleted, nothing in the latest counts as new
    any more.
    """
    if followed and followed.manifest_file.exists():
        return followed
    present = [past for past in history if past.manifest_file.exists()]
    latest = next(reversed([past for past in present if not past.is_pulled] or present), None)
    return None if latest == version and not followed else latest


def _log_statuses(verdict: Verdict, effort: str) -> None:
    counts = [f"{n} {word}" for status, word in STATUS_WORDS.items() if (n := len(verdict.having(status)))]
    advice = "; no action needed" if verdict.state == "passed" else ""
    log.info("%-10s %8s  %s%s", "checks", effort, ", ".join(counts), advice)
    skipped = defaultdict(list)
    for finding in verdict.having("not_measured"):
        skipped[finding.summary].append(finding.check)
    for reason, checks in skipped.items():
        log.info("%-10s %8s  skipped %s: %s", "", "", ", ".join(checks), printable(reason))


def _warn(verdict: Verdict) -> None:
    for finding in verdict.having("warned"):
        log.warning("Warning from %s: %s", finding.check, printable(finding.summary))


def _is_blocked(store: VerdictStore, verdict: Verdict) -> bool:
    return verdict.state == "blocked" and not store.override_of(verdict)


def _require_fit(store: VerdictStore, version: Version, verdict: Verdict) -> None:
    """Raise `Blocked`, with the causes and the next step, if the checks block the version."""
    if not _is_blocked(store, verdict):
        return
    blocking = verdict.having("blocked")
    if _is_empty(verdict):
        causes = blocking[0].summary
        advice = f"See why with `rezeptwerk sql --version {version.id} 'FROM rejects'`."
    else:
        causes = " ".join(f"{finding.check}: {finding.summary}" for finding in blocking)
        step = next((finding.next_step for finding in blocking if finding.next_step), "rezeptwerk batches")
        remedy = (
            f"Read {store.report_file(version.id)}. If the data is bad, fix the cause or run "
            f"`{printable(step)}`"
            if store.state(version.id) == "blocked"
            else f"Build its data again with `rezeptwerk build --snapshot {max(map(int, verdict.parts))}`"
        )
        advice = f"{remedy}. If it is good, run `rezeptwerk publish {version.id} --reason TEXT`."
    is_latest = version in VersionStore(store.home).latest().values()
    state = "stays the latest, but the checks now block it" if is_latest else "is blocked, and not published"
    raise Blocked(f"Version {version.id} {state}. {printable(causes)} {advice}", version)


def _is_empty(verdict: Verdict) -> bool:
    return any(finding.check == NOT_EMPTY for finding in verdict.having("blocked"))
