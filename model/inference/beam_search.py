"""Batched beam search. With a beam of 1 it is greedy."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from rezeptwerk.model.data.vocabulary import END, PAD, START
from rezeptwerk.model.networks.transformer import KVCache

Step = Callable[[Tensor, KVCache], Tensor]
"""From the ids so far, as (photos × beam, length), to the log-probabilities of the next."""


class Hypotheses(NamedTuple):
    """The sequences that a search found for each photo, best first."""

    ids: Tensor
    """(photos, beam, length): START, the ids, END unless the limit came first, and padding."""
    log_probabilities: Tensor
    """Minus infinity where there were fewer sequences than the beam has places."""


def beam_search(
    step: Step, photos: int, device: torch.device, *, beam: int, limit: int, alpha: float
) -> Hypotheses:
    """Find sequences of at most `limit` ids after START, ranked with Wu et al.'s (2016) length penalty."""
    cache = KVCache(limit)
    ids = torch.full((photos * beam, 1), START, device=device)
    totals = torch.full((photos, beam), -torch.inf, device=device)
    totals[:, 0] = 0
    totals = totals.flatten()
    first_rows = beam * torch.arange(photos, device=device)[:, None]
    for _ in range(limit):
        has_ended = (ids[:, -1] == END) | (ids[:, -1] == PAD) | totals.isinf()
        if has_ended.all():
            break
        scores = step(ids, cache)
        gains, tokens = scores.max(1, keepdim=True) if beam == 1 else scores.topk(min(beam, scores.shape[1]))
        # A finished sequence stays in the race, once, with its score.
        gains[has_ended], tokens[has_ended] = -torch.inf, PAD
        gains[has_ended, 0] = 0
        candidates = totals[:, None] + gains
        lengths = (ids != PAD).sum(1) - has_ended.long()
        ranked = candidates / ((5 + lengths[:, None]) / 6) ** alpha
        chosen = ranked.view(photos, -1).topk(beam).indices
        parents = (first_rows + chosen // gains.shape[1]).flatten()
        totals = candidates.view(photos, -1).gather(1, chosen).flatten()
        ids = torch.cat([ids[parents], tokens.view(photos, -1).gather(1, chosen).view(-1, 1)], dim=1)
        if beam > 1:
            cache.reorder(parents)
    return Hypotheses(ids.view(photos, beam, -1), totals.view(photos, beam))
