"""Downloads a version or a run into a hidden folder, which is renamed once all its files are verified."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import is_intact, settle_folder, sync_files, timestamp, write_document
from rezeptwerk.common.messages import printable
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.tables import RECIPES, VERSION_TABLES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstone
from rezeptwerk.warehouse.remote.contents import MANIFEST, RUN_RECORD, listed_checksums, refusing_damage
from rezeptwerk.warehouse.remote.documents import Blob, RemoteRun, RemoteVersion
from rezeptwerk.warehouse.remote.transfer import BlobSource, download_missing, has_content
from rezeptwerk.warehouse.remote.withdrawal import reports_that_mention
from rezeptwerk.warehouse.runs import Run
from rezeptwerk.warehouse.storage.leftovers import delete
from rezeptwerk.warehouse.upkeep.own_files import RENDERED_REPORTS, VERDICT_FILES
from rezeptwerk.warehouse.versions.links import link_or_copy
from rezeptwerk.warehouse.versions.membership import copies_in_file, recipes_in_version
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore


def pull_version(
    home: Home, source: BlobSource, record: RemoteVersion, stones: Sequence[Tombstone]
) -> Version:
    """Download a version, or repair one that is here already. The caller holds the `pull` lock."""
    version = Version(VersionStore(home).folder / record.id)
    if version.is_withdrawn:
        raise InputError(f"Version {version.id} is withdrawn in this home: it held a forgotten recipe.")
    label = f"The manifest of version {record.id} at {source.url}"
    if (folder := _begin(source, record.files, version.manifest_file, label)) is None:
        return version
    draft = Version(folder)
    with refusing_damage(label):
        _require_valid(draft, record)
    shards = {name: blob for name, blob in record.files.items() if name.endswith(".tar")}
    download_missing(
        source, {folder / name: blob for name, blob in record.files.items() if name not in shards}
    )
    forgotten = {stone.recipe_id for stone in stones}
    held = recipes_in_version(draft, forgotten)
    if held := held or {stone.recipe_id for stone in copies_in_file(draft.table_file(RECIPES), stones)}:
        if draft != version:
            delete(folder)
        raise InputError(
            f"Version {record.id} at {source.url} holds the forgotten recipe {printable(min(held))}. "
            "Get a version that was built without it."
        )
    _receive_shards(home, source, {folder / name: blob for name, blob in shards.items()})
    if not _was_built_in(home, version):
        _receive_report(home, source, record, forgotten)
        origin = {"remote": source.url, "pulled": timestamp(), "permissions": record.permissions}
        write_document(draft.pull_file, origin, format_version=VERSION_FORMAT)
    _finish(folder, version.path)
    return version


def pull_run(home: Home, source: BlobSource, run_id: str, record: RemoteRun) -> Run:
    """Download a run. The caller holds the `pull` lock."""
    run, label = Run(home.runs / run_id), f"The record of run {run_id} at {source.url}"
    if (folder := _begin(source, record.files, run.path / RUN_RECORD, label)) is None:
        raise InputError(f"{run.path} holds another run than {run_id} at {source.url}. Rename it.")
    download_missing(source, {folder / name: blob for name, blob in record.files.items()})
    if folder != run.path:
        origin = {"remote": source.url, "pulled": timestamp()}
        write_document(Run(folder).pull_file, origin, format_version=VERSION_FORMAT)
    _finish(folder, run.path)
    return run


def _begin(source: BlobSource, files: Mapping[str, Blob], index: Path, label: str) -> Path | None:
    """Download the file that lists the others, and return the folder to fill.

    Return None if the home already has another such file under this id.
    """
    with refusing_damage(label):
        blob = files[index.name]
    if index.is_file() and is_intact(index) and not has_content(index, blob):
        return None
    # The same name each time, so that a repeat goes on. `gc` and `forget` know it as a leftover.
    folder = index.parent if index.parent.is_dir() else index.parent.with_name(f".{blob.sha256[:32]}.tmp")
    download_missing(source, {folder / index.name: blob})
    with refusing_damage(label):
        for name, sha256 in listed_checksums(folder / index.name).items():
            if files[name].sha256 != sha256:
                raise ValueError(f"the remote lists another {name}")
    return folder


def _require_valid(draft: Version, record: RemoteVersion) -> None:
    """Validate what every command relies on in a manifest. Its profile, for one, becomes a file's name."""
    manifest = draft.manifest
    DataSettings.from_stored(manifest["settings"])
    if manifest["id"] != record.id:
        raise ValueError(f"it is that of {manifest['id']}")
    tables = {draft.table_file(table).name for table in VERSION_TABLES if draft.has(table)}
    if odd := ({*record.files} ^ {*manifest["checksums"], MANIFEST}) | (tables - {*record.files}):
        raise ValueError(f"it and the remote disagree about {min(odd)}")


def _was_built_in(home: Home, version: Version) -> bool:
    """Tell whether this home built the version, rather than got it as a copy."""
    if version.is_pulled or not version.manifest_file.exists():
        return False
    own = {part.sha256 for part in RawStore(home).all_parts()}
    return any(part["sha256"] in own for part in version.manifest["inputs"]["parts"])


def _receive_shards(home: Home, source: BlobSource, shards: Mapping[Path, Blob]) -> None:
    download_missing(source, {home.shards.path(blob.sha256): blob for blob in shards.values()})
    for path, blob in shards.items():
        stored = home.shards.path(blob.sha256)
        if not (path.exists() and path.samefile(stored)) and not has_content(path, blob):
            path.unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            link_or_copy(stored, path)


def _receive_report(home: Home, source: BlobSource, record: RemoteVersion, forgotten: Set[str]) -> None:
    """Download the verdict and the report. If the source has none, those of an earlier pull stay."""
    if not record.report:
        return
    verdicts = VerdictStore(home)
    folder = verdicts.folder_of(record.id)
    download_missing(source, {folder / name: blob for name, blob in record.report.items()})
    outdated = [folder / name for name in (*VERDICT_FILES, *RENDERED_REPORTS) if name not in record.report]
    for path in [*outdated, *reports_that_mention(home, record.id, forgotten)]:
        delete(path)
    try:
        with refusing_damage(f"The verdict on version {record.id} at {source.url}"):
            # Its id names the folder that `publish` writes into.
            if (verdict := verdicts.read(record.id)) and verdict.version != record.id:
                raise ValueError("it is that of another version")
    except InputError:
        for name in record.report:
            delete(folder / name)
        raise


def _finish(folder: Path, target: Path) -> None:
    if folder != target:
        # What a kill left of single files.
        for path in list(folder.rglob(".*.tmp")):
            delete(path)
        sync_files([*folder.rglob("*")])
        settle_folder(folder, target)
        sync_files([target])
