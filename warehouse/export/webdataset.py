"""Writes WebDataset files with a sample for each photo, since loaders expect equal members in each."""

import hashlib
import io
import json
import os
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.schemas.tables import INGREDIENT_LINES, RECIPES
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.export.samples import StoredPhoto, count_photos, locate_photos, with_lines
from rezeptwerk.warehouse.export.tables import Subset, progress, write_side_tables
from rezeptwerk.warehouse.storage.database import Database
from rezeptwerk.warehouse.versions.store import Version

PHOTOS_PER_SHARD = 5000
# A loader gives each worker whole files, and fails on a worker that gets none.
MIN_SHARDS = 32
RECIPE_COLUMNS = {
    *("recipe_id", "source", "title", "ingredients", "instructions"),
    *("steps", "servings", "course", "diet", "allergens"),
}
DOC = "A sample for each photo, shuffled: `KEY.jpg`, and its recipe with lines and amounts in `KEY.json`."


class _Sample(NamedTuple):
    key: str
    photo: StoredPhoto
    text_offset: int
    text_size: int


def write_webdataset(database: Database, version: Version, folder: Path) -> list[Subset]:
    shards = ShardFolder.open(version.shards)
    recipes, total = count_photos(database)
    if not recipes:
        raise InputError(
            f"No recipe to export from version {version.id} has a photo. Choose another --format."
        )
    recipe = version.as_stored(RECIPES).with_columns(RECIPE_COLUMNS).schema
    line = version.as_stored(INGREDIENT_LINES).schema
    line = line.remove(line.get_field_index("recipe_id"))
    files = {}
    for split in SPLITS:
        if photos := locate_photos(database, shards, split):
            _write_split(database, split, photos, recipe.names, line.names, folder)
            files[split] = f"{split}-*.tar"
    ids = dict(database.sql("SELECT name, id FROM vocabulary ORDER BY id").fetchall())
    labels = json.dumps(
        {"names": shards.vocabulary, "ids": ids, "aliases": shards.aliases}, ensure_ascii=False, indent=2
    )
    (folder / "vocabulary.json").write_text(labels, encoding="utf-8")
    text = pa.struct([*recipe, ("lines", pa.list_(pa.struct(line))), ("photo", pa.int64())])
    members = pa.schema({"jpg": pa.binary(), "json": text, "__key__": pa.string(), "__url__": pa.string()})
    return [
        Subset("photos", DOC, files, total, members=members),
        *write_side_tables(database, version, folder),
    ]


def count_shards(photos: int) -> int:
    """Choose the number of files. It is a multiple of `MIN_SHARDS`, so that workers get equal shares."""
    return min(photos, MIN_SHARDS * -(-photos // (MIN_SHARDS * PHOTOS_PER_SHARD)))


def _write_split(
    database: Database,
    split: str,
    photos: Mapping[str, list[StoredPhoto]],
    recipe_columns: list[str],
    line_columns: list[str],
    folder: Path,
) -> None:
    """Write a split's samples in shuffled order. Their texts wait in a temporary file, to save memory."""
    recipes = database.sql(f"""
        SELECT {", ".join(recipe_columns)} FROM recipes
        SEMI JOIN (FROM images WHERE status = 'ok') USING (recipe_id)
        WHERE split = '{split}' ORDER BY recipe_id
    """)
    with tempfile.TemporaryFile(dir=folder) as texts:
        samples = []
        for recipe in with_lines(database, recipes, line_columns):
            # WebDataset cuts a key at its first dot, and recipe ids may hold anything.
            key = hashlib.sha256(recipe["recipe_id"].encode()).hexdigest()[:24]
            for number, photo in enumerate(photos[recipe["recipe_id"]]):
                text = json.dumps(recipe | {"photo": number}, ensure_ascii=False).encode()
                samples.append(_Sample(f"{key}_{number}", photo, texts.tell(), texts.write(text)))
        texts.flush()
        # Ordering by a hash shuffles alike on every machine, and parts the photos of one recipe.
        samples.sort(key=lambda sample: hashlib.sha256(sample.key.encode()).digest())
        count = count_shards(len(samples))
        with progress(len(samples), f"{split} photos") as bar:
            for number in range(count):
                with tarfile.open(
                    folder / f"{split}-{number:06}.tar", "w", format=tarfile.USTAR_FORMAT
                ) as tar:
                    for sample in samples[number::count]:
                        _add(tar, f"{sample.key}.jpg", sample.photo.read())
                        _add(
                            tar,
                            f"{sample.key}.json",
                            os.pread(texts.fileno(), sample.text_size, sample.text_offset),
                        )
                        bar.update()


def _add(tar: tarfile.TarFile, name: str, content: bytes) -> None:
    header = tarfile.TarInfo(name)
    header.size = len(content)
    tar.addfile(header, io.BytesIO(content))
