"""The thesis's losses (equations 3.2 to 3.8)."""

import torch
from torch import Tensor
from torch.nn import functional

from rezeptwerk.model.config import LossConfig
from rezeptwerk.model.vocabulary import END, FIRST_NAME, PAD


def instruction_loss(logits: Tensor, targets: Tensor, config: LossConfig) -> Tensor:
    return functional.cross_entropy(
        logits.flatten(0, 1), targets.flatten(), ignore_index=PAD, label_smoothing=config.label_smoothing
    )


def ingredient_loss(logits: Tensor, targets: Tensor, config: LossConfig) -> Tensor:
    """`logits` are (recipes, steps, ids); a row of `targets` is names, END and padding."""
    probabilities = logits.softmax(2)
    predicted, true = pool(probabilities, targets)
    loss = config.cross_entropy * cross_entropy(logits, targets, config.label_smoothing)
    loss = loss + config.soft_iou * soft_iou(predicted, true)
    if config.binary_cross_entropy:
        loss = loss + config.binary_cross_entropy * binary_cross_entropy(predicted, true)
    if config.end_of_sequence:
        loss = loss + config.end_of_sequence * end_of_sequence(probabilities, targets)
    return loss


def cross_entropy(logits: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """The mean over steps, with each step's target spread evenly over the names still to come.

    On shuffled lists that is the expectation of the usual loss, without the noise of the draw.
    """
    is_name = targets >= FIRST_NAME
    chosen = torch.zeros_like(logits).scatter_(2, targets[..., None], 1)
    to_come = (chosen * is_name[..., None]).flip(1).cumsum(1).flip(1)
    wanted = torch.where(is_name[..., None], to_come, chosen)
    allowed = logits.isfinite()
    wanted = (1 - smoothing) * _shares(wanted) + smoothing * _shares(allowed)
    losses = -(wanted * logits.log_softmax(2).masked_fill(~allowed, 0)).sum(2)
    return losses[targets != PAD].mean()


def pool(probabilities: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Each name's highest probability at any step before the end, and whether it is in the recipe."""
    predicted = (probabilities * (targets >= FIRST_NAME)[..., None]).amax(1)
    true = torch.zeros_like(predicted).scatter_(1, targets, 1)
    return predicted[:, FIRST_NAME:], true[:, FIRST_NAME:]


def soft_iou(predicted: Tensor, true: Tensor) -> Tensor:
    shared = (predicted * true).sum(1)
    return (1 - shared / ((predicted + true).sum(1) - shared).clamp_min(1e-6)).mean()


def binary_cross_entropy(predicted: Tensor, true: Tensor) -> Tensor:
    return functional.binary_cross_entropy(predicted, true, reduction="sum") / len(true)


def end_of_sequence(probabilities: Tensor, targets: Tensor) -> Tensor:
    steps = targets != PAD
    return functional.binary_cross_entropy(probabilities[..., END][steps], (targets[steps] == END).float())


def _shares(weights: Tensor) -> Tensor:
    return weights / weights.sum(2, keepdim=True)
