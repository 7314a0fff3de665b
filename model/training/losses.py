"""The thesis's losses (equations 3.2 to 3.8), and the detector's.

Each is a sum that is divided by the totals of the whole step, so the losses of its micro-batches add up.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from rezeptwerk.model.config import LossConfig
from rezeptwerk.model.data.vocabulary import END, FIRST_NAME, PAD
from rezeptwerk.model.training.batches import Totals


def text_losses(logits: Sequence[Tensor], ids: Sequence[Tensor], smoothing: float) -> Tensor:
    """Sum each recipe's cross entropy, over its text and, with a title decoder, its title."""
    losses = [
        functional.cross_entropy(
            scores.flatten(0, 1),
            sequence[:, 1:].flatten(),
            ignore_index=PAD,
            label_smoothing=smoothing,
            reduction="none",
        )
        .view(len(sequence), -1)
        .sum(1)
        for scores, sequence in zip(logits, ids, strict=False)
    ]
    return torch.stack(losses).sum(0)


def detector_loss(evidence: Tensor, targets: Tensor, totals: Totals) -> Tensor:
    """Compute the binary cross entropy of the detector's two predictions, summed over the names."""
    true = membership(targets, evidence.shape[2])[:, None]
    losses = (1 - true) * evidence - true * torch.log(-torch.expm1(-evidence - 1e-8))
    return losses.mean(1).sum() / totals.recipes


def decoder_loss(
    logits: Tensor, targets: Tensor, totals: Totals, config: LossConfig, *, shuffled: bool
) -> Tensor:
    """Compute the ingredient decoder's loss. `logits` are (recipes, steps, ids); `targets` end in END."""
    probabilities = logits.softmax(2)
    # Each name's highest probability at any step before the end.
    predicted = (probabilities * (targets >= FIRST_NAME)[..., None]).amax(1)[:, FIRST_NAME:]
    true = membership(targets, predicted.shape[1])
    by_step = config.cross_entropy * cross_entropy(logits, targets, config.label_smoothing, shuffled=shuffled)
    by_recipe = config.soft_iou * soft_iou(predicted, true)
    if config.binary_cross_entropy:
        loss = functional.binary_cross_entropy(predicted, true, reduction="sum")
        by_recipe = by_recipe + config.binary_cross_entropy * loss
    if config.end_of_sequence:
        by_step = by_step + config.end_of_sequence * end_of_sequence(probabilities, targets)
    return by_step / totals.ingredient_targets + by_recipe / totals.recipes


def cross_entropy(logits: Tensor, targets: Tensor, smoothing: float, *, shuffled: bool) -> Tensor:
    """Compute the cross entropy. On shuffled lists, a step's target is spread over the names still to come.

    That is the expectation of the usual loss, without the noise of the draw.
    """
    wanted = torch.zeros_like(logits).scatter_(2, targets[..., None], 1)
    if shuffled:
        is_name = (targets >= FIRST_NAME)[..., None]
        wanted = torch.where(is_name, (wanted * is_name).flip(1).cumsum(1).flip(1), wanted)
    allowed = logits.isfinite()
    wanted = (1 - smoothing) * _shares(wanted) + smoothing * _shares(allowed)
    losses = -(wanted * logits.log_softmax(2).masked_fill(~allowed, 0)).sum(2)
    return (losses * (targets != PAD)).sum()


def membership(ids: Tensor, names: int) -> Tensor:
    """Turn lists of ids into multi-hot rows, as (recipes, names)."""
    return torch.zeros(len(ids), FIRST_NAME + names, device=ids.device).scatter_(1, ids, 1)[:, FIRST_NAME:]


def soft_iou(predicted: Tensor, true: Tensor) -> Tensor:
    shared = (predicted * true).sum(1)
    return (1 - shared / ((predicted + true).sum(1) - shared).clamp_min(1e-6)).sum()


def end_of_sequence(probabilities: Tensor, targets: Tensor) -> Tensor:
    steps = targets != PAD
    ends = (targets[steps] == END).float()
    return functional.binary_cross_entropy(probabilities[..., END][steps], ends, reduction="sum")


def _shares(weights: Tensor) -> Tensor:
    return weights / weights.sum(2, keepdim=True)
