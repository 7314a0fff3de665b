"""Settings of training."""

from typing import Literal

from pydantic import Field, PositiveInt

from rezeptwerk.schemas.settings.section import Section

DeviceName = Literal["auto", "cpu", "cuda"]


class TrainSettings(Section):
    preset: str = "small"
    """The network and its training schedule: `tiny` for a quick try, `small` for real data on a CPU."""
    epochs: PositiveInt | None = None
    """Passes over the training split. Unset, the preset decides by the size of the split."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Fixes the first weights, the batches and dropout."""
    device: DeviceName = "auto"
    """Where to train, evaluate and predict. `auto` takes CUDA where there is a GPU, else the CPU."""
