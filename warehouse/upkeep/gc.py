"""Finds what a home no longer needs. Raw data, pages and runs are never garbage."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import is_intact
from rezeptwerk.schemas.settings.data import PROFILES
from rezeptwerk.shards.tables import SHARDS
from rezeptwerk.warehouse.cache.stages import StageCache, entry_files, read_entry
from rezeptwerk.warehouse.crawl.upkeep import photos_in_use
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.storage.database import connect
from rezeptwerk.warehouse.storage.leftovers import delete, finished_files, leftovers
from rezeptwerk.warehouse.upkeep.own_files import foreign_files, report_files, report_folders
from rezeptwerk.warehouse.upkeep.shard_contents import feature_files
from rezeptwerk.warehouse.versions.store import VersionStore


@dataclass
class Garbage:
    paths: dict[str, list[Path]] = field(default_factory=dict)
    """The paths by kind. Each kind comes before those that it refers to, so a kill leaves no broken link."""
    kept: dict[str, list[str]] = field(default_factory=dict)
    """For each version that stays, why."""
    skipped: list[str] = field(default_factory=list)
    """What is left alone for now, and why."""

    def size(self, kind: str) -> int:
        """Return the bytes of one kind. A file with several hard links counts in equal shares."""
        files = (
            file for path in self.paths[kind] for file in (finished_files(path) if path.is_dir() else [path])
        )
        return round(sum(status.st_size / status.st_nlink for status in map(Path.lstat, files)))

    def delete(self) -> None:
        for paths in self.paths.values():
            for path in paths:
                delete(path)


@contextmanager
def find_garbage(home: Home, keep: int, grace_hours: float) -> Iterator[Garbage]:
    """Find what may be deleted.

    A command that starts before the block ends waits, so that this stays true.
    """
    home.require_data()
    garbage = Garbage()
    with (
        home.try_exclusive_lock("landing") as has_landing,
        home.try_exclusive_lock("versions") as has_versions,
    ):
        if has_landing and has_versions:
            garbage.paths["scratch files"] = leftovers(home)
        if has_versions:
            garbage.kept = _kept_versions(home, keep)
            garbage.paths |= _derived(home, set(garbage.kept), grace_hours)
        else:
            garbage.skipped.append(
                "a command is using the versions, so they, the caches and scratch files stay"
            )
        if has_landing:
            _add_unused_photos(home, garbage)
        else:
            garbage.skipped.append("a crawl or import is running, so photos and scratch files stay")
        yield garbage


def _kept_versions(home: Home, keep: int) -> dict[str, list[str]]:
    """Return the ids of the versions that stay, each with its reasons in words."""
    store, reasons = VersionStore(home), defaultdict(list)
    for version in store.latest().values():
        reasons[version.id].append("latest")
    for name, version in store.tags().items():
        reasons[version.id].append(f"tag {name}")
    for run in RunStore(home).all():
        if not run.version:
            raise RezeptwerkError(
                f"{run.path / 'run.json'} is damaged and names no version. Restore it, or delete the run."
            )
        reasons[run.version].append(f"run {run.id}")
    versions = store.all()
    for version in [version for version in reversed(versions) if not version.is_withdrawn][:keep]:
        reasons[version.id].append(f"among the {keep} newest")
    pulled = [version for version in versions if version.is_pulled and not version.is_withdrawn]
    for version in sorted(pulled, key=lambda version: version.pull_file.stat().st_mtime)[-max(keep, 1) :]:
        reasons[version.id].append("pulled lately")
    for version in versions:
        if version.is_withdrawn:
            reasons[version.id].append("withdrawn")
        for path in foreign_files(version)[:1]:
            reasons[version.id].append(f"holds your file {path.relative_to(version.path)}")
        for folder in RunStore(home).unfinished_on(version.id):
            reasons[version.id].append(f"unfinished run {folder.name}")
    return {version.id: reasons[version.id] for version in versions if version.id in reasons}


def _derived(home: Home, kept_ids: set[str], grace_hours: float) -> dict[str, list[Path]]:
    """List the versions that go, and the reports, cache entries, features and shards that nothing needs."""
    versions, cache = VersionStore(home).all(), StageCache(home)
    records, entries = _warm_cache(home, grace_hours)
    needed = {sha256 for version in versions if version.id in kept_ids for sha256 in version.shard_checksums}
    for folder in sorted(entries):
        try:
            needed |= read_entry(folder).values(SHARDS, "sha256")
        except (RezeptwerkError, OSError, ValueError, KeyError):
            entries.remove(folder)
    shards = [path for path in home.shards.files() if path.name not in needed]
    registries = set(map(VersionStore(home).registry_checksum, PROFILES))
    reports = (folder for folder in report_folders(home) if folder.name not in kept_ids)
    return {
        "versions": [version.path for version in versions if version.id not in kept_ids],
        "reports": [path for folder in reports for path in report_files(folder)],
        "cache entries": [
            *(path for folder in cache.folders() if folder not in entries for path in entry_files(folder)),
            *(record for record in cache.records() if record not in records),
            *(path for path in home.pinned_registries.files() if path.name not in registries),
        ],
        "features": feature_files(home, but={*needed, "texts"}),
        "shards": shards,
    }


def _warm_cache(home: Home, grace_hours: float) -> tuple[set[Path], set[Path]]:
    """Return the cache records and entries to keep: of the last build, of each `latest`, and recent ones."""
    cache = StageCache(home)
    records = {cache.record_of(past[-1].id) for past in VersionStore(home).histories().values()}
    last = cache.records()[-1:]
    if not last or not all(record.exists() and is_intact(record) for record in (*records, *last)):
        return {*records, *last}, set(cache.folders())
    records.update(last)
    remembered = {folder for record in records for folder in cache.remembered(record)}
    since = min(time.time() - grace_hours * 3600, last[0].stat().st_mtime)
    return records, {f for f in cache.folders() if f in remembered or f.stat().st_mtime > since}


def _add_unused_photos(home: Home, garbage: Garbage) -> None:
    """Add the photos of crawls and imports that never committed. A retracted batch keeps its photos."""
    raw = RawStore(home)
    # This fails while a raw file is missing or damaged, whose photos would look unused.
    for part in raw.counting_parts():
        part.verify()
    try:
        with connect() as database:
            used = raw.photos(database) | photos_in_use(home)
    except (RezeptwerkError, OSError) as error:
        # SQLite and DuckDB need room even to read. On a full disk, the other garbage must make it.
        garbage.skipped.append(f"it cannot be told which photos are in use ({error}), so they stay")
    else:
        garbage.paths["photos"] = [path for path in home.photos.files() if path.name not in used]
