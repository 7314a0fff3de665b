"""Checks that no held-out recipe was, or is like, one to train on.

It shares neither code nor method with the duplicates stage, so that it still sees a leak when that stage is
switched off, set loosely or at fault. Suspects share sentences, and are then compared exactly.
"""

from rezeptwerk.schemas.tables import CARRY
from rezeptwerk.warehouse.checks.subject import Result, Subject, counted, failing_rows
from rezeptwerk.warehouse.engine import Database, read_files

# Two texts are compared when this share of one stands in the other sentence by sentence.
MIN_SHARED = 0.3


def check_leakage(database: Database, subject: Subject) -> Result:
    held_out = len(database.table("recipes").filter("split != 'train'"))
    if not held_out:
        return Result("No recipe is held out.", measured=False)
    _define_suspects(database)
    count, rows = failing_rows(
        database,
        rf"""
        WITH shingled AS (
            SELECT recipe_id,
                list_distinct([hash(words[i:i + 2]) FOR i IN range(1, greatest(len(words) - 1, 2))]) AS grams
            FROM (
                SELECT recipe_id, regexp_extract_all(lower(instructions), '[\pL\pN]+') AS words FROM recipes
                WHERE recipe_id IN (SELECT recipe_id FROM suspects UNION SELECT train_id FROM suspects)
            )
        ), measured AS (
            SELECT suspects.*, len(list_intersect(one.grams, other.grams)) AS shared,
                shared / (len(one.grams) + len(other.grams) - shared) AS similarity
            FROM suspects JOIN shingled one USING (recipe_id)
            JOIN shingled other ON other.recipe_id = train_id
        )
        SELECT recipe_id, split, train_id AS training_recipe,
            coalesce(evidence, 'nearly the same text') AS evidence, round(similarity, 2) AS text_similarity
        FROM measured JOIN recipes USING (recipe_id)
        WHERE evidence IS NOT NULL OR similarity >= {subject.settings.leak_similarity:f}
        QUALIFY row_number() OVER (PARTITION BY recipe_id ORDER BY similarity DESC, train_id) = 1
        """,
    )
    if not count:
        return Result(f"No leak among {counted(held_out, 'validation and test recipe')}.")
    return Result(
        f"A training recipe's text or photo is in {count:,} of {held_out:,} validation and test recipes.",
        failed=True,
        rows=rows,
    )


def _define_suspects(database: Database) -> None:
    """Define `suspects`: held-out recipes with a training recipe each, and what proves a leak, if known."""
    database.execute(rf"""
        CREATE TABLE marks AS
        WITH texts AS NOT MATERIALIZED (SELECT *, split = 'train' AS trains FROM recipes)
        SELECT recipe_id, trains, hash(trim(sentence)) AS mark, strlen(sentence) / size AS weight,
            NULL::TEXT AS evidence
        FROM (
            SELECT recipe_id, trains, strlen(instructions) + 1 AS size,
                unnest(string_split(replace(instructions, chr(10), '.'), '.')) AS sentence
            FROM texts
        ) WHERE strlen(sentence) >= 20
        UNION ALL SELECT recipe_id, trains, hash(instructions), 1, NULL FROM texts WHERE instructions != ''
        UNION ALL SELECT recipe_id, trains, hash(list_sort(ingredients)), 1, NULL FROM texts
        UNION ALL SELECT recipe_id, trains, hash(group_id), 1, 'one group' FROM texts
        UNION ALL SELECT recipe_id, trains, hash(unnest([sha256, picture])), 1, 'the same photo'
        FROM texts JOIN images USING (recipe_id) WHERE status = 'ok';

        CREATE TABLE suspects AS
        WITH partners AS (
            -- Two for each mark keep the work linear, however common a sentence is.
            SELECT mark, unnest(list_distinct([min(recipe_id), max(recipe_id)])) AS train_id
            FROM marks SEMI JOIN (FROM marks WHERE NOT trains) USING (mark) WHERE trains GROUP BY mark
        ), listed AS (
            SELECT unnest([recipe_id, other_id]) AS recipe_id, unnest([other_id, recipe_id]) AS train_id,
                is_copy
            FROM similar_pairs
        )
        SELECT recipe_id, train_id, max(evidence) AS evidence FROM (
            SELECT recipe_id, train_id, weight, evidence FROM marks JOIN partners USING (mark)
            WHERE NOT trains
            UNION ALL
            SELECT recipe_id, train_id, 1, CASE WHEN is_copy THEN 'the same recipe' END FROM listed
            WHERE recipe_id IN (SELECT recipe_id FROM recipes WHERE split != 'train')
                AND train_id IN (SELECT recipe_id FROM recipes WHERE split = 'train')
        ) GROUP BY recipe_id, train_id HAVING sum(weight) >= {MIN_SHARED};

        DROP TABLE marks;
    """)


def check_moved_splits(database: Database, subject: Subject) -> Result:
    if subject.carry is None:
        return Result("Nothing was published before.", measured=False)
    read_files(database, CARRY, [subject.carry]).create_view("published")
    count, rows = failing_rows(
        database,
        """
        SELECT recipe_id, published.split AS was, recipes.split AS now
        FROM recipes JOIN published ON kind = 'recipe' AND key = recipe_id
        WHERE published.split = 'train' AND recipes.split != 'train'
        """,
    )
    if not count:
        return Result("No recipe that was published for training is now held out.")
    return Result(
        f"{counted(count, 'recipe')} moved from training to validation or test, so earlier models cannot be "
        "scored on this version.",
        failed=True,
        excused=subject.fresh or subject.version.settings.profile == "thesis",
        rows=rows,
    )
