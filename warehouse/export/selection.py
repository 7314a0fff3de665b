"""Chooses the recipes that an export takes, and offers them as views of the version's tables."""

import pyarrow as pa

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.tables import RECIPE_ID, VERSION_TABLES
from rezeptwerk.warehouse.query.sql import query_version
from rezeptwerk.warehouse.storage.database import Database, read_files
from rezeptwerk.warehouse.versions.own_tables import own_tables
from rezeptwerk.warehouse.versions.store import Version


def select_recipes(version: Version, where: str) -> pa.Table:
    """Return the ids of the recipes for which the condition holds."""
    try:
        # On lines of its own, so that a comment at its end ends there.
        chosen = query_version(version, f"SELECT recipe_id FROM recipes WHERE (\n{where}\n)")
    except InputError as error:
        raise InputError(f"--where takes one condition on the table `recipes`. {error}") from error
    if not chosen.num_rows:
        raise InputError(f"No recipe of version {version.id} meets the condition, so nothing is exported.")
    return chosen


def view_selection(database: Database, version: Version, chosen: pa.Table | None) -> None:
    """Define a view of each table with the chosen recipes' rows, and `all_recipes` and so on with all.

    A table that names no recipe stays whole, so that labels keep their ids.
    """
    if chosen is not None:
        database.from_arrow(chosen).create("_chosen")
    for table in (*VERSION_TABLES, *own_tables(version)):
        read_files(database, table, version.table_files(table)).create_view(f"all_{table.name}")
        rows = f"FROM all_{table.name}"
        if chosen is not None and RECIPE_ID.name in table.schema.names:
            rows += f" SEMI JOIN _chosen USING (recipe_id) ORDER BY {', '.join(table.key) or 'ALL'}"
        database.execute(f"CREATE VIEW {table.name} AS {rows}")
