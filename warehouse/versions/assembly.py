"""Writes a version's folder."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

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
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import IMAGES, INGREDIENT_LINES, MERGES, RECIPES, VERSION_TABLES, VOCABULARY
from rezeptwerk.shards.folder import Shard
from rezeptwerk.shards.tables import LABELS, SHARDS
from rezeptwerk.shards.texts import write_texts
from rezeptwerk.shards.writing import write_index
from rezeptwerk.warehouse.cache.stages import Rows, StoredFile, discard_entry
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.rules import TABLE_RULES_READ, run_table_rule
from rezeptwerk.warehouse.storage.database import Database, chunks, connect, prefetch, read_files
from rezeptwerk.warehouse.versions.identity import version_id
from rezeptwerk.warehouse.versions.links import link_or_copy
from rezeptwerk.warehouse.versions.row_digest import RowDigest
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, Version, VersionStore

TableFiles = Mapping[Table, Sequence[Path]]

log = logging.getLogger(__name__)


def assemble(
    home: Home,
    joined: Mapping[Table, Rows],
    files: TableFiles,
    overrides: str,
    provenance: Mapping[str, Any],
) -> Version:
    """Write a version of the `joined` tables, which are sorted, the stages' files and the user's tables.

    It is written under a hidden name and then renamed. If a version with its id exists, that one stays.
    """
    folder = VersionStore(home).folder
    draft = Version(scratch_path(folder / "draft"))
    draft.path.mkdir()
    try:
        with connect(home.scratch) as database:
            counts, digests = {}, {}
            for table in VERSION_TABLES:
                if (rows := joined.get(table)) is None:
                    rows = read_files(database, table, files[table]).order(", ".join(table.key))
                counts[table.name], digests[table.name] = _write_table(draft, table, rows)
            written = {table: [draft.table_file(table)] for table in TABLE_RULES_READ}
            for name, rule in sorted(DataSettings.from_stored(provenance["settings"]).rules.tables.items()):
                table, own = run_table_rule(name, rule, written, home.scratch)
                counts[name], digests[name] = _write_table(
                    draft, table, database.from_arrow(own).order("ALL")
                )
            version = Version(folder / version_id(digests, provenance["settings"], provenance["overrides"]))
            shards = _write_shards(home, database, files, draft, version)
        if overrides:
            draft.overrides_file.write_text(overrides, encoding="utf-8")
        for carry in files[SPLIT_REGISTRY]:
            shutil.copyfile(carry, draft.registry_file)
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
            # This home has now built it too, so its manifest must name this home's raw parts and registry.
            version.registry_file.unlink(missing_ok=True)
            fill_folder(draft.path, version.path, draft.manifest_file.name)
        version.pull_file.unlink(missing_ok=True)
        settle_folder(draft.path, version.path)
        sync_files([version.path])
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)
    return version


def discard_damaged_shards(home: Home, listings: Sequence[StoredFile]) -> int:
    """Drop and count the cache entries whose shard is damaged or gone, so that it is packed again."""
    discarded = 0
    for listing in show_progress("Checking shards", listings, unit="shards"):
        [sha256] = pq.ParquetFile(listing.path).read(["sha256"])[0].to_pylist()
        if not (stored := home.shards.path(sha256)).is_file() or file_sha256(stored) != sha256:
            log.warning("The shard %s is missing or damaged; packing it again", stored)
            discard_entry(listing.path.parent)
            discarded += 1
    return discarded


def _write_table(draft: Version, table: Table, rows: Rows) -> tuple[int, str]:
    """Write a table, and return the number and the checksum of its rows."""
    digest, read = RowDigest(), iter([rows]) if isinstance(rows, pa.Table) else chunks(rows)
    hashed = (digest.add(table.conform(chunk)) for chunk in prefetch(read))
    return table.write(draft.table_file(table), prefetch(hashed)), digest.hexdigest()


def _checksums(draft: Version, shards: Sequence[Shard]) -> dict[str, str]:
    checksums = {f"shards/{shard.file}": shard.sha256 for shard in shards}
    for path in draft.path.rglob("*.*"):
        if (name := path.relative_to(draft.path).as_posix()) not in checksums:
            checksums[name] = file_sha256(path)
    return dict(sorted(checksums.items()))


def _write_shards(
    home: Home, database: Database, files: TableFiles, draft: Version, version: Version
) -> list[Shard]:
    """Fill the folder `shards`. The tar files are linked from the store, so that versions share them."""
    listed, vocabulary, labels, merges = (
        read_files(database, table, files[table]) for table in (SHARDS, VOCABULARY, LABELS, MERGES)
    )
    shards = [Shard(*row) for row in listed.order("file").fetchall()]
    draft.shards.mkdir()
    for shard in shards:
        link_or_copy(home.shards.path(shard.sha256), draft.shards / shard.file)
    texts = write_texts(draft.shards, *map(draft.table_file, (RECIPES, INGREDIENT_LINES, IMAGES)))
    write_index(draft.shards, version.id, shards, texts, vocabulary, labels, merges)
    return shards
