"""Finds the rows that differ between two versions, in SQL."""

from collections.abc import Iterator
from typing import Any

from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import (
    EDITS,
    FOODS,
    HEADING,
    IMAGES,
    INGREDIENT_LINES,
    LINE_ESTIMATE,
    NUTRITION,
    OPTIONAL,
    QUANTITY,
    RECIPES,
    REJECTS,
    VOCABULARY,
)
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import Database, chunks, read_files
from rezeptwerk.warehouse.versions.store import Version

Row = dict[str, Any]

# All that other recipes can change. The rest follows from a recipe's own row, the settings and the code.
MOVABLE = {
    RECIPES: ["ingredients", "split", "group_id", "diet", "allergens", "course"],
    INGREDIENT_LINES: ["position", "name", "vocabulary_name"],
}


def load(database: Database, raw: RawStore, old: Version, new: Version) -> None:
    """Define each table as `old_…` and `new_…`, and `revised`: the recipes whose raw rows differ."""
    for side, version in (("old", old), ("new", new)):
        for table in (RECIPES, INGREDIENT_LINES, IMAGES, REJECTS, VOCABULARY, FOODS, NUTRITION, EDITS):
            read_files(database, table, version.table_files(table)).create_view(f"{side}_{table.name}")
        carry = [version.registry_file] if version.registry_file.exists() else []
        read_files(database, SPLIT_REGISTRY, carry).filter("kind IN ('recipe', 'name')").create_view(
            f"{side}_carry"
        )
        latest = raw.latest(database, raw.parts_of(version.manifest))
        latest.select("recipe_id, title, batch, part, content_hash").create(f"{side}_raw")
    database.execute("""
        CREATE TABLE revisions AS
        SELECT recipe_id, a.batch AS old_batch, b.batch AS new_batch, a.part AS old_part, b.part AS new_part
        FROM old_raw a FULL JOIN new_raw b USING (recipe_id)
        WHERE a.content_hash IS DISTINCT FROM b.content_hash
    """)
    # The texts are read only from those parts that hold a revised recipe.
    wanted = {
        part
        for (part,) in database.sql("SELECT DISTINCT unnest([old_part, new_part]) FROM revisions").fetchall()
    }
    parts = {
        part for version in (old, new) for part in raw.parts_of(version.manifest) if part.number in wanted
    }
    raw.revisions(database, sorted(parts)).create_view("contents")
    database.execute("""
        CREATE TABLE revised AS
        WITH aspects AS MATERIALIZED (
            SELECT recipe_id, part, hash(ingredients, ingredient_groups) AS lines,
                hash(instructions, retired) AS text,
                hash([photo.sha256 FOR photo IN photos]) AS photos
            FROM contents SEMI JOIN revisions USING (recipe_id)
        )
        SELECT revisions.recipe_id, old_batch, new_batch, a.lines IS DISTINCT FROM b.lines AS own_lines,
            a.text IS DISTINCT FROM b.text AS own_text, a.photos IS DISTINCT FROM b.photos AS own_photos
        FROM revisions
        LEFT JOIN aspects a ON a.recipe_id = revisions.recipe_id AND a.part = old_part
        LEFT JOIN aspects b ON b.recipe_id = revisions.recipe_id AND b.part = new_part
    """)


def carry_breaks(database: Database) -> bool:
    """Tell whether the split registries differ by more than one version continuing the other."""
    tests = [
        *(
            f"SELECT 1 FROM {a}_recipes r ANTI JOIN {b}_carry c ON c.key = r.recipe_id AND c.split = r.split"
            for a, b in (("old", "new"), ("new", "old"))
        ),
        "(FROM old_carry EXCEPT FROM new_carry) UNION ALL (FROM new_carry EXCEPT FROM old_carry)",
    ]
    return all(database.sql(test).limit(1).fetchall() for test in tests)


def _differing(names: list[str]) -> str:
    """Return SQL for the list of those columns in which the rows `a` and `b` differ."""
    cases = ", ".join(f"CASE WHEN a.{name} IS DISTINCT FROM b.{name} THEN '{name}' END" for name in names)
    return f"[name FOR name IN [{cases}] IF name IS NOT NULL]"


def _pairs(column: str) -> str:
    """Return SQL for a recipe's distinct [old, new] values of a column, where they differ."""
    return f"""
        list_sort(list(DISTINCT [a.{column}, b.{column}])
            FILTER (a.{column} IS DISTINCT FROM b.{column}))
    """


