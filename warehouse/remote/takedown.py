"""Applies a `forget` to a remote.

It goes by tombstones and not by the versions that `forget` withdrew, since a remote also has versions that
the home has deleted, and those of other homes.
"""

import json
import logging
from collections.abc import Collection, Set
from contextlib import ExitStack

import pyarrow as pa

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.progress import show_progress
from rezeptwerk.warehouse.raw.tombstones import Tombstone
from rezeptwerk.warehouse.remote.documents import FinishedTakedown, RemoteVersion
from rezeptwerk.warehouse.remote.layout import MARKER, Remote
from rezeptwerk.warehouse.remote.versioning import purge_deleted, require_purged
from rezeptwerk.warehouse.storage.blobs import NAME
from rezeptwerk.warehouse.storage.leftovers import UNFINISHED
from rezeptwerk.warehouse.upkeep.own_files import RENDERED_REPORTS
from rezeptwerk.warehouse.versions.membership import (
    MEMBER_TABLES,
    copies_in_file,
    recipes_in_files,
    recipes_in_version,
)
from rezeptwerk.warehouse.versions.store import Version

PROGRESS = "takedown.json"

log = logging.getLogger(__name__)


def take_down(
    remote: Remote, stones: Collection[Tombstone] = (), upcoming: Version | None = None
) -> set[str]:
    """Add tombstones to the remote, delete what holds any forgotten recipe, and return all their ids.

    The shards of an `upcoming` version stay, to spare their upload. A repeat finishes what a kill has left.
    """
    known = remote.forgotten()
    if new := [stone for stone in stones if not stone.is_among(known)]:
        remote.add_forgotten(new)
    known += new
    forgotten = {stone.recipe_id for stone in known}
    if not forgotten:
        return forgotten
    finished = remote.read(PROGRESS, FinishedTakedown)
    if finished and (set(finished.recipes) != forgotten or not finished.is_purged):
        finished = None
    listed, withdrawn = remote.version_ids(), remote.withdrawn_ids()
    clean = set(finished.versions if finished else ()) & listed - withdrawn
    unchecked = sorted(listed - withdrawn - clean)
    for version_id in show_progress("Looking for forgotten recipes", unchecked, unit="versions"):
        if not (version := remote.version(version_id)):
            continue
        held = _tombstones_in(remote, version, known)
        if copies := [stone for stone in held or () if stone.recipe_id not in forgotten]:
            # With their ids known, the homes that have pulled them erase them too.
            remote.add_forgotten(copies)
            return take_down(remote, (), upcoming)
        if _clear(remote, version, held, forgotten):
            clean.add(version_id)
    if not finished or listed - clean:
        is_clean = upcoming and not recipes_in_version(upcoming, forgotten)
        _delete_unused_objects(
            remote, listed - clean, upcoming.shard_checksums if upcoming and is_clean else ()
        )
        for version_id in listed - clean:
            remote.delete_version(version_id)
    if not finished or unchecked:
        done = FinishedTakedown(recipes=sorted(forgotten), versions=sorted(clean), is_purged=True)
        remote.write(PROGRESS, done)
    if listed - clean:
        require_purged(remote.store, "objects")
    return forgotten


def mentions(report: bytes, recipe_ids: Collection[str]) -> bool:
    """Tell whether a report names one of the recipes. It may quote one that has left its version."""
    return any(json.dumps(recipe_id, ensure_ascii=False).encode() in report for recipe_id in recipe_ids)


def without_rendered_report(version: RemoteVersion) -> RemoteVersion:
    report = {name: blob for name, blob in version.report.items() if name not in RENDERED_REPORTS}
    return version.model_copy(update={"report": report})


def _clear(remote: Remote, version: RemoteVersion, held: list[Tombstone] | None, forgotten: Set[str]) -> bool:
    """Withdraw a version that holds forgotten recipes, or drop a report that quotes one.

    Return whether the version may stay.
    """
    if held is None:
        log.warning(
            "Version %s at %s is damaged and may hold a forgotten recipe, so it is deleted there. If it "
            "holds none, push it again.",
            version.id,
            remote.url,
        )
        return False
    if held:
        remote.mark_withdrawn(version.id)
        log.info("Withdrew version %s at %s: it held a forgotten recipe.", version.id, remote.url)
        return False
    if report := version.report.get("report.json"):
        content = remote.store.read(remote.object_key(report.sha256))
        if content is None or mentions(content, forgotten):
            remote.write_version(without_rendered_report(version))
    return True


def _tombstones_in(remote: Remote, version: RemoteVersion, stones: list[Tombstone]) -> list[Tombstone] | None:
    """Return the tombstones of the recipes that a version holds by id or by text, or None if it is damaged.

    A broken connection raises an error, so that it deletes nothing.
    """
    blobs = [blob for table in MEMBER_TABLES if (blob := version.files.get(f"{table.name}.parquet"))]
    if len(blobs) < len(MEMBER_TABLES) or remote.missing(blobs):
        return None
    with ExitStack() as stack:
        files = [stack.enter_context(remote.store.open(remote.object_key(blob.sha256))) for blob in blobs]
        try:
            ids = recipes_in_files(files, [stone.recipe_id for stone in stones])
            return [stone for stone in stones if stone.recipe_id in ids] or copies_in_file(files[0], stones)
        except pa.ArrowInvalid:
            return None
        except Exception as error:
            raise RezeptwerkError(
                f"Version {version.id} at {remote.url} cannot be read ({error}), so forgotten recipes may be "
                f"left there. Push again. If it is damaged, delete versions/{version.id}.json there first."
            ) from error


def _delete_unused_objects(remote: Remote, deleted: Set[str], spare: Collection[str]) -> None:
    """Delete the objects that no remaining record lists, including those that killed pushes have left."""
    # Listed first, so that a record that is written meanwhile still saves its files.
    names = {
        name for name in remote.store.sizes("objects") if NAME.fullmatch(name) or UNFINISHED.fullmatch(name)
    }
    records = [*map(remote.version, remote.version_ids() - deleted)]
    used = {blob.sha256 for version in records if version for blob in version.blobs}
    used |= {blob.sha256 for run in map(remote.run, remote.run_ids()) if run for blob in run.files.values()}
    used.update(spare)
    for name in show_progress("Deleting", sorted(names - used), unit="files"):
        remote.store.delete(remote.object_key(name))
    purge_deleted(remote.store, "objects", probe=MARKER)
