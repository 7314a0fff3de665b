"""Checks that a version agrees with its schemas, with itself and with the raw store."""

import pyarrow.parquet as pq

from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import VERSION_TABLES
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.checks.base import CheckInput, failing_rows
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import Finding

ACCOUNTED = "(SELECT recipe_id FROM recipes UNION ALL SELECT recipe_id FROM rejects)"
LABELS = "(SELECT recipe_id, unnest(ingredients) AS name FROM recipes)"

BROKEN_REFERENCES = {
    "ingredient lines of a recipe that is not kept": """
        FROM (SELECT DISTINCT recipe_id FROM ingredient_lines) ANTI JOIN recipes USING (recipe_id)""",
    "a kept recipe without ingredient lines": """
        SELECT recipe_id FROM recipes
        ANTI JOIN (SELECT DISTINCT recipe_id FROM ingredient_lines) USING (recipe_id)""",
    "a label of a line that is not in the vocabulary": """
        SELECT DISTINCT vocabulary_name FROM ingredient_lines
        ANTI JOIN vocabulary ON vocabulary.name = vocabulary_name WHERE vocabulary_name IS NOT NULL""",
    "a label that the recipes and the vocabulary count differently": f"""
        SELECT name FROM (SELECT name, count(*) AS uses FROM {LABELS} GROUP BY name)
        FULL JOIN vocabulary USING (name) WHERE uses IS DISTINCT FROM vocabulary.recipes""",
    "photos of an unknown recipe": f"""
        SELECT DISTINCT recipe_id FROM images ANTI JOIN {ACCOUNTED} USING (recipe_id)""",
    "a dropped copy that is not among the rejects": """
        SELECT recipe_id FROM duplicates ANTI JOIN rejects USING (recipe_id)""",
    "a copy of an unknown recipe": f"""
        SELECT recipe_id FROM duplicates WHERE kept_id NOT IN {ACCOUNTED}""",
    "a split whose shards do not hold its recipes with a photo": """
        SELECT split FROM (
            SELECT split, count(*) AS expected FROM recipes
            SEMI JOIN (FROM images WHERE status = 'ok') USING (recipe_id) GROUP BY split
        ) FULL JOIN (SELECT split, sum(recipes) AS packed FROM shards GROUP BY split) USING (split)
        WHERE expected IS DISTINCT FROM packed""",
}


def check_not_empty(database: Database, checked: CheckInput) -> Finding:
    if kept := len(database.table("recipes")):
        return Finding(f"It keeps {counted(kept, 'recipe')}.")
    reasons = records(
        database, "SELECT stage, reason, count(*) AS recipes FROM rejects GROUP BY ALL ORDER BY ALL"
    )
    listed = ", ".join(f"{row['reason']} {row['recipes']:,}" for row in reasons)
    return Finding(f"It keeps no recipe ({listed or 'there is no raw one'}).", "blocked", rows=reasons)


def check_constraints(database: Database, checked: CheckInput) -> Finding:
    if odd := [table.name for table in VERSION_TABLES if not _fits_schema(checked.version, table)]:
        rows = [{"table": name, "problem": "other columns or types than declared"} for name in odd]
        return Finding(f"The schema of {', '.join(odd)} is not the declared one.", "blocked", rows=rows)
    queries = []
    for table in VERSION_TABLES:
        key = ", ".join(table.key)
        # Counting checksums takes a fraction of the time and memory of grouping by the key itself.
        repeated = f"SELECT hash({key}) FROM {table.name} GROUP BY ALL HAVING count(*) > 1"
        problems = {"a repeated key": f"WHERE hash({key}) IN ({repeated}) GROUP BY {key} HAVING count(*) > 1"}
        for column in table.columns:
            if column.allowed:
                problems[f"an unknown {column.name}"] = f"WHERE {column.name} NOT IN {column.allowed}"
        queries += [
            f"""SELECT '{table.name}' AS "table", '{problem}' AS problem, concat_ws(', ', {key}) AS key
            FROM {table.name} {clause}"""
            for problem, clause in problems.items()
        ]
    count, rows = failing_rows(database, " UNION ALL ".join(queries))
    if count:
        return Finding(f"A constraint is broken in {counted(count, 'row')}.", "blocked", rows=rows)
    tables = sum(map(checked.version.has, VERSION_TABLES))
    return Finding(f"All {tables} tables fit their schemas, keys and allowed values.")


def _fits_schema(version: Version, table: Table) -> bool:
    """Tell whether a table has its declared types. An older version may lack later tables and columns."""
    if not version.has(table):
        return True
    stored, declared = pq.read_schema(version.table_file(table)), table.schema
    required = {column.name for column in table.columns if not column.nullable}
    if not required <= {*stored.names} <= {*declared.names}:
        return False
    # This also rules out missing values, since Parquet cannot hold one in a required column.
    return all(
        field.type == declared.field(field.name).type
        and field.nullable <= declared.field(field.name).nullable
        for field in stored
    )


def check_references(database: Database, checked: CheckInput) -> Finding:
    shards = ShardFolder.open(checked.version.shards).shards
    database.execute(
        "CREATE TABLE shards AS SELECT unnest(?::TEXT[]) AS split, unnest(?::BIGINT[]) AS recipes",
        [[shard.split for shard in shards], [shard.recipes for shard in shards]],
    )
    queries = (
        f"SELECT '{problem}' AS problem, key FROM ({query}) found (key)"
        for problem, query in BROKEN_REFERENCES.items()
    )
    count, rows = failing_rows(database, " UNION ALL ".join(queries))
    if count:
        return Finding(
            f"The tables contradict each other in {counted(count, 'place')}.", "blocked", rows=rows
        )
    return Finding("Lines, labels, photos, copies and shards all match the recipes.")


def check_accounting(database: Database, checked: CheckInput) -> Finding:
    count, rows = failing_rows(
        database,
        f"""
        SELECT recipe_id, CASE
            WHEN part IS NULL THEN 'not in the raw data, or retracted'
            WHEN times IS NULL THEN 'neither kept nor rejected'
            ELSE 'both kept and rejected'
        END AS problem
        FROM raw_recipes FULL JOIN (SELECT recipe_id, count(*) AS times FROM {ACCOUNTED} GROUP BY ALL)
            USING (recipe_id)
        WHERE part IS NULL OR times IS DISTINCT FROM 1
        """,
    )
    if count:
        return Finding(
            f"Not kept or rejected exactly once: {counted(count, 'recipe')}.", "blocked", rows=rows
        )
    kept, rejected = (len(database.table(name)) for name in ("recipes", "rejects"))
    return Finding(f"{kept + rejected:,} raw = {kept:,} kept + {rejected:,} rejected.")