def _define_touched(database: Database, table: Table, columns: list[str]) -> None:
    """Define `touched_…`: the recipes in both versions that are revised, or differ in these columns."""
    # A sum, since the order of the rows must not matter.
    sums = [
        f"""SELECT recipe_id, sum(hash(hash({", ".join(columns)}))) AS checksum
        FROM {side}_{table.name} GROUP BY recipe_id"""
        for side in ("old", "new")
    ]
    database.execute(f"""
        CREATE TABLE touched_{table.name} AS
        SELECT recipe_id FROM ({sums[0]}) a FULL JOIN ({sums[1]}) b USING (recipe_id)
        WHERE a.checksum IS DISTINCT FROM b.checksum AND recipe_id IN (SELECT recipe_id FROM both_kept)
        UNION FROM revised_kept
    """)


def _row_changes(columns: list[str], condition: str) -> str:
    """Return SQL for the recipes that differ. It compares checksums of the texts, to save memory."""
    outline = ", ".join(
        name if name in ("split", "group_id", "diet", "course") else f"hash({name}) AS {name}"
        for name in columns
    )
    return f"""
        SELECT recipe_id, {_differing(columns)} AS columns,
            [a.split, b.split] AS splits, [a.group_id, b.group_id] AS groups, [a.diet, b.diet] AS diets,
            [a.course, b.course] AS courses
        FROM (SELECT recipe_id, {outline} FROM old_recipes WHERE {condition}) a
        JOIN (SELECT recipe_id, {outline} FROM new_recipes WHERE {condition}) b USING (recipe_id)
        WHERE {" OR ".join(f"a.{name} IS DISTINCT FROM b.{name}" for name in columns)}
    """


