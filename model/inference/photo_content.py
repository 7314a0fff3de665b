"""Tells what a photo shows, by zero-shot classification with SigLIP 2 and a few captions."""

import io
from functools import lru_cache
from pathlib import Path

import torch
from torch.nn import functional

from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.networks.text_tower import CAPTION, EmbedTexts, lazy_tower
from rezeptwerk.model.networks.weights import fetch_weights
from rezeptwerk.model.presets import SIGLIP2, SIGLIP2_BACKBONE, SIGLIP2_TOKENIZER
from rezeptwerk.model.training.inputs import FeatureCache

SUBJECTS = {
    "dish": (
        "food", "a cooked dish on a plate", "a meal in a bowl", "a soup", "a salad", "a cake", "cookies",
        "a loaf of bread", "pastries", "a dessert", "a drink in a glass", "a cocktail", "a sauce in a jar",
        "a casserole in a baking dish", "a stew in a pot", "a pizza", "pasta", "roast meat", "a dip",
        "fried food in a pan", "sweets", "a sandwich", "cooked vegetables", "a baked pie",
    ),
    "unfinished": (
        "raw ingredients laid out before cooking", "raw meat on a cutting board", "raw dough being kneaded",
        "batter in a mixing bowl with a whisk", "hands chopping raw vegetables", "packaged groceries",
    ),
    "no_food": (
        "a person", "a portrait", "an animal", "a landscape", "a building", "a street", "a vehicle", "a room",
        "an empty kitchen", "flowers", "a plant", "the sky", "water", "a logo", "an icon", "a drawing",
        "a page of text", "a screenshot", "a diagram", "an abstract pattern", "a texture", "a blank picture",
        "an object", "a machine", "an empty plate", "a book", "a toy",
    ),
}  # fmt: skip


class PhotoReader:
    def __init__(self, backbone: Backbone, embed: EmbedTexts, features: Path) -> None:
        self._backbone = backbone
        # A recipe's photos come one after another, each with its caption.
        self._embed = lru_cache(maxsize=1)(lambda text: embed([text])[0])
        cache = FeatureCache(features, backbone)
        self._subjects = {
            kind: cache.text_vectors([f"a photo of {each}" for each in subjects], embed, "Encoding captions")
            for kind, subjects in SUBJECTS.items()
        }

    @classmethod
    def load(cls, backbones: Path | None, features: Path, device: torch.device) -> "PhotoReader":
        weights, tokenizer = (fetch_weights(each, backbones) for each in (SIGLIP2, SIGLIP2_TOKENIZER))
        backbone = Backbone(SIGLIP2_BACKBONE, weights, device)
        return cls(backbone, lazy_tower(weights, tokenizer, device), features)

    def __call__(self, jpeg: bytes, recipe: str) -> dict[str, float]:
        """Give the photo's cosine with a recipe's description, and with the nearest subject of each kind."""
        [features] = self._backbone.encode([read_photo(io.BytesIO(jpeg), "A prepared photo")])
        photo = functional.normalize(features[0].float().cpu(), dim=0)
        cosines = {kind: float((vectors @ photo).max()) for kind, vectors in self._subjects.items()}
        return cosines | {"own": float(self._embed(CAPTION.format(recipe)) @ photo)}
