"""Finds the copies of recipes, which would take their place in the next version if `forget` left them."""

from collections.abc import Collection
from contextlib import suppress

import duckdb

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.tables import DUPLICATES, SIMILAR_PAIRS
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.lookup import MACROS, Row, pulled_rows, revisions_of, view_pulled
from rezeptwerk.warehouse.raw.resemblance import RecipeText
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect, read_files
from rezeptwerk.warehouse.versions.store import VersionStore


def find_copies(home: Home, recipe_ids: Collection[str]) -> set[str]:
    """Return the copies that any version knows, those in the raw data, and their copies in turn."""
    found, new = set(recipe_ids), set(recipe_ids)
    while new:
        new = (_in_versions(home, new) | _namesakes(home, new)) - found
        found |= new
    return found - set(recipe_ids)


def _in_versions(home: Home, recipe_ids: set[str]) -> set[str]:
    found: set[str] = set()
    for version in (version for version in VersionStore(home).all() if not version.is_withdrawn):
        # A damaged version must not hold up a takedown, which deletes it.
        with suppress(RezeptwerkError, duckdb.Error), connect() as database:
            for table in (DUPLICATES, SIMILAR_PAIRS):
                read_files(database, table, version.table_files(table)).create_view(table.name)
            pairs = """
                FROM (
                    SELECT recipe_id, kept_id FROM duplicates
                    UNION ALL SELECT recipe_id, other_id FROM similar_pairs WHERE is_copy
                ) WHERE recipe_id IN $ids OR kept_id IN $ids
            """
            found.update(*database.execute(pairs, {"ids": list(recipe_ids)}).fetchall())
    return found


def _namesakes(home: Home, recipe_ids: set[str]) -> set[str]:
    """Find copies with the same title. No version knows those that are new, retracted or only pulled."""

    def rows_of(ids: set[str]) -> list[Row]:
        rows = revisions_of(home, ids)
        return rows + pulled_rows(home, ids - {row["recipe_id"] for row in rows})

    own, raw = rows_of(recipe_ids), RawStore(home)
    with connect() as database:
        database.execute(MACROS)
        raw.revisions(database, raw.all_parts()).create_view("revisions")
        view_pulled(database, home)
        query = """
            SELECT recipe_id FROM (FROM revisions UNION ALL BY NAME FROM pulled)
            WHERE title != '' AND bare_title(title) IN (SELECT bare_title(unnest(?::TEXT[])))
        """
        found = {each for (each,) in database.execute(query, [[row["title"] for row in own]]).fetchall()}
    texts, others = set(map(RecipeText.of, own)), rows_of(found - recipe_ids) if found - recipe_ids else []
    return {row["recipe_id"] for row in others if any(map(RecipeText.of(row).is_copy_of, texts))}
