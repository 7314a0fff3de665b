"""The user's own checks: each is a query whose rows are the failures."""

import shlex
from itertools import islice
from typing import Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.messages import counted
from rezeptwerk.warehouse.checks.base import CheckInput
from rezeptwerk.warehouse.checks.comparison import ROWS_SHOWN
from rezeptwerk.warehouse.query.sql import query
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.verdicts import Finding

# The other errors arise from a value, and quote it. A verdict must not quote a recipe.
ERRORS_OF_THE_QUERY = (
    "Parser Error",
    "Binder Error",
    "Catalog Error",
    "sql is read-only",
)


def check_custom(sql: str, database: Database, checked: CheckInput) -> Finding:
    """A query that cannot run has failed, since it would otherwise pass for ever."""
    command = shlex.join(["rezeptwerk", "sql", "--version", checked.version.id, sql])
    try:
        with query(checked.home, sql, checked.version, checked.parts) as result:
            first: list[dict[str, Any]] = [
                dict(zip(result.columns, row, strict=True)) for row in islice(result.rows, ROWS_SHOWN)
            ]
            count = len(first) + sum(1 for _ in result.rows)
    except InputError as error:
        cause = " ".join(str(error).split())
        cause = cause if cause.startswith(ERRORS_OF_THE_QUERY) else cause.partition(":")[0]
        return Finding(f"Its query cannot run: {cause.rstrip('.')}.", "blocked", next_step=command)
    if not count:
        return Finding("Its query finds no row.")
    ids = [str(row["recipe_id"]) for row in first if "recipe_id" in row]
    rows = records(
        database, "SELECT recipe_id, batch FROM raw_recipes WHERE recipe_id IN ?::TEXT[] ORDER BY ALL", ids
    )
    return Finding(f"Its query finds {counted(count, 'row')}.", "blocked", rows=rows, next_step=command)
