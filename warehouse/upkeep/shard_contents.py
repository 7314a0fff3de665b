"""Finds the shards that hold a recipe, and the features that the model has cached for shards."""

import json
import mmap
from collections.abc import Collection
from pathlib import Path

from rezeptwerk.warehouse.home import Home


def holds(shard: Path, recipe_ids: Collection[str]) -> bool:
    """Tell whether a shard has one of the recipes. It searches the bytes, so a damaged file works too."""
    if not shard.stat().st_size:
        return False
    with shard.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        fields = (json.dumps({"recipe_id": recipe_id}, ensure_ascii=False)[1:-1] for recipe_id in recipe_ids)
        return any(content.find(field.encode()) >= 0 for field in fields)


def feature_files(home: Home, but: Collection[str]) -> list[Path]:
    """List the model's cached features, except those named in `but`.

    A file's name begins with the checksum of the shard whose photos it holds, or with `texts` for titles.
    """
    return sorted(path for path in home.features.rglob("*.*") if path.name.partition(".")[0] not in but)


def features_to_erase(home: Home, shards: Collection[Path]) -> list[Path]:
    """List the features that may stem from a recipe in these shards: all but those of the other shards."""
    return feature_files(home, but={shard.name for shard in home.shards.files() if shard not in shards})
