"""Builds listings that end after a few pages, like the real ones, so that no single one shows all recipes."""

import re
from collections.abc import Sequence

from rezeptwerk.sample.records import SampleRecipe

PAGE_SIZE, MAX_PAGES = 12, 3


def newest_first(recipes: Sequence[SampleRecipe]) -> list[SampleRecipe]:
    return sorted(recipes, key=lambda recipe: recipe.published, reverse=True)


def pages_of(recipes: Sequence[SampleRecipe], max_pages: int = MAX_PAGES) -> list[Sequence[SampleRecipe]]:
    return [recipes[start : start + PAGE_SIZE] for start in range(0, len(recipes), PAGE_SIZE)][:max_pages]


def search(recipes: Sequence[SampleRecipe], words: str) -> list[SampleRecipe]:
    """Return the recipes that have all the words, whole, in their title or ingredients."""
    wanted = set(words.lower().split())
    return [
        recipe
        for recipe in recipes
        if wanted <= set(re.findall(r"\w+", " ".join((recipe.title, *recipe.ingredients)).lower()))
    ]
