"""The filters stage: fixes the vocabulary, labels each recipe, and rejects those that do not fit."""

from collections.abc import Mapping

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.dataset.split import draw_splits
from rezeptwerk.cleaning.dataset.tables import KEPT, SPLITS
from rezeptwerk.cleaning.dataset.vocabulary import assign_labels, choose_min_count, unproven_names
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.tables import RECIPE_PHRASES
from rezeptwerk.cleaning.names.food_lists import name_foods
from rezeptwerk.cleaning.names.merging import count_names, rank_names
from rezeptwerk.cleaning.names.tables import (
    PHRASE_NAMES,
)
from rezeptwerk.cleaning.text.tables import LATEST
from rezeptwerk.common import messages
from rezeptwerk.schemas.settings.data import FilterSettings
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, reduce_step
from rezeptwerk.schemas.tables import MERGES, NAMES, REJECTS, VOCABULARY
from rezeptwerk.shards.tables import LABELS

# A corpus with fewer is a trial that gives no score, and most of its recipes would have no label.
MIN_TRAINING_RECIPES = 10


# Each recipe's labels, and the first rule that it breaks.
CHECKED_RECIPES = """
    WITH unlabelled AS (
        SELECT revision, list_sort(list(name)) AS rare
        FROM (SELECT revision, unnest(names) AS name FROM exact WHERE $reject_rare)
        ANTI JOIN labelled USING (name) GROUP BY revision
    ), missed AS (
        -- A held-out recipe is not too short just because training lacks its foods.
        SELECT revision, count(*) AS missed
        FROM (SELECT revision, unnest(names) AS name FROM exact ANTI JOIN counted USING (revision))
        SEMI JOIN known USING (name) ANTI JOIN labelled USING (name) GROUP BY revision
    ), recipes AS (
        SELECT recipe_id, revision, rare, coalesce(names, []) AS ingredients,
            coalesce(missed, 0) AS missed
        FROM lists RIGHT JOIN accepted USING (revision) LEFT JOIN unlabelled USING (revision)
        LEFT JOIN missed USING (revision)
    )
    SELECT recipe_id, revision, ingredients, rare, fault[1] AS reason, fault[2] AS detail FROM (
        SELECT *, CASE
            WHEN rare IS NOT NULL THEN
                ['rare_ingredient', format('{}: in under {} recipes', array_to_string(rare, ', '), $n)]
            WHEN len(ingredients) + missed < $least THEN
                ['too_few_ingredients', format('{}, under {}', len(ingredients), $least)]
            WHEN len(ingredients) > $most::BIGINT THEN
                ['too_many_ingredients', format('{}, over {}', len(ingredients), $most::BIGINT)]
        END AS fault FROM recipes
    )
"""


@reduce_step(
    inputs=[LATEST, SPLITS, RECIPE_PHRASES, PHRASE_NAMES, SPLIT_REGISTRY],
    outputs=[KEPT, REJECTS, NAMES, LABELS, VOCABULARY, MERGES],
)
def filter_recipes(
    database: Database,
    latest: Relation,
    splits: Relation,
    recipe_phrases: Relation,
    phrase_names: Relation,
    carry: Relation,
    settings: FilterSettings,
    lexicon: Lexicon | None,
) -> StepResult:
    """Choose the labels, and reject the recipes that have too few of them, too many, or a rare food."""
    training = splits.filter("split = 'train'")
    counts_all = settings.count_on == "all" or len(training) < MIN_TRAINING_RECIPES
    counted = (splits if counts_all else training).select("revision")
    names, ranked = count_names(phrase_names), rank_names(database, phrase_names)
    exact = name_foods(recipe_phrases, ranked)
    uses = database.query(
        """
        SELECT name, count(*) FILTER (is_counted) FROM (
            SELECT unnest(names) AS name, revision IN (FROM counted) AS is_counted
            FROM exact SEMI JOIN accepted USING (revision)
        )
        GROUP BY name ORDER BY name
        """,
        exact=exact,
        counted=counted,
        accepted=splits,
    )
    corpus_size = len(latest if settings.count_on == "all" else counted)
    labelled, min_count = _label_names(dict(uses.fetchall()), names, corpus_size, settings, lexicon)
    labels = database.materialize(
        "SELECT phrase, rank, name, label FROM ranked LEFT JOIN labelled USING (name)",
        ranked=ranked,
        labelled=labelled,
    )
    checked = database.materialize(
        CHECKED_RECIPES,
        exact=exact,
        lists=name_foods(
            recipe_phrases, labels.filter("label NOT NULL").select("phrase, rank, label AS name")
        ),
        labelled=labelled,
        known=names.filter("known"),
        counted=counted,
        accepted=splits,
        reject_rare=settings.unlabelled == "reject",
        n=min_count,
        least=settings.min_ingredients,
        most=settings.max_ingredients,
    )
    kept, rejected = checked.filter("reason IS NULL"), checked.filter("reason IS NOT NULL")
    vocabulary = _number_labels(database, kept, counted, carry)
    merges = database.query(
        f"""
        SELECT 'filters' AS stage, name AS from_name, label AS to_name,
            'in fewer than {min_count:d} recipes, so it counts as its ancestor' AS evidence, lines
        FROM labelled JOIN name_counts USING (name) WHERE name != label
        """,
        labelled=labelled,
        name_counts=names,
    )
    tables = {
        KEPT: kept.select("revision, ingredients"),
        REJECTS: rejected.select("recipe_id, 'filters' AS stage, reason, detail"),
        NAMES: names,
        LABELS: labels,
        VOCABULARY: vocabulary,
        MERGES: merges,
    }
    facts = {
        "min_count": min_count,
        "recipes": len(kept),
        "rejected": len(rejected),
        "names": len(vocabulary),
    }
    return StepResult(
        {table: rows.order(", ".join(table.key)) for table, rows in tables.items()},
        facts | _count_rejected(database, rejected, names),
    )


