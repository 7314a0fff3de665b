"""Gathers the list of a version's foods, and what the page of one food shows."""

from rezeptwerk.reports.review import describe_unknown
from rezeptwerk.schemas.tables import FOODS, IMAGES, INGREDIENT_LINES, MERGES, NAMES, RECIPES, VOCABULARY
from rezeptwerk.serving.browser.filters import HAS_PHOTO, has_ingredient
from rezeptwerk.serving.browser.names import find_name
from rezeptwerk.serving.browser.search import read_cards
from rezeptwerk.serving.browser.tables import Row, open_tables
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import Version

PAGE_SIZE = 50
CARDS = 8


def search_foods(version: Version, text: str, page: int) -> Row:
    """List the names that the version's lines have, the most frequent first."""
    with open_tables(version, NAMES, FOODS) as database:
        meant = (text and find_name(database, version, text)) or ""
        matches = (
            "FROM names LEFT JOIN foods USING (name) WHERE contains(lower(name), lower($1)) OR name = $2"
        )
        [total] = records(database, f"SELECT count(*) AS n {matches}", text, meant)
        query = f"""
            SELECT name, known, lines, parent, category, diet, allergens {matches}
            ORDER BY name != $2, lines DESC, name LIMIT {PAGE_SIZE} OFFSET {(page - 1) * PAGE_SIZE}
        """
        return {"total": total["n"], "foods": records(database, query, text, meant)}


def read_food(home: Home, version: Version, text: str) -> Row | None:
    """Return the values of the page of the food that the text names, or None if it names none."""
    tables = (NAMES, FOODS, MERGES, VOCABULARY, RECIPES, INGREDIENT_LINES, IMAGES)
    with open_tables(version, *tables) as database:
        if not (name := find_name(database, version, text) or _merged_into(database, text)):
            return None

        def row(table: str) -> Row | None:
            return next(iter(records(database, f"FROM {table} WHERE name = ?", name)), None)

        used, condition = row("names"), has_ingredient(name)
        database.execute(
            f"""CREATE TABLE matches AS
            SELECT recipe_id, {HAS_PHOTO} AS photo FROM recipes WHERE {condition.sql}""",
            condition.values,
        )
        first = records(database, f"FROM matches ORDER BY photo DESC, recipe_id LIMIT {CARDS}")
        kinds = """
            SELECT name, coalesce(lines, 0) AS lines FROM foods LEFT JOIN names USING (name)
            WHERE list_contains(ancestors, ?) ORDER BY 2 DESC, name
        """
        labelled = "FROM merges WHERE stage = 'filters' AND ? IN (from_name, to_name) ORDER BY lines DESC, 2"
        return {
            "name": name,
            "food": row("foods"),
            "lines": used["lines"] if used else 0,
            "label": row("vocabulary"),
            "unknown": describe_unknown(version, [used])[0] if used and not used["known"] else None,
            "kinds": records(database, kinds, name),
            "spellings": _spellings(database, name),
            "label_merges": records(database, labelled, name),
            "total": records(database, "SELECT count(*) AS n FROM matches")[0]["n"],
            "recipes": read_cards(database, home, [each["recipe_id"] for each in first]),
        }


def _merged_into(database: Database, spelling: str) -> str | None:
    query = """
        WITH RECURSIVE reached (name) AS (
            SELECT ?::TEXT UNION
            SELECT to_name FROM merges JOIN reached ON from_name = name WHERE stage != 'filters'
        )
        SELECT name FROM reached JOIN names USING (name) ORDER BY lines DESC, name LIMIT 1
    """
    return next((row["name"] for row in records(database, query, spelling)), None)


def _spellings(database: Database, name: str) -> list[Row]:
    """Return the merges that lead to a name, directly or not. The filters only change labels."""
    query = """
        WITH RECURSIVE renames AS (FROM merges WHERE stage != 'filters'), reached (name) AS (
            SELECT ?::TEXT UNION SELECT from_name FROM renames JOIN reached ON to_name = name
        )
        FROM renames WHERE to_name IN (FROM reached) ORDER BY lines DESC, from_name
    """
    return records(database, query, name)
