"""Finds the pairs of recipes that are alike in their text or share a photo."""

from collections.abc import Collection

import pyarrow as pa

from rezeptwerk.cleaning.buckets import NEIGHBOURS, candidate_pairs
from rezeptwerk.cleaning.minhash import SHINGLES_MACRO
from rezeptwerk.cleaning.step import Database
from rezeptwerk.schemas.settings.data import DuplicateSettings

# One changed sentence can be half of a short text. Then a long, equal list of foods is the evidence.
MIN_TELLING_FOODS = 3
MIN_TEXT_WITH_EQUAL_FOODS = 0.25


def define_pairs(database: Database, settings: DuplicateSettings) -> None:
    """Define `pairs` over the table `nodes` (id, recipe_id, revision), `a` < `b`, with their similarities."""
    database.execute(f"""
        {SHINGLES_MACRO}
        CREATE MACRO jaccard(a, b) AS
            coalesce(len(list_intersect(a, b)) / nullif(len(list_distinct(a || b)), 0), 0);

        CREATE VIEW node_texts AS SELECT id, instructions FROM nodes JOIN cleaned USING (revision);

        CREATE TABLE node_foods AS
        SELECT id, list_sort(list_distinct(list(hash(coalesce(name, phrase))))) AS foods
        FROM nodes JOIN mentions USING (revision) LEFT JOIN naming USING (phrase)
        WHERE phrase IS NOT NULL GROUP BY id;

        CREATE VIEW node_pictures AS
        SELECT id, picture FROM nodes JOIN images USING (recipe_id) WHERE status = 'ok';

        CREATE VIEW node_bands AS
        SELECT id, unnest(bands) AS bucket, generate_subscripts(bands, 1) AS band
        FROM nodes JOIN signatures USING (revision);

        CREATE VIEW all_buckets AS
        SELECT id, hash(band, bucket) AS bucket FROM node_bands
        UNION ALL
        SELECT id, hash(foods) FROM node_foods WHERE len(foods) >= {MIN_TELLING_FOODS}
        UNION ALL
        SELECT id, hash(picture) FROM node_pictures;

        CREATE TABLE buckets AS FROM all_buckets
        SEMI JOIN (SELECT bucket FROM all_buckets GROUP BY ALL HAVING count(*) > 1) USING (bucket);

        CREATE TABLE crowds AS FROM buckets
        SEMI JOIN (SELECT bucket FROM buckets GROUP BY ALL HAVING count(*) > {NEIGHBOURS}) USING (bucket);

        CREATE TABLE compared (a INTEGER, b INTEGER);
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
        CREATE OR REPLACE TABLE candidates AS FROM ({candidate_pairs(members)}) EXCEPT FROM compared;
        INSERT INTO compared FROM candidates;

        CREATE OR REPLACE TABLE features AS
        SELECT id, shingles(tokens) AS shingled, coalesce(foods, []) AS foods, coalesce(shown, []) AS shown
        FROM (
            SELECT id, words(instructions) AS tokens FROM node_texts
            WHERE id IN (SELECT a FROM candidates UNION SELECT b FROM candidates)
        )
        LEFT JOIN node_foods USING (id)
        LEFT JOIN (SELECT id, list(picture) AS shown FROM node_pictures GROUP BY id) USING (id);
    """)
    inserted = database.execute(
        f"""
        INSERT INTO pairs
        SELECT a, b, round(text, 3), round(food, 3), shares_photo, is_copy FROM (
            SELECT a, b, list_has_any(one.shown, other.shown) AS shares_photo,
                jaccard(one.shingled, other.shingled) AS text, jaccard(one.foods, other.foods) AS food,
                (text >= $text AND food >= $food) OR (
                    food = 1 AND len(one.foods) >= {MIN_TELLING_FOODS} AND text >= {MIN_TEXT_WITH_EQUAL_FOODS}
                ) AS is_copy
            FROM candidates JOIN features one ON one.id = a JOIN features other ON other.id = b
        )
        WHERE is_copy OR shares_photo OR text >= $text
        """,
        {"text": settings.min_text_similarity, "food": settings.min_food_similarity},
    )
    return int(inserted.fetchall()[0][0])
