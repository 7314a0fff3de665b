"""Buffers the rows of a crawl or an import in Parquet files of a scratch folder, until they are committed."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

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
        # Compressing a file needs no Python, so it runs beside the reading of the next rows.
        self._writer = ThreadPoolExecutor(1)
        self._last_write: Future[int] | None = None

    def __bool__(self) -> bool:
        return bool(self._rows or self._files)

    def close(self) -> None:
        self._writer.shutdown()

    def add(self, row: dict[str, Any], number: int, *, is_id_certain: bool) -> None:
        """Take a row that `storable_row` has made."""
        # Hashing only what is set keeps old hashes valid when a column is added.
        content = {name: value for name, value in row.items() if value or value == 0}
        if row["photos"]:
            # Portals change a photo's URL now and then, and that makes no new revision.
            content["photos"] = [photo["sha256"] or photo for photo in row["photos"]]
        added = {"content_hash": json_sha256(content)[:32], "batch": 0, "part": number}
        self._rows.append({**row, **added, "is_id_certain": is_id_certain})
        if len(self._rows) >= ROWS_PER_PART:
            self._write()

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
        path, rows = self.folder / f"{len(self._files)}.parquet", STAGED.from_rows(self._rows)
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


def storable_row(recipe: RawRecipe) -> dict[str, Any]:
    fields = {**vars(recipe), "recipe_id": recipe.recipe_id, "photos": [*map(vars, recipe.photos)]}
    return dict(_storable(fields))


def _storable(value: Any) -> Any:
    """Give equal values one form, and replace lone surrogates, which JSON allows and UTF-8 does not."""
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
