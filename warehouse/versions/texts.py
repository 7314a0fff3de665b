"""Writes the recipes that are in no tar file into a version's `shards` folder, by split.

They hold labels, which move weekly, so no version shares them.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from rezeptwerk.common.files import file_sha256
from rezeptwerk.schemas.intermediate import LINES
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.schemas.tables import IMAGES, INGREDIENT_LINES, RECIPES
from rezeptwerk.shards.folder import TEXT_COLUMNS, Shard
from rezeptwerk.warehouse.versions.sorted_rows import among
from rezeptwerk.warehouse.versions.store import Version


def write_texts(version: Version, recipes: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Passes the sorted recipes on, so that they are read once. `images` and `ingredient_lines` must be
    written."""
    images = pq.ParquetFile(version.table_file(IMAGES)).read(["recipe_id", "status"])
    with_photo = pc.unique(images["recipe_id"].filter(pc.equal(images["status"], "ok")))
    lines = ds.dataset(version.table_file(INGREDIENT_LINES))
    schema = pa.schema([*map(RECIPES.without_docs().schema.field, TEXT_COLUMNS), ("lines", LINES)])
    version.shards.mkdir()
    with ExitStack() as files:
        writers = {split: files.enter_context(_writer(_path(version, split), schema)) for split in SPLITS}
        for rows in filter(len, recipes):
            texts = rows.select(TEXT_COLUMNS).append_column("lines", _lines_of(rows["recipe_id"], lines))
            lacks_photo = pc.invert(among(rows["recipe_id"], with_photo))
            for split, writer in writers.items():
                chosen = pc.and_(lacks_photo, pc.equal(rows["split"], split))
                writer.write_table(texts.filter(chosen).cast(schema))
            yield rows


def list_texts(version: Version) -> list[Shard]:
    paths = {split: _path(version, split) for split in SPLITS}
    return [
        Shard(path.name, split, pq.read_metadata(path).num_rows, 0, file_sha256(path))
        for split, path in paths.items()
    ]


def _lines_of(ids: pa.ChunkedArray, lines: ds.Dataset) -> pa.ListArray:
    """Collect the lines of each recipe in a list. `ids` are consecutive rows of the sorted recipes."""
    recipe = pc.field("recipe_id")
    rows = lines.to_table(
        ["recipe_id", "amount", "unit", "name"],
        (recipe >= ids[0]) & (recipe <= ids[-1]) & pc.field("name").is_valid(),
    )
    offsets = np.searchsorted(pc.index_in(rows["recipe_id"], ids), np.arange(len(ids) + 1))
    return pa.ListArray.from_arrays(offsets, rows.drop("recipe_id").to_struct_array().combine_chunks())


def _path(version: Version, split: str) -> Path:
    return version.shards / f"texts-{split}.parquet"


def _writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(path, schema, compression="zstd", write_statistics=False)
