"""Checks that no held-out recipe is like one to train on.

It shares neither code nor method with the duplicates stage, so that it still sees a leak when that stage is
switched off, set loosely or at fault. Suspects share sentences, and are then compared exactly.
"""

from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.checks.base import CheckInput, failing_rows
from rezeptwerk.warehouse.storage.database import Database, read_files
from rezeptwerk.warehouse.versions.verdicts import Finding

# Two texts are compared when this share of the longer one stands in the other sentence by sentence.
MIN_SHARED = 0.3
# With the same foods, one shared sentence is enough, or lengths this close.
MIN_LENGTH_RATIO = 0.95


def check_leakage(database: Database, checked: CheckInput) -> Finding:
    held_out = len(database.table("recipes").filter("split != 'train'"))
    if not held_out:
        return Finding("No recipe is held out.", "not_measured")
    _define_cleared(database, checked)
    _define_marks(database)
    _define_suspects(database)
    count, rows = failing_rows(
        database,
        rf"""
        WITH shingled AS (
            SELECT recipe_id, CASE WHEN len(words) < 3 THEN [hash(words)] ELSE
                list_distinct([hash(gram) FOR gram IN list_zip(words[:-3], words[2:-2], words[3:])])
            END AS grams
            FROM (
                SELECT recipe_id,
                    [hash(word) FOR word IN regexp_extract_all(lower(instructions), '[\pL\pN]+')] AS words
                FROM recipes
                WHERE recipe_id IN (SELECT recipe_id FROM suspects UNION SELECT train_id FROM suspects)
            )
        ), measured AS (
            SELECT suspects.*,
                (len(one.grams) + len(other.grams)) / list_unique(one.grams || other.grams) - 1 AS similarity
            FROM suspects JOIN shingled one USING (recipe_id)
            JOIN shingled other ON other.recipe_id = train_id
        )
        SELECT recipe_id, split, train_id AS training_recipe,
            coalesce(evidence, 'nearly the same text') AS evidence, round(similarity, 2) AS text_similarity
        FROM measured JOIN recipes USING (recipe_id)
        WHERE evidence IS NOT NULL OR round(similarity, 9) >= {checked.settings.leak_similarity:f}
        QUALIFY row_number() OVER (PARTITION BY recipe_id ORDER BY similarity DESC, train_id) = 1
        """,
    )
    if not count:
        return Finding(f"No leak among {counted(held_out, 'validation and test recipe')}.")
    return Finding(
        f"A training recipe's text or photo is in {count:,} of {held_out:,} validation and test recipes.",
        "blocked",
        rows=rows,
    )


def _define_cleared(database: Database, checked: CheckInput) -> None:
    """Define `cleared`: the recipes that passed last time, and so are not compared with each other again."""
    baseline = checked.baseline
    verdict = baseline.verdict if baseline and checked.continues_baseline else None
    has_passed = (
        verdict is not None
        and verdict.settings["leak_similarity"] == checked.settings.leak_similarity
        and any(finding.check == "leakage" for finding in verdict.having("passed"))
    )
    files = [baseline.version.table_file(RECIPES)] if baseline and has_passed else []
    read_files(database, RECIPES, files).create_view("checked")
    database.execute("""
        CREATE TABLE cleared AS
        SELECT hash(recipe_id) AS id FROM recipes SEMI JOIN checked USING (recipe_id, split)
        SEMI JOIN (FROM raw_recipes WHERE NOT is_new) USING (recipe_id)
    """)


