"""The rules stage: rejects the recipes that the user's own queries select.

It runs before copies are dropped and labels are counted, so a rejected recipe displaces no copy of itself and
makes no label. The queries see a version's tables as far as they are known by then.
"""

from collections.abc import Callable, Mapping

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.dataset.outputs import describe_recipes, name_mentions, number_foods
from rezeptwerk.cleaning.ingredients.diets.recipes import list_lexicon, recipe_diets
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.tables import MENTIONS, MISFITS
from rezeptwerk.cleaning.names.merging import rank_names
from rezeptwerk.cleaning.names.tables import PHRASE_NAMES
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.schemas.settings.data import RuleSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, reduce_step
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import FOODS, IMAGES, INGREDIENT_LINES, RECIPES, REJECTS


@reduce_step(inputs=[CLEANED, LATEST, REJECTS, MENTIONS, MISFITS, PHRASE_NAMES, IMAGES], outputs=[REJECTS])
def apply_rules(
    database: Database,
    cleaned: Relation,
    latest: Relation,
    rejects: Relation,
    mentions: Relation,
    misfits: Relation,
    phrase_names: Relation,
    images: Relation,
    settings: RuleSettings,
    lexicon: Lexicon | None,
    run_reject_rules: Callable[[RuleSettings, Mapping[Table, Relation]], pa.Table],
) -> StepResult:
    """Reject each selected recipe, with the name of the rule as the reason. The first name by alphabet
    wins."""
    if not settings.reject:
        return StepResult({REJECTS: REJECTS.from_rows([])})
    accepted = database.accepted(latest, rejects).select("recipe_id, revision")
    named = name_mentions(database, accepted, mentions, rank_names(database, phrase_names))
    foods = list_lexicon(lexicon)
    recipes = describe_recipes(database, cleaned, mentions, misfits, recipe_diets(database, named, foods))
    tables = {
        RECIPES: recipes.join(accepted, "revision", "semi"),
        INGREDIENT_LINES: number_foods(database, named),
        FOODS: database.query("FROM foods", foods=foods),
        IMAGES: images,
    }
    rejected = database.materialize(
        """
        SELECT recipe_id, 'rules' AS stage, reason,
            coalesce(detail, 'selected by rules.reject.' || reason) AS detail
        FROM selected SEMI JOIN accepted USING (recipe_id)
        QUALIFY row_number() OVER (PARTITION BY recipe_id ORDER BY reason, selected.detail) = 1
        ORDER BY recipe_id
        """,
        selected=run_reject_rules(settings, tables),
        accepted=accepted,
    )
    counts = dict(rejected.aggregate("reason, count(*)").fetchall())
    return StepResult({REJECTS: rejected}, {name: counts.get(name, 0) for name in sorted(settings.reject)})


def _describe(facts: Facts) -> str:
    rejected = ", ".join(f"{count:,} as {name}" for name, count in facts.items())
    return f"rejected {rejected}" if facts else "you have no rules that reject recipes"


STAGE = Stage("rules", steps=(apply_rules,), affects=Aspect.COPIES, describe=_describe)
