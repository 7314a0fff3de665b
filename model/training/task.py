"""What the trainer needs to know of a network: its data, its loss and its optimisers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import nn

from rezeptwerk.model.record import Epoch


class EpochPlan(Protocol):
    """The steps of one epoch."""

    recipes: list[int]
    """The number of recipes in each step."""

    def micro_batch(self, step: int, part: int, parts: int) -> Any:
        """Make micro-batch number `part` of a step's `parts`, as a named tuple of tensors."""


class Task(nn.Module, ABC):
    """Its `forward` takes a micro-batch, and gives the loss of the ingredients and that of the text.

    The losses of a step's micro-batches add up to those of the step. On validation data, those of all steps
    add up to the validation loss.
    """

    optimizers: list[torch.optim.Optimizer]
    loss_weights: tuple[float, float] = (1, 1)
    has_unused_weights = False
    """Some weights get no gradient in a step, which DDP must be told."""
    reads_files = False
    """Its batches are worth making in other processes."""
    has_fixed_shapes = False
    """All micro-batches have one shape, so the network compiles in about a minute."""

    def __init__(
        self, *, epochs: int, micro_batches: int, max_steps: int | None = None, patience: int | None = None
    ) -> None:
        super().__init__()
        self.epochs, self.micro_batches = epochs, micro_batches
        self.max_steps, self.patience = max_steps, patience

    @abstractmethod
    def training_epoch(self, seed: str) -> EpochPlan: ...

    @abstractmethod
    def validation_epoch(self) -> EpochPlan:
        """Give the same steps every time, so that epochs can be compared."""

    @abstractmethod
    def set_rates(self, step: int, progress: float) -> None:
        """Set the learning rates. `step` counts from 1, and `progress` goes from 0 to 1."""

    def clip_gradients(self) -> None:
        nn.utils.clip_grad_norm_(self.parameters(), 1, foreach=True)

    def part_of(self, weight: str) -> str:
        """Name the part of the model that a weight belongs to: `ingredients` or `instructions`."""
        return "instructions"

    def best_epochs(self, history: Sequence[Epoch]) -> dict[str, int]:
        """Give for each part the epoch whose weights are kept."""
        return {"instructions": min(history, key=lambda epoch: epoch.validation.instructions).number}
