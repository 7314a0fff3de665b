"""Reads real training recipes for `predict`. They come from a version, so a forgotten one is never shown."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from rezeptwerk.schemas.tables import INGREDIENT_LINES, RECIPES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import connect, read_files, records
from rezeptwerk.warehouse.versions.store import Version, VersionStore


def readable_version(home: Home, version_id: str) -> Version | None:
    """Give a run's version or, once that is withdrawn or gone, the latest."""
    store = VersionStore(home)
    own = [Version(path) for path in store.folder.glob("*") if path.name == version_id]
    candidates = [*own, *store.latest().values()]
    return next((v for v in candidates if not v.is_withdrawn and v.table_file(RECIPES).is_file()), None)


def list_training_recipes(version: Version) -> pa.Table:
    with connect() as database:
        recipes = read_files(database, RECIPES, version.table_files(RECIPES))
        return recipes.filter("split = 'train'").select("recipe_id, title, ingredients").to_arrow_table()


def read_recipes(version: Version, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Read whole recipes with their lines, in the order of `ids`."""
    if not ids:
        return []
    with connect() as database:
        for table in (RECIPES, INGREDIENT_LINES):
            read_files(database, table, version.table_files(table)).create_view(table.name)
        wanted = f"recipe_id IN ({', '.join(f'${number}' for number in range(1, len(ids) + 1))})"
        rows = records(
            database,
            f"""
            SELECT recipe_id, source, url, title, ingredients, instructions, steps, lines
            FROM (FROM recipes WHERE {wanted}) LEFT JOIN (
                SELECT recipe_id, list(struct_pack(amount, unit, name) ORDER BY position, slot) AS lines
                FROM ingredient_lines WHERE {wanted} AND name IS NOT NULL GROUP BY recipe_id
            ) USING (recipe_id)
            """,
            *ids,
        )
    return sorted(rows, key=lambda row: ids.index(row["recipe_id"]))
