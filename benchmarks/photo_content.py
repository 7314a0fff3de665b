"""How well `images.content` tells real photos from planted ones, and from pictures without food.

python -m benchmarks.photo_content HOME FOLDER [--split test]

FOLDER holds pictures without food. Each of them, and each real photo, is also put on a random recipe.
"""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa

from rezeptwerk.cleaning.images.decoding import prepare
from rezeptwerk.cleaning.images.stage import CAPTION, content_mark
from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.device import choose_device
from rezeptwerk.model.inference.photo_content import PhotoReader
from rezeptwerk.schemas.settings.data import ImageSettings, ShardSettings
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.sql import query
from rezeptwerk.warehouse.versions.store import VersionStore


def marks(reader: PhotoReader, title: str, pairs: Sequence[tuple[bytes, str]]) -> Counter[str | None]:
    cosines = pa.Table.from_pylist([reader(*pair) for pair in show_progress(title, pairs, unit="photos")])
    found = duckdb.from_arrow(cosines).select(content_mark(ImageSettings())).fetchall()
    return Counter(mark for (mark,) in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=SPLITS, default="test")
    options = parser.parse_args()
    home = Home.open(options.home)
    version = VersionStore(home).resolve(None, "default")
    shards = ShardFolder.open(version.shards)
    samples = [sample for shard in shards.of_split(options.split) for sample in shards.read(shard)]
    random.Random(0).shuffle(samples)
    lists = f"""
        SELECT recipe_id, {CAPTION} FROM (
            SELECT recipe_id, title, list(name ORDER BY position, slot) AS phrases
            FROM recipes JOIN ingredient_lines USING (recipe_id) WHERE name IS NOT NULL GROUP BY ALL
        )
    """
    with query(home, lists, version) as answer:
        captions = dict(answer.rows)
    photos, titles = [each.photos[0] for each in samples], [captions[each.recipe_id] for each in samples]
    others = [prepare(path.read_bytes(), ShardSettings()) for path in sorted(options.folder.iterdir())]
    reader = PhotoReader.load(None, home.features, choose_device("auto"))
    reader.embed = cache(reader.embed)
    cases = {
        "real": zip(photos, titles, strict=True),
        "planted": zip(photos, titles[1:] + titles[:1], strict=True),
        "without food": zip(others, titles, strict=False),
    }
    for title, pairs in cases.items():
        counts = marks(reader, title, list(pairs))
        marked = 1 - counts[None] / counts.total()
        print(f"{title}: {marked:.1%} of {counts.total()} are marked; {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()
