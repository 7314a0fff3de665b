"""Opens a version's tables, and the raw recipes that it was built from, for one request."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import RAW_RECIPES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import Database, connect, read_files
from rezeptwerk.warehouse.versions.store import Version

Row = dict[str, Any]


@contextmanager
def open_tables(version: Version, *tables: Table) -> Iterator[Database]:
    """Open a database with a view of each of these tables. One that the version lacks is empty."""
    with connect() as database:
        database.execute("SET parquet_metadata_cache = true")
        for table in tables:
            read_files(database, table, version.table_files(table)).create_view(table.name)
        yield database


def view_revisions(
    database: Database, home: Home, version: Version, ids: Sequence[str] | None = None
) -> None:
    """Define `revisions`, the raw rows that the version was built from. A pulled version has none here.

    With `ids`, it covers only the files that have one of these recipes.
    """
    numbers = set() if version.is_pulled else {part["part"] for part in version.manifest["inputs"]["parts"]}
    files = [part.path for part in RawStore(home).all_parts() if part.number in numbers]
    if ids is not None:
        wanted = _hashes(ids)
        files = [path for path in files if _has_any(_hashes_in(path), wanted)]
    read_files(database, RAW_RECIPES, files).create_view("revisions")


def _hashes(ids: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, ids), np.int64)


@lru_cache(maxsize=20_000)
def _hashes_in(part: Path) -> NDArray[np.int64]:
    """Return the sorted hashes of a raw part's ids. Its name holds its checksum, so they never go stale."""
    try:
        return np.sort(_hashes(pq.ParquetFile(part).read(["recipe_id"])[0].to_pylist()))
    except (OSError, ValueError) as error:
        raise RezeptwerkError(f"{part} cannot be read ({error}). Run `rezeptwerk verify`.") from error


def _has_any(hashes: NDArray[np.int64], wanted: NDArray[np.int64]) -> bool:
    return bool((hashes.searchsorted(wanted, "left") < hashes.searchsorted(wanted, "right")).any())


def among(column: str, values: list[str]) -> str:
    """Write a condition with a parameter for each value. Unlike a list, that lets DuckDB skip row groups."""
    return f"{column} IN ({', '.join('?' * len(values))})" if values else "false"
