"""Writes texts with the thesis's decoder or Show and Tell: by beam search, and on request with reranking."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor

from rezeptwerk.model.config import GREEDY, Search
from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.data.vocabulary import END, END_OF_TITLE, PAD
from rezeptwerk.model.device import autocast
from rezeptwerk.model.evaluation.text_scores import coherence
from rezeptwerk.model.inference.beam_search import Hypotheses
from rezeptwerk.model.inference.decoding import decode_text, decode_title
from rezeptwerk.model.inference.detection import ingredient_ids
from rezeptwerk.model.networks.network import Image
from rezeptwerk.model.networks.recipe_model import RecipeModel

SENTENCE_END = re.compile(r"[.!?]$")


@torch.no_grad()
def decode_recipes(
    model: RecipeModel, features: Tensor, ingredients: Sequence[Sequence[str]], search: Search = GREEDY
) -> list[Recipe]:
    """Write a title and instructions for each photo's features and list of ingredients."""
    network, config = model.network, model.preset.decoding
    with autocast(model.device):
        image = network.image(features)
        context = network.context(image, ingredient_ids(model, ingredients))
        candidates = decode_text(network, context, config, search.beam)
        best = _rerank(model, image, ingredients, candidates) if search.rerank else [0] * len(features)
        texts = candidates.ids[range(len(features)), best]
        titles = (
            texts if network.title is None else decode_title(network, context, texts, config, search.beam)
        )
    rows = zip(ingredients, texts.tolist(), titles.tolist(), strict=True)
    return [_recipe(model, list(names), text, title) for names, text, title in rows]


def instructions_of(model: RecipeModel, text: list[int]) -> str:
    return model.text.decode(text[_first_instruction(text) :])


def _recipe(model: RecipeModel, ingredients: list[str], text: list[int], title: list[int]) -> Recipe:
    first = _first_instruction(text)
    title = title[:first] if model.network.title is None else title
    if END not in text:
        # The limit cut it off, so its last sentence is unfinished.
        ends = (
            end
            for end in range(len(text), first, -1)
            if SENTENCE_END.search(model.text.decode(text[end - 1 : end]))
        )
        text = text[: next(ends, len(text))]
    return Recipe.without_amounts(
        model.text.decode(title).strip(), ingredients, instructions_of(model, text).strip()
    )


def _first_instruction(text: list[int]) -> int:
    return text.index(END_OF_TITLE) + 1 if END_OF_TITLE in text else 1


def _rerank(
    model: RecipeModel, image: Image, ingredients: Sequence[Sequence[str]], candidates: Hypotheses
) -> list[int]:
    config = model.preset.decoding
    lengths = (candidates.ids[..., 1:] != PAD).sum(2).clamp_min(1)
    scores = candidates.log_probabilities / lengths
    for row, texts in enumerate(candidates.ids.tolist()):
        instructions = [instructions_of(model, text) for text in texts]
        mentioned = [coherence(ingredients[row], text, model.names.aliases) for text in instructions]
        scores[row] += config.coherence_weight * scores.new_tensor(mentioned)
        if model.similarity is not None:
            tokens = [[token for token in text if token > END_OF_TITLE] for text in texts]
            scores[row] += config.similarity_weight * model.similarity(tokens, image.features[row, :1])
    best: list[int] = scores.argmax(1).tolist()
    return best
