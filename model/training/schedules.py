"""The optimiser, and how its rates and β₂ change over training."""

import math
from collections import defaultdict

import torch
from torch import nn

from rezeptwerk.model.config import ScheduleConfig, WriterConfig

BETA1 = 0.9
TEXT_PARTS = ("network.instructions.", "network.title.", "network.names.")


def make_optimizer(trainable: nn.Module, schedule: ScheduleConfig) -> torch.optim.AdamW:
    """Make the optimiser, with a learning rate for each part. Biases and norms get no weight decay."""
    groups = defaultdict(list)
    for name, parameter in trainable.named_parameters():
        peak = schedule.instruction_rate if name.startswith(TEXT_PARTS) else schedule.ingredient_rate
        groups[peak, schedule.weight_decay if parameter.ndim > 1 else 0].append(parameter)
    options = [
        {"params": group, "peak": peak, "weight_decay": decay} for (peak, decay), group in groups.items()
    ]
    return torch.optim.AdamW(options, fused=True)


def set_rates(optimizer: torch.optim.Optimizer, schedule: ScheduleConfig, step: int, progress: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * share_of_peak_rate(schedule, step, progress)
        group["betas"] = (BETA1, beta2(schedule, step))


def share_of_peak_rate(schedule: ScheduleConfig, step: int, progress: float) -> float:
    """Give the rate's factor: a linear warm-up, then the decay. `step` counts from 1, `progress` to 1."""
    if schedule.decay == "inverse_root":
        return min(step / schedule.warmup_steps, math.sqrt(schedule.warmup_steps / step))
    if progress < schedule.warmup:
        return progress / schedule.warmup
    return (1 + math.cos(math.pi * (progress - schedule.warmup) / (1 - schedule.warmup))) / 2


def beta2(schedule: ScheduleConfig, step: int) -> float:
    share = min(1, step / schedule.beta2_steps)
    return schedule.first_beta2 + share * (schedule.last_beta2 - schedule.first_beta2)


def count_epochs(schedule: ScheduleConfig | WriterConfig, steps_per_epoch: int) -> int:
    if schedule.step_budget is None:
        return schedule.epochs
    return max(1, min(schedule.epochs, schedule.step_budget // max(steps_per_epoch, 1)))
