"""Writes recipes for photos. The writer samples several drafts for each, which are checked and ranked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from rezeptwerk.model.config import GREEDY, Search
from rezeptwerk.model.data.recipes import Line, Recipe
from rezeptwerk.model.inference.detection import Detection
from rezeptwerk.model.inference.generate import decode_recipes
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.writer.writer import Draft, Prompt, Writer

F1_WEIGHT, BITS_WEIGHT = 2, 3.3
# For each character of the steps. The longer a draft is, the likelier it has a fault that no check finds.
LENGTH_WEIGHT = 0.0005


class Checks(Protocol):
    """What the lexicon knows about recipes. The model is handed this, since it does not import the
    lexicon."""

    def problems(self, title: str, lines: Sequence[Line], steps: Sequence[str]) -> list[str]:
        """Say what keeps a recipe from being cooked, in a sentence each."""

    def lacking(self, foods: Sequence[str], lines: Sequence[Line]) -> list[str]:
        """Give those of the foods for which the list has nothing like them."""

    def grams(self, line: Line) -> float | None: ...


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    problems: list[str]

    @classmethod
    def checked(cls, recipe: Recipe, checks: Checks) -> "Candidate":
        return cls(recipe, checks.problems(recipe.title, recipe.lines, recipe.steps))


def write_recipes(
    model: RecipeModel,
    features: Tensor,
    detections: Sequence[Detection],
    checks: Checks,
    search: Search = GREEDY,
    *,
    is_exact: bool = False,
) -> list[list[Candidate]]:
    """Give each photo's drafts, best first. With `is_exact` they must keep to the listed ingredients."""
    if model.writer:
        return sample_recipes(model.writer, detections, checks, search.beam, is_exact=is_exact)
    recipes = decode_recipes(model, features, [each.ingredients for each in detections], search)
    return [[Candidate.checked(recipe, checks)] for recipe in recipes]


def sample_recipes(
    writer: Writer,
    detections: Sequence[Detection],
    checks: Checks,
    rounds: int = 1,
    *,
    is_exact: bool = False,
) -> list[list[Candidate]]:
    count = rounds * writer.config.drafts
    prompts = [
        Prompt(
            each.ingredients,
            is_exact,
            _title_start([*filter(writer.tokenizer.knows_dish, each.dishes)], number),
        )
        for each in detections
        for number in range(count)
    ]
    drafts = writer.sample(prompts)
    return [
        _ranked(drafts[n * count : (n + 1) * count], each, writer, checks)
        for n, each in enumerate(detections)
    ]


def _title_start(dishes: Sequence[str], number: int) -> str:
    """Begin every other draft with the likeliest dish, and the rest with the next ones or with none."""
    others = [*dishes[1:], ""]
    return dishes[0] if dishes and number % 2 == 0 else others[number // 2 % len(others)]


def _ranked(drafts: Sequence[Draft], detection: Detection, writer: Writer, checks: Checks) -> list[Candidate]:
    """Rank whole drafts first, then by their number of problems, then by how well they fit and read."""
    scored = []
    for draft in drafts:
        candidate = Candidate.checked(draft.recipe, checks)
        if not draft.has_end:
            candidate.problems.append("The text breaks off.")
        if not writer.tokenizer.knows_dish(draft.recipe.title):
            candidate.problems.append("Too few training recipes have this dish.")
        essential = writer.tokenizer.essential_foods(draft.recipe.title)
        if lacking := checks.lacking(essential, draft.recipe.lines):
            candidate.problems.append(f"This dish needs {', '.join(lacking)}, which the list lacks.")
        if words := writer.tokenizer.made_up_words(draft.recipe):
            candidate.problems.append(f"It has words that the training recipes lack: {', '.join(words)}.")
        fit = F1_WEIGHT * detection.expected_f1(draft.recipe.ingredients)
        score = fit - BITS_WEIGHT * draft.bits_per_byte - LENGTH_WEIGHT * len(draft.recipe.instructions)
        is_unsure = draft.bits_per_byte > (writer.config.max_bits_per_byte or math.inf)
        # A fragment has few problems only because there is little in it to check.
        is_fragment = not (draft.has_end and draft.recipe.title and draft.recipe.lines and draft.recipe.steps)
        scored.append(((is_fragment, len(candidate.problems), is_unsure, -score), candidate))
        if is_unsure:
            candidate.problems.append("The writer is unsure of it.")
    return [candidate for _, candidate in sorted(scored, key=lambda each: each[0])]
