"""The backbone's features on disk: one file a photo, named by the photo's content."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save
from torch import Tensor

from rezeptwerk.model.backbone import Backbone
from rezeptwerk.model.photos import read_photo
from rezeptwerk.schemas.files import atomic_file, json_sha256

# Raise it whenever the same photo and backbone would give other features.
FEATURE_FORMAT = 1
GPU_BATCH = 64


def photo_key(photo: bytes) -> str:
    return hashlib.sha256(photo).hexdigest()


class FeatureCache:
    """Versions, runs and processes share it. It holds nothing in memory."""

    def __init__(self, root: Path, backbone: Backbone) -> None:
        self.backbone = backbone
        maker = [FEATURE_FORMAT, backbone.config.model_dump(), backbone.device.type]
        self._folder = root / json_sha256(maker)[:16]

    def add(self, photos: Iterable[bytes]) -> None:
        """Compute the features that are missing or damaged."""
        missing = (photo for photo in photos if not self._holds(photo_key(photo)))
        # A batch can change the last bits of its members, and a run must not depend on what was cached.
        size = 1 if self.backbone.device.type == "cpu" else GPU_BATCH
        while batch := {photo_key(photo): photo for photo in islice(missing, size)}:
            images = [read_photo(io.BytesIO(photo), f"The photo {key}") for key, photo in batch.items()]
            for key, features in zip(batch, self.backbone.encode(images), strict=True):
                with atomic_file(self._path(key), sync=False) as scratch:
                    scratch.write_bytes(save({"features": features.contiguous()}))

    def load(self, keys: Sequence[str]) -> Tensor:
        features = [load(self._path(key).read_bytes())["features"] for key in keys]
        return torch.stack(features).to(self.backbone.device, torch.float32)

    def _holds(self, key: str) -> bool:
        try:
            with safe_open(self._path(key), framework="pt"):
                return True
        except (FileNotFoundError, SafetensorError):
            return False

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.safetensors"
