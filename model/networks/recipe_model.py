"""The whole model, from the backbone to the writer, and how it is saved in a run's folder."""

from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from rezeptwerk.model.config import Preset
from rezeptwerk.model.data.vocabulary import IngredientVocabulary, TextVocabulary
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.networks.dish_memory import DishMemory
from rezeptwerk.model.networks.network import RecipeNetwork
from rezeptwerk.model.networks.similarity import Similarity
from rezeptwerk.model.writer.writer import Writer

BACKBONE = "backbone.safetensors"
NETWORK = "network.safetensors"
SIMILARITY = "similarity.safetensors"
NAMES = "vocabulary.json"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class RecipeModel:
    preset: Preset
    backbone: Backbone
    names: IngredientVocabulary
    text: TextVocabulary
    network: RecipeNetwork
    similarity: Similarity | None
    writer: Writer | None = None
    dishes: DishMemory | None = None

    @classmethod
    def untrained(
        cls, preset: Preset, backbone: Backbone, names: IngredientVocabulary, text: TextVocabulary
    ) -> "RecipeModel":
        network = RecipeNetwork(preset.network, backbone.shape, len(names), len(text)).to(backbone.device)
        similarity = None
        if preset.network.similarity_recipes and not preset.writer:
            similarity = Similarity(len(text), backbone.shape[1]).to(backbone.device)
        return cls(preset, backbone, names, text, network, similarity)

    @classmethod
    def load(cls, run: Path, preset: Preset, device: torch.device) -> "RecipeModel":
        backbone = Backbone(preset.backbone, run / BACKBONE, device)
        names, text = IngredientVocabulary.load(run / NAMES), TextVocabulary.load(run / TOKENIZER)
        model = cls.untrained(preset, backbone, names, text)
        for name, module in model._own_modules().items():
            module.load_state_dict(load_file(run / name))
        model.trainable().eval()
        writer = Writer.load(run, preset.writer, text, device) if preset.writer else None
        dishes = DishMemory.load(run, preset.dishes.temperature).to(device) if preset.dishes.names else None
        return replace(model, writer=writer, dishes=dishes)

    def save(self, run: Path) -> list[Path]:
        modules = {BACKBONE: self.backbone.network, **self._own_modules()}
        for name, module in modules.items():
            state = {key: value.contiguous() for key, value in module.state_dict().items()}
            (run / name).write_bytes(save(state))
        self.names.save(run / NAMES)
        self.text.save(run / TOKENIZER)
        files = [run / name for name in (*modules, NAMES, TOKENIZER)]
        return files + [file for part in (self.writer, self.dishes) if part for file in part.save(run)]

    @property
    def device(self) -> torch.device:
        return self.backbone.device

    def trainable(self) -> nn.ModuleDict:
        """Give what is trained on photos."""
        backbone = {"backbone": self.backbone} if self.preset.backbone.trained else {}
        return nn.ModuleDict({"network": self.network, **backbone})

    def count_parameters(self) -> int:
        modules = [self.trainable(), *([self.writer.network] if self.writer else [])]
        return sum(parameter.numel() for module in modules for parameter in module.parameters())

    def features(self, inputs: Tensor) -> Tensor:
        """Turn a batch of pixels or cached features into the backbone's features."""
        inputs = inputs.to(self.device)
        features: Tensor = self.backbone(inputs) if self.preset.backbone.trained else inputs.float()
        return features

    def _own_modules(self) -> dict[str, nn.Module]:
        return {NETWORK: self.network} | ({SIMILARITY: self.similarity} if self.similarity else {})
