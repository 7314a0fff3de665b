"""Runs the user's own checks. Each is a query whose rows are the failures."""

import shlex
from itertools import islice
from typing import Any

import duckdb

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.messages import counted
from rezeptwerk.warehouse.checks.base import CheckInput
from rezeptwerk.warehouse.checks.comparison import ROWS_SHOWN
from rezeptwerk.warehouse.query.sql import query
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.verdicts import Finding

# The other errors arise from a value, and quote it. A verdict must not quote a recipe.
ERRORS_OF_THE_QUERY = (
    duckdb.ParserException,
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.PermissionException,
)


def check_custom(sql: str, database: Database, checked: CheckInput) -> Finding:
    """Fail if the query finds rows, or if it cannot run, since it would otherwise pass for ever."""
    command = shlex.join(["rezeptwerk", "sql", "--version", checked.version.id, sql])
    try:
        with query(checked.home, sql, checked.version, checked.parts) as result:
            first: list[dict[str, Any]] = [
                dict(zip(result.columns, row, strict=True)) for row in islice(result.rows, ROWS_SHOWN)
            ]
            count = len(first) + sum(1 for _ in result.rows)
    except InputError as error:
        cause = " ".join(str(error).split())
        if isinstance(error.__cause__, duckdb.Error) and not isinstance(error.__cause__, ERRORS_OF_THE_QUERY):
            cause = cause.partition(":")[0]
        return Finding(f"Its query cannot run: {cause.rstrip('.')}.", "blocked", next_step=command)
    if not count:
        return Finding("Its query finds no row.")
    ids = [str(row["recipe_id"]) for row in first if "recipe_id" in row]
    rows = records(
        database, "SELECT recipe_id, batch FROM raw_recipes WHERE recipe_id IN ?::TEXT[] ORDER BY ALL", ids
    )
    return Finding(f"Its query finds {counted(count, 'row')}.", "blocked", rows=rows, next_step=command)
