"""Names a version by its content, and writes its folder."""

import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rezeptwerk.schemas.errors import RezeptwerkError
from rezeptwerk.schemas.files import atomic_folder, file_sha256, json_sha256, timestamp, write_document
from rezeptwerk.schemas.intermediate import SHARDS
from rezeptwerk.schemas.shards import Shard, ShardFolder
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import CARRY, VERSION_TABLES
from rezeptwerk.warehouse.engine import Database, chunks, connect, read_files
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions import VERSION_FORMAT, Version, VersionStore

ID_LENGTH = 12

TableFiles = Mapping[Table, Sequence[Path]]


def content_id(home: Home, files: TableFiles, choices: Mapping[str, Any]) -> str:
    """A hash of the rows and of the user's choices. Files, their order and their bytes play no part."""
    digests = {}
    with connect(home.scratch) as database:
        for table in VERSION_TABLES:
            read_files(database, table, files[table]).create_view("content")
            digest = hashlib.sha256()
            for chunk in chunks(database.sql("SELECT sha256(to_json(content)) FROM content ORDER BY ALL")):
                digest.update("".join(chunk.column(0).to_pylist()).encode())
            digests[table.name] = digest.hexdigest()
    return json_sha256({"rows": digests, **choices})[:ID_LENGTH]


def assemble(
    home: Home, version_id: str, files: TableFiles, overrides: str, provenance: Mapping[str, Any]
) -> Version:
    """Write the version, unless it exists."""
    version = Version(VersionStore(home).folder / version_id)
    if version.path.exists():
        return version
    with atomic_folder(version.path) as scratch, connect(home.scratch) as database:
        draft = Version(scratch)
        counts = {}
        for table in VERSION_TABLES:
            rows = read_files(database, table, files[table])
            rows.create_view(table.name)
            counts[table.name] = table.write(
                draft.table_file(table), chunks(rows.order(", ".join(table.key)))
            )
        shard_rows = read_files(database, SHARDS, files[SHARDS]).order("file").fetchall()
        shards = _write_shards(home, database, draft.shards, version_id, [Shard(*row) for row in shard_rows])
        if overrides:
            draft.overrides_file.write_text(overrides, encoding="utf-8")
        for carry in files[CARRY]:
            shutil.copyfile(carry, draft.carry_file)
        checksums = {f"shards/{shard.file}": shard.sha256 for shard in shards.shards}
        for path in scratch.rglob("*.*"):
            if (name := path.relative_to(scratch).as_posix()) not in checksums:
                checksums[name] = file_sha256(path)
        manifest = {
            "id": version_id,
            "created": timestamp(),
            "sample": home.is_sample,
            **provenance,
            "counts": counts,
            "checksums": dict(sorted(checksums.items())),
        }
        write_document(draft.manifest_file, manifest, format_version=VERSION_FORMAT)
    return version


def _write_shards(
    home: Home, database: Database, folder: Path, version_id: str, shards: list[Shard]
) -> ShardFolder:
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
    result = ShardFolder(folder, version_id, shards, [name for (name,) in names], dict(aliases))
    result.write_index()
    for shard in shards:
        _share(home.shards.path(shard.sha256), folder / shard.file)
    return result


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
