"""The pretrained, frozen half of the image encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import timm
import torch
from PIL import Image
from safetensors.torch import load_file
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.layers.pos_embed import resample_abs_pos_embed
from torch import Tensor
from torch.nn import functional

from rezeptwerk.model.config import BackboneConfig
from rezeptwerk.model.device import autocast
from rezeptwerk.model.photos import centre_square

# How `transformers` and timm name the parts of DINOv2.
DINOV2_NAMES = {
    "embeddings.cls_token": "cls_token",
    "embeddings.position_embeddings": "pos_embed",
    "embeddings.patch_embeddings.projection": "patch_embed.proj",
    "encoder.layer": "blocks",
    "attention.output.dense": "attn.proj",
    "attention.attention": "attn",
    "layer_scale1.lambda1": "ls1.gamma",
    "layer_scale2.lambda1": "ls2.gamma",
    "layernorm": "norm",
}


class Backbone:
    def __init__(self, config: BackboneConfig, weights: Path, device: torch.device) -> None:
        """`weights` is the published file, or what a run saved of `self.network`."""
        self.config = config
        self.device = device
        self._is_transformer = config.architecture.startswith("vit_")
        options: dict[str, Any] = {"img_size": config.image_size} if self._is_transformer else {}
        # On the meta device no weight has a value until the file gives it one, so none can stay random.
        with torch.device("meta"):
            network = timm.create_model(config.architecture, num_classes=0, **options)
        self.network = cast(Any, network)
        state = {name: value for name, value in load_file(weights).items() if not name.startswith("fc.")}
        if "embeddings.cls_token" in state:
            state = _dinov2_for_timm(state, self.network.patch_embed.grid_size)
        self.network.load_state_dict(state, assign=True)
        self.network.requires_grad_(False).eval().to(device)

    @property
    def shape(self) -> tuple[int, int]:
        """The vectors that a photo gives, and their length."""
        return 1 + self.config.grid**2, self.network.num_features

    @torch.no_grad()
    def encode(self, photos: Sequence[Image.Image]) -> Tensor:
        """Features of shape (photos, *self.shape), in fp16 on the CPU. The whole photo's vector is first."""
        squares = np.stack([centre_square(photo, self.config.image_size) for photo in photos])
        pixels = torch.from_numpy(squares) / 255 - torch.tensor(IMAGENET_DEFAULT_MEAN)
        pixels = (pixels / torch.tensor(IMAGENET_DEFAULT_STD)).permute(0, 3, 1, 2)
        with autocast(self.device):
            output = self.network.forward_features(pixels.to(self.device)).float()
        if self._is_transformer:
            whole, patches = output[:, 0], output[:, self.network.num_prefix_tokens :]
            output = patches.mT.unflatten(2, self.network.patch_embed.grid_size)
        else:
            whole = output.mean((2, 3))
        regions = functional.adaptive_avg_pool2d(output, self.config.grid).flatten(2).mT
        return torch.cat([whole[:, None], regions], dim=1).to("cpu", torch.float16)


def _dinov2_for_timm(published: dict[str, Tensor], patches: tuple[int, int]) -> dict[str, Tensor]:
    state = {}
    for name, value in published.items():
        for theirs, ours in DINOV2_NAMES.items():
            name = name.replace(theirs, ours)
        state[name] = value
    del state["embeddings.mask_token"]
    for name in [name for name in state if ".query." in name]:
        parts = [state.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        state[name.replace("query", "qkv")] = torch.cat(parts)
    state["pos_embed"] = resample_abs_pos_embed(state["pos_embed"], list(patches), antialias=False)
    return state
