"""Applies another home's `forget` to the versions that this home has pulled."""

import logging
from collections.abc import Sequence, Set
from pathlib import Path

from rezeptwerk.common.messages import printable
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.warehouse.export.records import PUSH, list_exports
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import Takedowns, Tombstone, Tombstones, forget_command
from rezeptwerk.warehouse.remote.takedown import mentions
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.storage.database import chunks, connect
from rezeptwerk.warehouse.storage.leftovers import delete, leftovers
from rezeptwerk.warehouse.upkeep.forget import withdraw
from rezeptwerk.warehouse.upkeep.own_files import RENDERED_REPORTS
from rezeptwerk.warehouse.upkeep.shard_contents import features_to_erase, holds
from rezeptwerk.warehouse.versions.membership import recipes_in_version
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

log = logging.getLogger(__name__)


def known_forgotten(home: Home) -> list[Tombstone]:
    """List the home's own tombstones, and those from remotes whose recipes are not in its raw data."""
    learnt = Tombstones(home).learnt().tombstones
    own = _in_raw_data(home, {stone.recipe_id for stone in learnt})
    return [*Tombstones(home).all(), *(stone for stone in learnt if stone.recipe_id not in own)]


def learn_takedowns(home: Home, stones: Sequence[Tombstone], remote_url: str) -> None:
    """Record a remote's tombstones, and withdraw the pulled versions that hold their recipes.

    The home's own raw data and versions are left to its user, who is told. The caller must hold no lock.
    """
    tombstones, recipe_ids = Tombstones(home), {stone.recipe_id for stone in stones}
    known = tombstones.known()
    if home.exists and (new := [stone for stone in stones if not stone.is_among(known)]):
        with home.exclusive_lock():
            _erase(home, recipe_ids)
            # Last, so that the next pull repeats what a kill has cut short.
            learnt = tombstones.learnt()
            copies = sorted({*learnt.copies, *_copies_in_raw_data(home, new)})
            tombstones.write_learnt(Takedowns([*learnt.tombstones, *new], copies))
    if own := _in_raw_data(home, {*recipe_ids, *tombstones.learnt().copies}):
        log.warning(
            "Warning: this home's own raw data holds what was forgotten at %s. Erase it here too: `%s`.",
            remote_url,
            printable(forget_command(own)),
        )


def reports_that_mention(home: Home, version_id: str, recipe_ids: Set[str]) -> list[Path]:
    folder = VerdictStore(home).folder_of(version_id)
    is_quoting = (folder / "report.json").is_file() and mentions(
        (folder / "report.json").read_bytes(), recipe_ids
    )
    return [folder / name for name in RENDERED_REPORTS if is_quoting]


def _erase(home: Home, recipe_ids: Set[str]) -> None:
    versions, runs = VersionStore(home).all(), RunStore(home)
    for version in (version for version in versions if version.is_pulled):
        if version.is_withdrawn or recipes_in_version(version, recipe_ids):
            _withdraw(home, version)
        for path in reports_that_mention(home, version.id, recipe_ids):
            delete(path)
    live = {version.id: version for version in versions if not version.is_withdrawn}
    needed = {sha256 for version in live.values() for sha256 in version.shard_checksums}
    shards = [shard for shard in home.shards.files() if shard.name not in needed and holds(shard, recipe_ids)]
    reports = [run.report(split) for run in runs.all() if run.version not in live for split in SPLITS]
    # The leftovers include the files of a pull that was cut short.
    for path in [*leftovers(home), *reports, *features_to_erase(home, shards), *shards]:
        delete(path)
    for export in list_exports(home):
        if export.kind != PUSH and export.version not in live:
            log.warning("An export may hold a forgotten recipe. Delete it: %s", printable(export.path))


def _withdraw(home: Home, version: Version) -> None:
    if not version.is_withdrawn:
        log.info("Withdrew version %s: it held a forgotten recipe.", version.id)
    withdraw(version)
    reports = (VerdictStore(home).folder_of(version.id) / name for name in RENDERED_REPORTS)
    for path in [*reports, *RunStore(home).unfinished_on(version.id)]:
        delete(path)


def _in_raw_data(home: Home, recipe_ids: Set[str]) -> set[str]:
    raw = RawStore(home)
    return set[str]().union(*raw.holders(raw.all_parts(), recipe_ids).values())


def _copies_in_raw_data(home: Home, stones: Sequence[Tombstone]) -> set[str]:
    raw, forgotten = RawStore(home), Forgotten(stones)
    with connect() as database:
        revisions = raw.revisions(database, [part for part in raw.all_parts() if part.is_intact])
        texts = chunks(revisions.select("recipe_id, url, title, ingredients, instructions"))
        rows = (row for chunk in texts for row in chunk.to_pylist())
        rows_shown = show_progress("Looking for forgotten recipes", rows, unit="recipes")
        return {row["recipe_id"] for row in rows_shown if forgotten.is_in_recipe(row)}
