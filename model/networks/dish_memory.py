"""The dish memory, which predicts a photo's ingredients from the recipes that have no photo.

SigLIP 2 puts a photo near the texts that describe it. So what is learnt about the vectors of dish names and
of whole titles also holds for the vectors of photos.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from rezeptwerk.common.files import read_document, write_document

DISHES_FORMAT = 1
DISH_NAMES, DISH_TENSORS = "dishes.json", "dishes.safetensors"
TITLE_WIDTH = 1024


class TitleNetwork(nn.Module):
    """Predicts ingredients from a vector. It learns from those of titles, and is then given those of
    photos."""

    centre: Tensor
    """The mean of the vectors that it is given. Those of texts and of photos differ mainly in that."""

    def __init__(self, length: int, ingredients: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(length))
        self.hidden, self.output = nn.Linear(length, TITLE_WIDTH), nn.Linear(TITLE_WIDTH, ingredients)

    def forward(self, vectors: Tensor, noise: float = 0) -> Tensor:
        """Give each ingredient's logit."""
        inputs = functional.normalize(vectors - self.centre) * len(self.centre) ** 0.5
        hidden = functional.gelu(self.hidden(inputs + noise * torch.randn_like(inputs) if noise else inputs))
        logits: Tensor = self.output(functional.dropout(hidden, 0.3, self.training))
        return logits


class DishMemory(nn.Module):
    vectors: Tensor
    """Each name's, in the space of the photos' vectors."""
    prior: Tensor
    shares: Tensor
    """(dishes, ingredients): how many of a dish's recipes list the ingredient."""
    weight: Tensor
    """The memory's part in an ingredient's chance. The rest is the detector's."""

    def __init__(
        self, names: Sequence[str], length: int, ingredients: int, temperature: float, *, has_titles: bool
    ) -> None:
        super().__init__()
        self.names, self.temperature = list(names), temperature
        self.register_buffer("vectors", torch.zeros(len(names), length))
        self.register_buffer("prior", torch.zeros(len(names)))
        self.register_buffer("shares", torch.zeros(len(names), ingredients))
        self.register_buffer("weight", torch.tensor(0.5))
        self.titles = TitleNetwork(length, ingredients) if has_titles else None
        self.correction = nn.Linear(length, ingredients).requires_grad_(False)
        for parameter in self.correction.parameters():
            parameter.zero_()

    @classmethod
    def load(cls, run: Path, temperature: float) -> "DishMemory":
        names = read_document(run / DISH_NAMES, format_version=DISHES_FORMAT)["names"]
        state = load_file(run / DISH_TENSORS)
        sizes = state["vectors"].shape[1], state["shares"].shape[1]
        memory = cls(names, *sizes, temperature, has_titles="titles.centre" in state)
        memory.load_state_dict(state)
        return memory.eval()

    def save(self, run: Path) -> list[Path]:
        write_document(run / DISH_NAMES, {"names": self.names}, format_version=DISHES_FORMAT)
        (run / DISH_TENSORS).write_bytes(save(self.state_dict()))
        return [run / DISH_NAMES, run / DISH_TENSORS]

    def forward(self, photos: Tensor) -> Tensor:
        """Estimate each ingredient's chance, as (photos, ingredients). The estimate may leave 0 to 1."""
        photos = functional.normalize(photos.float())
        chances = self._scores(photos).softmax(1) @ self.shares
        if self.titles:
            chances = (chances + self.titles(photos).sigmoid()) / 2
        corrected: Tensor = chances + self.correction(photos)
        return corrected.float()

    def recall(self, photos: Tensor) -> Tensor:
        return self.forward(photos).clamp(0, 1)

    def nearest(self, photos: Tensor, count: int) -> list[list[str]]:
        dishes = self._scores(functional.normalize(photos.float())).topk(min(count, len(self.names))).indices
        return [[self.names[dish] for dish in row] for row in dishes.tolist()]

    def _scores(self, photos: Tensor) -> Tensor:
        # bf16 cannot tell cosines apart that this temperature does.
        with torch.autocast(photos.device.type, enabled=False):
            return photos @ self.vectors.T / self.temperature + self.prior
