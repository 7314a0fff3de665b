"""Checks every stored byte against the checksum that was noted for it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from rezeptwerk.common.files import file_sha256, is_intact, read_document
from rezeptwerk.common.progress import ProgressBar, show_progress
from rezeptwerk.schemas.settings.data import PROFILES
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.warehouse.cache.stages import StageCache, damaged_files
from rezeptwerk.warehouse.crawl.upkeep import damage_in_crawls
from rezeptwerk.warehouse.export.records import RECORD_GLOB
from rezeptwerk.warehouse.history.events import EventLog
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Folder, Home
from rezeptwerk.warehouse.raw.batches import retracted_among
from rezeptwerk.warehouse.raw.deliveries import define_deliveries, rows_to_copy
from rezeptwerk.warehouse.raw.store import Part, RawStore, counting
from rezeptwerk.warehouse.raw.tombstones import Tombstones, forget_command
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.storage.blobs import NAME, ContentStore
from rezeptwerk.warehouse.storage.database import Database, connect
from rezeptwerk.warehouse.storage.leftovers import finished_files
from rezeptwerk.warehouse.upkeep.own_files import VERDICT_FILES, report_folders
from rezeptwerk.warehouse.upkeep.traces import find_traces
from rezeptwerk.warehouse.versions.store import VERSION_GLOB, Version, VersionStore

CHANGED, MISSING, STRAY = "changed", "missing", "stray"
# `verify` reads a document only for the checksums in it. The rest is for its own reader to validate.
ANY_FORMAT = 2**31


@dataclass(frozen=True, order=True)
class Damage:
    path: Path
    problem: str


def verify(home: Home, version: Version | None = None) -> tuple[int, list[Damage]]:
    """Check one version, or else the whole home. Return the number of files checked, and their problems."""
    home.require_data()
    with (
        home.shared_lock("landing"),
        home.shared_lock("versions"),
        show_progress("Verifying", unit="files") as progress,
    ):
        audit = Audit(home, progress)
        if version:
            audit.version(version)
        else:
            audit.everything()
    return len(audit.seen), sorted(audit.problems)


class Audit:
    """Collects the problems. A damaged document is reported and then skipped, so that it hides no others."""

    def __init__(self, home: Home, progress: ProgressBar) -> None:
        self.problems: set[Damage] = set()
        self.seen: set[Path] = set()
        self._home = home
        self._progress = progress
        self._shared_files: dict[tuple[int, int], str] = {}

    def everything(self) -> None:
        home, store = self._home, VersionStore(self._home)
        self._document(home.marker)
        versions = [Version(path) for path in sorted(store.folder.glob(f"{VERSION_GLOB}/"))]
        self._strays_beside(store.folder, [version.path for version in versions])
        whole = [version for version in versions if self.version(version)]
        self._pointers(store)
        self._store(home.shards, {sha256 for version in whole for sha256 in version.shard_checksums})
        self._raw([version for version in whole if not version.is_pulled])
        self._runs(store)
        self.problems |= {Damage(*found) for found in damage_in_crawls(home)}
        self.seen.update(finished_files(home.root / Folder.CRAWL))
        for folder in StageCache(home).folders():
            self.problems |= {
                Damage(path, CHANGED if path.exists() else MISSING) for path in damaged_files(folder)
            }
            self.seen.update(finished_files(folder))
        verdicts = (folder / name for folder in report_folders(home) for name in VERDICT_FILES)
        history = [*HistoryStore(home).files(), *EventLog(home).files()]
        for path in [*home.exports.glob(RECORD_GLOB), *verdicts, *history]:
            if path.exists():
                self._document(path)

    def version(self, version: Version) -> bool:
        """Check a version, and return whether it has an intact manifest and is not withdrawn."""
        if not (manifest := self._document(version.manifest_file)):
            return False
        if manifest["id"] != version.id:
            self.problems.add(Damage(version.path, f"{CHANGED}: it holds version {manifest['id']}"))
        checksums = manifest["checksums"]
        if version.is_pulled:
            self._document(version.pull_file)
        if version.is_withdrawn:
            self._document(version.withdrawal_file)
            checksums = {
                name: sha256 for name, sha256 in checksums.items() if name == version.registry_file.name
            }
        self._folder(version.path, checksums)
        return not version.is_withdrawn

    def _pointers(self, store: VersionStore) -> None:
        profiles = {
            path.name.partition(".")[0] for path in finished_files(store.latest_folder)
        } & PROFILES.keys()
        for profile in profiles:
            if pointer := self._document(store.latest_folder / f"{profile}.json"):
                if "version" in pointer:
                    self._require(store.folder / pointer["version"], f"the latest of the profile {profile}")
                self._file(store.registry_file(profile), pointer.get("carry"))
        if store.tags_file.exists() and self._document(store.tags_file):
            for name, version in store.tags().items():
                self._require(version.path, f"tagged {name}")

    def _raw(self, versions: list[Version]) -> None:
        raw, problems_before = RawStore(self._home), len(self.problems)
        # In this order, a batch that is landing has no part that is listed but not yet seen.
        records = {number: self._document(raw.batches.path(number)) for number in raw.batches.numbers()}
        parts = raw.all_parts()
        intact = [part for part in parts if self._file(part.path, part.sha256)]
        for number in range(1, max([*records, *(part.batch for part in parts)], default=0) + 1):
            self._document(raw.batches.path(number))
        expected = {part: number for number, record in records.items() for part in record.get("parts", ())}
        expected |= {
            p["part"]: p["batch"] for version in versions for p in version.manifest["inputs"]["parts"]
        }
        for number in expected.keys() - {part.number for part in parts}:
            self.problems.add(Damage(raw.pattern(number, expected[number]), MISSING))
        self._strays(set(finished_files(raw.parts_folder)) - {part.path for part in raw.all_parts()})
        for number, record in records.items():
            for sha256 in record.get("repeats") or ():
                self._file(raw.batches.repeats_file(number, sha256), sha256)
        with connect() as database:
            if len(self.problems) == problems_before:
                self._retractions(database, raw, intact)
            photos = raw.photos(database, intact)
        self._store(self._home.photos, photos)
        self._takedowns(intact, versions, photos)

    def _retractions(self, database: Database, raw: RawStore, parts: list[Part]) -> None:
        """Find repeated rows that a retraction could not copy, since a file was damaged at the time."""
        batches = raw.batches.all()
        retracted = retracted_among(batches)
        if not retracted or not any(batch.repeats for batch in batches) or parts != raw.all_parts():
            return
        define_deliveries(database, raw, batches, parts)
        needed = rows_to_copy(database, retracted, counting(parts, batches, retracted))
        for batch, rows in needed.aggregate("deliverer, count(*)").fetchall():
            problem = f"{rows:,} of its rows do not count: repeat `retract {max(retracted)}`"
            self.problems.add(Damage(raw.batches.path(batch), problem))

    def _takedowns(self, parts: list[Part], versions: list[Version], photos: set[str]) -> None:
        tombstones = Tombstones(self._home)
        if tombstones.takedowns_file.exists():
            self._document(tombstones.takedowns_file)
        stones = {path: tombstones.read(path) for path in tombstones.files() if self._document(path)}
        for path, stone in stones.items():
            if not stone.finished:
                self.problems.add(Damage(path, f"unfinished: repeat `forget` for {stone.recipe_id}"))
        traces = find_traces(self._home, [*stones.values()], parts, versions, photos)
        for path, ids in traces.items():
            self.problems.add(Damage(path, f"forgotten: repeat `{forget_command(ids)}`"))
        for first, second in pairwise(part for part in parts if part.path not in traces):
            if first.number == second.number:
                self.problems.add(Damage(second.path, f"{STRAY}: the same part as {first.path.name}"))

    def _runs(self, store: VersionStore) -> None:
        folder = self._home.runs
        # A run's id looks like a version's, unless its user has renamed it.
        runs = {*folder.glob(f"{VERSION_GLOB}/"), *(run.path for run in RunStore(self._home).all())}
        for run in sorted(runs):
            if record := self._document(run / "run.json"):
                if not Run(run).is_pulled:
                    self._require(store.folder / record["version"], f"the data of run {run.name}")
                for pattern in ("scores-*.json", "promotion.json", "pulled.json"):
                    for path in run.glob(pattern):
                        self._document(path)
                # Logs and reports have no checksum, since nothing is computed from them.
                self.seen.update(
                    *map(finished_files, run.glob("**/logs")),
                    filter(Path.exists, map(Run(run).report, SPLITS)),
                )
                self._folder(run, record["checksums"])
        for path in folder.glob("promoted.json"):
            self._document(path)
        self._strays_beside(folder, runs)

    def _store(self, store: ContentStore, needed: set[str]) -> None:
        for path in finished_files(store.root):
            if path == store.path(path.name) and NAME.fullmatch(path.name):
                self._file(path, path.name)
            else:
                self._strays([path])
        self.problems |= {Damage(path, MISSING) for path in set(map(store.path, needed)) - self.seen}

    def _folder(self, folder: Path, checksums: Mapping[str, str]) -> None:
        for name, sha256 in checksums.items():
            self._file(folder / name, sha256)
        self._strays(set(finished_files(folder)) - self.seen)

    def _file(self, path: Path, sha256: str | None) -> bool:
        return self._check(path, lambda: self._checksum(path) == sha256)

    def _document(self, path: Path) -> dict[str, Any]:
        """Check a JSON document, and return its content, which is empty if the file is damaged."""
        matches = self._check(path, lambda: is_intact(path))
        return read_document(path, format_version=ANY_FORMAT) if matches else {}

    def _check(self, path: Path, matches: Callable[[], bool]) -> bool:
        self.seen.add(path)
        self._progress.update()
        try:
            if matches():
                return True
            problem = CHANGED
        except FileNotFoundError:
            problem = MISSING
        except OSError as error:
            problem = f"unreadable: {error.strerror}"
        self.problems.add(Damage(path, problem))
        return False

    def _checksum(self, path: Path) -> str:
        """Return a file's SHA-256. A shard that versions share by hard links is read only once."""
        status = path.stat()
        if status.st_nlink == 1:
            return file_sha256(path)
        if (inode := (status.st_dev, status.st_ino)) not in self._shared_files:
            self._shared_files[inode] = file_sha256(path)
        return self._shared_files[inode]

    def _require(self, version_folder: Path, role: str) -> None:
        if not version_folder.is_dir():
            self.problems.add(Damage(version_folder, f"{MISSING}: it is {role}"))

    def _strays_beside(self, folder: Path, own: Collection[Path]) -> None:
        for path in set(folder.glob("[!.]*")) - {*own, *self.seen}:
            self._strays(finished_files(path) if path.is_dir() else [path])

    def _strays(self, paths: Iterable[Path]) -> None:
        self.problems |= {Damage(path, STRAY) for path in paths}
