"""The change set: the recipes whose rows in the large tables may differ from those of the last build.

A recipe's rows follow from its revision, its split and group, and the names and labels of its phrases. All
else that they depend on is the same in both builds, or the runner would not have offered the last one.
"""

from rezeptwerk.cleaning.step import Database

# So many unchanged recipes are joined too, to notice if the rows depend on anything else.
AUDITED_RECIPES = 200
MIN_RECIPES_PER_AUDITED = 20


def define_changes(database: Database) -> dict[str, int]:
    """Define `row_sources` and `changes`, and count the recipes of each kind of change."""
    database.execute(f"""
        CREATE TABLE row_sources AS
        WITH named_phrases AS (
            SELECT phrase, sum(hash(hash(phrase, rank, name, label))) AS names FROM labels GROUP BY phrase
        ), named_recipes AS (
            SELECT revision, sum(names) AS names
            FROM (SELECT revision, unnest(phrases) AS phrase FROM foods) JOIN named_phrases USING (phrase)
            GROUP BY revision
        )
        SELECT recipe_id, revision, hash(split, group_id, listed, names) AS checksum
        FROM placed JOIN (SELECT revision, hash(ingredients) AS listed FROM kept) USING (revision)
        LEFT JOIN named_recipes USING (revision);

        CREATE TABLE changes AS
        WITH draw AS (
            SELECT max(revision) AS seed,
                greatest(count(*) // {AUDITED_RECIPES}, {MIN_RECIPES_PER_AUDITED}) AS one_in
            FROM row_sources
        )
        SELECT recipe_id, CASE
            WHEN earlier.revision IS NULL THEN 'new'
            WHEN present.revision IS NULL THEN 'removed'
            WHEN present.revision != earlier.revision THEN 'revised'
            WHEN present.checksum != earlier.checksum THEN 'relabelled'
            WHEN hash(hash(recipe_id, seed)) % one_in = 0 THEN 'audited'
        END AS kind
        FROM row_sources present FULL JOIN last_row_sources earlier USING (recipe_id) CROSS JOIN draw
        WHERE kind IS NOT NULL
    """)
    return dict(database.sql("SELECT kind, count(*) FROM changes GROUP BY kind ORDER BY kind").fetchall())
