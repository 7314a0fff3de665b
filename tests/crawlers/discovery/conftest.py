from random import Random

import pytest

from rezeptwerk.pipeline.search_words import search_words
from tests.support.recipe_index import RecipeIndex


@pytest.fixture(scope="session")
def corpus():
    """Made-up recipes whose words are as unevenly spread as real ones."""
    chance, foods = Random(1), search_words()[:500]
    weights = [1 / (rank + 2) for rank in range(len(foods))]
    return RecipeIndex(
        [
            {
                "title": " mit ".join(chance.choices(foods, weights, k=2)),
                "ingredients": [f"100 g {food}" for food in chance.choices(foods, weights, k=8)],
                "instructions": "Alles waschen, in Stücke schneiden und in etwas Wasser weich garen. " * 3,
            }
            for _ in range(1212)
        ]
    )
