"""Joins what the stages decided into the large tables of a version.

These are nearly all of a version's bytes, so they are written straight into it and not into the cache.

To add a column, declare it in `schemas/tables.py`, have a stage write it into a table of its own, and join
that table here: by `revision` for `recipes`, and by `revision`, `position` and `slot` in `name_mentions` for
`ingredient_lines`. A whole new table needs nothing here, only its place in `VERSION_TABLES`.
"""

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.dataset.tables import KEPT, PLACED
from rezeptwerk.cleaning.ingredients.diets.recipes import list_lexicon, recipe_diets
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.tables import MENTIONS, MISFITS
from rezeptwerk.cleaning.text.tables import CLEANED, REVISION_EDITS
from rezeptwerk.schemas.stage import StepResult, reduce_step
from rezeptwerk.schemas.tables import (
    EDITS,
    FOODS,
    INGREDIENT_LINES,
    RECIPES,
)
from rezeptwerk.shards.tables import LABELS


@reduce_step(
    inputs=[CLEANED, MENTIONS, MISFITS, REVISION_EDITS, LABELS, KEPT, PLACED],
    outputs=[RECIPES, INGREDIENT_LINES, FOODS, EDITS],
)
def join_outputs(
    database: Database,
    cleaned: Relation,
    mentions: Relation,
    misfits: Relation,
    revision_edits: Relation,
    labels: Relation,
    kept: Relation,
    placed: Relation,
    lexicon: Lexicon | None,
) -> StepResult:
    """Join the rows of the kept recipes, each table in the order of its key."""
    # Sorting by a number is much faster than by the recipe's id.
    chosen = database.materialize(
        "SELECT *, row_number() OVER (ORDER BY recipe_id) AS place FROM placed", placed=placed
    )
    named = name_mentions(database, chosen, mentions, labels)
    foods = list_lexicon(lexicon)
    recipes = database.query(
        """
        FROM described JOIN (SELECT * EXCLUDE (recipe_id) FROM chosen JOIN kept USING (revision))
            USING (revision)
        """,
        described=describe_recipes(
            database, cleaned, mentions, misfits, recipe_diets(database, named, foods)
        ),
        chosen=chosen,
        kept=kept,
    )
    lines = number_foods(database, named).select("*, label AS vocabulary_name")
    edits = chosen.join(revision_edits, "revision")
    return StepResult(
        {
            RECIPES: recipes.order("place").select(*RECIPES.schema.names),
            INGREDIENT_LINES: lines.order("place, position, slot").select(*INGREDIENT_LINES.schema.names),
            FOODS: foods.sort_by("name"),
            EDITS: edits.order("place, position").select(*EDITS.schema.names),
        }
    )


def name_mentions(database: Database, chosen: Relation, mentions: Relation, names: Relation) -> Relation:
    """Return the mentions of the chosen revisions, with a row for each `name` and `rank` of their phrase."""
    return database.query(
        "FROM chosen JOIN mentions USING (revision) LEFT JOIN phrase_names USING (phrase)",
        chosen=chosen,
        mentions=mentions,
        phrase_names=names,
    )


def number_foods(database: Database, named: Relation) -> Relation:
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


def describe_recipes(
    database: Database, cleaned: Relation, mentions: Relation, misfits: Relation, diets: Relation
) -> Relation:
    """Return the cleaned revisions with their diet, their allergens and the flags of all stages."""
    return database.query(
        """
        SELECT * REPLACE (list_concat(
            if(revision IN (SELECT revision FROM mentions WHERE is_implausible), ['implausible_amount'], []),
            if(revision IN (FROM misfits), ['list_misfits_text'], []),
            flags
        ) AS flags)
        FROM cleaned LEFT JOIN diets USING (revision)
        """,
        cleaned=cleaned,
        mentions=mentions,
        misfits=misfits,
        diets=diets,
    )
