"""Reads the raw store: numbered Parquet files, called parts, each brought by one crawl or import.

A recipe may have a row, or *revision*, in several parts. The one in the highest part that *counts* is its
latest. A part counts unless its batch is retracted.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import atomic_file, file_sha256, scratch_path
from rezeptwerk.schemas.tables import RAW_RECIPES
from rezeptwerk.warehouse.home import Folder, Home
from rezeptwerk.warehouse.raw.batches import BatchLog, BatchRecord, retracted_among
from rezeptwerk.warehouse.raw.tombstones import Tombstones, forget_command
from rezeptwerk.warehouse.storage.database import Database, read_files

PART_NAME = re.compile(r"(\d+)-batch(\d+)-([0-9a-f]{64})\.parquet")


@dataclass(frozen=True, order=True)
class Part:
    number: int
    batch: int
    sha256: str
    path: Path

    @property
    def is_intact(self) -> bool:
        return file_sha256(self.path) == self.sha256

    def verify(self) -> None:
        if not self.is_intact:
            raise RezeptwerkError(f"The raw file {self.path} is damaged. Restore it from a backup.")


def counting(parts: Iterable[Part], batches: Iterable[BatchRecord], retracted: Set[int]) -> list[Part]:
    """Return the parts that count while these batches are retracted."""
    needless = {
        int(number)
        for batch in batches
        for number, cause in batch.copies.items()
        if cause and cause not in retracted
    }
    return [part for part in parts if part.batch not in retracted and part.number not in needless]


def latest_among(revisions: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    newest = revisions.aggregate("recipe_id, max(part) AS part").set_alias("newest")
    return revisions.set_alias("revisions").join(newest, "recipe_id, part", how="semi")


@lru_cache(maxsize=10_000)
def _ids_in(path: Path, wanted: frozenset[str]) -> frozenset[str]:
    """Return the wanted ids that the part has. Its name holds its checksum, so the answer can be cached."""
    return wanted.intersection(pq.ParquetFile(path).read(["recipe_id"])[0].to_pylist())


class RawStore:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.parts_folder = home.root / Folder.RAW / "recipes"
        self.batches = BatchLog(home)

    def all_parts(self) -> list[Part]:
        """List the parts in the order of their arrival, including those of retracted batches."""
        found = ((PART_NAME.fullmatch(path.name), path) for path in self.parts_folder.glob("*.parquet"))
        return sorted(Part(int(name[1]), int(name[2]), name[3], path) for name, path in found if name)

    def parts(self, snapshot: int | None = None) -> list[Part]:
        """List the parts that count, up to the number `snapshot`. It fails during an unfinished `forget`."""
        self.require_erased()
        return [part for part in self.counting_parts() if snapshot is None or part.number <= snapshot]

    def counting_parts(self) -> list[Part]:
        """List the parts that count, even during an unfinished `forget`. Do not pass their texts on."""
        # The log is read first: a batch that is landing writes a part before it lists it.
        batches = self.batches.all()
        parts, retracted = self.all_parts(), retracted_among(batches)
        present = {part.number for part in parts}
        for batch in batches:
            if not batch.retracted and (lost := set(batch.parts) - present):
                raise RezeptwerkError(
                    f"The raw file {self.pattern(min(lost), batch.number)} is missing. Restore it from a "
                    f"backup, or go on without its batch: `rezeptwerk retract {batch.number}`."
                )
        return counting(parts, batches, retracted)

    def readable_parts(self) -> list[Part]:
        """List the parts that count, and the others unless they are damaged."""
        parts = set(self.parts())
        return [part for part in self.all_parts() if part in parts or part.is_intact]

    def require_erased(self) -> None:
        """Raise if a `forget` is unfinished, or a backup brought back a forgotten recipe or an old part."""
        Tombstones(self.home).require_finished()
        parts = self.all_parts()
        if holders := self.holders(parts, Tombstones(self.home).recipe_ids()):
            raise RezeptwerkError(
                f"The raw file {min(holders).path} holds a forgotten recipe, as when one backup is laid "
                f"over another. Erase it again: `{forget_command(set().union(*holders.values()))}`."
            )
        for first, second in pairwise(parts):
            if first.number == second.number:
                raise RezeptwerkError(
                    f"{first.path} and {second.path.name} are the same raw part. Restore the home from one "
                    "backup, into an empty folder."
                )

    def holders(self, parts: Iterable[Part], recipe_ids: Collection[str]) -> dict[Part, frozenset[str]]:
        """Find the parts that have a row of these recipes, each with the ids that it has."""
        found, wanted = {}, frozenset(recipe_ids)
        for part in parts if wanted else ():
            # A damaged file is skipped here. The commands that need its rows report it.
            with suppress(OSError, ValueError, KeyError):
                found[part] = _ids_in(part.path, wanted)
        return {part: ids for part, ids in found.items() if ids}

    def parts_of(self, manifest: Mapping[str, Any]) -> list[Part]:
        """List the parts that a version was built from, whatever was retracted since."""
        wanted = [self.part(p["part"], p["batch"], p["sha256"]) for p in manifest["inputs"]["parts"]]
        if lost := [part.path for part in wanted if not part.path.is_file()]:
            raise RezeptwerkError(
                f"The raw file {lost[0]} is missing. Restore it from a backup, or, if version "
                f"{manifest['id']} was pulled, do this in the home that built it."
            )
        return wanted

    def part(self, number: int, batch: int, sha256: str) -> Part:
        return Part(
            number, batch, sha256, self.parts_folder / f"{number:08}-batch{batch:06}-{sha256}.parquet"
        )

    def pattern(self, number: int, batch: int) -> Path:
        """Return the path of a part whose checksum is not known, with `*` in its place."""
        return self.part(number, batch, "*").path

    def snapshot(self) -> int:
        """Return the highest part number that was ever given out."""
        listed = [
            number for batch in self.batches.all() for number in (*batch.parts, *map(int, batch.copies))
        ]
        return max([*listed, *(part.number for part in self.all_parts())], default=0)

    def revisions(self, database: Database, parts: Sequence[Part]) -> duckdb.DuckDBPyRelation:
        return read_files(database, RAW_RECIPES, [part.path for part in parts])

    def latest(self, database: Database, parts: Sequence[Part] | None = None) -> duckdb.DuckDBPyRelation:
        """Select the latest revision of every recipe in these parts, by default in those that count."""
        return latest_among(self.revisions(database, self.parts() if parts is None else parts))

    def photos(self, database: Database, parts: Sequence[Part] | None = None) -> set[str]:
        """Return the checksums of the photos in these parts, by default in all."""
        revisions = self.revisions(database, self.all_parts() if parts is None else parts)
        photos = revisions.select("unnest(photos).sha256 AS sha256")
        return {sha256 for (sha256,) in photos.filter("sha256 IS NOT NULL").distinct().fetchall()}

    def write_part(self, number: int, batch: int, rows: pa.Table) -> Part:
        written = scratch_path(self.pattern(number, batch))
        try:
            RAW_RECIPES.write(written, [rows])
            part = self.part(number, batch, file_sha256(written))
            with atomic_file(part.path) as scratch:
                written.replace(scratch)
        finally:
            written.unlink(missing_ok=True)
        return part

    def append(self, batch: int, rows: pa.Table, number: int | None = None) -> None:
        """Store the rows as the batch's next part. The caller holds the `raw` lock."""
        number = number or self.snapshot() + 1
        for column, value in (("batch", batch), ("part", number)):
            rows = rows.drop_columns(column).append_column(column, pa.repeat(value, rows.num_rows))
        self.write_part(number, batch, rows)
        self.batches.add_part(batch, number)
