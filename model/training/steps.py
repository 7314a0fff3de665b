"""Runs a task's optimiser steps and its validation, in one process or in several with DDP."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from rezeptwerk.model.record import Losses
from rezeptwerk.model.training.distributed import ProcessGroup
from rezeptwerk.model.training.task import EpochPlan, Task


class Stepper:
    """Takes optimiser steps with gradient accumulation. Each micro-batch seeds its own dropout, so the number
    of processes does not change the result.
    """

    def __init__(self, task: Task, group: ProcessGroup, *, workers: int = 0, compiled: bool = False) -> None:
        self.task, self._group, self._workers = task, group, workers
        self._parts = -(-task.micro_batches // group.size) * group.size
        self._weights = torch.tensor(task.loss_weights, dtype=torch.float32, device=group.device)
        if compiled:
            task.compile()
        self._ddp = None
        if group.is_distributed:
            self._ddp = DistributedDataParallel(task, find_unused_parameters=task.has_unused_weights)

    def load(self, plan: EpochPlan, steps: Sequence[int]) -> Iterable[dict[int, Any]]:
        """Make this process's micro-batches of each step, in worker processes if there are any."""
        own = range(self._group.rank, self._parts, self._group.size)
        return DataLoader(
            steps,  # type: ignore[arg-type]
            batch_size=None,
            collate_fn=partial(_micro_batches, plan, own, self._parts),
            num_workers=self._workers,
            pin_memory=self._group.device.type == "cuda",
        )

    def step(self, batches: dict[int, Any], seed: int, number: int, progress: float) -> Tensor:
        """Take one step, and give this process's share of its two losses."""
        if not self.task.training:
            self.task.train()
        forward: Callable[[Any], Tensor] = self._ddp or self.task
        summed = torch.zeros_like(self._weights)
        for part, batch in batches.items():
            self._seed_dropout(f"{seed} {number} {part}")
            with self._ddp.no_sync() if self._ddp and part != max(batches) else nullcontext():
                losses = forward(self._on_device(batch))
                # DDP takes the mean of the processes' gradients, and a step needs their sum.
                (self._group.size * (losses * self._weights).sum()).backward()
            summed += losses.detach()
        self.task.clip_gradients()
        self.task.set_rates(number, progress)
        for optimizer in self.task.optimizers:
            optimizer.step()
            optimizer.zero_grad()
        return summed

    @torch.no_grad()
    def validate(self) -> Losses:
        self.task.eval()
        # Batch norm's running statistics differ between processes, and the main process's are the ones kept.
        self._group.broadcast_tensors(self.task.buffers())
        plan, summed = self.task.validation_epoch(), torch.zeros_like(self._weights)
        for batches in self.load(plan, range(len(plan.recipes))):
            for batch in batches.values():
                # Not through the compiler, which would take longer than the validation.
                summed += self.task.forward(self._on_device(batch))
        ingredients, instructions = self._group.sum(summed).tolist()
        return Losses(ingredients=ingredients, instructions=instructions)

    def _on_device(self, batch: Any) -> Any:
        return batch._make(each.to(self._group.device, non_blocking=True) for each in batch)

    def _seed_dropout(self, name: str) -> None:
        # Not torch.manual_seed, which visits every kind of device and is slow.
        seed = zlib.crc32(name.encode())
        torch.default_generator.manual_seed(seed)
        if self._group.device.type == "cuda":
            torch.cuda.manual_seed(seed)


def _micro_batches(plan: EpochPlan, own: Sequence[int], parts: int, step: int) -> dict[int, Any]:
    return {part: plan.micro_batch(step, part, parts) for part in own}
