"""Finds the pairs of recipes that are alike in their text or share a photo."""

from collections.abc import Collection

import pyarrow as pa

from rezeptwerk.cleaning.duplicates.buckets import NEIGHBOURS, candidate_pairs
from rezeptwerk.cleaning.duplicates.minhash import SHINGLES_MACRO, shared_bands
from rezeptwerk.cleaning.names.food_lists import name_foods
from rezeptwerk.cleaning.step import Database
from rezeptwerk.schemas.settings.data import DuplicateSettings

# One changed sentence can be half of a short text. Then a long, equal list of foods is the evidence.
MIN_TELLING_FOODS = 3
MIN_TEXT_WITH_EQUAL_FOODS = 0.25
# A stock sentence makes many candidates. Those estimated this far below the threshold are not read.
ESTIMATE_MARGIN = 0.25

# A recipe that is no longer accepted may have phrases that were given no name.
NAMES_OR_PHRASES = """
    SELECT phrase, position AS rank, coalesce(name, phrase) AS name
    FROM (SELECT DISTINCT phrase FROM mentions) LEFT JOIN naming USING (phrase) WHERE phrase IS NOT NULL
"""


def define_pairs(database: Database, settings: DuplicateSettings) -> None:
    """Define `pairs` over the table `nodes` (id, recipe_id, revision), `a` < `b`, with their similarities."""
    signed = database.sql("SELECT id, bands FROM nodes JOIN signatures USING (revision)").to_arrow_table()
    database.register("text_buckets", shared_bands(signed["id"].to_numpy(), signed["bands"]))
    del signed
    database.register("named", name_foods(database, NAMES_OR_PHRASES))
    database.execute(f"""
        {SHINGLES_MACRO}
        CREATE MACRO jaccard(a, b) AS
            coalesce([n / nullif(len(a) + len(b) - n, 0) FOR n IN [len(list_intersect(a, b))]][1], 0);

        CREATE TABLE traits AS
        WITH hashed AS (
            SELECT revision, list_sort([hash(name) FOR name IN names]) AS foods FROM named
        ), pictures AS (
            SELECT recipe_id, list(hash(picture)) AS shown FROM images WHERE status = 'ok' GROUP BY recipe_id
        )
        SELECT id, revision, sketch, coalesce(foods, []) AS foods, coalesce(shown, []) AS shown
        FROM nodes JOIN (SELECT revision, sketch FROM signatures) USING (revision)
        LEFT JOIN hashed USING (revision) LEFT JOIN pictures USING (recipe_id);

        CREATE VIEW buckets AS
        FROM text_buckets
        UNION ALL
        SELECT id, hash(foods) FROM traits WHERE len(foods) >= {MIN_TELLING_FOODS}
        UNION ALL
        SELECT id, unnest(shown) FROM traits;

        CREATE TABLE crowds AS FROM buckets
        SEMI JOIN (SELECT bucket FROM buckets GROUP BY ALL HAVING count(*) > {NEIGHBOURS}) USING (bucket);

        CREATE TABLE compared (a INTEGER, b INTEGER);
        CREATE TABLE text_similarities (revision BIGINT, other_revision BIGINT, similarity DOUBLE);
        CREATE TABLE pairs (
            a INTEGER, b INTEGER, text_similarity DOUBLE, food_similarity DOUBLE,
            shares_photo BOOL, is_copy BOOL
        );
    """)
    _compare(database, "buckets", settings)


def close_gaps(database: Database, dropped: Collection[str], settings: DuplicateSettings) -> int:
    """Dropping recipes breaks the chain of a crowded bucket. Link what is left, and count the new pairs."""
    database.register("gaps", pa.table({"recipe_id": pa.array(dropped, pa.string())}))
    database.execute("""
        CREATE OR REPLACE TABLE remaining AS
        FROM crowds ANTI JOIN (FROM nodes SEMI JOIN gaps USING (recipe_id)) USING (id)
    """)
    return _compare(database, "remaining", settings)


def _compare(database: Database, members: str, settings: DuplicateSettings) -> int:
    database.execute(f"""
        CREATE OR REPLACE TABLE candidates AS
        SELECT a, b FROM ({candidate_pairs(members)})
        JOIN traits one ON one.id = a JOIN traits other ON other.id = b
        WHERE list_has_any(one.shown, other.shown) OR estimate(one.sketch, other.sketch) >= least(
            {settings.min_text_similarity:f}, if(one.foods = other.foods, {MIN_TEXT_WITH_EQUAL_FOODS}, 1)
        ) - {ESTIMATE_MARGIN}
        EXCEPT FROM compared;
        INSERT INTO compared FROM candidates;

        CREATE OR REPLACE TABLE suspects AS
        SELECT a, b, one.revision, other.revision AS other_revision, len(one.foods) AS foods,
            list_has_any(one.shown, other.shown) AS shares_photo, jaccard(one.foods, other.foods) AS food
        FROM candidates JOIN traits one ON one.id = a JOIN traits other ON other.id = b;
    """)
    _measure_texts(database)
    inserted = database.execute(
        f"""
        INSERT INTO pairs
        SELECT a, b, round(text, 3), round(food, 3), shares_photo, (text >= $text AND food >= $food) OR (
            food = 1 AND foods >= {MIN_TELLING_FOODS} AND text >= {MIN_TEXT_WITH_EQUAL_FOODS}
        ) AS is_copy
        FROM suspects JOIN (SELECT *, similarity AS text FROM text_similarities)
            USING (revision, other_revision)
        WHERE is_copy OR shares_photo OR text >= $text
        """,
        {"text": settings.min_text_similarity, "food": settings.min_food_similarity},
    )
    return int(inserted.fetchall()[0][0])


def _measure_texts(database: Database) -> None:
    """Add the `suspects` to `text_similarities`. Only pairs that the last build has not measured are read."""
    database.execute("""
        INSERT INTO text_similarities
        FROM last_text_similarities SEMI JOIN suspects USING (revision, other_revision);

        CREATE OR REPLACE TABLE unmeasured AS
        SELECT revision, other_revision FROM suspects
        ANTI JOIN text_similarities USING (revision, other_revision);

        -- Each of these as a table: in one query, DuckDB works on half-empty vectors and repeats expressions.
        CREATE OR REPLACE TABLE texts AS
        SELECT revision, instructions FROM cleaned
        WHERE revision IN (SELECT unnest([revision, other_revision]) FROM unmeasured);

        CREATE OR REPLACE TABLE features AS
        SELECT revision, list_distinct(shingles(tokens)) AS shingled
        FROM (SELECT revision, words(instructions) AS tokens FROM texts);

        INSERT INTO text_similarities
        SELECT unmeasured.*, jaccard(one.shingled, other.shingled)
        FROM unmeasured JOIN features one USING (revision)
        JOIN features other ON other.revision = other_revision;
    """)
