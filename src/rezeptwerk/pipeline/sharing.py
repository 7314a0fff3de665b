"""Runs `push` and `pull`: chooses what to copy, passes takedowns on, and decides what becomes `latest`."""

import logging
import re
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.building.gate import report_on
from rezeptwerk.pipeline.building.publishing import publish, save_before_deleting, update_registry
from rezeptwerk.pipeline.migrations import migrate
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.warehouse.export.exporting import require_outside
from rezeptwerk.warehouse.export.records import known_remotes, note_remote
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstone, Tombstones
from rezeptwerk.warehouse.remote.contents import RUN_RECORD, version_contents
from rezeptwerk.warehouse.remote.documents import RemoteVersion
from rezeptwerk.warehouse.remote.layout import RUN_ID, Remote
from rezeptwerk.warehouse.remote.object_store import ObjectStore
from rezeptwerk.warehouse.remote.pull import pull_run, pull_version
from rezeptwerk.warehouse.remote.push import push_run, push_version
from rezeptwerk.warehouse.remote.takedown import take_down
from rezeptwerk.warehouse.remote.transfer import BlobSource, download_missing
from rezeptwerk.warehouse.remote.withdrawal import known_forgotten, learn_takedowns
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.upkeep.latest_links import update_latest_links
from rezeptwerk.warehouse.versions.store import TAG_NAME, Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

log = logging.getLogger(__name__)


def push(
    home: Home,
    address: str | None,
    settings: Settings,
    reference: str | None,
    run_reference: str | None,
    *,
    is_new: bool = False,
    force: bool = False,
) -> list[str]:
    """Copy a version, a run or both to a remote, and return their ids."""
    store, versions = _open_store(address, settings), VersionStore(home)
    home.require_data()
    if store.folder:
        require_outside(home, store.folder)
    with home.shared_lock("versions"):
        run = None if run_reference is None else RunStore(home).resolve(run_reference)
        if run and not re.fullmatch(RUN_ID, run.id):
            raise InputError(f"Rename {run.path}: a run's name may have letters, digits and . _ + -.")
        version = None if run and reference is None else versions.find(reference, settings.profile)
        remote = Remote.create(store, has_existed=not is_new and store.url in known_remotes(home))
        note_remote(home, remote.url)
    _learn(home, remote)
    with home.shared_lock("versions"):
        # Before anything that could fail: a takedown must not wait for a new version.
        forgotten = take_down(remote, known_forgotten(home), version)
        if version and version.is_withdrawn and reference is None:
            log.info("The latest version is withdrawn, so none is pushed. Run `build`, and push again.")
            return []
        if version:
            _prepare(home, versions.resolve(reference, settings.profile), settings)
            update_registry(home, version.settings.profile, also=remote.latest().values())
            push_version(home, remote, version, forgotten, force=force)
        if run:
            push_run(remote, run)
    return [each.id for each in (version, run) if each]


def pull(
    home: Home, address: str | None, settings: Settings, reference: str | None, run_reference: str | None
) -> list[str]:
    """Copy a version, a run or both from a remote or a version's folder, and return their ids."""
    store = _open_store(address, settings)
    if store.folder and Version(store.folder).manifest_file.is_file():
        return [_pull_folder(home, Version(store.folder), reference, run_reference)]
    remote = Remote.open(store)
    forgotten = _learn(home, remote)
    # A home that is yet to be created can note them only afterwards.
    is_new, pulled = not home.exists, []
    if run_reference is None or reference is not None:
        pulled += _pull_version(home, remote, reference, settings.profile, forgotten)
    if run_reference is not None:
        run_id = _choose_run(remote, run_reference)
        if (record := remote.run(run_id)) is None:
            raise InputError(f"Run {run_id} has just been deleted at {remote.url}.")
        home.create()
        with home.lock("pull"):
            pulled.append(pull_run(home, remote, run_id, record).id)
    if is_new:
        _learn(home, remote)
    note_remote(home, remote.url)
    return pulled


def _learn(home: Home, remote: Remote) -> list[Tombstone]:
    """Apply the remote's takedowns to the home, and return their tombstones."""
    if stones := remote.forgotten():
        save_before_deleting(home)
        learn_takedowns(home, stones, remote.url)
        if home.exists:
            update_latest_links(home)
    return stones


def _open_store(address: str | None, settings: Settings) -> ObjectStore:
    if address is not None:
        return ObjectStore(address)
    if settings.remote.url is None:
        raise InputError("Give a REMOTE, such as s3://bucket/path or a folder, or set remote.url.")
    store = ObjectStore(settings.remote.url)
    if store.folder and not Path(settings.remote.url.removeprefix("file://")).expanduser().is_absolute():
        raise InputError("The setting remote.url is a relative path, which moves with the working directory.")
    return store


def _prepare(home: Home, version: Version, settings: Settings) -> None:
    """Write the version's report, which needs the raw data and so cannot be made after a `pull`."""
    Tombstones(home).require_finished()
    if not version.is_pulled:
        report_on(home, version, settings.checks)
    if VerdictStore(home).state(version.id) == "blocked":
        log.warning("Warning: the checks block version %s. Its verdict travels with it.", version.id)


