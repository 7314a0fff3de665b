"""What the model sees in a photo: the ingredients, their chances and regions, and the dish."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from rezeptwerk.model.data.vocabulary import FIRST_NAME, START
from rezeptwerk.model.device import autocast
from rezeptwerk.model.inference.decoding import above_threshold, decode_ingredients
from rezeptwerk.model.networks.ingredient_heads import IngredientDecoder, IngredientDetector
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.training.batches import pad
from rezeptwerk.model.training.losses import membership

# Less likely ingredients would hardly change which recipe fits best.
LIKELY_INGREDIENTS = 100
LIKELY_DISHES = 3


@dataclass(frozen=True)
class Detection:
    ingredients: list[str]
    """The list with the best expected F1."""
    chances: dict[str, float]
    """Those of the likely ingredients."""
    dishes: Sequence[str] = ()
    """The likeliest dish names, if the model has a dish memory."""

    @classmethod
    def certain(cls, ingredients: Sequence[str], dishes: Sequence[str] = ()) -> "Detection":
        return cls(list(ingredients), dict.fromkeys(ingredients, 1.0), dishes)

    def expected_f1(self, names: Sequence[str]) -> float:
        shared = sum(self.chances.get(name, 0) for name in names)
        return 2 * shared / max(len(names) + sum(self.chances.values()), 1)


@torch.no_grad()
def detect(model: RecipeModel, features: Tensor, beam: int = 1) -> list[Detection]:
    head, config = model.network.ingredients, model.preset.decoding
    with autocast(model.device):
        image = model.network.image(features)
        if isinstance(head, IngredientDecoder):
            lists = decode_ingredients(head, image, config, beam)
            chances = membership(lists, len(model.names.names))
        else:
            chances = head.probabilities(image.features)
            if model.dishes:
                chances = chances.lerp(model.dishes.recall(image.whole), model.dishes.weight)
            lists = above_threshold(chances, head.threshold, config.max_ingredients)
    values, places = (each.tolist() for each in chances.topk(min(LIKELY_INGREDIENTS, chances.shape[1])))
    dishes = model.dishes.nearest(image.whole, LIKELY_DISHES) if model.dishes else [[]] * len(features)
    return [
        Detection(
            model.names.decode(ids), {model.names.names[p]: v for p, v in zip(*likely, strict=True)}, names
        )
        for ids, names, *likely in zip(lists.tolist(), dishes, places, values, strict=True)
    ]


def ingredient_ids(model: RecipeModel, lists: Sequence[Sequence[str]]) -> Tensor:
    return pad([[START, *model.names.encode(names)] for names in lists]).to(model.device)


@torch.no_grad()
def locate(model: RecipeModel, features: Tensor, names: Sequence[str]) -> list[list[float]]:
    """Give for each name the share of each region of one photo, row by row.

    That is the detector's evidence, or the decoder's attention in the step that leads to the name. A name
    that the run does not know is spread evenly.
    """
    head, ids = model.network.ingredients, ingredient_ids(model, [names])
    with autocast(model.device):
        image = model.network.image(features)
        if isinstance(head, IngredientDetector):
            weights = head.by_region(image.features)[0, :, ids[0, 1:] - FIRST_NAME].T
        else:
            layers: list[Tensor] = []
            head(ids, replace(image.regions, weights=layers), image.summary)
            weights = torch.stack(layers).mean(0)[0, :-1]
    shares = weights / weights.sum(1, keepdim=True).clamp_min(1e-30)
    known = dict(zip(model.names.decode(ids[0].tolist()), shares.tolist(), strict=True))
    return [known.get(name, [1 / shares.shape[1]] * shares.shape[1]) for name in names]
