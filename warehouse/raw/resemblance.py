"""Tells an edited recipe from an unrelated one, by its title, its ingredients and its steps."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rezeptwerk.common.files import json_sha256

# Jaccard similarities: of the word 3-grams of the steps, and of the words of the ingredients.
ALIKE_STEPS = 0.5
RELATED_FOODS, ALIKE_FOODS, SAME_FOODS = 0.4, 0.6, 0.8
WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class RecipeText:
    title: str
    ingredients: tuple[str, ...]
    instructions: str
    url: str | None = field(default=None, compare=False)

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "RecipeText":
        title = " ".join(row["title"].casefold().split())
        return cls(title, tuple(row["ingredients"]), row["instructions"], row["url"])

    @cached_property
    def checksum(self) -> str:
        return json_sha256([self.title, self.ingredients, self.instructions])[:16]

    @cached_property
    def foods(self) -> frozenset[str]:
        return frozenset(WORD.findall(" ".join(self.ingredients).casefold()))

    @cached_property
    def steps(self) -> frozenset[tuple[str, ...]]:
        words = WORD.findall(self.instructions.casefold())
        return frozenset(tuple(words[start : start + 3]) for start in range(len(words)))

    def likeness(self, other: "RecipeText", *, shares_id: bool = False) -> float:
        """Score how likely the other text is a revision of this recipe, with 0 for another recipe.

        An edit keeps two of title, ingredients and steps. The thresholds are lower with `shares_id`, which
        says that their source gave both the same id, and gave it to no other recipe.
        """
        steps, foods = _jaccard(self.steps, other.steps), _jaccard(self.foods, other.foods)
        if self.title == other.title or (shares_id and self.url and self.url == other.url):
            return 2 + steps + foods if steps >= ALIKE_STEPS or foods >= ALIKE_FOODS else 0
        if steps >= ALIKE_STEPS:
            return steps + foods if foods >= (RELATED_FOODS if shares_id else SAME_FOODS) else 0
        fewer, more = sorted((set(re.findall(r"\w+", text.title)) for text in (self, other)), key=len)
        may_be_it = not (self.steps or other.steps) or (shares_id and fewer <= more)
        return foods if may_be_it and foods >= SAME_FOODS else 0

    def is_copy_of(self, other: "RecipeText") -> bool:
        steps, foods = _jaccard(self.steps, other.steps), _jaccard(self.foods, other.foods)
        return self == other or (steps >= ALIKE_STEPS and foods >= SAME_FOODS)


def _jaccard(first: frozenset[object], second: frozenset[object]) -> float:
    return len(first & second) / (len(first | second) or 1)
