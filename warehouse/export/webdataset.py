"""Writes WebDataset files with a sample for each photo, since loaders expect equal members in each."""

import hashlib
import io
import json
import tarfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.shards.folder import Sample, ShardFolder
from rezeptwerk.warehouse.export.tables import Subset, progress, write_side_tables
from rezeptwerk.warehouse.storage.database import Database
from rezeptwerk.warehouse.versions.store import Version

PHOTOS_PER_SHARD = 5000
DOC = "A sample for each photo: `KEY.jpg`, and its recipe in `KEY.json`."


def write_webdataset(database: Database, version: Version, folder: Path) -> list[Subset]:
    shards = ShardFolder.open(version.shards)
    recipes, total = count_photos(database)
    if not recipes:
        raise InputError(
            f"No recipe to export from version {version.id} has a photo. Choose another --format."
        )
    files = {}
    for split in SPLITS:
        photos = (
            _members(sample, n)
            for sample in samples(database, shards, split)
            for n in range(len(sample.photos))
        )
        for number, first in enumerate(photos):
            files[split] = f"{split}-*.tar"
            with tarfile.open(folder / f"{split}-{number:06}.tar", "w", format=tarfile.USTAR_FORMAT) as tar:
                for members in chain([first], islice(photos, PHOTOS_PER_SHARD - 1)):
                    for name, content in members.items():
                        header = tarfile.TarInfo(name)
                        header.size = len(content)
                        tar.addfile(header, io.BytesIO(content))
    ids = dict(database.sql("SELECT name, id FROM vocabulary ORDER BY id").fetchall())
    labels = json.dumps(
        {"names": shards.vocabulary, "ids": ids, "aliases": shards.aliases}, ensure_ascii=False, indent=2
    )
    (folder / "vocabulary.json").write_text(labels, encoding="utf-8")
    return [Subset("photos", DOC, files, total), *write_side_tables(database, version, folder)]


def count_photos(database: Database) -> tuple[int, int]:
    """Count the exported recipes that have a photo, and their photos."""
    [(recipes, photos)] = database.sql("""
        SELECT count(DISTINCT recipe_id), count(*) FROM images SEMI JOIN recipes USING (recipe_id)
        WHERE status = 'ok'
    """).fetchall()
    return recipes, photos


def samples(database: Database, shards: ShardFolder, split: str) -> Iterator[Sample]:
    """Yield the split's exported recipes that have a photo. One shard is in memory at a time."""
    rows = database.execute("SELECT recipe_id FROM recipes WHERE split = ?", [split]).fetchall()
    wanted = {recipe_id for (recipe_id,) in rows}
    chosen = shards.of_split(split) if wanted else []
    with progress(sum(shard.photos for shard in chosen), f"{split} photos") as bar:
        for shard in chosen:
            yield from (sample for sample in shards.read(shard) if sample.recipe_id in wanted)
            bar.update(shard.photos)


def _members(sample: Sample, number: int) -> dict[str, bytes]:
    # WebDataset cuts a key at its first dot, and recipe ids may hold anything.
    key = f"{hashlib.sha256(sample.recipe_id.encode()).hexdigest()[:24]}_{number}"
    text = {name: value for name, value in vars(sample).items() if name != "photos"} | {"photo": number}
    return {f"{key}.jpg": sample.photos[number], f"{key}.json": json.dumps(text, ensure_ascii=False).encode()}
