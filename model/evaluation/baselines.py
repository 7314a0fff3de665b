"""The baselines that a model must beat: answers that need no training."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.data.vocabulary import names_by_frequency
from rezeptwerk.model.evaluation.training_recipes import TrainingRecipes
from rezeptwerk.model.inference.detection import Detection
from rezeptwerk.model.inference.retrieval import Retriever

TOP_INGREDIENTS = 9


def frequency_baseline(training: Sequence[Recipe], count: int) -> list[Recipe]:
    """Answer with the most frequent ingredients, and the text of a random recipe that has one of them."""
    top = names_by_frequency(training)[:TOP_INGREDIENTS]
    candidates = [recipe for recipe in training if not set(top).isdisjoint(recipe.ingredients)]
    # Not the run's seed: all runs on a version meet the same baseline.
    drawn = random.Random(0).choices(candidates, k=count)
    return [Recipe.without_amounts(recipe.title, top, recipe.instructions) for recipe in drawn]


def nearest_baseline(training: Sequence[Recipe], known: Tensor, asked: Tensor) -> list[Recipe]:
    """Answer each photo vector of `asked` with the training recipe whose vector in `known` is nearest."""
    centre, spread = known.mean(0), known.std(0, correction=0)
    # Standardised, so that what all dishes share does not drown the rest.
    known, asked = ((each - centre) / (spread + 0.1 * spread.mean() + 1e-3) for each in (known, asked))
    known = functional.normalize(known)
    nearest = torch.cat([(batch @ known.T).argmax(1) for batch in asked.split(256)])
    return [training[index] for index in nearest.tolist()]


def retrieval_baseline(training: TrainingRecipes, detections: Sequence[Detection]) -> list[Recipe]:
    """Give for each photo the training recipe that fits its detected ingredients and dish best."""
    retriever = Retriever(training.index)
    found = (
        retriever.best(each, 1) for each in show_progress("Retrieving recipes", detections, unit="photos")
    )
    return training.read([rows[0] if rows else 0 for rows in found])
