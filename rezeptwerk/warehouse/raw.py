"""The raw store: append-only Parquet parts, each brought by one numbered batch."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from rezeptwerk.schemas.errors import RezeptwerkError
from rezeptwerk.schemas.files import atomic_file, file_sha256, json_sha256, timestamp, write_document
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.schemas.tables import RAW_RECIPES
from rezeptwerk.warehouse.engine import Database, connect, read_files
from rezeptwerk.warehouse.home import Home

BATCH_FORMAT = 1
ROWS_PER_PART = 5000
PART_NAME = re.compile(r"(\d+)-batch(\d+)-([0-9a-f]{64})\.parquet")
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, order=True)
class Part:
    number: int
    batch: int
    sha256: str
    path: Path

    def verify(self) -> None:
        if file_sha256(self.path) != self.sha256:
            raise RezeptwerkError(f"The raw file {self.path} is damaged. Restore it from a backup.")


class RawStore:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.parts_folder = home.root / "raw" / "recipes"
        self.batches_folder = home.root / "raw" / "batches"

    def parts(self, snapshot: int | None = None) -> list[Part]:
        """The parts in the order of their arrival. A snapshot is the number of the last one to take."""
        found = ((PART_NAME.fullmatch(path.name), path) for path in self.parts_folder.glob("*.parquet"))
        parts = sorted(Part(int(name[1]), int(name[2]), name[3], path) for name, path in found if name)
        return [part for part in parts if snapshot is None or part.number <= snapshot]

    def snapshot(self) -> int:
        return max((part.number for part in self.parts()), default=0)

    def latest(self, database: Database) -> duckdb.DuckDBPyRelation:
        """The latest revision of every recipe."""
        revisions = read_files(database, RAW_RECIPES, [part.path for part in self.parts()])
        newest = revisions.aggregate("recipe_id, max(part) AS part").set_alias("newest")
        return revisions.set_alias("revisions").join(newest, "recipe_id, part", how="semi")

    @contextmanager
    def batch(self, kind: str, origins: Sequence[str]) -> Iterator["Batch"]:
        """One crawl or import, of these files or URLs. It commits when the block ends without an error."""
        self.home.create()
        self.home.scratch.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.home.scratch) as staging:
            batch = Batch(self, Path(staging), {"kind": kind, "origins": list(origins)})
            yield batch
            batch.commit()


class Batch:
    """Collects recipes. It takes a number only once it has something new to store."""

    def __init__(self, store: RawStore, staging: Path, description: dict[str, Any]) -> None:
        self.number: int | None = None
        self.offered = 0
        self.stored = 0
        self._store = store
        self._staging = staging
        self._description = {**description, "started": timestamp()}
        self._rows: dict[str, dict[str, Any]] = {}
        self._staged: list[Path] = []

    def add(self, recipe: RawRecipe) -> None:
        """Of several recipes with one id before a commit, the last one counts."""
        row = _storable(
            {**vars(recipe), "recipe_id": recipe.recipe_id, "photos": [*map(vars, recipe.photos)]}
        )
        # Hashing only what is set keeps old hashes valid when a column is added.
        content = {name: value for name, value in row.items() if value not in (None, [], "")}
        self._rows[row["recipe_id"]] = {**row, "content_hash": json_sha256(content)[:32]}
        self.offered += 1
        if len(self._rows) >= ROWS_PER_PART:
            self._stage()

    def commit(self) -> None:
        """Durably store what was added, leaving out what equals its recipe's latest revision."""
        self._stage()
        if not self._staged:
            return
        home = self._store.home
        with home.lock("raw"), connect(home.scratch) as database:
            read_files(database, RAW_RECIPES, self._staged).create_view("staged")
            self._store.latest(database).create_view("latest")
            changed = database.sql("""
                FROM staged
                SEMI JOIN (SELECT recipe_id, max(part) AS part FROM staged GROUP BY ALL)
                    USING (recipe_id, part)
                ANTI JOIN latest USING (recipe_id, content_hash)
                ORDER BY recipe_id
            """)
            for rows in changed.to_arrow_reader(ROWS_PER_PART):
                self._append(pa.Table.from_batches([rows]))
        while self._staged:
            self._staged.pop().unlink()

    def _stage(self) -> None:
        if not self._rows:
            return
        # While rows are staged, `part` tells the order in which they came.
        order = len(self._staged)
        path = self._staging / f"{order}.parquet"
        rows = ({**row, "batch": 0, "part": order} for row in self._rows.values())
        RAW_RECIPES.write(path, [RAW_RECIPES.from_rows(rows)])
        self._staged.append(path)
        self._rows.clear()

    def _append(self, rows: pa.Table) -> None:
        if self.number is None:
            taken = (int(path.stem) for path in self._store.batches_folder.glob("[0-9]*.json"))
            self.number = max(taken, default=0) + 1
            path = self._store.batches_folder / f"{self.number:06}.json"
            write_document(path, self._description, format_version=BATCH_FORMAT)
        part = self._store.snapshot() + 1
        for column, value in (("batch", self.number), ("part", part)):
            rows = rows.drop_columns(column).append_column(column, pa.repeat(value, rows.num_rows))
        written = self._staging / "part.parquet"
        RAW_RECIPES.write(written, [rows])
        name = f"{part:08}-batch{self.number:06}-{file_sha256(written)}.parquet"
        with atomic_file(self._store.parts_folder / name) as scratch:
            scratch.write_bytes(written.read_bytes())
        self.stored += rows.num_rows


def _storable(value: Any) -> Any:
    """Equal values get one form. Half a surrogate pair, which JSON allows, has none in UTF-8."""
    if isinstance(value, str):
        return LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {name: _storable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value
