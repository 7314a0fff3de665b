"""The stage cache: the output of each step, under a key made of all that it depends on."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import (
    atomic_file,
    atomic_folder,
    file_sha256,
    fill_folder,
    is_intact,
    read_document,
    write_document,
)
from rezeptwerk.schemas.table import Table
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import chunks
from rezeptwerk.warehouse.storage.leftovers import delete
from rezeptwerk.warehouse.versions.links import link_or_copy

CACHE_FORMAT = 1
ENTRY_FILE = re.compile(r"entry\.json|\w+-\d+\.parquet")

Rows: TypeAlias = pa.Table | duckdb.DuckDBPyRelation | list[duckdb.DuckDBPyRelation]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredFile:
    path: Path
    sha256: str
    raw_part: str | None = None
    """The checksum of the raw file that it was made from, if that was the only one."""


@dataclass(frozen=True)
class CacheEntry:
    """The output of one call of a step."""

    files: dict[str, list[StoredFile]]
    """By the name of their table."""
    facts: dict[str, Any]
    traced_by: dict[str, str | None]
    """By the name of each table, what it declares as `Table.traced_by`."""
    raw_part: str | None

    def values(self, table: Table, column: str) -> set[Any]:
        return _values(self.files.get(table.name, []), column)

    def may_hold(self, traces: Mapping[str, Set[Any]], clean_parts: Set[str]) -> bool:
        """Tell whether it may hold anything of some recipes.

        `traces` has their values in each trace column, and `clean_parts` the raw files that lack them.
        """
        if self.raw_part:
            return self.raw_part not in clean_parts
        for table, files in self.files.items():
            column = self.traced_by.get(table)
            if column is None or not traces[column].isdisjoint(_values(files, column)):
                return True
        return False


def _values(files: list[StoredFile], column: str) -> set[Any]:
    return {value for file in files for value in pq.ParquetFile(file.path).read([column])[0].to_pylist()}


class StageCache:
    def __init__(self, home: Home) -> None:
        self._root = home.cache / "stages"
        self._builds = home.cache / "builds"
        self._asked_for: set[str] = set()

    def get(self, step: str, key: str) -> CacheEntry | None:
        """Return the stored output, if it is there and intact. A damaged one is thrown away."""
        self._asked_for.add(f"{step}/{key}")
        folder = self._root / step / key
        if not _is_entry(folder):
            return None
        try:
            # The folder's time tells `gc` that a build is under way, also between two of its processes.
            os.utime(folder)
            if not damaged_files(folder):
                return read_entry(folder)
        except (RezeptwerkError, OSError):
            pass
        log.warning("The cache entry %s is damaged; computing it again", folder)
        discard_entry(folder)
        return None

    def put(
        self,
        step: str,
        key: str,
        tables: Mapping[Table, Rows | StoredFile],
        facts: Mapping[str, Any],
        raw_part: str | None = None,
    ) -> CacheEntry:
        folder = self._root / step / key
        with atomic_folder(folder) as scratch:
            checksums: dict[str, dict[str, str]] = {table.name: {} for table in tables}
            for table, rows in tables.items():
                if isinstance(rows, StoredFile):
                    link_or_copy(rows.path, scratch / f"{table.name}-0.parquet")
                    checksums[table.name][f"{table.name}-0.parquet"] = rows.sha256
                    continue
                for number, partition in enumerate(_partitions(table, rows)):
                    path = scratch / f"{table.name}-{number}.parquet"
                    table.without_docs().write(
                        path, [partition] if isinstance(partition, pa.Table) else chunks(partition)
                    )
                    checksums[table.name][path.name] = file_sha256(path)
            if any(table.partition_by for table in tables):
                _share_with_last_entry(scratch, checksums)
            traced_by = {table.name: table.traced_by for table in tables}
            entry = {"tables": checksums, "facts": facts, "traced_by": traced_by, "raw_part": raw_part}
            write_document(scratch / "entry.json", entry, format_version=CACHE_FORMAT)
            if folder.is_dir() and not _is_entry(folder):
                fill_folder(scratch, folder, "entry.json")
        return read_entry(folder)

    def remember(self, version_id: str) -> None:
        """Note that the entries asked for so far made this version, so that `gc` keeps them."""
        record = {"entries": sorted(self._asked_for)}
        write_document(self.record_of(version_id), record, format_version=CACHE_FORMAT)

    def record_of(self, version_id: str) -> Path:
        return self._builds / f"{version_id}.json"

    def records(self) -> list[Path]:
        """List the builds' records of their entries, oldest first."""
        return sorted(self._builds.glob("[0-9a-f]" * 12 + ".json"), key=lambda path: path.stat().st_mtime)

    def remembered(self, record: Path) -> set[Path]:
        return {self._root / name for name in read_document(record, format_version=CACHE_FORMAT)["entries"]}

    def folders(self) -> list[Path]:
        return sorted(filter(_is_entry, self._root.glob("*/" + "[0-9a-f]" * 32)))


