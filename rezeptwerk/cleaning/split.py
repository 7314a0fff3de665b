"""The split stage. A recipe's split follows from a seeded hash of its id, so new recipes move no old one."""

from rezeptwerk.cleaning.step import Database, Result
from rezeptwerk.schemas.settings.data import SplitSettings
from rezeptwerk.schemas.tables import RECIPES


def split_recipes(database: Database, settings: SplitSettings) -> Result:
    database.execute(
        """
        CREATE TABLE placed AS
        SELECT recipe_id, part, ingredients, recipe_id AS group_id,
            CASE WHEN draw < $test THEN 'test' WHEN draw < $held_out THEN 'validation' ELSE 'train' END
                AS split
        FROM (SELECT *, ('0x' || sha256($seed || ':' || recipe_id)[:8])::BIGINT / 2 ** 32 AS draw FROM kept)
        """,
        {"seed": str(settings.seed), "test": settings.test, "held_out": settings.test + settings.validation},
    )
    recipes = database.sql(f"""
        SELECT {", ".join(RECIPES.schema.names)} FROM placed JOIN cleaned USING (recipe_id, part)
        ORDER BY recipe_id
    """)
    counts = database.sql("SELECT split, count(*) FROM placed GROUP BY split ORDER BY count(*) DESC, split")
    return Result({RECIPES: recipes}, dict(counts.fetchall()))
