"""Copy a shard folder with the photos of each split shuffled among its recipes: nothing is left to learn.

python benchmarks/shuffle_photos.py HOME/versions/ID/shards shuffled
rezeptwerk evaluate $(rezeptwerk train --shards shuffled) --shards shuffled
"""

import argparse
import random
import shutil
from dataclasses import replace
from pathlib import Path

from rezeptwerk.common.files import file_sha256
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.shards.folder import ShardFolder, pack_shard


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shards", type=Path)
    parser.add_argument("target", type=Path, help="A new folder.")
    arguments = parser.parse_args()
    source, written = ShardFolder.open(arguments.shards), []
    arguments.target.mkdir(parents=True)
    for split in SPLITS:
        samples = {shard: list(source.read(shard)) for shard in source.of_split(split)}
        photos = [sample.photos for members in samples.values() for sample in members]
        random.Random(0).shuffle(photos)
        for shard, members in samples.items():
            shuffled = [replace(sample, photos=photos.pop()) for sample in members]
            path = arguments.target / shard.file
            path.write_bytes(pack_shard(shuffled))
            count = sum(len(sample.photos) for sample in shuffled)
            written.append(replace(shard, photos=count, sha256=file_sha256(path)))
    for shard in source.texts:
        shutil.copyfile(source.path / shard.file, arguments.target / shard.file)
    replace(source, path=arguments.target, version=f"{source.version}-shuffled", shards=written).write_index()


if __name__ == "__main__":
    main()
