"""Finds candidate pairs from shared hash buckets, in near-linear time."""

from rezeptwerk.cleaning.database import Database, Relation

# A very large bucket comes from a template text or a placeholder photo. To avoid comparing all its pairs,
# each member is paired only with its neighbours, which links the members as a chain.
NEIGHBOURS = 16


def candidate_pairs(database: Database, members: Relation) -> Relation:
    """Return the pairs of ids `a` < `b` that share a bucket. `members` has the columns `bucket` and `id`."""
    return database.query(
        f"""
        SELECT DISTINCT a, b FROM (
            SELECT id AS a, unnest(list(id) OVER following) AS b FROM members
            SEMI JOIN (SELECT bucket FROM members GROUP BY bucket HAVING count(*) > 1) USING (bucket)
            WINDOW following AS (
                PARTITION BY bucket ORDER BY id ROWS BETWEEN 1 FOLLOWING AND {NEIGHBOURS} FOLLOWING
            )
        )
        WHERE a != b
        """,
        members=members,
    )
