"""Computes what the evaluation report shows beside the scores. Parts that decode again use a sample."""

import random
from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from rezeptwerk.model.config import Search
from rezeptwerk.model.data.recipes import Example, Recipe
from rezeptwerk.model.evaluation.evaluate import Evaluation
from rezeptwerk.model.evaluation.metrics import Overlap, Scores, by_ingredient, ranking_scores
from rezeptwerk.model.evaluation.text_scores import coherence

SEARCHES = [Search(2), Search(3), Search(5), Search(5, rerank=True)]
EXTREMES = 100


@dataclass(frozen=True)
class Ranked:
    example: Example
    predicted: Recipe
    score: float


@dataclass(frozen=True)
class Analysis:
    ingredients: dict[str, Overlap]
    training_counts: Counter[str]
    true_coherence: float
    sample: int
    ceiling: dict[str, Scores]
    """The scores on the sample with the `predicted` ingredients, the `true` ones, and `none`."""
    searches: dict[Search, Scores]
    best: list[Ranked]
    worst: list[Ranked]


def analyse(evaluation: Evaluation, sample: int) -> Analysis:
    benchmark = evaluation.benchmark
    count, aliases = len(benchmark.examples), benchmark.shards.aliases
    drawn = random.Random(0).sample(range(count), min(sample, count))
    examples = [benchmark.examples[index] for index in drawn]
    scorer = benchmark.scorer_of([example.recipe for example in examples])
    greedy = [evaluation.predicted[index] for index in drawn]
    ceiling = {
        "predicted": greedy,
        "true": evaluation.write(examples, lists=[example.recipe.ingredients for example in examples]),
    }
    searches = {}
    if not evaluation.model.writer:
        without = evaluation.write(examples, lists=[[] for _ in examples])
        # Its coherence asks whether the text names the predicted ingredients without having seen them.
        ceiling["none"] = [
            Recipe.without_amounts(blind.title, seeing.ingredients, blind.instructions)
            for blind, seeing in zip(without, greedy, strict=True)
        ]
        searches = {Search(): greedy} | {search: evaluation.write(examples, search) for search in SEARCHES}
    rows = zip(
        benchmark.examples, evaluation.predicted, ranking_scores(evaluation.statistics).tolist(), strict=True
    )
    ranked = sorted((Ranked(*row) for row in rows), key=lambda each: -each.score)
    shown = min(EXTREMES, (count + 1) // 2)
    return Analysis(
        ingredients=by_ingredient(evaluation.predicted, benchmark.true),
        training_counts=benchmark.training.count_labels(),
        true_coherence=100 * fmean(coherence(r.ingredients, r.instructions, aliases) for r in benchmark.true),
        sample=len(examples),
        ceiling={name: scorer.measure(recipes).scores() for name, recipes in ceiling.items()},
        searches={search: scorer.measure(recipes).scores() for search, recipes in searches.items()},
        best=ranked[:shown],
        worst=ranked[shown:][::-1][:shown],
    )
