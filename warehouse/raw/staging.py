"""Buffers the rows of a crawl or an import in Parquet files of a scratch folder, until they are committed."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.common.files import json_sha256
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.schemas.table import Column
from rezeptwerk.schemas.tables import FLAG, RAW_RECIPES
from rezeptwerk.warehouse.storage.database import Database, chunks, read_files

ROWS_PER_PART = 5000
LONE_SURROGATE = re.compile("[\ud800-\udfff]")

# While a row is staged, `part` is its number in the order of arrival.
STAGED = replace(
    RAW_RECIPES,
    name="staged",
    columns=(*RAW_RECIPES.columns, Column("is_id_certain", FLAG, "A portal gave the id to this very page.")),
    key=("part",),
)


class Staging:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._rows: list[dict[str, Any]] = []
        self._files: list[Path] = []
        self._names = count()
        self._ranges: dict[Path, tuple[int, int]] = {}
        # Compressing a file needs no Python, so it runs beside the reading of the next rows.
        self._writer = ThreadPoolExecutor(1)
        self._last_write: Future[int] | None = None

    def __bool__(self) -> bool:
        return bool(self._rows or self._files)

    def close(self) -> None:
        self._writer.shutdown()

    def add(self, row: dict[str, Any], number: int, *, is_id_certain: bool) -> None:
        """Take a row that `storable_row` has made."""
        self._rows.append(staged_row(row, number, is_id_certain=is_id_certain))
        if len(self._rows) >= ROWS_PER_PART:
            self._write()

    def new_path(self) -> Path:
        return self.folder / f"{next(self._names)}.parquet"

    def add_file(self, path: Path) -> None:
        self._files.append(path)

    def files_with(self, first: int, last: int) -> list[Path]:
        """List the files that may have a row with a number in this range."""
        for path in set(self._files) - self._ranges.keys():
            numbers = pq.ParquetFile(path).read(["part"])["part"].to_pylist()
            self._ranges[path] = min(numbers, default=0), max(numbers, default=-1)
        return [
            path for path in self._files if self._ranges[path][0] <= last and first <= self._ranges[path][1]
        ]

    def define_view(self, database: Database) -> None:
        """Define the view `staged`, with all rows so far."""
        self._write()
        self._finish_writing()
        read_files(database, STAGED, self._files).create_view("staged")

    def rename(self, database: Database, new_ids: Mapping[int, str]) -> None:
        """Give the rows of `staged` with these numbers other ids. Their content hashes cover the id."""
        if not new_ids:
            return
        database.register("numbers", pa.table({"part": list(new_ids)}))
        before = [*self._files]
        for number, recipe in recipes_in(database, "FROM staged SEMI JOIN numbers USING (part)"):
            renamed = replace(recipe, source_id=new_ids[number].partition(":")[2])
            self.add(storable_row(renamed), number, is_id_certain=True)
        self._write()
        self._finish_writing()
        read_files(database, STAGED, before).create_view("proposed")
        read_files(database, STAGED, self._files[len(before) :]).create_view("rewritten")
        database.execute(
            "CREATE OR REPLACE VIEW staged AS FROM proposed ANTI JOIN rewritten USING (part) "
            "UNION ALL FROM rewritten"
        )

    def clear(self) -> None:
        while self._files:
            self._files.pop().unlink()

    def _write(self) -> None:
        if not self._rows:
            return
        path, rows = self.new_path(), STAGED.from_rows(self._rows)
        self._finish_writing()
        self._last_write = self._writer.submit(STAGED.write, path, [rows])
        self._files.append(path)
        self._rows.clear()

    def _finish_writing(self) -> None:
        """Wait for the last write, and raise its error if it failed."""
        if self._last_write:
            self._last_write.result()


def recipes_in(database: Database, query: str) -> Iterator[tuple[int, RawRecipe]]:
    """Yield the staged rows that the query finds, each with its number."""
    for rows in chunks(database.sql(query)):
        yield from ((row["part"], RawRecipe.from_row(row)) for row in rows.to_pylist())


def staged_row(row: dict[str, Any], number: int, *, is_id_certain: bool) -> dict[str, Any]:
    """Add the content hash and the other columns of `STAGED` to a row that `storable_row` has made."""
    # Hashing only what is set keeps old hashes valid when a column is added.
    content = {name: value for name, value in row.items() if value or value == 0}
    if row["photos"]:
        # Portals change a photo's URL now and then, and that makes no new revision.
        content["photos"] = [photo["sha256"] or photo for photo in row["photos"]]
    content_hash = json_sha256(content)[:32]
    return {**row, "content_hash": content_hash, "batch": 0, "part": number, "is_id_certain": is_id_certain}


def storable_row(recipe: RawRecipe) -> dict[str, Any]:
    return _storable_fields({**vars(recipe), "recipe_id": recipe.recipe_id})


def _storable_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Give equal values one form, and replace lone surrogates, which JSON allows and UTF-8 does not."""
    for name, value in fields.items():
        if value is None:
            continue
        if isinstance(value, str):
            fields[name] = value if value.isascii() else _encodable(value)
        elif name == "photos":
            fields[name] = [_storable_fields({**vars(photo)}) for photo in value]
        elif isinstance(value, tuple | list):
            fields[name] = [text if not text or text.isascii() else _encodable(text) for text in value]
        elif isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            fields[name] = int(value)
    return fields


def _encodable(text: str) -> str:
    # Trying is ten times as fast as searching.
    try:
        text.encode()
    except UnicodeEncodeError:
        return LONE_SURROGATE.sub("\ufffd", text)
    return text
