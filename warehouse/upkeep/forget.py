"""Erases recipes from everything in a home (the data folder), as for a takedown request.

Each recipe leaves a *tombstone*: its id and some checksums, by which later crawls and imports keep it out.

The tombstones are written first, and builds refuse to run until they are marked as finished. The raw rows are
deleted last, so that an interrupted `forget` can be repeated and find from them what is left to do.
"""

from collections.abc import Collection, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import timestamp, write_document
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.warehouse.cache.stages import StageCache, entry_files, read_entry
from rezeptwerk.warehouse.crawl.upkeep import forget_pages, photos_in_use
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.lookup import view_pulled
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.quarantine import Quarantine
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import (
    Tombstone,
    Tombstones,
    clauses,
    fingerprints,
    names_of,
    passages_of,
)
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.storage.database import chunks, connect
from rezeptwerk.warehouse.storage.leftovers import delete, leftovers
from rezeptwerk.warehouse.upkeep.forget_plan import Takedown, plan_takedown
from rezeptwerk.warehouse.upkeep.latest_links import update_latest_links
from rezeptwerk.warehouse.upkeep.own_files import RENDERED_REPORTS, data_files, report_folders
from rezeptwerk.warehouse.upkeep.search_words import forget_search_words
from rezeptwerk.warehouse.upkeep.shard_contents import features_to_erase, holds
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, Version


def forget(home: Home, recipe_ids: Collection[str]) -> Takedown:
    """Erase the recipes once no other command is running, and return what was affected."""
    with home.exclusive_lock():
        takedown = plan_takedown(home, recipe_ids)
        for part in RawStore(home).all_parts():
            # A damaged file may hide a row, and rewriting would give it a good checksum.
            part.verify()
        stones = _write_tombstones(home, takedown)
        for version in takedown.versions:
            withdraw(version)
        update_latest_links(home)
        reports = [folder / name for folder in report_folders(home) for name in RENDERED_REPORTS]
        for path in [*leftovers(home), *reports, *_of_runs(home, takedown)]:
            delete(path)
        _purge_cache_and_shards(home, takedown)
        _purge_set_aside(home, takedown)
        _erase_pages_and_photos(home, takedown)
        forget_search_words(home, takedown.revisions)
        _rewrite_parts(home, takedown)
        for stone in stones:
            Tombstones(home).write(replace(stone, finished=True))
    return takedown


def _write_tombstones(home: Home, takedown: Takedown) -> list[Tombstone]:
    tombstones, stones = Tombstones(home), []
    earlier = {stone.recipe_id: stone for stone in tombstones.all()}
    common = _clauses_of_others(home, takedown)
    for recipe_id in sorted(takedown.recipe_ids):
        rows = [row for row in takedown.revisions if row["recipe_id"] == recipe_id]
        photos = {photo["sha256"] for row in rows for photo in row["photos"]} & takedown.photos
        # A restored home may hold revisions and versions that the first `forget` never saw.
        old = earlier.get(recipe_id) or Tombstone.of_id(recipe_id, timestamp())
        stone = Tombstone(
            recipe_id,
            forgotten=old.forgotten,
            fingerprints=sorted(set(old.fingerprints).union(*map(fingerprints, rows))),
            names=sorted(set(old.names).union(*map(names_of, rows))),
            photos=sorted({*old.photos, *photos}),
            versions=list(dict.fromkeys([*old.versions, *(version.id for version in takedown.versions)])),
            passages=sorted(set(old.passages).union(*(passages_of(row, common) for row in rows))),
        )
        stones.append(stone)
        tombstones.write(stone)
    return stones


def _clauses_of_others(home: Home, takedown: Takedown) -> set[str]:
    """Return the checksums of the recipes' clauses that other recipes share, and that so identify nothing.

    A clause is the text between two punctuation marks.
    """
    own = {mark for row in takedown.revisions for passage in passages_of(row) for mark in passage.split()}
    raw, common = RawStore(home), set()
    with connect() as database:
        raw.revisions(database, raw.all_parts() if own else []).create_view("revisions")
        view_pulled(database, home)
        texts = database.sql(
            "SELECT array_to_string([instructions] || ingredients, '.') "
            "FROM (FROM revisions UNION ALL BY NAME FROM pulled) WHERE recipe_id NOT IN ?",
            params=[list(takedown.recipe_ids)],
        )
        for chunk in chunks(texts):
            common |= own.intersection(clauses(".".join(chunk[0].to_pylist())))
    return common