def _label_names(
    counts: Mapping[str, int],
    names: Relation,
    corpus_size: int,
    settings: FilterSettings,
    lexicon: Lexicon | None,
) -> tuple[pa.Table, int]:
    """Return the `label` of each `name` that has one, and the count below which a name is rare."""
    ancestors = {name: lexicon.ancestors(name) for name in counts} if lexicon and settings.use_parents else {}
    min_count = choose_min_count(counts, ancestors, corpus_size, settings)
    unknown = names.filter("NOT known").select("name").fetchall() if lexicon else []
    unproven = unproven_names(counts, [name for (name,) in unknown], settings)
    labels = assign_labels(counts, ancestors, min_count, unproven)
    schema = pa.schema({"name": pa.string(), "label": pa.string()})
    return pa.table([list(labels), list(labels.values())], schema=schema), min_count


def _number_labels(database: Database, kept: Relation, counted: Relation, carry: Relation) -> Relation:
    """Return the vocabulary. A published label keeps its id, and new ones follow by their frequency."""
    return database.materialize(
        """
        WITH used AS (
            SELECT name, count(*) AS recipes, count(*) FILTER (is_counted) AS uses
            FROM (SELECT unnest(ingredients) AS name, revision IN (FROM counted) AS is_counted FROM kept)
            GROUP BY name
        )
        SELECT name, recipes, coalesce(
            id,
            (SELECT coalesce(max(id), -1) FROM carry)
                + row_number() OVER (PARTITION BY id IS NULL ORDER BY uses DESC, name)
        ) AS id
        FROM used LEFT JOIN (SELECT key AS name, id FROM carry WHERE kind = 'name') USING (name)
        """,
        kept=kept,
        counted=counted,
        carry=carry,
    )


def _count_rejected(
    database: Database, rejected: Relation, names: Relation
) -> dict[str, list[tuple[int, int]]]:
    """Count the rejects for the report's plots of what other limits would keep."""
    sizes = rejected.filter("rare IS NULL").aggregate("len(ingredients) AS size, count(*)").order("size")
    rarest = database.query(
        """
        SELECT rarest, count(*) FROM (
            SELECT min(lines) AS rarest FROM (SELECT revision, unnest(rare) AS name FROM rejected)
            JOIN name_counts USING (name) GROUP BY revision
        ) GROUP BY ALL ORDER BY ALL
        """,
        rejected=rejected,
        name_counts=names,
    )
    return {"rejects_by_list_size": sizes.fetchall(), "rejects_by_rarest_name": rarest.fetchall()}


def _describe(facts: Facts) -> str:
    return (
        f"kept {messages.counted(facts['recipes'], 'recipe')} and rejected {facts['rejected']:,}; "
        f"the vocabulary has {messages.counted(facts['names'], 'label')}"
    )


STAGE = Stage("filters", steps=(draw_splits, filter_recipes), affects=Aspect.LABELS, describe=_describe)
