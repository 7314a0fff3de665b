"""All that turns a photo into a recipe, and its files in a run folder."""

from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image
from safetensors.torch import load_file, save
from torch import Tensor, nn

from rezeptwerk.model.backbone import Backbone
from rezeptwerk.model.config import Preset
from rezeptwerk.model.decoding import decode
from rezeptwerk.model.device import autocast
from rezeptwerk.model.network import RecipeNetwork
from rezeptwerk.model.recipes import Recipe
from rezeptwerk.model.vocabulary import IngredientVocabulary, TextVocabulary

BACKBONE = "backbone.safetensors"
NETWORK = "network.safetensors"
NAMES = "vocabulary.json"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class RecipeModel:
    preset: Preset
    backbone: Backbone
    names: IngredientVocabulary
    text: TextVocabulary
    network: RecipeNetwork

    @classmethod
    def untrained(
        cls, preset: Preset, backbone: Backbone, names: IngredientVocabulary, text: TextVocabulary
    ) -> "RecipeModel":
        network = RecipeNetwork(preset.network, backbone.shape, len(names), len(text))
        return cls(preset, backbone, names, text, network.to(backbone.device))

    @classmethod
    def load(cls, run: Path, preset: Preset, device: torch.device) -> "RecipeModel":
        backbone = Backbone(preset.backbone, run / BACKBONE, device)
        names, text = IngredientVocabulary.load(run / NAMES), TextVocabulary.load(run / TOKENIZER)
        model = cls.untrained(preset, backbone, names, text)
        model.network.load_state_dict(load_file(run / NETWORK))
        return model

    def save(self, run: Path) -> None:
        _save_weights(self.backbone.network, run / BACKBONE)
        _save_weights(self.network, run / NETWORK)
        self.names.save(run / NAMES)
        self.text.save(run / TOKENIZER)

    def predict(self, photo: Image.Image) -> Recipe:
        features = self.backbone.encode([photo]).to(self.backbone.device, torch.float32)
        return self.generate(features)[0]

    @torch.no_grad()
    def generate(self, features: Tensor) -> list[Recipe]:
        self.network.eval()
        with autocast(features.device):
            ingredients, texts = decode(self.network, features, self.preset.decoding)
        recipes = []
        for ingredient_ids, text_ids in zip(ingredients.tolist(), texts.tolist(), strict=True):
            title, instructions = self.text.decode(text_ids)
            recipes.append(Recipe(title, self.names.decode(ingredient_ids), instructions))
        return recipes


def _save_weights(module: nn.Module, path: Path) -> None:
    path.write_bytes(save({name: value.contiguous() for name, value in module.state_dict().items()}))