def _of_runs(home: Home, takedown: Takedown) -> list[Path]:
    """List the evaluation reports, which quote recipes, and the unfinished runs, which lose their data."""
    reports = [run.report(split) for run in takedown.runs for split in SPLITS]
    return [*reports, *(path for each in takedown.versions for path in RunStore(home).unfinished_on(each.id))]


def withdraw(version: Version) -> None:
    """Delete a version's tables and shards, and keep its manifest and split registry."""
    if not version.is_withdrawn:
        write_document(version.withdrawal_file, {"withdrawn": timestamp()}, format_version=VERSION_FORMAT)
    for path in data_files(version):
        delete(path)
    with suppress(OSError):
        version.shards.rmdir()


def _purge_cache_and_shards(home: Home, takedown: Takedown) -> None:
    # A version from a remote may hold the recipe under another id, and a backup may bring its shards back.
    # So the ids of all tombstones that name such a version are searched for too.
    pulled = {version.id for version in takedown.versions if version.is_pulled}
    ids = takedown.recipe_ids | {
        s.recipe_id for s in Tombstones(home).all() if pulled.intersection(s.versions)
    }
    shards = [shard for shard in home.shards.files() if holds(shard, ids)]
    # A cache entry stays only if its raw file or its tables show that it has nothing of these.
    traces: dict[str, Set[object]] = {
        "recipe_id": ids,
        "part": {part.number for part in takedown.parts},
        "sha256": {*takedown.photos, *(shard.name for shard in shards)},
    }

    clean_parts = {part.sha256 for part in RawStore(home).all_parts() if part not in takedown.parts}

    def is_clean(folder: Path) -> bool:
        try:
            return not read_entry(folder).may_hold(traces, clean_parts)
        except (RezeptwerkError, OSError, ValueError, KeyError):
            return False

    folders = [folder for folder in StageCache(home).folders() if not is_clean(folder)]
    entries = [path for folder in folders for path in entry_files(folder)]
    for path in [*features_to_erase(home, shards), *entries, *shards]:
        delete(path)


def _purge_set_aside(home: Home, takedown: Takedown) -> None:
    forgotten = Forgotten(Tombstones(home).all())
    for row in takedown.revisions:
        forgotten.learn(row)
    Quarantine(home).remove(forgotten.is_in_row)


def _erase_pages_and_photos(home: Home, takedown: Takedown) -> None:
    photos = set(takedown.photos)
    if uncommitted := forget_pages(home, takedown.recipe_ids, takedown.photo_origins):
        with connect() as database:
            photos |= uncommitted - RawStore(home).photos(database)
    for sha256 in photos - photos_in_use(home):
        delete(home.photos.path(sha256))


def _rewrite_parts(home: Home, takedown: Takedown) -> None:
    """Rewrite the raw Parquet files (parts) without the recipes. Each keeps its number, even if it is empty.

    An interrupted run can leave both the old and the rewritten file of a part.
    """
    raw, ids = RawStore(home), pa.table({"recipe_id": list(takedown.recipe_ids)})
    clean = {part.number for part in raw.all_parts() if part not in takedown.parts}
    for part in takedown.parts:
        # A file that is rewritten already stays as it is, since versions may refer to its checksum.
        if part.number not in clean:
            with connect() as database:
                raw.revisions(database, [part]).create_view("revisions")
                database.register("forgotten", ids)
                rest = database.sql("FROM revisions ANTI JOIN forgotten USING (recipe_id) ORDER BY recipe_id")
                clean.add(raw.write_part(part.number, part.batch, rest.to_arrow_table()).number)
        part.path.unlink()