def _pull_version(
    home: Home, remote: Remote, reference: str | None, profile: str, forgotten: list[Tombstone]
) -> list[str]:
    latest, withdrawn = remote.latest(), remote.withdrawn_ids()
    tagged = None
    if reference is None or reference == "latest":
        version_id = latest.get(profile) or (next(iter(latest.values())) if len(latest) == 1 else None)
        if version_id is None:
            raise InputError(
                f"{remote.url} has no latest version: none was pushed, or the push has not finished. "
                f"For --version it has {_listed(remote.version_ids() - withdrawn)}."
            )
    else:
        tagged = remote.tagged(reference) if TAG_NAME.fullmatch(reference) else None
        version_id = tagged or _choose(remote, "version", reference, remote.version_ids() | withdrawn)
    if version_id in withdrawn:
        message = (
            f"Version {version_id} is withdrawn at {remote.url}: it held a forgotten recipe. "
            f"For --version it has {_listed(remote.version_ids() - withdrawn)}."
        )
        if reference is not None or not Version(VersionStore(home).folder / version_id).is_withdrawn:
            raise InputError(message)
        # The home is now as the remote is, which is what was asked for.
        log.warning("%s", message)
        return []
    if (record := remote.version(version_id)) is None:
        raise InputError(f"Version {version_id} has been deleted at {remote.url}. Push it again.")
    version = _take_in(home, remote, record, forgotten, is_latest=version_id in latest.values())
    if tagged and reference:
        _copy_tag(VersionStore(home), reference, version)
    return [version.id]


def _pull_folder(home: Home, copy: Version, reference: str | None, run_reference: str | None) -> str:
    if copy.is_withdrawn:
        raise InputError(f"{copy.path} is withdrawn: it held a forgotten recipe, so its data is deleted.")
    # If it still lies in a home, its report and verdict come along.
    record, files = version_contents(Home(copy.path.parent.parent), copy)
    if run_reference is not None or not record.id.startswith(reference or ""):
        raise InputError(f"{copy.path} holds version {record.id} and nothing else.")
    return _take_in(home, files, record, [], is_latest=True).id


def _take_in(
    home: Home, source: BlobSource, record: RemoteVersion, forgotten: list[Tombstone], *, is_latest: bool
) -> Version:
    """Download a version, and publish it if the home only follows the remote."""
    if record.sample:
        home.create(sample=True)
    else:
        home.prepare_for_real_data()
    with home.lock("pull"):
        version = pull_version(home, source, record, [*forgotten, *known_forgotten(home)])
        profile, verdicts = version.settings.profile, VerdictStore(home)
        with home.build_lock(profile):
            current = VersionStore(home).latest().get(profile)
            if current == version:
                migrate(home)
                update_latest_links(home)
                return version
            if verdicts.state(version.id) == "blocked":
                reason = "the checks block it"
            elif RawStore(home).all_parts():
                reason = "this home builds its own"
            elif current and not is_latest:
                reason = "it is not the remote's latest"
            else:
                verdict = verdicts.read(version.id)
                publish(home, version, fresh=bool(verdict and verdict.fresh))
                return version
    log.info("It does not become the latest version here, since %s. Give --version %s.", reason, version.id)
    return version


def _copy_tag(store: VersionStore, name: str, version: Version) -> None:
    before = store.tags().get(name, version)
    if before == version or before.is_pulled:
        store.tag(name, version, move=True)
    else:
        log.warning("Warning: in this home the tag %s stays on %s, which was built here.", name, before.id)


def _choose_run(remote: Remote, reference: str) -> str:
    """Find a run at the remote. For `latest`, each run's record is downloaded, since only that has its
    time."""
    ids = remote.run_ids()
    if reference != "latest" or not ids:
        return _choose(remote, "run", reference, ids)
    with TemporaryDirectory() as folder:
        runs = [Run(Path(folder, run_id)) for run_id in sorted(ids)]
        for run in runs:
            if (record := remote.run(run.id)) and (blob := record.files.get(RUN_RECORD)):
                download_missing(remote, {run.path / RUN_RECORD: blob})
        return max(
            (run for run in runs if run.path.exists()), key=lambda run: run.created, default=runs[0]
        ).id


def _choose(remote: Remote, kind: str, reference: str, ids: Collection[str]) -> str:
    found = (
        [reference]
        if reference in ids
        else [each for each in ids if reference and each.startswith(reference)]
    )
    if not found:
        raise InputError(f"{remote.url} has no {kind} {reference!r}. It has {_listed(ids)}.")
    if len(found) > 1:
        raise InputError(f"{reference!r} fits {_listed(found)}. Give more of the id.")
    return found[0]


def _listed(ids: Collection[str]) -> str:
    return ", ".join(sorted(ids)[:10]) + (f" and {len(ids) - 10} more" if len(ids) > 10 else "") or "none"
