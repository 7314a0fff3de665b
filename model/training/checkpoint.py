"""Saves and restores all that an interrupted run needs to resume, in one safetensors file.

It holds no random generator's state, since each step seeds its own draws.
"""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from rezeptwerk.common.files import atomic_file
from rezeptwerk.model.record import Epoch
from rezeptwerk.model.training.task import Task

CHECKPOINT = "checkpoint.safetensors"
CHECKPOINT_FORMAT = 2

log = logging.getLogger(__name__)


class Progress(BaseModel):
    history: list[Epoch] = []
    steps: int = 0
    steps_in_epoch: int = 0
    loss_sums: tuple[float, float] = (0, 0)
    """Of the ingredients and the instructions, over the steps of the epoch."""


@dataclass(frozen=True)
class Checkpoint:
    progress: Progress
    tensors: dict[str, Tensor]

    @classmethod
    def capture(cls, progress: Progress, task: Task, best: dict[str, Tensor]) -> "Checkpoint":
        parts = {"weights": task.state_dict(), "best": best}
        for number, optimizer in enumerate(task.optimizers):
            parts |= {
                f"{number} {weight}": state for weight, state in optimizer.state_dict()["state"].items()
            }
        tensors = {f"{part}/{name}": value for part, state in parts.items() for name, value in state.items()}
        return cls(progress, {name: value.contiguous() for name, value in tensors.items()})

    def restore(self, task: Task) -> dict[str, Tensor]:
        """Give the task's weights and optimisers their state, and return the best weights so far."""
        parts: dict[str, dict[str, Tensor]] = {}
        for key, value in self.tensors.items():
            part, _, name = key.partition("/")
            # A copy, since the file's tensors are aligned as it happens, and kernels may round by alignment.
            parts.setdefault(part, {})[name] = value.clone()
        task.load_state_dict(parts["weights"])
        for number, optimizer in enumerate(task.optimizers):
            state = {
                int(part.split()[1]): each for part, each in parts.items() if part.startswith(f"{number} ")
            }
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return parts.get("best", {})

    def write(self, folder: Path) -> None:
        notes = json.dumps({"format": CHECKPOINT_FORMAT, **self.progress.model_dump()})
        with atomic_file(folder / CHECKPOINT) as scratch:
            save_file(self.tensors, scratch, metadata={"progress": notes})

    @classmethod
    def read(cls, folder: Path) -> "Checkpoint | None":
        path = folder / CHECKPOINT
        if not path.exists():
            return None
        try:
            with safe_open(path, framework="pt") as file:
                notes = json.loads(file.metadata()["progress"])
                if notes["format"] != CHECKPOINT_FORMAT:
                    raise ValueError(f"it has format {notes['format']}")
                return cls(Progress(**notes), {name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            log.warning("Cannot resume from %s (%s), so training starts afresh", path, error)
            return None
