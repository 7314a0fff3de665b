"""A split's photos with their labels, for the models that users write themselves."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from PIL import Image
from torch.utils.data import Dataset

from rezeptwerk.model.data.photos import centre_square
from rezeptwerk.model.data.recipes import Photo, read_split
from rezeptwerk.shards.folder import ShardFolder

PHOTO_SIDE = 224


def square_tensor(photo: Image.Image) -> torch.Tensor:
    """Crop the central square, and return it with the channels first and values from 0 to 1."""
    return torch.from_numpy(centre_square(photo, PHOTO_SIDE)).permute(2, 0, 1) / 255


class PhotoDataset(Dataset[tuple[Any, torch.Tensor]]):
    """A dataset whose items are a photo and the multi-hot vector of its recipe's labels."""

    def __init__(
        self,
        shards: ShardFolder,
        split: str,
        label_ids: Mapping[str, int],
        transform: Callable[[Image.Image], Any] | None = None,
    ) -> None:
        self.transform = transform or square_tensor
        names = {number: name for name, number in label_ids.items()}
        self.labels = [names.get(number) for number in range(max(names, default=-1) + 1)]
        """The name of each place in the vector. None for a label that only earlier versions had."""
        self.recipe_ids: list[str] = []
        """That of each item."""
        self._items: list[tuple[Photo, list[int]]] = []
        for example in read_split(shards, split, all_photos=True):
            ids = [label_ids[name] for name in example.recipe.ingredients]
            self._items += [(photo, ids) for photo in example.photos]
            self.recipe_ids += [example.recipe_id] * len(example.photos)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> tuple[Any, torch.Tensor]:
        photo, ids = self._items[index]
        target = torch.zeros(len(self.labels))
        target[ids] = 1
        return self.transform(photo.read()), target
