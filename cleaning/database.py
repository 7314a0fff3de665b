"""The SQL engine that a reduce step gets. A query sees only the relations that are passed to it."""

import re
from itertools import count
from typing import Any

import duckdb
import pyarrow as pa

Relation = duckdb.DuckDBPyRelation


class Database:
    """Runs DuckDB queries over keyword arguments.

    A relation or an Arrow table is a table of that name in the query. Any other value is a `$parameter`.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._numbers = count()

    def query(self, sql: str, /, **arguments: Any) -> Relation:
        """Return a query as a relation, which is computed each time that it is read, like a view."""
        if not all(map(_is_table, arguments.values())):
            # DuckDB has no view with parameters.
            return self.materialize(sql, **arguments)
        return self._connection.sql(self._with_tables(sql, arguments))

    def materialize(self, sql: str, /, **arguments: Any) -> Relation:
        """Compute a query once, into a table that spills to disk if need be, and return that table."""
        name = f"result_{next(self._numbers)}"
        parameters = {key: value for key, value in arguments.items() if not _is_table(value)}
        self._connection.execute(f"CREATE TABLE {name} AS {self._with_tables(sql, arguments)}", parameters)
        return self._connection.table(name)

    def accepted(self, latest: Relation, rejects: Relation) -> Relation:
        """Return the rows of `latest` whose recipe no stage has rejected so far."""
        return self.query("FROM latest ANTI JOIN rejects USING (recipe_id)", latest=latest, rejects=rejects)

    def _with_tables(self, sql: str, arguments: dict[str, Any]) -> str:
        """Put a common table expression for each table in front of the query."""
        tables = [
            f"{name} AS NOT MATERIALIZED (FROM {self._register(rows)})"
            for name, rows in arguments.items()
            if _is_table(rows)
        ]
        rest, has_own = re.subn(r"^\s*WITH\b", "", sql)
        return f"WITH {', '.join(tables)}{',' * has_own} {rest}" if tables else sql

    def _register(self, rows: Relation | pa.Table) -> str:
        name = f"argument_{next(self._numbers)}"
        (rows if isinstance(rows, Relation) else self._connection.from_arrow(rows)).create_view(name)
        return name


def _is_table(value: object) -> bool:
    return isinstance(value, Relation | pa.Table)
