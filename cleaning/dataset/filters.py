"""The filters stage: fixes the vocabulary, labels each recipe, and rejects those that do not fit."""

import pyarrow as pa

from rezeptwerk.cleaning.dataset.split import define_splits
from rezeptwerk.cleaning.dataset.vocabulary import assign_labels, choose_min_count, unproven_names
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.names.food_lists import name_foods
from rezeptwerk.cleaning.names.merging import NAME_COUNTS
from rezeptwerk.cleaning.step import Database, StepResult, view_accepted
from rezeptwerk.schemas.intermediate import KEPT, LABELS
from rezeptwerk.schemas.settings.data import FilterSettings, SplitSettings
from rezeptwerk.schemas.tables import MERGES, NAMES, REJECTS, VOCABULARY

# A corpus with fewer is a trial that gives no score, and most of its recipes would have no label.
MIN_TRAINING_RECIPES = 10


def filter_recipes(
    database: Database, settings: FilterSettings, lexicon: Lexicon | None, split_settings: SplitSettings
) -> StepResult:
    view_accepted(database)
    define_splits(database, split_settings)
    training = database.table("splits").filter("split = 'train'")
    counts_all = settings.count_on == "all" or len(training) < MIN_TRAINING_RECIPES
    (database.table("splits") if counts_all else training).select("revision").create_view("counted")
    database.execute("""
        CREATE TABLE phrase_names AS
        SELECT phrase, row_number() OVER (PARTITION BY phrase ORDER BY min(position)) - 1 AS rank, name
        FROM naming GROUP BY phrase, name
    """)
    min_count = _label_names(database, settings, lexicon)
    _judge_recipes(database, settings, min_count)
    queries = {
        KEPT: "SELECT revision, ingredients FROM judged WHERE reason IS NULL",
        REJECTS: """
            SELECT recipe_id, 'filters' AS stage, reason, detail
            FROM judged JOIN accepted USING (revision) WHERE reason IS NOT NULL
        """,
        NAMES: NAME_COUNTS,
        LABELS: "SELECT phrase, rank, name, label FROM phrase_names LEFT JOIN labelled USING (name)",
        VOCABULARY: """
            SELECT name, recipes, coalesce(
                id,
                (SELECT coalesce(max(id), -1) FROM carry)
                    + row_number() OVER (PARTITION BY id IS NULL ORDER BY uses DESC, name)
            ) AS id
            FROM used LEFT JOIN (SELECT key AS name, id FROM carry WHERE kind = 'name') USING (name)
        """,
        MERGES: f"""
            SELECT 'filters' AS stage, name AS from_name, label AS to_name,
                'in fewer than {min_count:d} recipes, so it counts as its ancestor' AS evidence, lines
            FROM labelled JOIN ({NAME_COUNTS}) USING (name) WHERE name != label
        """,
    }
    tables = {table: database.sql(query).order(", ".join(table.key)) for table, query in queries.items()}
    kept = database.table("judged").filter("reason IS NULL")
    facts = {"min_count": min_count, "recipes": len(kept), "names": len(database.table("used"))}
    return StepResult({**tables}, facts | _count_rejected(database))


def _count_rejected(database: Database) -> dict[str, list[tuple[int, int]]]:
    """A version has no lines of its rejects, and the report plots what other limits would keep."""
    sizes = database.sql("""
        SELECT len(ingredients), count(*) FROM judged WHERE reason NOT NULL AND rare IS NULL
        GROUP BY ALL ORDER BY ALL
    """)
    rarest = database.sql(f"""
        SELECT rarest, count(*) FROM (
            SELECT min(lines) AS rarest FROM (SELECT revision, unnest(rare) AS name FROM judged)
            JOIN ({NAME_COUNTS}) USING (name) GROUP BY revision
        ) GROUP BY ALL ORDER BY ALL
    """)
    return {"rejects_by_list_size": sizes.fetchall(), "rejects_by_rarest_name": rarest.fetchall()}


def _label_names(database: Database, settings: FilterSettings, lexicon: Lexicon | None) -> int:
    """Define `labelled`, and return the count below which a name is rare."""
    database.register("exact", name_foods(database, "FROM phrase_names"))
    counted = database.sql("""
        SELECT name, count(*) FILTER (is_counted) FROM (
            SELECT unnest(names) AS name, revision IN (FROM counted) AS is_counted
            FROM exact SEMI JOIN accepted USING (revision)
        )
        GROUP BY name ORDER BY name
    """)
    counts = dict(counted.fetchall())
    ancestors = {name: lexicon.ancestors(name) for name in counts} if lexicon and settings.use_parents else {}
    corpus = len(database.table("latest" if settings.count_on == "all" else "counted"))
    min_count = choose_min_count(counts, ancestors, corpus, settings)
    unlisted = database.sql(f"SELECT name FROM ({NAME_COUNTS}) WHERE NOT known").fetchall() if lexicon else []
    unproven = unproven_names(counts, [name for (name,) in unlisted], settings)
    labels = assign_labels(counts, ancestors, min_count, unproven)
    schema = pa.schema({"name": pa.string(), "label": pa.string()})
    database.register("labelled", pa.table([list(labels), list(labels.values())], schema=schema))
    return min_count


def _judge_recipes(database: Database, settings: FilterSettings, min_count: int) -> None:
    """Define `judged`: each recipe's labels, and the first rule that it breaks. `used` counts the labels."""
    labels = "SELECT phrase, rank, label AS name FROM phrase_names JOIN labelled USING (name)"
    database.register("lists", name_foods(database, labels))
    database.execute(
        """
        CREATE TABLE judged AS
        WITH unlabelled AS (
            SELECT revision, list_sort(list(name)) AS rare
            FROM (SELECT revision, unnest(names) AS name FROM exact WHERE $reject_rare)
            ANTI JOIN labelled USING (name) GROUP BY revision
        ), missed AS (
            -- A held-out recipe is not too short just because training lacks its foods.
            SELECT revision, count(*) AS missed
            FROM (SELECT revision, unnest(names) AS name FROM exact ANTI JOIN counted USING (revision))
            SEMI JOIN (FROM naming WHERE known) USING (name) ANTI JOIN labelled USING (name) GROUP BY revision
        ), recipes AS (
            SELECT revision, rare, coalesce(names, []) AS ingredients, coalesce(missed, 0) AS missed
            FROM lists RIGHT JOIN accepted USING (revision) LEFT JOIN unlabelled USING (revision)
            LEFT JOIN missed USING (revision)
        )
        SELECT revision, ingredients, rare, verdict[1] AS reason, verdict[2] AS detail FROM (
            SELECT *, CASE
                WHEN rare IS NOT NULL THEN
                    ['rare_ingredient', format('{}: in under {} recipes', array_to_string(rare, ', '), $n)]
                WHEN len(ingredients) + missed < $least THEN
                    ['too_few_ingredients', format('{}, under {}', len(ingredients), $least)]
                WHEN len(ingredients) > $most::BIGINT THEN
                    ['too_many_ingredients', format('{}, over {}', len(ingredients), $most::BIGINT)]
            END AS verdict FROM recipes
        )
        """,
        {
            "reject_rare": settings.unlabelled == "reject",
            "n": min_count,
            "least": settings.min_ingredients,
            "most": settings.max_ingredients,
        },
    )
    database.execute("""
        CREATE TABLE used AS SELECT name, count(*) AS recipes, count(*) FILTER (is_counted) AS uses FROM (
            SELECT unnest(ingredients) AS name, revision IN (FROM counted) AS is_counted
            FROM judged WHERE reason IS NULL
        ) GROUP BY name
    """)
