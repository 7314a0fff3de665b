"""Joins what the stages decided to the recipes' text. These tables go into a version, not the cache."""

from rezeptwerk.cleaning.dataset.changes import define_changes
from rezeptwerk.cleaning.ingredients.diets.recipes import define_diets, list_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.step import Database, StepResult
from rezeptwerk.schemas.intermediate import CHANGES, ROW_SOURCES
from rezeptwerk.schemas.tables import EDITS, FOODS, INGREDIENT_LINES, RECIPES


def join_outputs(database: Database, lexicon: Lexicon | None) -> StepResult:
    """The rows of the change set's recipes, each table in the order of its key."""
    counts = define_changes(database)
    database.execute("""
        CREATE TABLE ranked AS
        SELECT *, row_number() OVER (ORDER BY recipe_id) AS place
        FROM placed SEMI JOIN changes USING (recipe_id);

        CREATE VIEW named AS
        SELECT * FROM ranked JOIN mentions USING (revision) LEFT JOIN labels USING (phrase);

        -- Of a line with several foods, two may have been merged, or one lost. Few lines need that care.
        CREATE TABLE renumbered AS
        SELECT * REPLACE (row_number() OVER (PARTITION BY place, position ORDER BY slot, rank) - 1 AS rank)
        FROM (
            FROM named WHERE slots > 1
            QUALIFY row_number() OVER (PARTITION BY place, position, name ORDER BY slot, rank) = 1
                AND (name IS NOT NULL OR count(name) OVER (PARTITION BY place, position) = 0)
        );

        CREATE VIEW flagged AS
        SELECT * REPLACE (CASE WHEN flags IS NOT NULL THEN list_concat(
            if(revision IN (SELECT revision FROM mentions WHERE is_implausible), ['implausible_amount'], []),
            if(revision IN (FROM misfits), ['list_misfits_text'], []),
            flags
        ) END AS flags) FROM cleaned;
    """)
    foods = list_lexicon(lexicon)
    define_diets(database, foods)
    recipes = database.sql(f"""
        SELECT {", ".join(RECIPES.schema.names)}
        FROM flagged
        LEFT JOIN diets USING (revision)
        JOIN (SELECT * EXCLUDE (recipe_id) FROM ranked JOIN kept USING (revision)) USING (revision)
        ORDER BY place
    """)
    lines = database.sql("""
        SELECT recipe_id, position, coalesce(rank, 0) AS slot, line, name, label AS vocabulary_name,
            amount, amount_max, unit, note, alternatives, heading, optional
        FROM (FROM named WHERE slots <= 1 UNION ALL FROM renumbered)
        ORDER BY place, position, coalesce(rank, 0)
    """)
    edits = database.sql(f"""
        SELECT {", ".join(EDITS.schema.names)} FROM ranked JOIN revision_edits USING (revision)
        ORDER BY place, position
    """)
    listed = database.from_arrow(foods).order("name")
    of_changes = {table: database.table(table.name).order("recipe_id") for table in (CHANGES, ROW_SOURCES)}
    return StepResult(
        {RECIPES: recipes, INGREDIENT_LINES: lines, FOODS: listed, EDITS: edits, **of_changes}, counts
    )
