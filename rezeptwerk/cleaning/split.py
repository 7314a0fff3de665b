"""The split stage: a published group keeps its split, and a new one gets it from a seeded hash."""

from rezeptwerk.cleaning.step import Database, Result
from rezeptwerk.schemas.settings.data import SplitSettings
from rezeptwerk.schemas.tables import RECIPES


def split_recipes(database: Database, settings: SplitSettings) -> Result:
    database.execute(
        """
        CREATE TABLE placed AS
        WITH grouped AS (
            SELECT recipe_id, part, ingredients, coalesce(group_id, recipe_id) AS group_id,
                coalesce(groups.split, carry.split) AS published_split
            FROM kept LEFT JOIN groups USING (recipe_id)
            LEFT JOIN carry ON kind = 'recipe' AND key = recipe_id
        )
        SELECT recipe_id, part, ingredients, group_id, CASE
            WHEN published_split IS NOT NULL THEN published_split
            WHEN draw < $test THEN 'test'
            WHEN draw < $held_out THEN 'validation'
            ELSE 'train'
        END AS split
        FROM (SELECT *, ('0x' || sha256($seed || ':' || group_id)[:8])::BIGINT / 2 ** 32 AS draw FROM grouped)
        """,
        {"seed": str(settings.seed), "test": settings.test, "held_out": settings.test + settings.validation},
    )
    recipes = database.sql(f"""
        SELECT {", ".join(RECIPES.schema.names)} FROM placed JOIN cleaned USING (recipe_id, part)
        ORDER BY recipe_id
    """)
    counts = database.sql("SELECT split, count(*) FROM placed GROUP BY split ORDER BY count(*) DESC, split")
    return Result({RECIPES: recipes}, dict(counts.fetchall()))
