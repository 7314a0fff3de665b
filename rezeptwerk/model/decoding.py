"""Batched greedy decoding with a key-value cache. A sequence is START, its ids, END and padding."""

import torch
from torch import Tensor

from rezeptwerk.model.config import DecodingConfig
from rezeptwerk.model.network import RecipeNetwork, join
from rezeptwerk.model.transformer import Cache, Memory
from rezeptwerk.model.vocabulary import END, END_OF_TITLE, MAX_TITLE_TOKENS, PAD, START


def decode(network: RecipeNetwork, features: Tensor, config: DecodingConfig) -> tuple[Tensor, Tensor]:
    """The ids of the ingredients, and of the text."""
    image = network.image(features)
    ingredients = decode_ingredients(network, image, config.max_ingredients)
    memory = join(image, network.ingredients(ingredients, image), ingredients)
    return ingredients, decode_text(network, memory, config.no_repeat)


def decode_ingredients(network: RecipeNetwork, image: Memory, limit: int) -> Tensor:
    """Add the likeliest new name until the list has more likely ended than not.

    Letting END compete with single names would stop too early: the chance of going on is
    spread over all of them.
    """
    ids, cache = _start(image), Cache(limit)
    going_on = torch.ones(len(ids), device=ids.device)
    for step in range(limit):
        states = network.ingredients(ids[:, -1:], image, cache)
        logits = network.ingredients.head(states[:, 0]).float().scatter(1, ids, -torch.inf)
        logits[:, PAD] = -torch.inf
        is_exhausted = logits[:, END + 1 :].isinf().all(1)
        if step > 0:
            going_on = going_on * (1 - logits.softmax(1)[:, END])
        logits[:, END] = -torch.inf
        ids = _append(ids, logits.argmax(1).masked_fill((going_on < 0.5) | is_exhausted, END))
        if _has_ended(ids).all():
            break
    return ids


def decode_text(network: RecipeNetwork, memory: Memory, no_repeat: int) -> Tensor:
    ids, cache = _start(memory), Cache(network.max_tokens)
    while ids.shape[1] < network.max_tokens and not _has_ended(ids).all():
        logits = network.instructions(ids[:, -1:], memory, cache)[:, 0]
        _bar_repeats(logits, ids, no_repeat)
        ids = _append(ids, _next_token(logits, ids))
    return ids


def _next_token(logits: Tensor, ids: Tensor) -> Tensor:
    """The likeliest token that keeps the form: a title, END_OF_TITLE once, instructions, END."""
    has_title = (ids == END_OF_TITLE).any(1)
    logits[:, [PAD, START]] = -torch.inf
    logits[:, END].masked_fill_(~has_title | (ids[:, -1] == END_OF_TITLE), -torch.inf)
    logits[:, END_OF_TITLE].masked_fill_(has_title | (ids[:, -1] == START), -torch.inf)
    return logits.argmax(1).masked_fill(~has_title & (ids.shape[1] > MAX_TITLE_TOKENS), END_OF_TITLE)


def _bar_repeats(logits: Tensor, ids: Tensor, length: int) -> None:
    """Rule out each token that would complete a run of `length` tokens for the second time."""
    if not 0 < length <= ids.shape[1]:
        return
    runs = ids.unfold(1, length, 1)
    begun = (runs[..., :-1] == runs[:, -1:, 1:]).all(2)
    logits.scatter_(1, runs[..., -1].masked_fill(~begun, PAD), -torch.inf)


def _start(memory: Memory) -> Tensor:
    return torch.full((len(memory.vectors), 1), START, device=memory.vectors.device)


def _has_ended(ids: Tensor) -> Tensor:
    return (ids[:, -1] == END) | (ids[:, -1] == PAD)


def _append(ids: Tensor, chosen: Tensor) -> Tensor:
    return torch.cat([ids, chosen.masked_fill(_has_ended(ids), PAD)[:, None]], dim=1)
