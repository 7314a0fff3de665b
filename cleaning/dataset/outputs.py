"""Joins what the stages decided into the large tables of a version.

These are nearly all of a version's bytes, so they are written straight into it and not into the cache.

To add a column, declare it in `schemas/tables.py`, have a stage write it into a table of its own, and join
that table in `describe_recipes`: by `revision` for `recipes`, and by `revision`, `position` and `slot` for
`ingredient_lines`. A whole new table needs nothing here, only its place in `VERSION_TABLES`.
"""

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.dataset.tables import KEPT, PLACED
from rezeptwerk.cleaning.ingredients.diets.recipes import recipe_diets
from rezeptwerk.cleaning.ingredients.diets.unlisted import UNLISTED_FOODS
from rezeptwerk.cleaning.ingredients.tables import MISFITS
from rezeptwerk.cleaning.nutrition.stage_tables import (
    ESTIMATES,
    LINE_ESTIMATES,
    REVISED_ESTIMATES,
    REVISED_LINE_ESTIMATES,
)
from rezeptwerk.cleaning.text.tables import CLEANED, REVISION_EDITS
from rezeptwerk.schemas.stage import StepResult, reduce_step
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import EDITS, FOODS, INGREDIENT_LINES, NUTRITION, RECIPES
from rezeptwerk.shards.tables import LABELS

DESCRIBING = (
    CLEANED,
    MISFITS,
    FOODS,
    UNLISTED_FOODS,
    LINE_ESTIMATES,
    ESTIMATES,
    REVISED_LINE_ESTIMATES,
    REVISED_ESTIMATES,
)
"""The tables that `describe_recipes` joins."""
# DuckDB runs out of its default memory if it joins and sorts several million recipes at once.
RECIPES_PER_SORT = 1_000_000


@reduce_step(
    inputs=[*DESCRIBING, REVISION_EDITS, LABELS, KEPT, PLACED],
    outputs=[RECIPES, INGREDIENT_LINES, NUTRITION, EDITS],
)
def join_outputs(
    database: Database,
    revision_edits: Relation,
    labels: Relation,
    kept: Relation,
    placed: Relation,
    **describing: Relation,
) -> StepResult:
    """Join the rows of the kept recipes, each table as slices in the order of its key."""
    # Sorting by a number is much faster than by the recipe's id.
    chosen = database.materialize(
        "SELECT *, row_number() OVER (ORDER BY recipe_id) AS place FROM placed", placed=placed
    )
    tables = describe_recipes(database, chosen, labels, **describing)
    lines = tables[INGREDIENT_LINES].select("*, label AS vocabulary_name")
    unsorted = {
        RECIPES: (tables[RECIPES].join(kept, "revision"), "place"),
        INGREDIENT_LINES: (lines, "place, position, slot"),
        NUTRITION: (tables[NUTRITION], "place"),
        EDITS: (chosen.join(revision_edits, "revision"), "place, position"),
    }
    starts = range(0, len(chosen), RECIPES_PER_SORT)
    slices = [f"place > {start} AND place <= {start + RECIPES_PER_SORT}" for start in starts]
    return StepResult(
        {
            table: [rows.filter(each).order(key).select(*table.schema.names) for each in slices]
            for table, (rows, key) in unsorted.items()
        }
    )


def describe_recipes(
    database: Database,
    chosen: Relation,
    names: Relation,
    *,
    cleaned: Relation,
    misfits: Relation,
    foods: Relation,
    unlisted_foods: Relation,
    line_estimates: Relation,
    estimates: Relation,
    revised_line_estimates: Relation,
    revised_estimates: Relation,
) -> dict[Table, Relation]:
    """Return the `recipes`, `ingredient_lines` and `nutrition` of the chosen revisions, with their columns.

    `names` has a row for each `name` and `rank` of a `phrase`.
    """

    def revised(first: Relation, second: Relation) -> Relation:
        return database.query(
            "FROM earlier ANTI JOIN redone USING (revision) UNION ALL FROM later",
            earlier=first,
            later=second,
            redone=revised_estimates,
        )

    lines, totals = revised(line_estimates, revised_line_estimates), revised(estimates, revised_estimates)
    named = database.query(
        "FROM chosen JOIN lines USING (revision) LEFT JOIN phrase_names USING (phrase)",
        chosen=chosen,
        lines=lines,
        phrase_names=names,
    )
    # The narrow tables are joined first, so that the texts pass through one join only.
    facts = database.materialize(
        """
        SELECT * EXCLUDE (recipe_id), list_concat(
            if(revision IN (SELECT revision FROM lines WHERE is_implausible), ['implausible_amount'], []),
            if(revision IN (FROM misfits), ['list_misfits_text'], [])
        ) AS list_flags
        FROM chosen LEFT JOIN diets USING (revision)
        LEFT JOIN (SELECT revision, course FROM totals) USING (revision)
        """,
        chosen=chosen,
        lines=lines,
        misfits=misfits,
        totals=totals,
        diets=recipe_diets(database, named, foods, unlisted_foods),
    )
    recipes = cleaned.join(facts, "revision").select(
        "* EXCLUDE (list_flags) REPLACE (list_concat(list_flags, flags) AS flags)"
    )
    return {
        RECIPES: recipes,
        INGREDIENT_LINES: _number_foods(database, named),
        NUTRITION: chosen.join(totals, "revision"),
    }


def _number_foods(database: Database, named: Relation) -> Relation:
    """Keep each food of a line once, and make `slot` its place among those that are left."""
    # Of a line with several foods, two may have been merged, or one lost. Few lines need that care.
    several = database.materialize(
        """
        SELECT * REPLACE (row_number() OVER (PARTITION BY revision, position ORDER BY slot, rank) - 1 AS rank)
        FROM (
            FROM named WHERE slots > 1
            QUALIFY row_number() OVER (PARTITION BY revision, position, name ORDER BY slot, rank) = 1
                AND (name IS NOT NULL OR count(name) OVER (PARTITION BY revision, position) = 0)
        )
        """,
        named=named,
    )
    return named.filter("slots <= 1").union(several).select("* REPLACE (coalesce(rank, 0) AS slot)")
