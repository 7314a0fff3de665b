"""The rules stage: rejects the recipes that the user's own queries select.

It runs before copies are dropped and labels are counted, so a rejected recipe displaces no copy of itself and
makes no label. The queries see a version's tables as far as they are known by then.
"""

from collections.abc import Callable, Mapping

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.dataset.outputs import DESCRIBING, describe_recipes
from rezeptwerk.cleaning.names.merging import rank_names
from rezeptwerk.cleaning.names.tables import PHRASE_NAMES
from rezeptwerk.cleaning.text.tables import LATEST
from rezeptwerk.schemas.settings.data import RuleSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, reduce_step
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import FOODS, IMAGES, REJECTS


@reduce_step(inputs=[*DESCRIBING, LATEST, REJECTS, PHRASE_NAMES, IMAGES], outputs=[REJECTS])
def apply_rules(
    database: Database,
    latest: Relation,
    rejects: Relation,
    phrase_names: Relation,
    images: Relation,
    settings: RuleSettings,
    run_reject_rules: Callable[[RuleSettings, Mapping[Table, Relation]], pa.Table],
    **describing: Relation,
) -> StepResult:
    """Reject each selected recipe, with the rule's name as the reason. The first by alphabet wins."""
    if not settings.reject:
        return StepResult({REJECTS: REJECTS.from_rows([])})
    accepted = database.accepted(latest, rejects).select("recipe_id, revision")
    tables = describe_recipes(database, accepted, rank_names(database, phrase_names), **describing)
    tables |= {FOODS: describing[FOODS.name], IMAGES: images}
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
