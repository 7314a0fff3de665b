"""Loads the network's input for a photo: cached features if the backbone is frozen, and else pixels."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.utils.data import DataLoader

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import atomic_file, json_sha256
from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.data.photos import centre_square, random_square
from rezeptwerk.model.data.recipes import Photo
from rezeptwerk.model.device import autocast, default_workers
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.networks.text_tower import EmbedTexts
from rezeptwerk.model.training.distributed import ProcessGroup

# Raise it whenever the same photo and backbone would give other features, or the files change.
FEATURE_FORMAT = 2
GPU_BATCH = 128
TEXT_BATCH = 32
TEXTS_PER_FILE = 160 * TEXT_BATCH


@dataclass(frozen=True)
class Pixels:
    size: int

    def read(self, photo: Photo, rng: random.Random | None = None) -> Tensor:
        """Give the central square, or with `rng` a random one."""
        image = photo.read()
        square = centre_square(image, self.size) if rng is None else random_square(image, self.size, rng)
        return torch.from_numpy(square)

    def stack(self, photos: Sequence[Photo]) -> Tensor:
        return torch.stack([self.read(photo) for photo in photos])


class FeatureCache:
    """The vectors of photos and texts, by their checksums. Versions, runs and processes share the cache.

    A file holds the photos of one shard that no other file had, and is named after that shard, so that it can
    be deleted with it. Files are mapped into memory, not loaded.
    """

    def __init__(self, root: Path, backbone: Backbone) -> None:
        config = backbone.config
        weights = config.weights and config.weights.sha256
        maker = [config.architecture, weights, config.image_size, config.grid, backbone.device.type]
        self._folder = root / json_sha256([FEATURE_FORMAT, *maker])[:16]
        # On a CPU a batch can change the last bits of its members, and a run must not depend on what was
        # cached.
        self._batch = 1 if backbone.device.type == "cpu" else GPU_BATCH
        self._places: dict[bytes, tuple[Path, int]] = {}
        self._indexed: set[Path] = set()

    @torch.no_grad()
    def fill(self, photos: Iterable[Photo], backbone: Backbone, group: ProcessGroup) -> None:
        """Compute the features that are missing or damaged. The processes of a host share the work."""
        self._index()
        missing = defaultdict(list)
        for key, photo in {bytes.fromhex(photo.sha256): photo for photo in photos}.items():
            if key not in self._places:
                missing[photo.shard_sha256].append(photo)
        group.barrier()
        own = group.local_share(list(missing.values()))
        loader: DataLoader[Tensor] = DataLoader(
            [batch for shard in own for batch in _batched(shard, self._batch)],  # type: ignore[arg-type]
            batch_size=None,
            collate_fn=Pixels(backbone.config.image_size).stack,
            num_workers=default_workers(backbone.device) if own else 0,
        )
        batches = iter(loader)
        with show_progress("Encoding photos", total=sum(map(len, own)), unit="photos") as bar:
            for shard in own:
                features = []
                for squares in islice(batches, len(_batched(shard, self._batch))):
                    with autocast(backbone.device):
                        features.append(backbone(squares.to(backbone.device)).half())
                    bar.update(len(squares))
                self._write(shard[0].shard_sha256, [bytes.fromhex(photo.sha256) for photo in shard], features)
        group.barrier()
        self._index()

    def text_vectors(self, texts: Sequence[str], embed: EmbedTexts, label: str) -> Tensor:
        """Give each text's vector, and compute those that are missing."""
        self._index()
        keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
        missing = [text for text, key in keys.items() if key not in self._places]
        with show_progress(label, total=len(missing), unit="texts") as bar:
            for chunk in _batched(missing, TEXTS_PER_FILE):
                vectors = []
                for batch in _batched(chunk, TEXT_BATCH):
                    # All batches have one shape, so that a vector does not depend on what was cached.
                    padding = [batch[0]] * (TEXT_BATCH - len(batch))
                    vectors.append(embed([*batch, *padding])[: len(batch)].half())
                    bar.update(len(batch))
                self._write("texts", [keys[text] for text in chunk], vectors)
        self._index()
        return torch.stack([self._read(keys[text]) for text in texts]).float()

    def read(self, photo: Photo, rng: random.Random | None = None) -> Tensor:
        return self._read(bytes.fromhex(photo.sha256))

    def stack(self, photos: Sequence[Photo]) -> Tensor:
        return torch.stack([self.read(photo) for photo in photos])

    def whole_vectors(self, photos: Sequence[Photo]) -> Tensor:
        return torch.stack([self.read(photo)[0].float() for photo in photos])

    def _write(self, name: str, keys: Sequence[bytes], features: list[Tensor]) -> None:
        joined = bytearray(b"".join(keys))
        tensors = {"keys": torch.frombuffer(joined, dtype=torch.uint8), "features": torch.cat(features).cpu()}
        with atomic_file(
            self._folder / f"{name}.{hashlib.sha256(joined).hexdigest()[:16]}.safetensors"
        ) as scratch:
            scratch.write_bytes(save(tensors))

    def _index(self) -> None:
        for path in sorted(set(self._folder.glob("*.safetensors")) - self._indexed):
            try:
                with safe_open(path, framework="pt") as file:
                    keys = file.get_tensor("keys").numpy().tobytes()
            except (FileNotFoundError, SafetensorError):
                continue
            self._indexed.add(path)
            self._places |= {key: (path, row) for row, key in enumerate(_batched(keys, 32))}

    def _read(self, key: bytes) -> Tensor:
        try:
            path, row = self._places[key]
            return _mapped(path)[row]
        except (KeyError, FileNotFoundError) as error:
            raise RezeptwerkError(f"{self._folder} was emptied while in use. Repeat the command.") from error


Inputs = Pixels | FeatureCache


def prepare_inputs(
    backbone: Backbone, cache: Path, photos: Iterable[Photo], group: ProcessGroup | None = None
) -> Inputs:
    if backbone.config.trained:
        return Pixels(backbone.config.image_size)
    features = FeatureCache(cache, backbone)
    features.fill(photos, backbone, group or ProcessGroup(backbone.device))
    return features


@lru_cache(maxsize=4096)
def _mapped(path: Path) -> Tensor:
    with safe_open(path, framework="pt") as file:
        features: Tensor = file.get_tensor("features")
    return features


def _batched(items: Sequence[Any], size: int) -> list[Any]:
    return [items[first : first + size] for first in range(0, len(items), size)]
