"""Fits what needs no gradients: initial biases, the detector's threshold, and the similarity."""

from collections.abc import Iterator, Sequence
from itertools import product

import torch
from torch import Tensor

from rezeptwerk.model.data.recipes import Example
from rezeptwerk.model.data.vocabulary import END, FIRST_NAME, START
from rezeptwerk.model.device import autocast
from rezeptwerk.model.inference.decoding import above_threshold
from rezeptwerk.model.networks.ingredient_heads import IngredientDetector
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.training.batches import pad
from rezeptwerk.model.training.inputs import Inputs
from rezeptwerk.model.training.losses import membership

CALIBRATION_PHOTOS = 512
BATCH = 64
THRESHOLDS = [percent / 100 for percent in range(20, 81)]
DISH_WEIGHTS = [tenths / 10 for tenths in range(11)]


def read_features(
    model: RecipeModel, inputs: Inputs, examples: Sequence[Example], size: int = BATCH
) -> Iterator[tuple[Sequence[Example], Tensor]]:
    """Yield the examples in batches, with the features of their first photos."""
    for first in range(0, len(examples), size):
        batch = examples[first : first + size]
        with torch.no_grad(), autocast(model.device):
            features = model.features(inputs.stack([example.photos[0] for example in batch]))
        yield batch, features


def whole_vectors(model: RecipeModel, inputs: Inputs, examples: Sequence[Example]) -> Tensor:
    """Give the standardised vector of each example's first photo."""
    batches = read_features(model, inputs, examples)
    return torch.cat([model.network.image.standardise(features)[:, 0].clone() for _, features in batches])


def calibrate(model: RecipeModel, inputs: Inputs, shuffled: Sequence[Example]) -> None:
    """Initialise the network from the training split's statistics."""
    if not model.preset.backbone.trained:
        batches = read_features(model, inputs, shuffled[:CALIBRATION_PHOTOS])
        model.network.image.calibrate(torch.cat([features for _, features in batches]))
    if not model.preset.backbone.trained or isinstance(model.network.ingredients, IngredientDetector):
        ids = [number for each in shuffled for number in (*model.names.encode(each.recipe.ingredients), END)]
        counts = torch.bincount(torch.tensor(ids), minlength=len(model.names)).clamp_min(1)
        model.network.ingredients.calibrate(counts / len(shuffled))


@torch.no_grad()
def tune_lists(model: RecipeModel, inputs: Inputs, validation: Sequence[Example]) -> None:
    """Choose the detector's threshold and the dish memory's weight by the mean F1. Of equals, the middle."""
    detector, dishes = model.network.ingredients, model.dishes
    if not isinstance(detector, IngredientDetector):
        return
    choices = list(product(DISH_WEIGHTS if dishes else [0], THRESHOLDS))
    scores = torch.zeros(len(choices), device=model.device)
    for batch, features in read_features(model, inputs, validation):
        detected = detector.probabilities(model.network.image.standardise(features))
        recalled = dishes.recall(features[:, 0]) if dishes else detected
        lists = [example.recipe.ingredients for example in batch]
        ids = pad([[START, *model.names.encode(names)] for names in lists]).to(model.device)
        true = torch.nn.functional.pad(membership(ids, len(model.names.names)), (FIRST_NAME, 0))
        sizes = ids.new_tensor([len(set(names)) for names in lists])
        for place, (weight, threshold) in enumerate(choices):
            chances = detected.lerp(recalled, weight)
            chosen = above_threshold(chances, threshold, model.preset.decoding.max_ingredients)
            scores[place] += (
                2 * true.gather(1, chosen).sum(1) / ((chosen >= FIRST_NAME).sum(1) + sizes)
            ).sum()
    weight, threshold = choices[int((scores == scores.max()).nonzero().median())]
    detector.threshold.fill_(threshold)
    if dishes:
        dishes.weight.fill_(weight)


def fit_similarity(model: RecipeModel, inputs: Inputs, shuffled: Sequence[Example]) -> None:
    if model.similarity is not None:
        examples = shuffled[: model.preset.network.similarity_recipes]
        texts = [model.text.encode(f"{each.recipe.title} {each.recipe.instructions}") for each in examples]
        model.similarity.fit(texts, whole_vectors(model, inputs, examples))
