"""What can be scored without looking at the photo."""

import random
from collections.abc import Sequence

from rezeptwerk.model.recipes import Recipe
from rezeptwerk.model.vocabulary import names_by_frequency

TOP_INGREDIENTS = 9


def frequency_baseline(training: Sequence[Recipe], count: int) -> list[Recipe]:
    """The most frequent ingredients, each time with the text of a random recipe that has one of them."""
    top = names_by_frequency(training)[:TOP_INGREDIENTS]
    candidates = [recipe for recipe in training if not set(top).isdisjoint(recipe.ingredients)]
    # Not the run's seed: all runs on a version meet the same baseline.
    drawn = random.Random(0).choices(candidates, k=count)
    return [Recipe(recipe.title, top, recipe.instructions) for recipe in drawn]
