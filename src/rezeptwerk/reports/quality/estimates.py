"""Computes the report's figures on estimates: how much has one, and how they compare with stated calories."""

from typing import Any

from rezeptwerk.warehouse.storage.database import Database, records

POINTS_PLOTTED = 300
SOURCES_PLOTTED = 12
# One wrong number of servings would squeeze all other points into a corner.
MAX_KCAL_PLOTTED = 1500


def describe_estimates(database: Database) -> dict[str, Any]:
    """Count the estimates. A version without the table `nutrition`, or with an empty one, has no counts."""
    [totals] = records(
        database, "SELECT count(*) AS recipes, count(*) FILTER (complete) AS complete FROM nutrition"
    )

    def count(values: str) -> list[dict[str, Any]]:
        query = f"""
            SELECT coalesce(name, 'unknown') AS name, count(*) AS uses FROM ({values}) found (name)
            GROUP BY ALL ORDER BY uses DESC, 1
        """
        return records(database, query) if totals["recipes"] else []

    return {
        "nutrition": {**totals, "calories": _calories_by_source(database)},
        "weights": count("SELECT grams_from FROM ingredient_lines WHERE name IS NOT NULL"),
        "courses": count("SELECT course FROM recipes"),
    }


def _calories_by_source(database: Database) -> list[dict[str, Any]]:
    """Compare the stated and the estimated calories of a serving, in the complete recipes that have both."""
    return records(
        database,
        f"""
        SELECT source, count(*) AS recipes,
            round(median(abs(estimated - stated) / stated), 4) AS median_error,
            min_by([round(stated), round(estimated)], md5(recipe_id), {POINTS_PLOTTED}) AS points,
            {MAX_KCAL_PLOTTED} AS most
        FROM (
            SELECT recipe_id, source, kcal_per_serving AS stated, kcal / servings AS estimated
            FROM recipes JOIN nutrition USING (recipe_id)
            WHERE complete AND kcal_per_serving > 0 AND servings > 0
        )
        GROUP BY source ORDER BY recipes DESC, source LIMIT {SOURCES_PLOTTED}
        """,
    )
