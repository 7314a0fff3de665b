"""Writes the recipes that are in no tar file into a version's `shards` folder, by split.

They hold labels, which move weekly, so no version shares them.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rezeptwerk.schemas.files import file_sha256
from rezeptwerk.schemas.shards import SPLITS, TEXT_COLUMNS, Shard
from rezeptwerk.schemas.tables import IMAGES, RECIPES
from rezeptwerk.warehouse.versions.sorted_rows import among
from rezeptwerk.warehouse.versions.store import Version


def write_texts(version: Version, recipes: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Passes the sorted recipes on, so that they are read once. The version's `images` must be written."""
    images = pq.ParquetFile(version.table_file(IMAGES)).read(["recipe_id", "status"])
    with_photo = pc.unique(images["recipe_id"].filter(pc.equal(images["status"], "ok")))
    schema = pa.schema([RECIPES.without_docs().schema.field(name) for name in TEXT_COLUMNS])
    version.shards.mkdir()
    with ExitStack() as files:
        writers = {split: files.enter_context(_writer(_path(version, split), schema)) for split in SPLITS}
        for rows in recipes:
            lacks_photo = pc.invert(among(rows["recipe_id"], with_photo))
            for split, writer in writers.items():
                chosen = pc.and_(lacks_photo, pc.equal(rows["split"], split))
                writer.write_table(rows.select(TEXT_COLUMNS).filter(chosen).cast(schema))
            yield rows


def list_texts(version: Version) -> list[Shard]:
    paths = {split: _path(version, split) for split in SPLITS}
    return [
        Shard(path.name, split, pq.read_metadata(path).num_rows, 0, file_sha256(path))
        for split, path in paths.items()
    ]


def _path(version: Version, split: str) -> Path:
    return version.shards / f"texts-{split}.parquet"


def _writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(path, schema, compression="zstd", write_statistics=False)
