"""The split stage: a published group keeps its split, and a new one gets it from a seeded hash."""

from rezeptwerk.cleaning.step import Database, StepResult
from rezeptwerk.schemas.intermediate import PLACED
from rezeptwerk.schemas.settings.data import SplitSettings
from rezeptwerk.schemas.splits import drawn_split

# A group of this size trains if it would fill half of the held-out split that it has drawn.
MIN_LARGE_GROUP = 50


def split_recipes(database: Database, settings: SplitSettings) -> StepResult:
    define_splits(database, settings)
    placed = database.sql("FROM splits SEMI JOIN kept USING (revision) ORDER BY recipe_id")
    counts = placed.aggregate("split, count(*) AS recipes").order("recipes DESC, split")
    return StepResult({PLACED: placed}, dict(counts.fetchall()))


def define_splits(database: Database, settings: SplitSettings) -> None:
    """Define `splits` for all accepted recipes. The filters need it too, so nothing here depends on them."""
    database.execute(
        f"""
        CREATE TABLE splits AS
        WITH grouped AS (
            SELECT recipe_id, revision, coalesce(group_id, recipe_id) AS group_id,
                coalesce(groups.split, inherited.split) AS published_split
            FROM latest LEFT JOIN groups USING (recipe_id) LEFT JOIN inherited USING (recipe_id)
            WHERE accepted
        ), large AS (
            SELECT group_id, count(*) / (SELECT count(*) FROM grouped) AS share FROM grouped
            GROUP BY group_id HAVING count(*) >= {MIN_LARGE_GROUP}
        )
        SELECT recipe_id, revision, group_id, CASE
            WHEN published_split IS NOT NULL THEN published_split
            WHEN share > if(drawn = 'test', $test, $validation) / 2 THEN 'train'
            ELSE drawn
        END AS split
        FROM (SELECT *, {drawn_split("group_id", settings)} AS drawn FROM grouped)
        LEFT JOIN large USING (group_id)
        """,
        {"test": settings.test, "validation": settings.validation},
    )
