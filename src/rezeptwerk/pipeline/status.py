"""Works out what state a home is in, and which command comes next. It reads no recipe and writes nothing."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.reports.history.runs import describe_runs
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.crawl.coverage import Coverage, read_coverage
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstones
from rezeptwerk.warehouse.runs import Run
from rezeptwerk.warehouse.storage.disk_use import disk_use
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import Verdict, VerdictStore


@dataclass(frozen=True)
class Inputs:
    """What a build would start from now."""

    parts: Mapping[int, int]
    """The batch of each raw part that counts."""
    settings: Mapping[str, Any]
    overrides: Mapping[str, Any] | None
    """None if the file cannot be read."""


@dataclass(frozen=True)
class Changes:
    """How the inputs differ from those of a version."""

    new_batches: list[int] = field(default_factory=list)
    retracted_batches: list[int] = field(default_factory=list)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each changed setting, what it `was` and what it is `now`."""
    overrides: bool = False

    def __bool__(self) -> bool:
        return any(vars(self).values())


@dataclass
class Status:
    profile: str
    latest: Version | None = None
    withdrawn: Version | None = None
    """The version that would be the latest, had it not held a forgotten recipe."""
    has_recipes: bool = False
    changes: Changes = field(default_factory=Changes)
    blocked: Verdict | None = None
    """The verdict on a version that was built from today's inputs, if that blocks it."""
    unpublished: Version | None = None
    """A version that was built from today's inputs and has passed, but was never published."""
    coverage: list[Coverage] = field(default_factory=list)
    runs: list[dict[str, Any]] = field(default_factory=list)
    disk: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """What would stop a build."""
    next: str | None = None

    @property
    def build_needed(self) -> bool:
        return self.has_recipes and (self.latest is None or bool(self.changes))

    @property
    def promoted(self) -> dict[str, Any] | None:
        return next((run for run in self.runs if run["promoted"]), None)


def read_status(home: Home, settings: Settings, build_options: Sequence[str] = ()) -> Status:
    """Describe the home. `build_options` are those that give `build` these settings."""
    store = VersionStore(home)
    status = Status(settings.profile, store.default(settings.profile), runs=describe_runs(home))
    if not status.latest and (past := store.histories().get(settings.profile)):
        status.withdrawn = past[-1]
    if home.exists:
        status.disk = disk_use(home)
    try:
        status.coverage = read_coverage(home)
    except RezeptwerkError as error:
        status.problems.append(str(error))
    inputs = _read_inputs(home, settings, status.problems)
    status.has_recipes = bool(inputs.parts)
    # A home that only pulls builds nothing, so its settings have no bearing on its versions.
    if RawStore(home).all_parts():
        if status.latest:
            status.changes = _changes_since(home, status.latest, inputs)
        _find_finished_build(home, settings, inputs, status)
    words = _next_command(home, status, build_options)
    status.next = shlex.join(["rezeptwerk", *words]) if words else None
    return status


def _read_inputs(home: Home, settings: Settings, problems: list[str]) -> Inputs:
    raw = RawStore(home)
    try:
        Tombstones(home).require_finished()
        parts = raw.counting_parts()
    except RezeptwerkError as error:
        problems.append(str(error))
        parts = raw.all_parts()
    try:
        overrides = OverridesFile.read(home.overrides_file).content if settings.parse.lexicon else {}
    except RezeptwerkError as error:
        problems.append(str(error))
        overrides = None
    try:
        data = settings.data.to_stored()
    except RezeptwerkError as error:
        problems.append(str(error))
        data = settings.data
    return Inputs({part.number: part.batch for part in parts}, data.model_dump(mode="json"), overrides)


def _changes_since(home: Home, version: Version, inputs: Inputs) -> Changes:
    built = {} if version.is_pulled else {p["part"]: p["batch"] for p in version.manifest["inputs"]["parts"]}
    verdict = None if version.is_pulled else VerdictStore(home).read(version.id)
    # Other raw data may have given the same version later. Its verdict names the parts of that last build.
    if verdict and built != inputs.parts:
        built = {int(part): batch for part, batch in verdict.parts.items()}
    was, now = dict(_flatten(version.settings.model_dump(mode="json"))), dict(_flatten(inputs.settings))
    # Another profile changes dozens of defaults, which would only hide the cause.
    keys = ["profile"] if was["profile"] != now["profile"] else sorted({*was, *now})
    retracted = {batch.number for batch in RawStore(home).batches.all() if batch.retracted}
    moved = {(built | dict(inputs.parts))[part] for part in built.keys() ^ inputs.parts.keys()}
    return Changes(
        new_batches=sorted(moved - retracted),
        retracted_batches=sorted(moved & retracted),
        settings={k: {"was": was.get(k), "now": now.get(k)} for k in keys if was.get(k) != now.get(k)},
        overrides=inputs.overrides != version.manifest["overrides"],
    )


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _find_finished_build(home: Home, settings: Settings, inputs: Inputs, status: Status) -> None:
    """Look for a version that was built from today's inputs, and is blocked or waits to be published."""
    store, verdicts = VersionStore(home), VerdictStore(home)
    checked = [
        (verdict, version)
        for version in (store.unsorted() if status.build_needed else filter(None, [status.latest]))
        if not version.is_withdrawn and (verdict := verdicts.read(version.id))
        if not _changes_since(home, version, inputs)
    ]
    if not checked:
        return
    verdict, version = max(checked, key=lambda pair: pair[0].checked)
    if verdicts.state(version.id) == "blocked":
        # With other settings for the checks, the next build may pass.
        now, was = dict(_flatten(settings.checks.model_dump(mode="json"))), dict(_flatten(verdict.settings))
        if not status.build_needed or all(now.get(key) == value for key, value in was.items()):
            status.blocked = verdict
    elif version not in store.histories().get(settings.profile, []):
        status.unpublished = version


def _next_command(home: Home, status: Status, build_options: Sequence[str]) -> list[str]:
    if status.problems:
        # Each problem says how to fix it.
        return []
    if status.blocked:
        return ["report", "--version", status.blocked.version]
    if status.unpublished:
        return ["publish", status.unpublished.id]
    if status.build_needed:
        return ["build", *build_options]
    if status.withdrawn and status.withdrawn.is_pulled:
        return ["pull", status.withdrawn.remote]
    if not status.latest:
        has_versions = any(not version.is_withdrawn for version in VersionStore(home).unsorted())
        return ["versions"] if has_versions else ["import", "FILE"]
    own = [run for run in status.runs if run["version"] == status.latest.id]
    if not own:
        return ["train"] if _has_photos_to_train_on(status.latest) else []
    if not own[-1]["model"]:
        return ["evaluate", own[-1]["run"]]
    is_decided = own[-1]["promoted"] or Run(home.runs / own[-1]["run"]).has_decision
    return [] if is_decided else ["promote", own[-1]["run"]]


def _has_photos_to_train_on(version: Version) -> bool:
    shards = ShardFolder.open(version.shards)
    return bool(shards.of_split("train") and shards.of_split("validation"))
