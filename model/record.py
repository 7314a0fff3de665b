"""`run.json`: what a run was trained on, how, and how it went. Reading it loads no PyTorch."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import file_sha256, read_document, write_document
from rezeptwerk.model.config import Preset
from rezeptwerk.schemas.settings.training import TrainSettings

RUN_FORMAT = 2
# What format 1 had in its preset for a guided decoding. Such a run decodes without it.
DROPPED_VALUES = {
    "decoding": ("known_words", "title_words", "repeat_penalty", "mention_bonus", "end_penalty"),
    "pretraining": ("epochs",),
}


class Losses(BaseModel):
    ingredients: float
    instructions: float

    @property
    def total(self) -> float:
        return self.ingredients + self.instructions


class Epoch(BaseModel):
    number: int
    steps: int
    """Optimiser steps up to its end."""
    train: Losses
    validation: Losses


class SelfCriticalRewards(BaseModel):
    """The mean reward on validation around the self-critical phase, which is undone unless it rose."""

    before: float
    after: float


class RunRecord(BaseModel):
    created: str
    version: str
    """The id of the data."""
    sample: bool = False
    """It was trained on the demo's synthetic sample."""
    recipes: dict[str, int]
    """Those with a photo in `train` and `validation`, and the training recipes without one as `texts`."""
    settings: TrainSettings
    preset: Preset
    parameters: int
    """The trained ones."""
    device: str
    processes: int
    threads: int
    libraries: dict[str, str]
    best_epochs: dict[str, int]
    """The epochs whose weights were kept, for `ingredients` and `instructions`."""
    history: list[Epoch]
    writer_history: list[Epoch] = []
    left_out: dict[str, int] = {}
    """How many training `photos` did not fit their recipe, and how many `texts` were too long."""
    self_critical: SelfCriticalRewards | None = None
    checksums: dict[str, str]
    """The SHA-256 of each file that predicting needs."""

    @classmethod
    def read(cls, run: Path) -> "RunRecord":
        """Read a run's record, and check all its files against their checksums."""
        path = run / "run.json"
        try:
            record = cls.model_validate(_upgraded(read_document(path, format_version=RUN_FORMAT)))
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
            raise RezeptwerkError(f"{path} is damaged ({cause}). Restore it, or train again.") from error
        for name, checksum in record.checksums.items():
            if not (run / name).is_file() or file_sha256(run / name) != checksum:
                raise RezeptwerkError(f"{run / name} is missing or damaged. Restore it, or train again.")
        return record

    def write(self, run: Path) -> None:
        write_document(run / "run.json", self.model_dump(mode="json"), format_version=RUN_FORMAT)


def _upgraded(document: dict[str, Any]) -> dict[str, Any]:
    """Read format 1 too. Runs are copied between homes, so this cannot be done once for a home."""
    if document["format"] == 1:
        for part, keys in DROPPED_VALUES.items():
            for key in keys:
                document.get("preset", {}).get(part, {}).pop(key, None)
    return document
