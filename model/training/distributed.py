"""The processes that `torchrun` starts for one run. Without it, a group of one."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from rezeptwerk.model.device import choose_device
from rezeptwerk.schemas.settings.training import CPU_PRESETS, TrainSettings

# One host may still be encoding photos long after another is done. torchrun ends all if one dies.
PATIENCE = timedelta(hours=6)

Value = TypeVar("Value")


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1
    local_rank: int = 0
    local_size: int = 1
    is_distributed: bool = False

    @property
    def is_main(self) -> bool:
        """Tell whether this is the one process that uses the run's folder, so that hosts need no shared
        disk."""
        return self.rank == 0

    def local_share(self, items: Sequence[Value]) -> Sequence[Value]:
        return items[self.local_rank :: self.local_size]

    def barrier(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def broadcast(self, value: Value) -> Value:
        """Give every process the main process's value."""
        message: list[Any] = [value]
        if self.size > 1:
            distributed.broadcast_object_list(message)
        received: Value = message[0]
        return received

    def broadcast_tensors(self, tensors: Iterable[Tensor]) -> None:
        if self.size > 1:
            for tensor in tensors:
                distributed.broadcast(tensor, 0)

    def sum(self, tensor: Tensor) -> Tensor:
        """Add up the tensors of all processes, in place."""
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor


@contextmanager
def join_process_group(settings: TrainSettings) -> Iterator[ProcessGroup]:
    device = choose_device(settings.device, is_long_work=settings.preset not in CPU_PRESETS)
    if not distributed.is_torchelastic_launched():
        yield ProcessGroup(device)
        return
    rank, size, local_rank, local_size = (
        int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    )
    if device.type == "cuda":
        device = torch.device("cuda", local_rank)
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
    try:
        yield ProcessGroup(device, rank, size, local_rank, local_size, is_distributed=True)
    finally:
        distributed.destroy_process_group()
