"""Decodes the network's scores into lists and texts. A sequence is START, its ids, END and padding."""

from typing import NamedTuple

import torch
from torch import Tensor

from rezeptwerk.model.config import DecodingConfig
from rezeptwerk.model.data.vocabulary import END, END_OF_TITLE, FIRST_NAME, MAX_TITLE_TOKENS, PAD, START
from rezeptwerk.model.inference.beam_search import Hypotheses, beam_search
from rezeptwerk.model.networks.ingredient_heads import IngredientDecoder
from rezeptwerk.model.networks.network import Image, RecipeNetwork, title_context
from rezeptwerk.model.networks.text_decoders import Conditioning, TextDecoder
from rezeptwerk.model.networks.transformer import KVCache


class Structure(NamedTuple):
    """What a decoded sequence must look like."""

    limit: int
    """The most tokens after START."""
    has_title: bool
    """The text is a title, END_OF_TITLE and the instructions."""


def above_threshold(probabilities: Tensor, threshold: Tensor | float, limit: int) -> Tensor:
    """List the names whose probability reaches the threshold, likeliest first, and at least one.

    The threshold is a share of the best expected F1 for the photo, since a guess costs less in a list that is
    unsure anyway. For calibrated probabilities the best share would be a half.
    """
    chances, names = probabilities.topk(min(limit, probabilities.shape[1]))
    sizes = torch.arange(1, chances.shape[1] + 1, device=chances.device)
    expected_f1 = 2 * chances.cumsum(1) / (sizes + probabilities.sum(1, keepdim=True))
    is_weak = chances < threshold * expected_f1.amax(1, keepdim=True)
    is_weak[:, 0] = False
    ids = (names + FIRST_NAME).masked_fill(is_weak, PAD)
    return torch.cat([torch.full_like(ids[:, :1], START), ids], dim=1)


def decode_text(
    network: RecipeNetwork, context: Conditioning, config: DecodingConfig, beam: int = 1
) -> Hypotheses:
    structure = Structure(network.config.max_tokens - 1, has_title=network.title is None)
    return _write_text(network.instructions, context, structure, config, beam)


def sample_text(network: RecipeNetwork, context: Conditioning) -> Tensor:
    """Sample a text for each row from the network's own distribution."""
    decoder, structure = network.instructions, Structure(network.config.max_tokens - 1, network.title is None)

    def step(ids: Tensor, cache: KVCache) -> Tensor:
        scores = decoder.logits(decoder(ids[:, -1:], context, cache))[:, 0]
        _enforce_structure(scores, ids, structure)
        # The greatest score after Gumbel noise is a draw from the softmax.
        return scores - torch.empty_like(scores).exponential_().log()

    found = beam_search(
        step, len(context.summary), context.summary.device, beam=1, limit=structure.limit, alpha=0
    )
    return found.ids[:, 0]


def decode_title(
    network: RecipeNetwork, context: Conditioning, text: Tensor, config: DecodingConfig, beam: int
) -> Tensor:
    """Write the title for finished instructions with the title decoder."""
    assert network.title is not None
    context = title_context(context, network.instructions(text, context), text)
    structure = Structure(MAX_TITLE_TOKENS, has_title=False)
    return _write_text(network.title, context, structure, config, beam).ids[:, 0]


def decode_ingredients(decoder: IngredientDecoder, image: Image, config: DecodingConfig, beam: int) -> Tensor:
    beam = 1 if config.median_end else beam
    regions, summary = image.regions.repeat(beam), image.summary.repeat_interleave(beam, 0)
    going_on = torch.ones(len(summary), device=summary.device)

    def step(ids: Tensor, cache: KVCache) -> Tensor:
        scores = decoder.logits(decoder(ids[:, -1:], regions, summary, cache), ids)[:, 0].log_softmax(1)
        if ids.shape[1] == 1:
            scores[:, END] = -torch.inf
        elif config.median_end:
            # On shuffled lists the chance of going on is spread over many names, so END would win too early.
            going_on.mul_(1 - scores[:, END].exp())
            scores[:, END] = torch.where(going_on < 0.5, 0, -torch.inf)
        return scores

    found = beam_search(
        step,
        len(image.summary),
        summary.device,
        beam=beam,
        limit=config.max_ingredients,
        alpha=config.length_penalty,
    )
    return found.ids[:, 0]


def _write_text(
    decoder: TextDecoder, context: Conditioning, structure: Structure, config: DecodingConfig, beam: int
) -> Hypotheses:
    photos, device = len(context.summary), context.summary.device
    context = context.repeat(beam)

    def step(ids: Tensor, cache: KVCache) -> Tensor:
        scores = decoder.logits(decoder(ids[:, -1:], context, cache))[:, 0].log_softmax(1)
        _block_repeated_ngrams(scores, ids, config.no_repeat)
        _enforce_structure(scores, ids, structure)
        return scores

    return beam_search(step, photos, device, beam=beam, limit=structure.limit, alpha=config.length_penalty)


def _enforce_structure(scores: Tensor, ids: Tensor, structure: Structure) -> None:
    """Mask the tokens that would leave the title or text empty, end the title twice or make it too long."""
    in_title = (ids != END_OF_TITLE).all(1) & structure.has_title
    is_empty = (ids[:, -1] == START) | (ids[:, -1] == END_OF_TITLE)
    scores[:, [PAD, START]] = -torch.inf
    scores[:, END].masked_fill_(in_title | is_empty, -torch.inf)
    scores[:, END_OF_TITLE].masked_fill_(~in_title | is_empty, -torch.inf)
    if ids.shape[1] == MAX_TITLE_TOKENS + 1:
        scores[in_title, END_OF_TITLE + 1 :] = -torch.inf


def _block_repeated_ngrams(scores: Tensor, ids: Tensor, length: int) -> None:
    """Rule out each token that would complete a run of `length` tokens for the second time."""
    if not 0 < length <= ids.shape[1]:
        return
    runs = ids.unfold(1, length, 1)
    begun = (runs[..., :-1] == runs[:, -1:, 1:]).all(2)
    scores.scatter_(1, runs[..., -1].masked_fill(~begun, PAD), -torch.inf)
