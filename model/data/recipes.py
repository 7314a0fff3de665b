"""Recipes as the model reads and writes them, and the splits that they come from."""

import hashlib
import io
import random
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.shards.folder import Sample, Shard, ShardFolder

# Reading a shard is mostly checksums, which run side by side.
READING_THREADS = 4


class Line(NamedTuple):
    """One food of a recipe's list."""

    amount: float | None
    unit: str | None
    name: str

    def __str__(self) -> str:
        amount = f"{self.amount:.2f}".rstrip("0").rstrip(".").replace(".", ",") if self.amount else None
        return " ".join(filter(None, (amount, self.unit, self.name)))


# Most lines recur, and a large corpus should hold each of them once.
_shared_line = lru_cache(maxsize=2**18)(Line)


@dataclass(frozen=True)
class Recipe:
    title: str
    ingredients: list[str]
    """Its labels."""
    instructions: str
    lines: Sequence[Line] = ()
    steps: Sequence[str] = ()

    @classmethod
    def without_amounts(cls, title: str, ingredients: list[str], instructions: str) -> "Recipe":
        lines = [_shared_line(None, None, name) for name in ingredients]
        return cls(
            title, ingredients, instructions, lines, [s for s in instructions.splitlines() if s.strip()]
        )

    @classmethod
    def of(cls, sample: Sample) -> "Recipe":
        labels = [sys.intern(name) for name in sample.ingredients]
        if sample.lines is None:
            return cls.without_amounts(sample.title, labels, sample.instructions)
        lines = [_shared_line(line["amount"], line["unit"], line["name"]) for line in sample.lines]
        return cls(
            sample.title, labels, sample.instructions, lines, sample.steps or sample.instructions.splitlines()
        )


@dataclass(frozen=True, slots=True)
class Photo:
    """Where a photo's bytes lie in a shard."""

    sha256: str
    shard: Path
    offset: int
    size: int
    shard_sha256: str

    def read(self) -> Image.Image:
        with self.shard.open("rb") as file:
            file.seek(self.offset)
            return read_photo(io.BytesIO(file.read(self.size)), f"The photo {self.sha256} in {self.shard}")


@dataclass(frozen=True, slots=True)
class Example:
    recipe: Recipe
    photos: list[Photo]
    recipe_id: str = ""
    source: str = ""


def split_size(shards: ShardFolder, split: str) -> int:
    return sum(shard.recipes for shard in shards.of_split(split))


def require_splits(shards: ShardFolder, *splits: str) -> None:
    if not any(shard.recipes for shard in shards.shards):
        raise InputError(
            f"Version {shards.version} has no recipe with a usable photo. Crawl or import recipes with "
            "photos, or lower images.min_side, and run `rezeptwerk build` again."
        )
    for split in splits:
        if not split_size(shards, split):
            raise InputError(
                f"The {split} split of version {shards.version} has no recipe with a photo. Crawl or "
                "import more recipes with photos, and run `rezeptwerk build` and `train` again."
            )


def read_texts(shards: ShardFolder, limit: int, seed: int) -> list[Recipe]:
    """Read the training recipes without a photo, in random order. If there are over `limit`, read a
    sample."""
    batches = shards.text_batches("train", ["recipe_id"]) if limit else ()
    ids = sorted(each for batch in batches for each in batch["recipe_id"].to_pylist())
    drawn = random.Random(seed).sample(ids, min(len(ids), limit))
    recipes = {each.recipe_id: Recipe.of(each) for each in shards.read_texts("train", drawn)} if drawn else {}
    return [recipes[each] for each in drawn]


def read_split(shards: ShardFolder, split: str, *, all_photos: bool = False) -> list[Example]:
    """Read the recipes that have a photo, and note where the first one is, or with `all_photos` each."""

    def read(shard: Shard) -> list[Example]:
        path, examples = shards.path / shard.file, []
        for sample, offsets in shards.locate(shard):
            used = list(zip(sample.photos, offsets, strict=True))[: None if all_photos else 1]
            photos = [Photo(hashlib.sha256(p).hexdigest(), path, at, len(p), shard.sha256) for p, at in used]
            examples.append(Example(Recipe.of(sample), photos, sample.recipe_id, sample.source))
        return examples

    chosen = shards.of_split(split)
    with ThreadPoolExecutor(READING_THREADS) as threads:
        results = show_progress(
            f"Reading {split}", threads.map(read, chosen), total=len(chosen), unit="shards"
        )
        return [example for examples in results for example in examples]
