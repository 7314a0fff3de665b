"""DuckDB as an engine over Parquet files. There is no database file, so nobody waits for its lock."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from rezeptwerk.schemas.table import ROWS_PER_GROUP, Table

Database = duckdb.DuckDBPyConnection


@contextmanager
def connect(scratch: Path | None = None) -> Iterator[Database]:
    """A database in memory that spills into a folder of its own below `scratch`."""
    spill = (scratch or Path(tempfile.gettempdir())) / f"rezeptwerk-{uuid.uuid4().hex}"
    spill.parent.mkdir(parents=True, exist_ok=True)
    try:
        with duckdb.connect(
            config={"temp_directory": str(spill), "autoinstall_known_extensions": False}
        ) as database:
            database.execute("SET enable_progress_bar = false")
            yield database
    finally:
        shutil.rmtree(spill, ignore_errors=True)


def read_files(database: Database, table: Table, files: Sequence[Path]) -> duckdb.DuckDBPyRelation:
    """A column that the table has gained since a file was written reads as null."""
    empty = table.schema.empty_table()
    if not files:
        return database.from_arrow(empty)
    # A home's path is not a pattern, and `a=b` in it is not a column.
    rows = database.read_parquet([*map(literal_path, files)], hive_partitioning=False, union_by_name=True)
    if rows.columns == table.schema.names:
        return rows
    types = dict(zip(table.schema.names, database.from_arrow(empty).types, strict=True))
    return rows.select(
        ", ".join(
            f'"{name}"' if name in rows.columns else f'NULL::{types[name]} AS "{name}"' for name in types
        )
    )


def literal_path(path: Path) -> str:
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))


def chunks(relation: duckdb.DuckDBPyRelation) -> Iterator[pa.Table]:
    """The rows of a query, without holding them all."""
    for batch in relation.to_arrow_reader(ROWS_PER_GROUP):
        yield pa.Table.from_batches([batch])
