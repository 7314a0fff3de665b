"""The recipes of a made-up portal, with a search index and a popularity for each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any

Recipe = dict[str, Any]
ASCII = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


class RecipeIndex:
    """A later number is a newer recipe."""

    def __init__(self, recipes: Sequence[Recipe], seed: int = 1) -> None:
        self.recipes = recipes
        chance = Random(seed)
        # Older recipes have had more time to become popular.
        self.popularity = [chance.paretovariate(1.5) * (1.2 - n / len(recipes)) for n in range(len(recipes))]
        self.slugs = [re.sub("[^a-z]+", "-", r["title"].lower().translate(ASCII)).strip("-") for r in recipes]
        self.in_title: dict[str, list[int]] = defaultdict(list)
        self.anywhere: dict[str, list[int]] = defaultdict(list)
        for number, recipe in enumerate(recipes):
            title = words_of(recipe["title"])
            for word in title:
                self.in_title[word].append(number)
            for word in title | words_of(" ".join(recipe["ingredients"])):
                self.anywhere[word].append(number)
        self.vocabulary = "\n".join(["", *self.anywhere, ""])
        self.by_ascii = defaultdict(list)
        for word in self.anywhere:
            self.by_ascii[word.translate(ASCII)].append(word)

    def containing(self, part: str) -> set[str]:
        text = self.vocabulary
        starts = (found.start() for found in re.finditer(re.escape(part), text))
        return {text[text.rfind("\n", 0, start + 1) + 1 : text.find("\n", start + 1)] for start in starts}


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
