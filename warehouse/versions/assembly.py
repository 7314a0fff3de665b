"""Writes a version's folder."""

import logging
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import (
    file_sha256,
    fill_folder,
    scratch_path,
    settle_folder,
    sync_files,
    timestamp,
    write_document,
)
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.intermediate import LABELS, SHARDS
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import CARRY, MERGES, RECIPES, VERSION_TABLES, VOCABULARY
from rezeptwerk.shards.folder import Shard, ShardFolder
from rezeptwerk.warehouse.cache.stages import Rows, StoredFile, discard_entry
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import Database, ahead, chunks, connect, read_files
from rezeptwerk.warehouse.versions.identity import version_id
from rezeptwerk.warehouse.versions.merging import MERGED_TABLES, ChangeSet
from rezeptwerk.warehouse.versions.row_digest import RowDigest
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, Version, VersionStore
from rezeptwerk.warehouse.versions.texts import list_texts, write_texts

TableFiles = Mapping[Table, Sequence[Path]]

log = logging.getLogger(__name__)


def assemble(
    home: Home,
    joined: Mapping[Table, Rows],
    files: TableFiles,
    overrides: str,
    provenance: Mapping[str, Any],
    changes: ChangeSet | None = None,
) -> Version:
    """Write a version of the `joined` tables, which are sorted, and of the files. One that exists stays.

    With `changes`, only their recipes were joined.
    """
    folder = VersionStore(home).folder
    draft = Version(scratch_path(folder / "draft"))
    draft.path.mkdir()
    try:
        with connect(home.scratch) as database:
            counts, digests = dict.fromkeys((table.name for table in VERSION_TABLES), 0), {}
            # The shards of texts are written with `recipes`, and depend on other tables.
            for table in sorted(VERSION_TABLES, key=lambda table: table == RECIPES):
                if (rows := joined.get(table)) is None:
                    rows = read_files(database, table, files[table]).order(", ".join(table.key))
                counts[table.name], digests[table.name] = _write_table(draft, table, rows, changes)
            version = Version(folder / version_id(digests, provenance["settings"], provenance["overrides"]))
            shards = _write_shards(home, database, files, draft, version)
        if overrides:
            draft.overrides_file.write_text(overrides, encoding="utf-8")
        for carry in files[CARRY]:
            shutil.copyfile(carry, draft.carry_file)
        manifest = {
            "id": version.id,
            "created": timestamp(),
            "sample": home.is_sample,
            **provenance,
            "counts": counts,
            "checksums": _checksums(draft, shards),
        }
        write_document(draft.manifest_file, manifest, format_version=VERSION_FORMAT)
        sync_files([*draft.path.rglob("*"), *(home.shards.path(shard.sha256) for shard in shards)])
        if version.is_withdrawn:
            # These rows hold nothing forgotten, so a `forget` in a restored home withdrew it for no reason.
            fill_folder(draft.path, version.path, draft.manifest_file.name)
            version.withdrawal_file.unlink()
        elif version.is_pulled:
            # This home has now built it too, so its manifest must name this home's raw parts and carry.
            version.carry_file.unlink(missing_ok=True)
            fill_folder(draft.path, version.path, draft.manifest_file.name)
        version.pull_file.unlink(missing_ok=True)
        settle_folder(draft.path, version.path)
        sync_files([version.path])
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)
    return version


def discard_damaged_shards(home: Home, listings: Sequence[StoredFile]) -> int:
    """Drop the cache entries whose shard has changed or gone since, so that the stage packs it again."""
    discarded = 0
    for listing in show_progress("Checking shards", listings, unit="shards"):
        [sha256] = pq.ParquetFile(listing.path).read(["sha256"])[0].to_pylist()
        if not (stored := home.shards.path(sha256)).is_file() or file_sha256(stored) != sha256:
            log.warning("The shard %s is missing or damaged; packing it again", stored)
            discard_entry(listing.path.parent)
            discarded += 1
    return discarded


def _write_table(
    draft: Version, table: Table, rows: Rows, changes: ChangeSet | None
) -> tuple[int, RowDigest]:
    digest, read = RowDigest(), chunks(rows)
    if changes and table in MERGED_TABLES:
        read = changes.merge(table, read)
    checked: Iterator[pa.Table] = (digest.add(table.conform(chunk)) for chunk in ahead(read))
    if table == RECIPES:
        checked = write_texts(draft, checked)
    return table.write(draft.table_file(table), ahead(checked)), digest


def _checksums(draft: Version, shards: Sequence[Shard]) -> dict[str, str]:
    checksums = {f"shards/{shard.file}": shard.sha256 for shard in shards}
    for path in draft.path.rglob("*.*"):
        if (name := path.relative_to(draft.path).as_posix()) not in checksums:
            checksums[name] = file_sha256(path)
    return dict(sorted(checksums.items()))


def _write_shards(
    home: Home, database: Database, files: TableFiles, draft: Version, version: Version
) -> list[Shard]:
    for table in (VOCABULARY, MERGES, LABELS, SHARDS):
        read_files(database, table, files[table]).create_view(table.name)
    shards = [Shard(*row) for row in database.sql("FROM shards ORDER BY file").fetchall()]
    labels = database.sql("""
        SELECT phrase, list(label ORDER BY rank) FROM labels SEMI JOIN vocabulary ON label = vocabulary.name
        GROUP BY phrase ORDER BY phrase
    """).fetchall()
    names = database.sql("SELECT name FROM vocabulary ORDER BY id").fetchall()
    # Other words for a label: what the stages merged into it, leaving out whole phrases with their notes.
    aliases = database.sql("""
        WITH RECURSIVE renames AS (
            SELECT DISTINCT from_name, to_name FROM merges WHERE stage NOT IN ('compounds', 'nouns')
        ), reached (name, alias) AS (
            SELECT name, name FROM vocabulary
            UNION
            SELECT name, from_name FROM reached JOIN renames ON to_name = alias
            WHERE from_name NOT IN (SELECT name FROM vocabulary)
        )
        SELECT name, list_sort(list(alias)) FROM reached WHERE alias != name GROUP BY name ORDER BY name
    """).fetchall()
    vocabulary = [name for (name,) in names]
    texts = list_texts(draft)
    ShardFolder(
        draft.shards, version.id, shards, vocabulary, dict(aliases), dict(labels), texts
    ).write_index()
    for shard in shards:
        _share(home.shards.path(shard.sha256), draft.shards / shard.file)
    return shards


def _share(stored: Path, target: Path) -> None:
    """A hard link where the file system has them, so that versions share unchanged shards."""
    if not stored.is_file():
        raise RezeptwerkError(
            f"The shard {stored} is missing. Delete the home's cache folder and build again."
        )
    try:
        os.link(stored, target)
    except OSError:
        shutil.copyfile(stored, target)
