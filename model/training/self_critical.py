"""Self-critical training (Rennie et al. 2017), with the mean of several samples as baseline (Luo 2020)."""

import logging
import random
from collections.abc import Sequence
from copy import deepcopy
from statistics import fmean

import torch
from torch import Tensor, nn

from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.data.recipes import Example, Recipe
from rezeptwerk.model.data.vocabulary import PAD
from rezeptwerk.model.evaluation.text_scores import coherence, rouge, words
from rezeptwerk.model.inference.decoding import sample_text
from rezeptwerk.model.inference.detection import detect, ingredient_ids
from rezeptwerk.model.inference.generate import decode_recipes, instructions_of
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.record import SelfCriticalRewards
from rezeptwerk.model.training.calibration import read_features
from rezeptwerk.model.training.inputs import Inputs
from rezeptwerk.model.training.losses import text_losses

MAX_VALIDATION = 500

log = logging.getLogger(__name__)


def train_self_critically(
    model: RecipeModel, inputs: Inputs, training: Sequence[Example], validation: Sequence[Example], seed: int
) -> SelfCriticalRewards:
    """Train on rewards, and keep the new weights only if the reward on validation photos rises."""
    config, decoder = model.preset.self_critical, model.network.instructions
    rng = random.Random(seed)
    torch.manual_seed(seed)
    validation = rng.sample(validation, min(len(validation), MAX_VALIDATION))
    before, earlier = _validate(model, inputs, validation), deepcopy(decoder.state_dict())
    optimizer = torch.optim.Adam(decoder.parameters(), config.rate)
    for _ in show_progress("Self-critical training", range(config.steps), unit="steps"):
        [(batch, features)] = read_features(
            model, inputs, rng.choices(training, k=config.recipes), config.recipes
        )
        optimizer.zero_grad()
        policy_loss(model, [example.recipe for example in batch], features).backward()
        nn.utils.clip_grad_norm_(decoder.parameters(), 1)
        optimizer.step()
    after = _validate(model, inputs, validation)
    if after <= before:
        decoder.load_state_dict(earlier)
    verdict = "kept" if after > before else "undone"
    log.info(
        "Self-critical training took the validation reward from %.4f to %.4f: %s", before, after, verdict
    )
    return SelfCriticalRewards(before=before, after=after)


def policy_loss(model: RecipeModel, recipes: Sequence[Recipe], features: Tensor) -> Tensor:
    network, samples = model.network, model.preset.self_critical.samples
    with torch.no_grad():
        lists = ingredient_ids(model, [recipe.ingredients for recipe in recipes])
        context = network.context(network.image(features), lists).repeat(samples)
        ids = sample_text(network, context)
    true = [recipe for recipe in recipes for _ in range(samples)]
    written = (
        Recipe("", t.ingredients, instructions_of(model, row))
        for t, row in zip(true, ids.tolist(), strict=True)
    )
    rewards = features.new_tensor([_reward(model, *pair) for pair in zip(written, true, strict=True)])
    rewards = rewards.view(-1, samples)
    advantages = (rewards - rewards.mean(1, keepdim=True)).flatten()
    logits = network.instructions.logits(network.instructions(ids[:, :-1], context))
    return (advantages * text_losses([logits], [ids], smoothing=0)).sum() / (ids != PAD).sum()


def _reward(model: RecipeModel, written: Recipe, true: Recipe) -> float:
    overlap = rouge(words(written.instructions), words(true.instructions), 2)
    named = coherence(written.ingredients, written.instructions, model.names.aliases)
    return overlap + model.preset.self_critical.coherence_weight * named


def _validate(model: RecipeModel, inputs: Inputs, examples: Sequence[Example]) -> float:
    rewards = []
    for batch, features in read_features(model, inputs, examples):
        written = decode_recipes(model, features, [each.ingredients for each in detect(model, features)])
        rewards += [_reward(model, ours, true.recipe) for true, ours in zip(batch, written, strict=True)]
    return fmean(rewards)
