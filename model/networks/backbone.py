"""The backbone: the pretrained network that turns pixels into feature vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import timm
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.config import BackboneConfig
from rezeptwerk.model.data.photos import centre_square
from rezeptwerk.model.device import autocast, native_dtype
from rezeptwerk.model.networks.conversion import image_tower


class Backbone(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, config: BackboneConfig, weights: Path | None, device: torch.device) -> None:
        """Load `weights`: the published file, or what a run saved of `self.network`. None leaves them
        random."""
        super().__init__()
        self.config = config
        self.device = device
        self._is_transformer = config.architecture.startswith("vit_")
        if weights is None:
            # Always the same random weights, so that cached features stay valid.
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(0)
                self.network = self._create()
        else:
            # On the meta device no weight has a value until the file gives it one, so none can stay random.
            with torch.device("meta"):
                self.network = self._create()
            self._load(weights)
        self.register_buffer("mean", torch.tensor(self.network.pretrained_cfg["mean"]), persistent=False)
        self.register_buffer("deviation", torch.tensor(self.network.pretrained_cfg["std"]), persistent=False)
        self._dtype = native_dtype(device) if config.bfloat16 and not config.trained else torch.float32
        self.network.to(self._dtype)
        self.requires_grad_(config.trained).eval().to(device)

    @property
    def shape(self) -> tuple[int, int]:
        """Give the number of vectors for one photo, and their length."""
        return 1 + self.config.grid**2, self.network.num_features

    def forward(self, squares: Tensor) -> Tensor:
        """Turn bytes of shape (photos, side, side, 3) into (photos, *self.shape), the whole photo's first."""
        pixels = ((squares / 255 - self.mean) / self.deviation).permute(0, 3, 1, 2)
        output = self.network.forward_features(pixels.to(self._dtype))
        if self._is_transformer:
            whole = self.network.pool(output).float()
            patches = output[:, self.network.num_prefix_tokens :].float()
            output = patches.mT.unflatten(2, self.network.patch_embed.grid_size)
        else:
            output = output.float()
            whole = output.mean((2, 3))
        regions = functional.adaptive_avg_pool2d(output, self.config.grid).flatten(2).mT
        return torch.cat([whole[:, None], regions], dim=1)

    @torch.no_grad()
    def encode(self, photos: Sequence[Image.Image]) -> Tensor:
        """Compute the features of the photos' central squares, at the cache's precision if it is frozen."""
        squares = [torch.from_numpy(centre_square(photo, self.config.image_size)) for photo in photos]
        with autocast(self.device):
            features: Tensor = self(torch.stack(squares).to(self.device))
        return features if self.config.trained else features.half()

    def _create(self) -> Any:
        if not timm.is_model(self.config.architecture):
            raise InputError(f"timm has no network {self.config.architecture!r}. Check train.overrides.")
        options: dict[str, Any] = {"img_size": self.config.image_size} if self._is_transformer else {}
        if "siglip" in self.config.architecture:
            options["act_layer"] = "gelu_tanh"
        network = cast(Any, timm.create_model(self.config.architecture, num_classes=0, **options))
        if hasattr(network, "pre_logits"):
            # VGG's fully connected layers, which hold most of its weights and no features.
            network.pre_logits = nn.Identity()
        return network

    def _load(self, weights: Path) -> None:
        try:
            state = load_file(weights)
            if self._is_transformer:
                state = image_tower(state, self.network.patch_embed.grid_size)
            # A published file also holds a classifier.
            needed = {name: state[name] for name in self.network.state_dict() if name in state}
            self.network.load_state_dict(needed, assign=True)
        except (SafetensorError, RuntimeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"{weights} holds no weights of {self.config.architecture}: {cause}") from error
