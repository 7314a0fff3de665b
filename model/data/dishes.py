"""Finds dish names: the capitalised words that many titles have, such as `Lasagne` or `Kürbissuppe`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product

from rezeptwerk.model.data.recipes import Recipe

# A run keeps the names, and must keep nothing that only one recipe says.
MIN_RECIPES = 3
MIN_ESSENTIAL_RECIPES = 5
ESSENTIAL_SHARE = 0.8
_WORD = re.compile(r"[^\W\d_]{2,}")


def title_nouns(title: str) -> list[str]:
    return list(dict.fromkeys(word for word in _WORD.findall(title) if word.istitle()))


def dish_names(recipes: Iterable[Recipe], limit: int) -> list[str]:
    """List the dish names of these titles, the most frequent first."""
    counts = Counter(word for recipe in recipes for word in title_nouns(recipe.title))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    return [word for word in ranked[:limit] if counts[word] >= MIN_RECIPES]


def essential_foods(recipes: Iterable[Recipe]) -> dict[str, list[str]]:
    """Find for each dish name the foods that nearly all its recipes have, such as yoghurt for `Raita`."""
    totals: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for recipe in recipes:
        nouns = title_nouns(recipe.title)
        totals.update(nouns)
        pairs.update(product(nouns, recipe.ingredients))
    found = defaultdict(list)
    for (dish, food), count in pairs.items():
        if count >= MIN_ESSENTIAL_RECIPES and count >= ESSENTIAL_SHARE * totals[dish]:
            found[dish].append(food)
    return dict(found)