def _define_marks(database: Database) -> None:
    """Define `marks`: a checksum of each thing that a recipe may share with another."""
    database.execute("""
        CREATE TYPE kind AS ENUM ('sentence', 'text', 'foods', 'one group', 'the same photo');

        CREATE VIEW texts AS
        SELECT *, hash(recipe_id) AS id, split = 'train' AS trains, id IN (FROM cleared) AS is_cleared
        FROM recipes;

        CREATE TABLE marks AS
        SELECT id, trains, is_cleared, hash(piece) AS mark, strlen(piece)::INTEGER AS length,
            CASE WHEN strlen(piece) = size THEN 'text' ELSE 'sentence' END::kind AS kind
        FROM (
            SELECT id, trains, is_cleared, strlen(text) AS size,
                unnest(list_append(string_split(text, '. '), text)) AS piece
            FROM (
                SELECT id, trains, is_cleared,
                    replace(replace(instructions || chr(10), '.' || chr(10), '. '), chr(10), '. ') AS text
                FROM texts WHERE instructions != ''
            )
        ) WHERE strlen(piece) >= least(20, size);
        INSERT INTO marks
        SELECT id, trains, is_cleared, list_bit_xor([hash(name) FOR name IN ingredients]), 0, 'foods'
        FROM texts;
        INSERT INTO marks SELECT id, trains, false, hash(group_id), 0, 'one group' FROM texts
        WHERE group_id IN (SELECT group_id FROM recipes GROUP BY ALL HAVING count(*) > 1);
        INSERT INTO marks SELECT id, trains, false, hash(unnest([sha256, picture])), 0, 'the same photo'
        FROM texts JOIN images USING (recipe_id) WHERE status = 'ok';
    """)


def _define_suspects(database: Database) -> None:
    """Define `suspects`: held-out recipes with a training recipe each, and what proves a leak, if known."""
    database.execute(f"""
        -- DuckDB runs out of memory if one statement spills several joins on marks that repeat.
        CREATE TABLE unchecked AS SELECT DISTINCT mark FROM marks WHERE NOT is_cleared;
        CREATE TABLE held_marks AS
        SELECT DISTINCT mark FROM marks SEMI JOIN unchecked USING (mark) WHERE NOT trains;
        -- A few for each mark keep the work linear, however common a sentence is.
        CREATE TABLE partners AS
        SELECT mark, is_cleared, unnest(list_distinct([min(id), max(id)])) AS train
        FROM marks SEMI JOIN held_marks USING (mark) WHERE trains GROUP BY mark, is_cleared;

        CREATE TABLE pairs AS
        SELECT id, train, sum(length)::BIGINT AS shared, bool_or(kind = 'foods') AS same_foods,
            max(kind) FILTER (kind > 'foods'::kind) AS evidence
        FROM marks held JOIN partners USING (mark)
        WHERE NOT trains AND NOT (held.is_cleared AND partners.is_cleared) GROUP BY id, train;

        CREATE TABLE suspects AS
        WITH sizes AS (
            SELECT id, length AS size FROM marks WHERE kind = 'text'
        ), likely AS (
            SELECT pairs.id, train, evidence::TEXT AS evidence
            FROM pairs LEFT JOIN sizes one USING (id) LEFT JOIN sizes other ON other.id = train
            WHERE evidence IS NOT NULL OR shared >= {MIN_SHARED} * greatest(one.size, other.size)
                OR same_foods AND (
                    shared > 0
                    OR least(one.size, other.size) >= {MIN_LENGTH_RATIO} * greatest(one.size, other.size)
                )
            UNION ALL
            SELECT hash(unnest([recipe_id, other_id])), hash(unnest([other_id, recipe_id])),
                CASE WHEN is_copy THEN 'the same recipe' END
            FROM similar_pairs
        )
        SELECT held.recipe_id, training.recipe_id AS train_id, max(evidence) AS evidence FROM likely
        JOIN (FROM recipes WHERE split != 'train') held ON hash(held.recipe_id) = id
        JOIN (FROM recipes WHERE split = 'train') training ON hash(training.recipe_id) = train
        GROUP BY ALL;

        DROP TABLE marks; DROP TABLE unchecked; DROP TABLE held_marks; DROP TABLE partners; DROP TABLE pairs;
    """)
