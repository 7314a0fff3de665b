"""The shards stage: packs the kept recipes that have a photo into WebDataset tar files."""

from collections.abc import Callable

import pyarrow as pa

from rezeptwerk.cleaning.photos import prepare
from rezeptwerk.cleaning.step import Database, Result
from rezeptwerk.schemas.intermediate import SAMPLES, SHARDS
from rezeptwerk.schemas.settings.data import ShardSettings
from rezeptwerk.schemas.shards import Sample, pack_shard


def assign_shards(database: Database, settings: ShardSettings) -> Result:
    """A shard draws on one raw file only, so the shards of older batches stay as they are."""
    database.execute(
        """
        CREATE TABLE samples AS
        WITH buckets AS (
            SELECT part, ceil(count(*) / ?)::BIGINT AS buckets FROM cleaned GROUP BY part
        ), usable AS (
            SELECT recipe_id, list_sort(list({'position': position, 'sha256': sha256})) AS items
            FROM images WHERE status = 'ok' GROUP BY recipe_id
        )
        SELECT
            format('{}-{:06}-{:02}.tar', split, part, ('0x' || md5(recipe_id)[:8])::BIGINT % buckets) AS file,
            split, recipe_id, source, title, ingredients, instructions,
            [item.sha256 FOR item IN items] AS photos
        FROM recipes JOIN usable USING (recipe_id)
        JOIN (SELECT recipe_id, part FROM kept) USING (recipe_id) JOIN buckets USING (part)
        """,
        [settings.recipes],
    )
    samples = database.table("samples")
    return Result({SAMPLES: samples}, {"recipes": len(samples)})


def pack_samples(
    samples: pa.Table,
    settings: ShardSettings,
    read_photo: Callable[[str], bytes],
    store_shard: Callable[[bytes], str],
) -> Result:
    rows = samples.to_pylist()
    content = pack_shard(
        Sample(
            row["recipe_id"],
            row["source"],
            row["title"],
            row["ingredients"],
            row["instructions"],
            [prepare(read_photo(sha256), settings) for sha256 in row["photos"]],
        )
        for row in rows
    )
    shard = {
        "file": rows[0]["file"],
        "split": rows[0]["split"],
        "recipes": len(rows),
        "photos": sum(len(row["photos"]) for row in rows),
        "sha256": store_shard(content),
    }
    return Result({SHARDS: SHARDS.from_rows([shard])})
