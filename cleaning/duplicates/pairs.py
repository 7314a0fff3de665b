"""Finds the pairs of recipes that have similar texts or share a photo. A *node* is a recipe to compare."""

from collections.abc import Collection

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.duplicates.buckets import NEIGHBOURS, candidate_pairs
from rezeptwerk.cleaning.duplicates.minhash import shared_bands, sql_sketch_similarity, sql_words
from rezeptwerk.schemas.settings.data import DuplicateSettings

# One changed sentence can be half of a short text. Then a long, equal list of foods is the evidence.
MIN_EQUAL_FOODS = 3
MIN_TEXT_WITH_EQUAL_FOODS = 0.25
# A stock sentence makes many candidates. Those estimated this far below the threshold are not read.
ESTIMATE_MARGIN = 0.25


def recipe_features(
    database: Database, nodes: Relation, signatures: Relation, names: pa.Table, images: Relation
) -> Relation:
    """Return what each node is compared by: its text's `sketch`, and hashes of its `foods` and `pictures`."""
    return database.materialize(
        """
        WITH hashed AS (
            SELECT revision, list_sort([hash(name) FOR name IN names]) AS foods FROM named
        ), shown AS (
            SELECT recipe_id, list(hash(picture)) AS pictures FROM images WHERE status = 'ok'
            GROUP BY recipe_id
        )
        SELECT id, revision, sketch, coalesce(foods, []) AS foods, coalesce(pictures, []) AS pictures
        FROM nodes JOIN (SELECT revision, sketch FROM signatures) USING (revision)
        LEFT JOIN hashed USING (revision) LEFT JOIN shown USING (recipe_id)
        """,
        nodes=nodes,
        signatures=signatures,
        named=names,
        images=images,
    )


def hash_buckets(database: Database, features: Relation, signatures: Relation) -> Relation:
    """Put each `id` into a `bucket` for each band of its text, for its list of foods and for each picture."""
    bands = features.select("id, revision").join(signatures, "revision").select("id, bands").to_arrow_table()
    return database.query(
        f"""
        FROM text_buckets
        UNION ALL SELECT id, hash(foods) FROM features WHERE len(foods) >= {MIN_EQUAL_FOODS}
        UNION ALL SELECT id, unnest(pictures) FROM features
        """,
        text_buckets=shared_bands(bands["id"].to_numpy(), bands["bands"]),
        features=features,
    )


class PairFinder:
    """Compares the nodes that share a bucket, each pair once, and collects the similar ones in `pairs`.

    A pair has the ids `a` < `b`, `text_similarity`, `food_similarity`, `shares_photo` and `is_copy`.
    """

    def __init__(
        self,
        database: Database,
        features: Relation,
        buckets: Relation,
        cleaned: Relation,
        settings: DuplicateSettings,
    ) -> None:
        self._database, self._features, self._cleaned, self._settings = database, features, cleaned, settings
        self._crowded = database.materialize(
            f"""
            FROM buckets
            SEMI JOIN (SELECT bucket FROM buckets GROUP BY ALL HAVING count(*) > {NEIGHBOURS}) USING (bucket)
            """,
            buckets=buckets,
        )
        self._compared = self._candidates(buckets, features.select("id AS a, id AS b").limit(0))
        self.pairs = self._compare(self._compared)

    def compare_without(self, nodes: Relation, dropped: Collection[str]) -> int:
        """Compare the members of very large buckets again, and return the number of new pairs.

        Only neighbours are compared in such a bucket, and without the `dropped` recipes they have changed.
        """
        remaining = self._database.materialize(
            "FROM crowded ANTI JOIN (FROM nodes SEMI JOIN dropped USING (recipe_id)) USING (id)",
            crowded=self._crowded,
            nodes=nodes,
            dropped=pa.table({"recipe_id": pa.array(dropped, pa.string())}),
        )
        candidates = self._candidates(remaining, self._compared)
        found = self._compare(candidates)
        self._compared, self.pairs = self._compared.union(candidates), self.pairs.union(found)
        return len(found)

    def _candidates(self, buckets: Relation, compared: Relation) -> Relation:
        return self._database.materialize(
            f"""
            SELECT a, b FROM pairs JOIN features one ON one.id = a JOIN features other ON other.id = b
            WHERE list_has_any(one.pictures, other.pictures)
                OR {sql_sketch_similarity("one.sketch", "other.sketch")} >= least(
                    {self._settings.min_text_similarity:f},
                    if(one.foods = other.foods, {MIN_TEXT_WITH_EQUAL_FOODS}, 1)
                ) - {ESTIMATE_MARGIN}
            EXCEPT FROM compared
            """,
            pairs=candidate_pairs(self._database, buckets),
            features=self._features,
            compared=compared,
        )

    def _compare(self, candidates: Relation) -> Relation:
        """Compute the exact similarities of the candidates, and return those that are alike."""
        # Each part is materialised: in one query, DuckDB works on half-empty vectors and repeats expressions.
        texts = self._database.materialize(
            """
            SELECT id, instructions FROM cleaned JOIN (
                SELECT id, revision FROM features WHERE id IN (SELECT unnest([a, b]) FROM candidates)
            ) USING (revision)
            """,
            cleaned=self._cleaned,
            features=self._features,
            candidates=candidates,
        )
        shingled = self._database.materialize(
            f"""
            SELECT id, list_distinct(
                [hash(words[i], words[i + 1], words[i + 2]) FOR i IN range(1, greatest(len(words) - 1, 2))]
            ) AS shingles
            FROM (SELECT id, {sql_words("instructions")} AS words FROM texts)
            """,
            texts=texts,
        )
        measured = self._database.materialize(
            f"""
            SELECT a, b, {_sql_jaccard("one.shingles", "other.shingles")} AS text
            FROM candidates JOIN shingled one ON one.id = a JOIN shingled other ON other.id = b
            """,
            candidates=candidates,
            shingled=shingled,
        )
        return self._database.materialize(
            f"""
            SELECT a, b, round(text, 3) AS text_similarity, round(food, 3) AS food_similarity, shares_photo,
                (text >= $text AND food >= $food) OR (
                    food = 1 AND foods >= {MIN_EQUAL_FOODS} AND text >= {MIN_TEXT_WITH_EQUAL_FOODS}
                ) AS is_copy
            FROM (
                SELECT a, b, text, {_sql_jaccard("one.foods", "other.foods")} AS food,
                    len(one.foods) AS foods, list_has_any(one.pictures, other.pictures) AS shares_photo
                FROM measured JOIN features one ON one.id = a JOIN features other ON other.id = b
            )
            WHERE is_copy OR shares_photo OR text >= $text
            """,
            measured=measured,
            features=self._features,
            text=self._settings.min_text_similarity,
            food=self._settings.min_food_similarity,
        )


def _sql_jaccard(a: str, b: str) -> str:
    """Return SQL for the Jaccard similarity of two lists. The comprehension intersects them only once."""
    return (
        f"coalesce([n / nullif(len({a}) + len({b}) - n, 0) FOR n IN [len(list_intersect({a}, {b}))]][1], 0)"
    )
