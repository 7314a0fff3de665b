"""Lands the recipes of one crawl or import as a batch."""

import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from rezeptwerk.schemas.files import atomic_file, file_sha256, json_sha256, sync_files, timestamp
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.schemas.tables import RAW_RECIPES
from rezeptwerk.warehouse.raw.batches import retracted_among
from rezeptwerk.warehouse.raw.deliveries import REPEATS, define_deliveries, is_delivered_already
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.tombstones import Tombstones, fingerprints, name_mark
from rezeptwerk.warehouse.storage.database import Database, ahead, chunks, connect, read_files, records

if TYPE_CHECKING:
    from rezeptwerk.warehouse.raw.store import RawStore

ROWS_PER_PART = 5000
FORGOTTEN_PHOTO = "the photo of a forgotten recipe"
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class BatchWriter:
    """Collects recipes. It takes a number only once it has something to store."""

    def __init__(self, store: "RawStore", staging: Path, kind: str, origins: Sequence[str]) -> None:
        self.number: int | None = None
        self.offered = 0
        self.stored = 0
        self.forgotten = 0
        self._store = store
        self._staging = staging
        self._description = (kind, list(origins), timestamp())
        self.known_forgotten = Forgotten(Tombstones(store.home).all())
        self._rows: dict[str, dict[str, Any]] = {}
        self._staged: list[Path] = []
        self._repeats: list[Path] = []
        # Compressing a staged file needs no Python, so it runs beside the reading of the next rows.
        self._stager = ThreadPoolExecutor(1)
        self._staging_last: Future[int] | None = None

    def close(self) -> None:
        self._stager.shutdown()

    def store_photo(self, content: bytes) -> str:
        """Its checksum. A forgotten photo is not written."""
        if (
            self.known_forgotten.photos
            and (sha256 := hashlib.sha256(content).hexdigest()) in self.known_forgotten.photos
        ):
            return sha256
        return self._store.home.photos.put(content)

    def add(self, recipe: RawRecipe) -> None:
        """Of several recipes with one id before a commit, the last one counts."""
        row = _storable(
            {**vars(recipe), "recipe_id": recipe.recipe_id, "photos": [*map(vars, recipe.photos)]}
        )
        self.offered += 1
        if self.is_forgotten(recipe):
            self.forgotten += 1
            self.known_forgotten.learn(row)
            return
        for photo in row["photos"]:
            if photo["sha256"] in self.known_forgotten.photos:
                photo |= {"sha256": None, "error": FORGOTTEN_PHOTO}
        # Hashing only what is set keeps old hashes valid when a column is added.
        content = {name: value for name, value in row.items() if value or value == 0}
        if row["photos"]:
            # Portals change a photo's URL now and then, and that makes no new revision.
            content["photos"] = [photo["sha256"] or photo for photo in row["photos"]]
        self._rows[row["recipe_id"]] = {**row, "content_hash": json_sha256(content)[:32]}
        if len(self._rows) >= ROWS_PER_PART:
            self._stage()

    def commit(self) -> None:
        """Durably store what was added, leaving out what equals its recipe's latest revision."""
        self._stage()
        self._finish_staging()
        if not self._staged:
            return
        home = self._store.home
        with home.lock("raw"), connect(home.scratch) as database:
            read_files(database, RAW_RECIPES, self._staged).create_view("staged")
            self._store.latest(database).create_view("latest")
            database.execute("""
                CREATE TABLE offered AS
                WITH last AS (
                    SELECT recipe_id, max(part) AS part, arg_max(content_hash, part) AS content_hash
                    FROM staged GROUP BY ALL
                )
                SELECT last.*, latest.part AS equal_part
                FROM last LEFT JOIN latest USING (recipe_id, content_hash)
            """)
            self._stage_repeats(database)
            changed = database.sql("""
                FROM staged SEMI JOIN (FROM offered WHERE equal_part IS NULL) USING (recipe_id, part)
                ORDER BY recipe_id
            """)
            batches = changed.to_arrow_reader(ROWS_PER_PART)
            for rows in ahead(pa.Table.from_batches([batch]) for batch in batches):
                self._append(rows)
            if self.number or self._is_a_delivery_of_its_own(database):
                self._store_repeats()
        while self._staged:
            self._staged.pop().unlink()

    def _stage_repeats(self, database: Database) -> None:
        """They wait until the batch has a number, which a crawl may take at a later commit."""
        path = self._staging / f"repeats-{len(self._repeats)}.parquet"
        repeats = database.sql(f"""
            SELECT recipe_id, equal_part AS part, {self._store.snapshot()}::BIGINT AS snapshot FROM offered
            WHERE equal_part IS NOT NULL ORDER BY recipe_id
        """)
        if REPEATS.write(path, chunks(repeats)):
            self._repeats.append(path)

    def _is_a_delivery_of_its_own(self, database: Database) -> bool:
        """An import that brings nothing new, such as a bad dump less its bad rows, must outlast a retraction.

        A crawl need not: after a retraction the next one fetches those pages again.
        """
        if self._description[0] != "import":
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
        """For callers that store a photo without `store_photo`."""
        home = self._store.home
        if returned := {
            sha256 for sha256 in self.known_forgotten.photos if home.photos.path(sha256).exists()
        }:
            with connect(home.scratch) as database:
                for sha256 in returned - self._store.photos(database):
                    home.photos.path(sha256).unlink(missing_ok=True)

    def is_forgotten(self, recipe: RawRecipe) -> bool:
        recipe_ids = self.known_forgotten.recipe_ids
        return bool(recipe_ids) and (
            _storable(recipe.recipe_id) in recipe_ids or self.has_forgotten_text(recipe)
        )

    def has_forgotten_text(self, recipe: RawRecipe) -> bool:
        """Under another id it is the same recipe, unless its source has a copy that the user kept."""
        if not self.known_forgotten.recipe_ids:
            return False
        row = _storable(vars(recipe))
        marks = self.known_forgotten.fingerprints.intersection(fingerprints(row))
        if marks and not marks <= self._kept_fingerprints(row["source"], row["title"]):
            return True
        return self.known_forgotten.is_copied_in(row["instructions"])

    def _kept_fingerprints(self, source: str, title: str) -> set[str]:
        if hash((source, name_mark(title))) not in self._kept_titles:
            return set()
        with connect(self._store.home.scratch) as database:
            self._store.revisions(database, self._store.readable_parts()).create_view("revisions")
            query = "FROM revisions WHERE source = ? AND lower(title) = lower(?)"
            return {mark for row in records(database, query, source, title) for mark in fingerprints(row)}

    @cached_property
    def _kept_titles(self) -> set[int]:
        with connect(self._store.home.scratch) as database:
            titles = self._store.revisions(database, self._store.readable_parts()).select("source, title")
            return {hash((source, name_mark(title))) for source, title in titles.distinct().fetchall()}

    def _stage(self) -> None:
        if not self._rows:
            return
        # While rows are staged, `part` tells the order in which they came.
        order = len(self._staged)
        path = self._staging / f"{order}.parquet"
        rows = RAW_RECIPES.from_rows({**row, "batch": 0, "part": order} for row in self._rows.values())
        self._finish_staging()
        self._staging_last = self._stager.submit(RAW_RECIPES.write, path, [rows])
        self._staged.append(path)
        self._rows.clear()

    def _finish_staging(self) -> None:
        """Raises what the last write raised."""
        if self._staging_last:
            self._staging_last.result()

    def _take_number(self) -> int:
        if self.number is None:
            # A part whose record is lost still holds its batch's number.
            highest = max((part.batch for part in self._store.all_parts()), default=0)
            self.number = self._store.batches.open(*self._description, after=highest)
        return self.number

    def _append(self, rows: pa.Table) -> None:
        photos = (photo["sha256"] for own in rows["photos"].to_pylist() for photo in own if photo["sha256"])
        sync_files({path for path in map(self._store.home.photos.path, photos) if path.exists()})
        self._store.append(self._take_number(), rows)
        self.stored += rows.num_rows


def _storable(value: Any) -> Any:
    """Equal values get one form. Half a surrogate pair, which JSON allows, has none in UTF-8."""
    if isinstance(value, str):
        return _encodable(value)
    if isinstance(value, dict):
        return {name: None if item is None else _storable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) if isinstance(item, str) else _storable(item) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value


def _encodable(text: str) -> str:
    # Trying is ten times as fast as searching.
    try:
        text.encode()
    except UnicodeEncodeError:
        return LONE_SURROGATE.sub("\ufffd", text)
    return text