def recipes(database: Database, *, only_data_differs: bool) -> Iterator[Row]:
    """Yield a row for each raw recipe that fares differently, or that both keep and that differs."""
    quantities = _differing([column.name for column in (*QUANTITY, HEADING, OPTIONAL)])

    def compared(table: Table) -> list[str]:
        return MOVABLE[table] if only_data_differs and table in MOVABLE else table.schema.names[1:]

    database.execute(f"""
        CREATE TABLE both_kept AS SELECT recipe_id FROM old_recipes SEMI JOIN new_recipes USING (recipe_id);
        CREATE TABLE revised_kept AS FROM both_kept SEMI JOIN revised USING (recipe_id);
        CREATE TABLE row_changes AS {_row_changes(compared(RECIPES), "recipe_id NOT IN (FROM revised_kept)")}
    """)
    if len(database.table("revised_kept")):
        in_full = _row_changes(RECIPES.schema.names[1:], "recipe_id IN (FROM revised_kept)")
        database.execute(f"INSERT INTO row_changes {in_full}")
    for table in (INGREDIENT_LINES, IMAGES):
        _define_touched(database, table, compared(table))
    database.execute(f"""
        CREATE TABLE line_changes AS
        SELECT recipe_id, {_pairs("name")} AS names, {_pairs("vocabulary_name")} AS labels,
            bool_or(a.line = b.line AND len({quantities}) > 0) AS amounts,
            bool_or(len({_differing([column.name for column in LINE_ESTIMATE])}) > 0) AS estimates,
            bool_or(a.name = b.name AND a.vocabulary_name IS DISTINCT FROM b.vocabulary_name) AS relabelled
        FROM (FROM old_ingredient_lines SEMI JOIN touched_ingredient_lines USING (recipe_id)) a
        FULL JOIN (FROM new_ingredient_lines SEMI JOIN touched_ingredient_lines USING (recipe_id)) b
            USING (recipe_id, position, slot)
        WHERE len({_differing(INGREDIENT_LINES.schema.names[3:])}) > 0
        GROUP BY recipe_id;

        CREATE TABLE nutrition_changes AS
        SELECT recipe_id, [a.kcal, b.kcal] AS kcal
        FROM both_kept LEFT JOIN old_nutrition a USING (recipe_id) LEFT JOIN new_nutrition b USING (recipe_id)
        WHERE len({_differing(NUTRITION.schema.names[1:])}) > 0;

        CREATE TABLE photo_changes AS
        SELECT recipe_id, {_pairs("status")} AS statuses
        FROM (FROM old_images SEMI JOIN touched_images USING (recipe_id)) a
        FULL JOIN (FROM new_images SEMI JOIN touched_images USING (recipe_id)) b USING (recipe_id, position)
        WHERE len({_differing(["sha256", "width", "height", "status"])}) > 0
        GROUP BY recipe_id;

        CREATE TABLE edit_changes AS
        SELECT recipe_id, list_sort(list(DISTINCT rule)) AS rules FROM (
            SELECT recipe_id, rule FROM (
                SELECT *, 'old' AS side FROM old_edits UNION ALL SELECT *, 'new' FROM new_edits
            ) SEMI JOIN row_changes USING (recipe_id)
            GROUP BY recipe_id, rule, hash(before, after) HAVING min(side) = max(side)
        ) GROUP BY recipe_id;
    """)
    rows = database.sql("""
        WITH touched AS MATERIALIZED (
            SELECT recipe_id FROM row_changes
            UNION SELECT recipe_id FROM line_changes UNION SELECT recipe_id FROM photo_changes
            UNION SELECT recipe_id FROM nutrition_changes
            UNION SELECT recipe_id FROM old_raw ANTI JOIN both_kept USING (recipe_id)
            UNION SELECT recipe_id FROM new_raw ANTI JOIN both_kept USING (recipe_id)
        )
        SELECT recipe_id,
            coalesce(new_recipes.title, old_recipes.title, new_raw.title, old_raw.title) AS title,
            old_recipes.split IS NOT NULL AS was_kept, new_recipes.split IS NOT NULL AS is_kept,
            CASE WHEN a.stage IS NOT NULL THEN [a.stage, a.reason, a.detail] END AS old_reject,
            CASE WHEN b.stage IS NOT NULL THEN [b.stage, b.reason, b.detail] END AS new_reject,
            coalesce(old_batch, new_batch) IS NOT NULL AS is_revised,
            revised.* EXCLUDE (recipe_id), coalesce(columns, []) AS columns, splits, groups, diets, rules,
            line_changes.* EXCLUDE (recipe_id), line_changes.recipe_id IS NOT NULL AS lines_differ,
            photo_changes.recipe_id IS NOT NULL AS photos_differ, statuses, courses, kcal
        FROM touched LEFT JOIN old_raw USING (recipe_id) LEFT JOIN new_raw USING (recipe_id)
        LEFT JOIN old_recipes USING (recipe_id) LEFT JOIN new_recipes USING (recipe_id)
        LEFT JOIN old_rejects a USING (recipe_id) LEFT JOIN new_rejects b USING (recipe_id)
        LEFT JOIN revised USING (recipe_id) LEFT JOIN row_changes USING (recipe_id)
        LEFT JOIN line_changes USING (recipe_id) LEFT JOIN photo_changes USING (recipe_id)
        LEFT JOIN edit_changes USING (recipe_id) LEFT JOIN nutrition_changes USING (recipe_id)
        WHERE was_kept != is_kept OR [a.stage, a.reason] IS DISTINCT FROM [b.stage, b.reason]
            OR splits IS NOT NULL OR lines_differ OR photos_differ OR kcal IS NOT NULL
        ORDER BY recipe_id
    """)
    for chunk in chunks(rows):
        yield from chunk.to_pylist()


def labels(database: Database) -> list[Row]:
    """List the labels that came, went or have another id. A new count is no change."""
    rows = database.sql("""
        SELECT name, a.id AS old_id, b.id AS new_id, a.recipes AS old_recipes, b.recipes AS new_recipes
        FROM old_vocabulary a FULL JOIN new_vocabulary b USING (name)
        WHERE a.id IS DISTINCT FROM b.id ORDER BY name
    """)
    return [row for chunk in chunks(rows) for row in chunk.to_pylist()]


def foods(database: Database) -> list[Row]:
    """List the foods that came, went or differ, if both versions have the table."""
    rows = database.sql(f"""
        SELECT name, a.food_id IS NOT NULL AS was_listed, b.food_id IS NOT NULL AS is_listed,
            {_differing(FOODS.schema.names[1:])} AS columns, a AS old, b AS new
        FROM old_foods a FULL JOIN new_foods b USING (name)
        WHERE len(columns) > 0 AND EXISTS (FROM old_foods) AND EXISTS (FROM new_foods) ORDER BY name
    """)
    return [row for chunk in chunks(rows) for row in chunk.to_pylist()]
