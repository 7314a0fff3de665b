"""Runs SQL that a user wrote, on a DuckDB that cannot write to the files that it reads.

DuckDB may write to any path that it may read, and a statement that looks like a query can hold a `COPY`. So
it is allowed no path on the disk, and gets its tables through a file system that has no way to write.
"""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

import duckdb
import pyarrow as pa
from fsspec import AbstractFileSystem

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.table import Table
from rezeptwerk.warehouse.storage.database import Database, connect, read_files

REFUSAL = "sql is read-only and runs one query on its tables: SELECT, FROM, DESCRIBE, SUMMARIZE or SHOW."


class ReadOnlyDatabase:
    """A database for one query of a user's. Define views with `read` or `register`, then call `query`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._files = _ReadOnlyFiles()
        database.register_filesystem(self._files)

    def read(self, table: Table, files: Sequence[Path]) -> duckdb.DuckDBPyRelation:
        return read_files(self._database, table, files, self._files.add)

    def register(self, name: str, rows: object) -> None:
        self._database.register(name, rows)

    def query(self, text: str) -> Database:
        """Run one query, and return the cursor from which its rows are fetched."""
        return self._locked_for(text).execute(text)

    def query_table(self, text: str) -> pa.Table:
        return self._locked_for(text).sql(text).to_arrow_table()

    def _locked_for(self, text: str) -> Database:
        database = self._database
        # This only spares the user a more obscure message.
        if [each.type for each in database.extract_statements(text)] != [duckdb.StatementType.SELECT]:
            raise InputError(REFUSAL)
        database.execute("SET allowed_paths = ?", [list(self._files.paths)])
        database.execute("SET enable_external_access = false; SET lock_configuration = true")
        return database


@contextmanager
def connect_read_only(
    scratch: Path | None = None, *, threads: int | None = None
) -> Iterator[ReadOnlyDatabase]:
    """Open a database for one query of a user's. Whatever is wrong with the query raises an `InputError`.

    It spills below `scratch`. With one thread, sums of floats come out the same in every run.
    """
    try:
        with connect(scratch) as database:
            if threads:
                database.execute(f"SET threads = {threads:d}")
            yield ReadOnlyDatabase(database)
    except duckdb.PermissionException as error:
        raise InputError(REFUSAL) from error
    except duckdb.Error as error:
        # What follows the blank line repeats the query, with a pointer that one line cannot hold.
        raise InputError(str(error).partition("\n\nLINE")[0]) from error


class _ReadOnlyFiles(AbstractFileSystem):  # type: ignore[misc]
    protocol = "readonly"
    cachable = False

    def __init__(self) -> None:
        super().__init__()
        self.paths: dict[str, Path] = {}

    def add(self, path: Path) -> str:
        """Offer a file to DuckDB, and return its address."""
        self.paths[address := f"readonly://{quote(bytes(path))}"] = path
        return address

    def glob(self, path: str, **options: Any) -> list[str]:
        return [path] if path in self.paths and self.paths[path].exists() else []

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        return {"name": path, "type": "file", "size": self.paths[path].stat().st_size}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(self.paths[path].stat().st_mtime).astimezone()

    def open(self, path: str, mode: str = "rb", **options: Any) -> "_Reader":
        if mode != "rb":
            raise PermissionError(REFUSAL)
        return _Reader(self.paths[path])


class _Reader:
    """An open file with a position for each thread, since DuckDB's threads seek and read in it at once."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        self._thread = threading.local()

    def seek(self, position: int) -> None:
        self._thread.position = position

    def tell(self) -> int:
        return getattr(self._thread, "position", 0)

    def read(self, size: int) -> bytes:
        content = os.pread(self._file.fileno(), size, self.tell())
        self.seek(self.tell() + len(content))
        return content

    def close(self) -> None:
        self._file.close()
