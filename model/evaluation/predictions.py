"""Reads another model's predictions for a split, from JSON Lines."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, NonNegativeFloat, ValidationError

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.data.recipes import Line, Recipe

NAMED_IDS = 10


class PredictedLine(BaseModel):
    amount: NonNegativeFloat | None = None
    unit: str | None = None
    name: str


class Prediction(BaseModel):
    recipe_id: str
    ingredients: list[str]
    title: str | None = None
    instructions: str | list[str] | None = None
    lines: list[PredictedLine] | None = None

    def as_recipe(self) -> Recipe:
        text = "\n".join(self.instructions) if isinstance(self.instructions, list) else self.instructions
        recipe = Recipe.without_amounts(self.title or "", self.ingredients, text or "")
        lines = [Line(line.amount, line.unit, line.name) for line in self.lines or ()]
        return replace(recipe, lines=lines or recipe.lines)


def read_predictions(path: Path) -> dict[str, Recipe]:
    """Give the recipe that the file predicts for each id."""
    recipes: dict[str, Recipe] = {}
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    prediction = _parse(line, f"{path}, line {number}")
                    if prediction.recipe_id in recipes:
                        raise InputError(f"{path}, line {number}: {prediction.recipe_id} is predicted twice.")
                    recipes[prediction.recipe_id] = prediction.as_recipe()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8. Give JSON Lines in that encoding.") from error
    return recipes


def require_ids(path: Path, given: Iterable[str], wanted: Sequence[str], split: str) -> None:
    """Refuse a file that lacks a recipe of the split or has any other, since scores would not compare."""
    faults = [
        f"{len(ids):,} {fault}: {', '.join(sorted(ids)[:NAMED_IDS])}{', …' * (len(ids) > NAMED_IDS)}"
        for fault, ids in (("missing", {*wanted} - {*given}), ("unknown", {*given} - {*wanted}))
        if ids
    ]
    if faults:
        raise InputError(
            f"{path} must have one line for each of the {len(wanted):,} {split} recipes that have a photo. "
            f"Recipe ids, {'; '.join(faults)}."
        )


def _parse(line: str, place: str) -> Prediction:
    try:
        return Prediction.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        field = "".join(f"{key}: " for key in problem["loc"][:1])
        raise InputError(
            f"{place}: {field}{problem['msg']}. Each line is an object with `recipe_id` and a list "
            "`ingredients`."
        ) from error
