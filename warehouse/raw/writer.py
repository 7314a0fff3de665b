"""Writes the recipes of one crawl or import to the raw store, as a batch."""

import hashlib
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.common.files import atomic_file, file_sha256, sync_files, timestamp
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.batches import retracted_among
from rezeptwerk.warehouse.raw.deliveries import REPEATS, define_deliveries, is_delivered_already
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.identity import identify_rows
from rezeptwerk.warehouse.raw.staging import ROWS_PER_PART, STAGED, Staging, recipes_in, storable_row
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstones, fingerprints, name_mark
from rezeptwerk.warehouse.storage.database import Database, chunks, connect, prefetch, read_files, records

FORGOTTEN_PHOTO = "the photo of a forgotten recipe"
# What DuckDB may hold. Only ids and hashes grow with a batch, and most of those can spill to the disk.
MIN_MEMORY_BYTES, BYTES_PER_ROW = 400_000_000, 90
ROWS_PER_SORT = 8 * ROWS_PER_PART


@dataclass(frozen=True)
class Superseded:
    """A row that differs from a later one of the same recipe. The numbers are those of `add`."""

    number: int
    later_number: int
    recipe: RawRecipe


@contextmanager
def open_batch(home: Home, kind: str, origins: Sequence[str]) -> Iterator["BatchWriter"]:
    """Open a batch for one crawl or import of these URLs or files. It commits unless the block raises."""
    home.create()
    staging = home.scratch / f"rezeptwerk-{uuid.uuid4().hex}"
    with home.shared_lock("landing"):
        staging.mkdir(parents=True)
        try:
            with closing(BatchWriter(RawStore(home), staging, kind, origins)) as batch:
                yield batch
                batch.commit()
                batch.delete_forgotten_photos()
        finally:
            shutil.rmtree(staging, ignore_errors=True)