def _is_entry(folder: Path) -> bool:
    return any(ENTRY_FILE.fullmatch(path.name) for path in folder.glob("*"))


def entry_files(folder: Path) -> list[Path]:
    """List what to delete of an entry: its folder, unless someone else has put a file there."""
    own = {path for path in folder.glob("*") if ENTRY_FILE.fullmatch(path.name)}
    return [folder] if own == set(folder.glob("*")) else sorted(own)


def discard_entry(folder: Path) -> None:
    for path in entry_files(folder):
        delete(path)


def damaged_files(folder: Path) -> list[Path]:
    index = folder / "entry.json"
    if not index.is_file() or not is_intact(index):
        return [index]
    files = [file for files in read_entry(folder).files.values() for file in files]
    return [file.path for file in files if not file.path.is_file() or file_sha256(file.path) != file.sha256]


def read_entry(folder: Path) -> CacheEntry:
    entry = read_document(folder / "entry.json", format_version=CACHE_FORMAT)
    files = {
        table: [
            StoredFile(folder / name, sha256, entry.get("raw_part")) for name, sha256 in checksums.items()
        ]
        for table, checksums in entry["tables"].items()
    }
    return CacheEntry(files, entry["facts"], entry.get("traced_by", {}), entry.get("raw_part"))


def _share_with_last_entry(scratch: Path, checksums: Mapping[str, Mapping[str, str]]) -> None:
    """Replace each partition that the step's last run also has with a hard link, to save disk space."""
    with suppress(OSError, RezeptwerkError, ValueError, KeyError):
        last = read_entry(max(scratch.parent.glob("[!.]*"), key=lambda folder: folder.stat().st_mtime))
        twins = {file.sha256: file.path for files in last.files.values() for file in files}
        for name, sha256 in chain.from_iterable(files.items() for files in checksums.values()):
            if sha256 in twins and file_sha256(twins[sha256]) == sha256:
                with atomic_file(scratch / name, sync=False) as link:
                    link.hardlink_to(twins[sha256])


def _partitions(table: Table, rows: Rows) -> Iterator[Rows]:
    """Cut the rows into partitions, each sorted and in one piece, so that equal rows give equal files."""
    if table.partition_by is None:
        yield rows
        return
    assert not isinstance(rows, list)
    held: list[pa.Table] = []
    for chunk in chunks(rows.order(", ".join([table.partition_by, *table.key]))):
        values = chunk[table.partition_by]
        start = 0
        for run in values.value_counts().to_pylist():
            if held and held[0][table.partition_by][0].as_py() != run["values"]:
                yield pa.concat_tables(held).combine_chunks()
                held = []
            held.append(chunk.slice(start, run["counts"]))
            start += run["counts"]
    if held:
        yield pa.concat_tables(held).combine_chunks()
