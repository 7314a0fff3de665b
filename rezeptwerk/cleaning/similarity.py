"""Finds the pairs of recipes that are alike in their text or share a photo."""

from rezeptwerk.cleaning.buckets import candidate_pairs
from rezeptwerk.cleaning.minhash import SHINGLES_MACRO
from rezeptwerk.cleaning.step import Database
from rezeptwerk.schemas.settings.data import DuplicateSettings

# One changed sentence can be half of a short text. Then a long, equal list of foods is the evidence.
MIN_TELLING_FOODS = 3
MIN_TEXT_WITH_EQUAL_FOODS = 0.25


def define_pairs(database: Database, settings: DuplicateSettings) -> None:
    """Define `pairs` over the table `nodes` (id, recipe_id, part), `a` < `b`, with their similarities."""
    database.execute(f"""
        {SHINGLES_MACRO}
        CREATE MACRO jaccard(a, b) AS
            coalesce(len(list_intersect(a, b)) / nullif(len(list_distinct(a || b)), 0), 0);

        CREATE VIEW node_texts AS
        SELECT id, lines, instructions FROM nodes JOIN cleaned USING (recipe_id, part);

        CREATE TABLE node_foods AS
        SELECT id, list_sort(list(DISTINCT hash(coalesce(name, phrase)))) AS foods
        FROM (SELECT id, unnest(lines) AS line FROM node_texts) JOIN mentions USING (line)
        LEFT JOIN naming USING (phrase) GROUP BY id;

        CREATE VIEW text_buckets AS
        SELECT id, unnest(bands) AS bucket FROM nodes JOIN signatures USING (recipe_id, part)
        UNION ALL
        SELECT id, hash(foods) FROM node_foods WHERE len(foods) >= {MIN_TELLING_FOODS};

        CREATE VIEW photo_buckets AS
        SELECT id, picture AS bucket FROM nodes JOIN images USING (recipe_id) WHERE status = 'ok';

        CREATE TABLE candidates AS
        SELECT a, b, bool_or(shares_photo) AS shares_photo FROM (
            SELECT *, false AS shares_photo FROM ({candidate_pairs("text_buckets")})
            UNION ALL
            SELECT *, true FROM ({candidate_pairs("photo_buckets")})
        ) GROUP BY a, b;

        CREATE TABLE features AS
        SELECT id, shingles(tokens) AS shingled, coalesce(foods, []) AS foods FROM (
            SELECT id, words(instructions) AS tokens FROM node_texts
            WHERE id IN (SELECT a FROM candidates UNION SELECT b FROM candidates)
        ) LEFT JOIN node_foods USING (id);
    """)
    database.execute(
        f"""
        CREATE TABLE pairs AS
        SELECT a, b, round(text, 3) AS text_similarity, round(food, 3) AS food_similarity,
            shares_photo, is_copy
        FROM (
            SELECT a, b, shares_photo,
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
