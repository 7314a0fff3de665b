"""Settings of training."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from rezeptwerk.schemas.settings.section import Section

DeviceName = Literal["auto", "cpu", "cuda"]
CPU_PRESETS = ("tiny", "small", "medium")
AttentionName = Literal["concatenated", "independent", "sequential"]


class TrainSettings(Section):
    preset: str = "small"
    """The network and its schedule: `tiny` for a quick try, `small` for a CPU, `medium` for the best that
    two cores can train, `default` for a GPU, `thesis-a` to `thesis-g`, or `show-and-tell`."""
    epochs: PositiveInt | None = None
    """Passes over the training split. Unset, the preset decides by the size of the split."""
    max_steps: PositiveInt | None = None
    """Stop after this many optimiser steps, even within an epoch."""
    patience: PositiveInt | None = None
    """Stop after this many epochs without a better validation loss. Unset, the preset decides."""
    attention: AttentionName | None = None
    """How the text attends to image and ingredients: as one sequence (`concatenated`, as in all presets),
    to each at once (`independent`), or to one after the other (`sequential`)."""
    title_decoder: bool | None = None
    """Write the title with a decoder of its own, after the instructions. No preset does."""
    shuffle_ingredients: bool | None = None
    """Train on lists in random order. Unset, our presets do, and the thesis's keep the recipe's order."""
    pretrained: bool = True
    """False starts the backbone from random weights, for trials where its own cannot be had."""
    overrides: dict[str, Any] = {}
    """Any other value of the preset, such as `train.overrides.loss.soft_iou = 0.1`."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Fixes the first weights, the batches, augmentation and dropout."""
    device: DeviceName = "auto"
    """Where to train, evaluate and predict. `auto` takes CUDA where there is a GPU, else the CPU. If there is
    a GPU that cannot be used, it warns, and trains only `tiny`, `small` and `medium`."""
    workers: NonNegativeInt | None = None
    """Processes that load batches for each training process. Unset: 4 for photos on CUDA, else none."""
    compile: bool | None = None
    """Train through `torch.compile`, which needs a C++ compiler. Unset, the writer is compiled on CUDA."""
    checkpoint_seconds: NonNegativeFloat = 120
    """The time between checkpoints, and so the most work that an interruption loses."""

    def deciding(self) -> dict[str, Any]:
        """Return the settings that decide what is trained, without those that suit it to a machine."""
        return self.model_dump(mode="json", exclude={"device", "workers", "compile", "checkpoint_seconds"})
