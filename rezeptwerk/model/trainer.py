"""The training loop: both decoders at once, keeping the epoch with the least validation loss."""

import copy
import logging
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from rezeptwerk.model.batches import Batch, Batcher
from rezeptwerk.model.config import Preset, ScheduleConfig
from rezeptwerk.model.device import autocast
from rezeptwerk.model.losses import ingredient_loss, instruction_loss
from rezeptwerk.model.network import RecipeNetwork
from rezeptwerk.model.record import Epoch, Losses
from rezeptwerk.model.vocabulary import PAD
from rezeptwerk.schemas.errors import RezeptwerkError

BETAS = (0.9, 0.98)
MAX_GRADIENT_NORM = 1.0

log = logging.getLogger(__name__)


def share_of_peak_rate(warmup: float, progress: float) -> float:
    """A linear rise to the peak, then half a cosine down to zero; `progress` goes from 0 to 1."""
    if progress < warmup:
        return progress / warmup
    return (1 + math.cos(math.pi * (progress - warmup) / (1 - warmup))) / 2


def count_epochs(schedule: ScheduleConfig, steps_per_epoch: int) -> int:
    if schedule.step_budget is None:
        return schedule.epochs
    return max(1, min(schedule.epochs, schedule.step_budget // steps_per_epoch))


def best_epoch(history: Iterable[Epoch]) -> Epoch:
    return min(history, key=lambda epoch: epoch.validation.total)


class Trainer:
    def __init__(self, network: RecipeNetwork, preset: Preset, seed: int) -> None:
        self._network = network
        self._preset = preset
        self._seed = seed
        self._optimizer = torch.optim.AdamW(_groups(network, preset.schedule), betas=BETAS, fused=True)

    def fit(self, train: Batcher, validation: Batcher) -> list[Epoch]:
        """Train, and leave the network with the weights of its best epoch."""
        schedule = self._preset.schedule
        epochs = count_epochs(schedule, len(train.groups(schedule.batch_tokens, random.Random(0))))
        history: list[Epoch] = []
        with tqdm(desc="Training", total=epochs * len(train), unit="recipe", leave=False) as bar:
            for number in range(1, epochs + 1):
                losses = _mean(self._train_epoch(train, number, epochs, bar.update))
                history.append(Epoch(number=number, train=losses, validation=self.validate(validation)))
                loss = history[-1].validation.total
                if not math.isfinite(loss):
                    raise RezeptwerkError(f"Training diverged in epoch {number}. Try another train.seed.")
                if best_epoch(history).number == number:
                    best = copy.deepcopy(self._network.state_dict())
                bar.set_postfix_str(f"epoch {number}/{epochs}, validation loss {loss:.3f}", refresh=False)
        self._network.load_state_dict(best)
        log.info("Kept epoch %d of %d, the best on validation", best_epoch(history).number, epochs)
        return history

    @torch.no_grad()
    def validate(self, validation: Batcher) -> Losses:
        self._network.eval()
        # The same draws every time, so that epochs can be compared.
        rng = random.Random(0)
        groups = validation.groups(self._preset.schedule.batch_tokens, rng)
        return _mean(self._losses(validation.batch(group, rng)) for group in groups)

    def _train_epoch(
        self, train: Batcher, number: int, epochs: int, advance: Callable[[int], object]
    ) -> Iterator[tuple[Tensor, Tensor]]:
        self._network.train()
        rng = random.Random(f"{self._seed} {number}")
        groups = train.groups(self._preset.schedule.batch_tokens, rng)
        for step, group in enumerate(groups):
            losses, counts = self._losses(train.batch(group, rng))
            self._step(losses.sum(), progress=(number - 1 + (step + 0.5) / len(groups)) / epochs)
            advance(len(group))
            yield losses.detach(), counts

    def _step(self, loss: Tensor, progress: float) -> None:
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * share_of_peak_rate(self._preset.schedule.warmup, progress)
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), MAX_GRADIENT_NORM, foreach=True)
        self._optimizer.step()

    def _losses(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The ingredient and the instruction loss, and over how many targets each is the mean."""
        with autocast(batch.features.device):
            ingredient_logits, text_logits = self._network(batch.features, batch.ingredients, batch.text)
        ingredients, text = batch.ingredients[:, 1:], batch.text[:, 1:]
        losses = [
            ingredient_loss(ingredient_logits, ingredients, self._preset.loss),
            instruction_loss(text_logits, text, self._preset.loss),
        ]
        return torch.stack(losses), torch.stack([(ingredients != PAD).sum(), (text != PAD).sum()])


def _groups(network: RecipeNetwork, schedule: ScheduleConfig) -> list[dict[str, Any]]:
    """The parameters by peak learning rate and weight decay. Biases and norms do not decay."""
    groups = defaultdict(list)
    for name, parameter in network.named_parameters():
        peak = schedule.instruction_rate if name.startswith("instructions.") else schedule.ingredient_rate
        groups[peak, schedule.weight_decay if parameter.ndim > 1 else 0].append(parameter)
    return [{"params": group, "peak": peak, "weight_decay": decay} for (peak, decay), group in groups.items()]


def _mean(batches: Iterable[tuple[Tensor, Tensor]]) -> Losses:
    losses, counts = (torch.stack(column) for column in zip(*batches, strict=True))
    ingredients, instructions = ((losses * counts).sum(0) / counts.sum(0)).tolist()
    return Losses(ingredients=ingredients, instructions=instructions)
