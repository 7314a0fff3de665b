"""Finds dish names: the capitalised words that many titles have, such as `Lasagne` or `Kürbissuppe`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, product

from rezeptwerk.model.data.recipes import Recipe

# A run keeps the names, and must keep nothing that only one recipe says.
MIN_RECIPES = 3
MIN_ESSENTIAL_RECIPES = 5
ESSENTIAL_SHARE = 0.6
# With fewer recipes of a dish, the writer mostly makes it up. A small corpus has few dishes to mix up, so
# there the limit starts at MIN_RECIPES, and rises by one for so many recipes.
LEARNT_RECIPES, RECIPES_PER_STEP = 10, 5000
_WORD = re.compile(r"[^\W\d_]{2,}")


def title_nouns(title: str) -> list[str]:
    return list(dict.fromkeys(word for word in _WORD.findall(title) if word.istitle()))


def dish_names(recipes: Iterable[Recipe], limit: int) -> list[str]:
    """List the dish names of these titles, the most frequent first."""
    counts = Counter(word for recipe in recipes for word in title_nouns(recipe.title))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    return [word for word in ranked[:limit] if counts[word] >= MIN_RECIPES]


def essential_foods(recipes: Sequence[Recipe]) -> dict[str, list[str]]:
    """Give the dishes that have enough recipes to be learnt, each with the foods that most of these have.

    An example is yoghurt for `Raita`.
    """
    nouns = [title_nouns(recipe.title) for recipe in recipes]
    totals = Counter(chain.from_iterable(nouns))
    least = min(LEARNT_RECIPES, MIN_RECIPES + len(recipes) // RECIPES_PER_STEP)
    found: dict[str, list[str]] = {dish: [] for dish, total in totals.items() if total >= least}
    pairs = Counter(chain.from_iterable(map(product, nouns, (recipe.ingredients for recipe in recipes))))
    for (dish, food), count in pairs.items():
        if dish in found and count >= max(MIN_ESSENTIAL_RECIPES, ESSENTIAL_SHARE * totals[dish]):
            found[dish].append(food)
    return found
