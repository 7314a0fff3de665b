"""Recipes as the model reads and writes them, and the splits that they come from."""

from collections.abc import Iterator
from dataclasses import dataclass

from tqdm import tqdm

from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.shards import Sample, ShardFolder


@dataclass(frozen=True)
class Recipe:
    title: str
    ingredients: list[str]
    instructions: str

    @classmethod
    def of(cls, sample: Sample) -> "Recipe":
        return cls(sample.title, sample.ingredients, sample.instructions)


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


def read_split(shards: ShardFolder, split: str) -> Iterator[Sample]:
    samples = (sample for shard in shards.of_split(split) for sample in shards.read(shard))
    total = split_size(shards, split)
    yield from tqdm(samples, desc=f"Reading {split}", total=total, unit="recipe", leave=False, delay=1)