class BatchWriter:
    """Collects recipes and commits them. The batch gets its number only once it has something to store."""

    def __init__(self, store: RawStore, staging: Path, kind: str, origins: Sequence[str]) -> None:
        self.number: int | None = None
        self.offered = 0
        self.forgotten = 0
        self.recipes = 0
        """The number of distinct recipes among the rows that are not forgotten."""
        self.stored = 0
        self.reserved = 0
        self.renamed = 0
        """The number of recipes that got a new id, since an unrelated recipe has the one they proposed."""
        self.on_superseded: Callable[[Superseded], object] = id
        self.known_forgotten = Forgotten(Tombstones(store.home).known())
        self._store = store
        self._staging = Staging(staging)
        self._kind, self._origins, self._started = kind, list(origins), timestamp()
        self._repeats: list[Path] = []

    def close(self) -> None:
        self._staging.close()

    def store_photo(self, content: bytes) -> str:
        """Store a photo, unless it is a forgotten recipe's, and return its checksum."""
        if (
            self.known_forgotten.photos
            and (sha256 := hashlib.sha256(content).hexdigest()) in self.known_forgotten.photos
        ):
            return sha256
        return self._store.home.photos.put(content)

    def add(self, recipe: RawRecipe, *, is_id_certain: bool = True, number: int | None = None) -> None:
        """Stage a recipe for the next commit. Of several rows of one recipe, the highest `number` counts,
        which by default is that of the last.

        Unless its id is certain, as a portal's is, a row revises only a recipe that it resembles.
        """
        row = storable_row(recipe)
        self.offered += 1
        if self._is_forgotten(row, is_id_certain):
            self.forgotten += 1
            self.known_forgotten.learn(row)
            return
        for photo in row["photos"]:
            if photo["sha256"] in self.known_forgotten.photos:
                photo |= {"sha256": None, "error": FORGOTTEN_PHOTO}
        self._staging.add(row, self.offered - 1 if number is None else number, is_id_certain=is_id_certain)

    def staging_path(self) -> Path:
        """Name a file to which another process may write rows of `STAGED`, for `add_staged`."""
        return self._staging.new_path()

    def add_staged(self, path: Path, recipes: int) -> None:
        """Stage the recipes in a file. They are not compared with the forgotten ones."""
        self.offered += recipes
        self._staging.add_file(path)

    def preview(self) -> Iterator[RawRecipe]:
        """Yield the recipes that a commit would offer to the store, with the ids that it would give them."""
        with connect(self._staging.folder) as database:
            self._identify(database)
            last = "FROM staged SEMI JOIN last USING (part) ORDER BY part"
            yield from (recipe for _, recipe in recipes_in(database, last))

    def commit(self) -> None:
        """Durably store what was added, leaving out what equals its recipe's latest revision."""
        if not self._staging:
            return
        home = self._store.home
        with home.lock("raw"), connect(home.scratch) as database:
            self._identify(database)
            self._store.latest(database).create_view("latest")
            if self._kind == "import":
                # An import must not bring back a recipe that its site has reserved against training, since
                # the file may be older than the reservation. Only a crawl can show that it was lifted.
                self.reserved += database.execute(
                    "DELETE FROM last WHERE recipe_id IN (SELECT recipe_id FROM latest WHERE reserved)"
                ).fetchall()[0][0]
            database.execute("""
                CREATE TABLE offered AS SELECT last.*, latest.part AS equal_part
                FROM last LEFT JOIN latest USING (recipe_id, content_hash)
            """)
            self._stage_repeats(database)
            for rows in prefetch(_changed_rows(database, self._staging)):
                self._append(rows)
            if self.number or self._deserves_a_batch(database):
                self._store_repeats()
        self._staging.clear()

    def _identify(self, database: Database) -> None:
        """Define `staged` with the final ids, and `last`, which names the row that counts for each."""
        store = self._store
        _use_little_memory(database, self.offered + ROWS_PER_PART * len(store.all_parts()))
        self._staging.define_view(database)
        if database.sql("FROM staged WHERE NOT is_id_certain LIMIT 1").fetchall():
            store.revisions(database, store.readable_parts()).create_view("revisions")
            counting = [part.number for part in store.counting_parts()]
            new_ids = identify_rows(database, counting, self.known_forgotten.recipe_ids)
            self._staging.rename(database, new_ids)
            self.renamed += len({new_id for new_id in new_ids.values() if "~" in new_id})
        database.execute("""
            CREATE TABLE last AS
            SELECT recipe_id, max(part) AS part, arg_max(content_hash, part) AS content_hash
            FROM staged GROUP BY ALL;

            CREATE TABLE superseded AS SELECT staged.part, last.part AS later
            FROM staged JOIN last USING (recipe_id) WHERE staged.content_hash != last.content_hash
        """)
        self.recipes += len(database.table("last"))
        if later := dict(database.table("superseded").fetchall()):
            rows = "FROM staged SEMI JOIN superseded USING (part) ORDER BY part"
            for number, recipe in recipes_in(database, rows):
                self.on_superseded(Superseded(number, later[number], recipe))

    def _stage_repeats(self, database: Database) -> None:
        """List the unchanged rows in a scratch file, until the batch has a number to store them under."""
        path = self._staging.folder / f"repeats-{len(self._repeats)}.parquet"
        repeats = database.sql(f"""
            SELECT recipe_id, equal_part AS part, {self._store.snapshot()}::BIGINT AS snapshot FROM offered
            WHERE equal_part IS NOT NULL ORDER BY recipe_id
        """)
        if REPEATS.write(path, chunks(repeats)):
            self._repeats.append(path)

    def _deserves_a_batch(self, database: Database) -> bool:
        """Tell whether rows that brought nothing new must still be recorded as a batch.

        An import must, so that its rows stay if the batch that first brought them is retracted, as when a
        bad dump is imported again without its bad rows. A crawl need not: after a retraction the next one
        fetches those pages again.
        """
        if self._kind != "import":
            return False
        batches = self._store.batches.all()
        define_deliveries(database, self._store, batches, self._store.readable_parts())
        return not is_delivered_already(database, retracted_among(batches), len(database.table("offered")))

    def _store_repeats(self) -> None:
        number, batches = self._take_number(), self._store.batches
        for path in self._repeats:
            sha256 = file_sha256(path)
            with atomic_file(batches.repeats_file(number, sha256)) as scratch:
                scratch.write_bytes(path.read_bytes())
            batches.add_repeats(number, sha256)
        self._repeats.clear()

    def delete_forgotten_photos(self) -> None:
        """Delete the forgotten photos that a caller has stored without `store_photo`."""
        home = self._store.home
        if returned := {
            sha256 for sha256 in self.known_forgotten.photos if home.photos.path(sha256).exists()
        }:
            with connect(home.scratch) as database:
                for sha256 in returned - self._store.photos(database):
                    home.photos.path(sha256).unlink(missing_ok=True)

    def is_forgotten(self, recipe: RawRecipe, *, is_id_certain: bool = True) -> bool:
        return bool(self.known_forgotten.recipe_ids) and self._is_forgotten(
            storable_row(recipe), is_id_certain
        )

    def _is_forgotten(self, row: Mapping[str, Any], is_id_certain: bool) -> bool:
        if not self.known_forgotten.recipe_ids:
            return False
        if row["recipe_id"] in self.known_forgotten.recipe_ids and is_id_certain:
            return True
        if self.known_forgotten.is_revised_in(row):
            return True
        # Under another id it is the same recipe, unless its source has a copy that the user kept.
        marks = self.known_forgotten.fingerprints.intersection(fingerprints(row))
        if marks and not marks <= self._kept_fingerprints(row["source"], row["title"]):
            return True
        return self.known_forgotten.is_copied_in(row["instructions"])

    def _kept_fingerprints(self, source: str, title: str) -> set[str]:
        """Return the fingerprints of the source's stored recipes of this title."""
        if hash((source, name_mark(title))) not in self._kept_titles:
            return set()
        with connect(self._staging.folder) as database:
            self._store.revisions(database, self._store.readable_parts()).create_view("revisions")
            query = "FROM revisions WHERE source = ? AND lower(title) = lower(?)"
            return {mark for row in records(database, query, source, title) for mark in fingerprints(row)}

    @cached_property
    def _kept_titles(self) -> set[int]:
        with connect(self._staging.folder) as database:
            titles = self._store.revisions(database, self._store.readable_parts()).select("source, title")
            return {hash((source, name_mark(title))) for source, title in titles.distinct().fetchall()}

    def _take_number(self) -> int:
        if self.number is None:
            # A part whose record is lost still holds its batch's number.
            highest = max((part.batch for part in self._store.all_parts()), default=0)
            self.number = self._store.batches.open(self._kind, self._origins, self._started, after=highest)
        return self.number

    def _append(self, rows: pa.Table) -> None:
        photos = pc.struct_field(pc.list_flatten(rows["photos"]), "sha256").drop_null().to_pylist()
        sync_files({path for path in map(self._store.home.photos.path, photos) if path.exists()})
        self._store.append(self._take_number(), rows)
        self.stored += rows.num_rows


