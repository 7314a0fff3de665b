"""The split stage: a published group keeps its split, and a new one gets it from a seeded hash."""

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.dataset.tables import KEPT, PLACED, SPLITS
from rezeptwerk.cleaning.duplicates.tables import (
    GROUPS,
    INHERITED,
)
from rezeptwerk.cleaning.text.tables import LATEST
from rezeptwerk.schemas.settings.data import SplitSettings
from rezeptwerk.schemas.splits import drawn_split
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, reduce_step
from rezeptwerk.schemas.tables import (
    REJECTS,
)

# A group of this size trains if it would fill half of the held-out split that it has drawn.
MIN_LARGE_GROUP = 50


@reduce_step(inputs=[KEPT, SPLITS], outputs=[PLACED])
def split_recipes(database: Database, kept: Relation, splits: Relation) -> StepResult:
    """List the kept recipes with their splits, which `draw_splits` has decided."""
    placed = splits.join(kept, "revision", "semi").order("recipe_id")
    counts = placed.aggregate("split, count(*) AS recipes").order("recipes DESC, split")
    return StepResult({PLACED: placed}, dict(counts.fetchall()))


@reduce_step(inputs=[LATEST, REJECTS, GROUPS, INHERITED], outputs=[SPLITS])
def draw_splits(
    database: Database,
    latest: Relation,
    rejects: Relation,
    groups: Relation,
    inherited: Relation,
    settings: SplitSettings,
) -> StepResult:
    """Give each accepted recipe a split. The filters stage runs this, since it counts names in training."""
    splits = database.query(
        f"""
        WITH grouped AS (
            SELECT recipe_id, revision, coalesce(group_id, recipe_id) AS group_id,
                coalesce(groups.split, inherited.split) AS published_split
            FROM accepted LEFT JOIN groups USING (recipe_id) LEFT JOIN inherited USING (recipe_id)
        ), large AS (
            SELECT group_id, count(*) / (SELECT count(*) FROM grouped) AS share FROM grouped
            GROUP BY group_id HAVING count(*) >= {MIN_LARGE_GROUP}
        )
        SELECT recipe_id, revision, group_id, CASE
            WHEN published_split IS NOT NULL THEN published_split
            WHEN share > if(drawn = 'test', $test, $validation) / 2 THEN 'train'
            ELSE drawn
        END AS split
        FROM (SELECT *, {drawn_split("group_id", settings)} AS drawn FROM grouped)
        LEFT JOIN large USING (group_id) ORDER BY recipe_id
        """,
        accepted=database.accepted(latest, rejects),
        groups=groups,
        inherited=inherited,
        test=settings.test,
        validation=settings.validation,
    )
    return StepResult({SPLITS: splits})


def _describe(facts: Facts) -> str:
    return "; ".join(f"{split} {facts.get(split, 0):,}" for split in ("train", "validation", "test"))


STAGE = Stage("split", steps=(split_recipes,), affects=Aspect.SPLITS, describe=_describe)
