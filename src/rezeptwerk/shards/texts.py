"""Writes the recipes that have no photo, and so are in no tar file, as one Parquet file for each split."""

from bisect import bisect_left, bisect_right
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from rezeptwerk.common.files import file_sha256
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.schemas.table import ROWS_PER_GROUP
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.shards.folder import TEXT_COLUMNS, Shard
from rezeptwerk.shards.tables import LINES


def write_texts(folder: Path, recipes_file: Path, lines_file: Path, images_file: Path) -> list[Shard]:
    """Write them from a version's tables, which are sorted by recipe, a chunk at a time."""
    images = pq.ParquetFile(images_file).read(["recipe_id", "status"])
    with_photo = pc.unique(images["recipe_id"].filter(pc.equal(images["status"], "ok")))
    recipes, lines = pq.ParquetFile(recipes_file, pre_buffer=False), ds.dataset(lines_file)
    schema = pa.schema([*map(RECIPES.without_docs().schema.field, TEXT_COLUMNS), ("lines", LINES)])
    paths = {split: folder / f"texts-{split}.parquet" for split in SPLITS}
    with ExitStack() as files:
        writers = {
            split: files.enter_context(
                pq.ParquetWriter(path, schema, compression="zstd", write_statistics=False)
            )
            for split, path in paths.items()
        }
        for rows in recipes.iter_batches(ROWS_PER_GROUP, columns=[*TEXT_COLUMNS, "split"]):
            texts = rows.select(TEXT_COLUMNS).append_column("lines", _lines_of(rows["recipe_id"], lines))
            lacks_photo = pc.invert(_is_among(rows["recipe_id"], with_photo))
            for split, writer in writers.items():
                writer.write(texts.filter(pc.and_(lacks_photo, pc.equal(rows["split"], split))).cast(schema))
    return [
        Shard(path.name, split, pq.read_metadata(path).num_rows, 0, file_sha256(path))
        for split, path in paths.items()
    ]


def _lines_of(ids: pa.Array, lines: ds.Dataset) -> pa.ListArray:
    """Collect the lines of each recipe in a list. `ids` are consecutive rows of the sorted recipes."""
    recipe = pc.field("recipe_id")
    rows = lines.to_table(
        ["recipe_id", "amount", "unit", "name"],
        (recipe >= ids[0]) & (recipe <= ids[-1]) & pc.field("name").is_valid(),
    )
    offsets = np.searchsorted(pc.index_in(rows["recipe_id"], ids), np.arange(len(ids) + 1))
    return pa.ListArray.from_arrays(offsets, rows.drop("recipe_id").to_struct_array().combine_chunks())


def _is_among(ids: pa.Array, wanted: pa.Array) -> pa.Array:
    """Tell for each id whether it is wanted. Both are sorted, so only a slice of `wanted` is hashed."""
    start = bisect_left(wanted, ids[0].as_py(), key=pa.StringScalar.as_py)
    end = bisect_right(wanted, ids[-1].as_py(), key=pa.StringScalar.as_py)
    return pc.is_in(ids, wanted[start:end])
