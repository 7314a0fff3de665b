"""Recipes for a user's photos. The input is checked before PyTorch loads."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.config import Search
from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.model.record import RunRecord
from rezeptwerk.pipeline.models.training import is_toy, load_checks, load_model
from rezeptwerk.schemas.settings.training import DeviceName
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore

if TYPE_CHECKING:
    from rezeptwerk.model.networks.recipe_model import RecipeModel
    from rezeptwerk.pipeline.models.answers import Answer, Answerer
    from rezeptwerk.pipeline.normalizer import Normalizer

TOY_NOTICE = "This run is a toy: it has only seen the demo's drawn photos, and cannot recognise a real dish."

log = logging.getLogger(__name__)


class Predictor:
    def __init__(
        self, home: Home, run: str | None, device: DeviceName, search: Search, ingredients: Sequence[str]
    ) -> None:
        self._home, self._reference, self._device = home, run, device
        self._search, self._ingredients = search, ingredients

    def predict(self, photos: Sequence[Path]) -> Iterator[tuple[Path, dict[str, Any] | InputError]]:
        """Give each photo's recipe, or why the photo cannot be read."""
        for photo in show_progress("Writing recipes", photos, unit="photos") if photos[1:] else photos:
            try:
                image = read_photo(photo, str(photo))
            except InputError as error:
                yield photo, error
                continue
            run, answerer, names = self._loaded
            yield photo, {"run": run, **describe(answerer.answer(image, self._search, names))}

    @cached_property
    def _loaded(self) -> tuple[str, "Answerer", list[str]]:
        run = RunStore(self._home).resolve(self._reference)
        record = RunRecord.read(run.path)
        if is_toy(self._home, record):
            log.warning(TOY_NOTICE)
        answerer = load_answerer(self._home, run, record, self._device)
        return run.id, answerer, resolve_ingredients(answerer.model, self._ingredients)


def load_answerer(home: Home, run: Run, record: RunRecord, device: DeviceName) -> "Answerer":
    from rezeptwerk.pipeline.models.answers import Answerer

    return Answerer(home, load_model(run, record, device), record.version, load_checks())


def describe(answer: "Answer") -> dict[str, Any]:
    """Give what `predict` and the app both say of an answer."""
    recipe = answer.recipe
    return {
        "origin": answer.origin,
        "source": answer.source and answer.source._asdict(),
        "title": recipe.title,
        "ingredients": answer.ingredients,
        "lines": [line._asdict() | {"text": str(line)} for line in recipe.lines],
        "steps": list(recipe.steps),
        "instructions": "\n".join(recipe.steps),
        "kcal": answer.kcal,
        "problems": answer.problems,
        "unmet": answer.unmet,
        "similar": [source._asdict() for source in answer.similar],
    }


def resolve_ingredients(model: "RecipeModel", given: Sequence[str]) -> list[str]:
    """Give the names that a user means. The writer can spell any food of the lexicon, and others only
    labels."""
    names = []
    for text in given:
        foods = _lexicon_names(text) if not model.names.find(text) else []
        for food in foods or [text]:
            names.append(
                model.names.find(food) or (food if foods and model.writer else model.names.refuse(food))
            )
    return list(dict.fromkeys(names))


def _lexicon_names(text: str) -> list[str]:
    """Read one or more foods. A guess at a typo is left to the user, who is shown the similar names."""
    parts = [part for part in text.split(",") if part.strip()]
    readings = [_normalizer().normalize(part, explain=True)["ingredients"] for part in parts]
    foods = [food for reading in readings for food in reading]
    is_sure = all(food["known"] and all(step["rule"] != "typo" for step in food["steps"]) for food in foods)
    return [food["name"] for food in foods] if is_sure and all(readings) else []


@cache
def _normalizer() -> "Normalizer":
    from rezeptwerk.pipeline.normalizer import Normalizer

    return Normalizer.for_caller(None, None)