def _use_little_memory(database: Database, rows: int) -> None:
    """Lower DuckDB's limits to what a commit needs, since it fills whatever memory it is given."""
    [(threads, limit)] = database.execute(
        "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
    ).fetchall()
    limit = min(limit, max(MIN_MEMORY_BYTES, BYTES_PER_ROW * rows))
    database.execute(f"SET threads = {min(threads, 2)}; SET memory_limit = '{limit}B'")


def _changed_rows(database: Database, staging: Staging) -> Iterator[pa.Table]:
    """Yield the new and changed rows, a part at a time. They are sorted in slices, which fit into memory."""
    database.execute(
        "CREATE TABLE changed AS SELECT part, recipe_id FROM offered WHERE equal_part IS NULL ORDER BY part"
    )
    numbers = database.sql("SELECT part FROM changed ORDER BY part").fetchnumpy()["part"]
    for start in range(0, len(numbers), ROWS_PER_SORT):
        first, last = numbers[start : start + ROWS_PER_SORT][[0, -1]]
        # A row that was renamed is in two files, and its id tells which counts.
        read_files(database, STAGED, staging.files_with(first, last)).create_view("nearby")
        rows = database.sql(f"""
            SELECT * EXCLUDE (is_id_certain) FROM nearby
            SEMI JOIN (FROM changed WHERE part BETWEEN {first} AND {last}) USING (part, recipe_id)
            ORDER BY recipe_id
        """)
        yield from (pa.Table.from_batches([batch]) for batch in rows.to_arrow_reader(ROWS_PER_PART))
