"""Tells from a version's tables alone which recipes it holds."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pyarrow.parquet as pq

from rezeptwerk.schemas.tables import RECIPES, REJECTS
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.tombstones import Tombstone
from rezeptwerk.warehouse.versions.store import Version

# Every recipe that any table of a version names is in one of these.
MEMBER_TABLES = (RECIPES, REJECTS)


def recipes_in_files(files: Iterable[Path | BinaryIO], recipe_ids: Collection[str]) -> set[str]:
    """Return those of the recipes that have a row in one of the files. Only the ids are read."""
    wanted, found = set(recipe_ids), set()
    for file in files if wanted else ():
        found |= wanted.intersection(pq.ParquetFile(file).read(["recipe_id"])[0].to_pylist())
    return found


def recipes_in_version(version: Version, recipe_ids: Collection[str]) -> set[str]:
    """Return those of the recipes that the version holds. A damaged version counts as holding them all."""
    try:
        return recipes_in_files(map(version.table_file, MEMBER_TABLES), recipe_ids)
    except (OSError, ValueError):
        return set(recipe_ids)


def copies_in_file(recipes: Path | BinaryIO, stones: Sequence[Tombstone]) -> list[Tombstone]:
    """Find forgotten texts under the ids that another home gave them, and return a tombstone for each id."""
    forgotten, found = Forgotten(stones), []
    has_texts = any(stone.passages for stone in stones)
    for rows in (
        pq.ParquetFile(recipes).iter_batches(columns=["recipe_id", "instructions"]) if has_texts else ()
    ):
        for row in (row for row in rows.to_pylist() if forgotten.is_copied_in(row["instructions"])):
            stone = next(each for each in stones if Forgotten([each]).is_copied_in(row["instructions"]))
            found.append(replace(stone, recipe_id=row["recipe_id"]))
    return found
