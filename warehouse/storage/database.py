"""DuckDB as an engine over Parquet files. There is no database file, so nobody waits for its lock."""

import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.table import ROWS_PER_GROUP, Table
from rezeptwerk.warehouse.storage.capacity import available_cores, available_memory_gb

Database = duckdb.DuckDBPyConnection

GB_PER_CORE = 0.8
# With less, a thread cannot hold the blocks that a sort or a join needs at once.
MIN_GB_PER_THREAD = 0.5


def _default_memory_gb() -> float:
    return min(GB_PER_CORE * max(available_cores(), 2), available_memory_gb() / 2)


_memory_gb: float | None = None


def limit_memory(gigabytes: float | None) -> None:
    """Set the memory limit for all later connections of this process. None restores the default."""
    global _memory_gb
    _memory_gb = gigabytes


@contextmanager
def connect(scratch: Path | None = None) -> Iterator[Database]:
    """Open a database in memory, which spills into a folder of its own below `scratch`."""
    spill = (scratch or Path(tempfile.gettempdir())) / f"rezeptwerk-{uuid.uuid4().hex}"
    spill.parent.mkdir(parents=True, exist_ok=True)
    gigabytes = _memory_gb or _default_memory_gb()
    config: dict[str, Any] = {
        "temp_directory": str(spill),
        "autoinstall_known_extensions": False,
        "memory_limit": f"{gigabytes * 1000:.0f}MB",
        "threads": max(1, min(available_cores(), int(gigabytes / MIN_GB_PER_THREAD))),
    }
    try:
        with duckdb.connect(config=config) as database:
            database.execute("SET enable_progress_bar = false")
            yield database
    except (duckdb.OutOfMemoryException, OSError) as error:
        # While rows are streamed, Arrow passes DuckDB's error on as an OSError.
        if isinstance(error, OSError) and not str(error).startswith("Out of Memory Error"):
            raise
        raise RezeptwerkError(
            f"DuckDB needs more than its {gigabytes:.1f} GB of memory, or more room in {spill.parent}. "
            "Finished work is kept: raise build.memory_gb or free the disk, and run the command again."
        ) from error
    except duckdb.Error as error:
        # Damage inside a Parquet file comes as the base class, and names no file.
        if type(error) in (duckdb.Error, duckdb.IOException) or ".parquet'" in str(error):
            raise RezeptwerkError(
                f"A file is damaged, or the disk is full ({error}). `rezeptwerk verify` finds damaged files."
            ) from error
        raise
    finally:
        shutil.rmtree(spill, ignore_errors=True)


def literal_path(path: Path) -> str:
    """Escape a path, so that DuckDB does not take it for a glob pattern."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))


def read_files(
    database: Database, table: Table, files: Sequence[Path], address: Callable[[Path], str] = literal_path
) -> duckdb.DuckDBPyRelation:
    """Read Parquet files as one table. A column that was declared after a file was written is null."""
    empty = table.schema.empty_table()
    if not files:
        return database.from_arrow(empty)
    # A home's path is not a pattern, and `a=b` in it is not a column.
    rows = database.read_parquet([*map(address, files)], hive_partitioning=False, union_by_name=True)
    if rows.columns == table.schema.names:
        return rows
    types = dict(zip(table.schema.names, database.from_arrow(empty).types, strict=True))
    return rows.select(
        ", ".join(
            f'"{name}"' if name in rows.columns else f'NULL::{types[name]} AS "{name}"' for name in types
        )
    )


def records(database: Database, query: str, *parameters: object) -> list[dict[str, Any]]:
    """Run a query, and return its rows as dictionaries."""
    cursor = database.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def chunks(queries: duckdb.DuckDBPyRelation | list[duckdb.DuckDBPyRelation]) -> Iterator[pa.Table]:
    """Stream the rows of a query, or of several in turn, in chunks and without holding them all."""
    for query in queries if isinstance(queries, list) else [queries]:
        for batch in query.to_arrow_reader(ROWS_PER_GROUP):
            yield pa.Table.from_batches([batch])


def prefetch(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Prefetch the next chunk on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, tables, None)
        while (table := coming.result()) is not None:
            coming = thread.submit(next, tables, None)
            yield table
