"""The nutrition stage: estimates the weight of each ingredient, and each recipe's nutrients and course.

It also links each ingredient to the instruction steps that use it. A *mention* is one food in one ingredient
line, and its *phrase* is the parser's name for that food. Nutrients come from the lexicon (the list of known
foods), or from the user's copy of BLS, the German food composition table.

There are two passes, so that the slow one stays cached. The first estimates every recipe from its phrases,
with the lexicon as shipped. The second repeats the few recipes that are changed by a merge of names or by the
user's corrections to the lexicon (the *overrides*), and its rows replace those of the first.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.courses import CourseFinder
from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.diets.foods import food_facts
from rezeptwerk.cleaning.ingredients.diets.unlisted import list_unlisted_foods
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon, load_lexicon
from rezeptwerk.cleaning.ingredients.override_scope import override_scope
from rezeptwerk.cleaning.ingredients.step_links import step_linker
from rezeptwerk.cleaning.ingredients.tables import MENTIONS, OVERRIDDEN, SHIPPED_MENTIONS
from rezeptwerk.cleaning.names.tables import NOUN_INDEX, PHRASE_NAMES
from rezeptwerk.cleaning.nutrition.bls import BlsFile
from rezeptwerk.cleaning.nutrition.forms import Line
from rezeptwerk.cleaning.nutrition.recipes import Estimator
from rezeptwerk.cleaning.nutrition.stage_tables import (
    CHANGED_MENTIONS,
    CHANGED_RECIPES,
    ESTIMATES,
    LINE_ESTIMATES,
    REVISED_ESTIMATES,
    REVISED_LINE_ESTIMATES,
)
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import FOODS, LINE_ESTIMATE, REJECTS


@map_step(CLEANED, SHIPPED_MENTIONS, outputs=[LINE_ESTIMATES, ESTIMATES])
def estimate_recipes(
    cleaned: pa.Table, shipped_mentions: pa.Table, shipped_lexicon: Lexicon | None, bls: BlsFile | None
) -> StepResult:
    """Run the first pass: estimate each revision that the text stage accepts, with phrases as food names."""
    recipes, names = cleaned.filter(pc.is_null(cleaned["reason"])), shipped_mentions["phrase"].to_pylist()
    lines, totals = _estimate(recipes, shipped_mentions, names, shipped_lexicon, bls)
    return StepResult({LINE_ESTIMATES: lines, ESTIMATES: totals})


@reduce_step(
    inputs=[CLEANED, LATEST, REJECTS, MENTIONS, OVERRIDDEN, PHRASE_NAMES, NOUN_INDEX],
    outputs=[CHANGED_RECIPES, CHANGED_MENTIONS],
)
def select_changed(
    database: Database,
    cleaned: Relation,
    latest: Relation,
    rejects: Relation,
    mentions: Relation,
    overridden: Relation,
    phrase_names: Relation,
    noun_index: Relation,
    lexicon: Lexicon | None,
) -> StepResult:
    """Select the recipes with a merged name, or with a line, food or word that the overrides change."""
    # A phrase that was split into several foods has no amount for each, so it keeps its unknown name.
    names = database.materialize(
        "SELECT phrase, if(min(name) = max(name), min(name), phrase) AS name FROM named GROUP BY phrase",
        named=phrase_names,
    )
    changed = database.materialize(
        """
        SELECT revision FROM accepted WHERE $has_lexicon AND revision IN (
            SELECT revision FROM mentions
            ANTI JOIN (FROM final WHERE name = phrase AND phrase NOT IN (FROM foods)) USING (phrase)
            WHERE phrase IS NOT NULL
            UNION ALL SELECT unnest(revisions) FROM noun_index WHERE noun IN (FROM nouns)
            UNION ALL FROM overridden
        )
        """,
        accepted=database.accepted(latest, rejects),
        mentions=mentions,
        final=names,
        noun_index=noun_index,
        overridden=overridden,
        foods=_redefined(names.select("phrase"), lexicon, are_foods=True),
        nouns=_redefined(noun_index.select("noun").distinct(), lexicon, are_foods=False),
        has_lexicon=lexicon is not None,
    )
    tables = {
        CHANGED_RECIPES: cleaned.join(changed, "revision", "semi"),
        CHANGED_MENTIONS: mentions.join(changed, "revision", "semi").join(names, "phrase", "left"),
    }
    return StepResult(
        {table: rows.select(*table.schema.names) for table, rows in tables.items()},
        {"revised": len(changed)},
    )


def _redefined(words: Relation, lexicon: Lexicon | None, *, are_foods: bool) -> pa.Table:
    """Return the names of foods, or the nouns of the steps, that mean something else under the overrides."""
    found = []
    if lexicon and lexicon is not load_lexicon():
        scope = override_scope(lexicon)
        for (word,) in words.fetchall():
            # A food inherits weights and nutrients from its ancestors, even if it is an unknown compound.
            if are_foods and not scope.products.isdisjoint({word, *lexicon.ancestors(word)}):
                found.append(word)
            elif scope.is_named_in(word):
                old, new = (step_linker(each).noun(word) for each in (scope.shipped, lexicon))
                if (old.kinds, old.starts, old.parts) != (new.kinds, new.starts, new.parts):
                    found.append(word)
    return pa.table({"word": pa.array(found, pa.string())})


@map_step(CHANGED_RECIPES, CHANGED_MENTIONS, outputs=[REVISED_LINE_ESTIMATES, REVISED_ESTIMATES])
def revise_estimates(
    changed_recipes: pa.Table, changed_mentions: pa.Table, lexicon: Lexicon | None, bls: BlsFile | None
) -> StepResult:
    """Run the second pass: estimate the changed recipes again, with their final names and the overrides."""
    names, mentions = changed_mentions["name"].to_pylist(), changed_mentions.drop_columns("name")
    lines, totals = _estimate(changed_recipes, mentions, names, lexicon, bls)
    return StepResult({REVISED_LINE_ESTIMATES: lines, REVISED_ESTIMATES: totals})


@reduce_step(inputs=[], outputs=[FOODS])
def list_foods(database: Database, lexicon: Lexicon | None, bls: BlsFile | None) -> StepResult:
    """List every product of the lexicon with its diet, allergens and nutrients."""
    if not lexicon:
        return StepResult({FOODS: FOODS.from_rows([])}, {"foods": 0})
    facts, table = food_facts(lexicon), _estimator(lexicon, bls).foods
    foods = FOODS.from_rows(
        {
            "name": product.name,
            "food_id": product.id,
            "parent": product.parent,
            "ancestors": lexicon.lineage(product),
            "category": product.category,
            **facts[product.name]._asdict(),
            "bls_code": table.get(product.name).bls_code,
            **table.get(product.name).nutrients._asdict(),
        }
        for product in lexicon.products
    )
    return StepResult({FOODS: foods.sort_by("name")}, {"foods": len(foods), "has_bls": bool(bls)})


@lru_cache(maxsize=2)
def _estimator(lexicon: Lexicon, bls: BlsFile | None) -> Estimator:
    return Estimator(lexicon, bls.read() if bls else None)


_course_finder = lru_cache(maxsize=2)(CourseFinder)


def _estimate(
    recipes: pa.Table, mentions: pa.Table, names: list[Any], lexicon: Lexicon | None, bls: BlsFile | None
) -> tuple[pa.Table, pa.Table]:
    """Return the mentions with their estimates, and the recipes' totals. Both come sorted by revision."""
    found: list[tuple[Any, ...]] = [(None, None, None)] * len(mentions)
    totals: list[dict[str, Any]] = []
    if lexicon and len(recipes):
        estimator, linker, courses = _estimator(lexicon, bls), step_linker(lexicon), _course_finder(lexicon)
        lines = list(map(Line._make, zip(names, *_values(mentions, *Line._fields[1:]), strict=True)))
        slots, headings = _values(mentions, "slot", "heading")
        ends = np.searchsorted(mentions["revision"], recipes["revision"], side="right").tolist()
        texts = _values(recipes, "revision", "part", "title", "categories", "instructions", "steps")
        for start, end, revision, part, title, categories, instructions, steps in zip(
            [0, *ends[:-1]], ends, *texts, strict=True
        ):
            # A food that one line names twice counts once, as in the version's tables.
            rows = [n for n in range(start, end) if names[n] and names[n] not in names[n - slots[n] : n]]
            foods = [names[row] for row in rows]
            estimate = estimator.estimate([lines[row] for row in rows], instructions)
            links = linker.link(foods, steps, [headings[row] for row in rows])
            for row, weight, linked in zip(rows, estimate.weights, links, strict=True):
                found[row] = (*weight, linked)
            totals.append(
                {
                    "revision": revision,
                    "part": part,
                    "course": courses.find(title, foods, categories, instructions),
                    "grams": estimate.grams,
                    **estimate.nutrients._asdict(),
                    "complete": estimate.complete,
                }
            )
    for place, column in enumerate(LINE_ESTIMATE):
        mentions = mentions.append_column(column.name, pa.array([row[place] for row in found], column.type))
    return mentions.select(LINE_ESTIMATES.schema.names), ESTIMATES.from_rows(totals)


def _values(rows: pa.Table, *columns: str) -> list[list[Any]]:
    return [rows[name].to_pylist() for name in columns]


def _describe(facts: Facts) -> str:
    if not facts["foods"]:
        return "estimated nothing, since `parse.lexicon` is off"
    source = "your copy of BLS" if facts["has_bls"] else "the lexicon"
    return f"estimated weights and nutrients for {counted(facts['foods'], 'food')}, with values from {source}"


STAGE = Stage(
    "nutrition",
    steps=(list_foods, list_unlisted_foods, estimate_recipes, select_changed, revise_estimates),
    affects=Aspect.ESTIMATES,
    describe=_describe,
    libraries=("rapidfuzz",),
)
