"""The shards stage: packs the kept recipes that have a photo into WebDataset tar files."""

from collections.abc import Callable

import pyarrow as pa

from rezeptwerk.cleaning.images.decoding import prepare
from rezeptwerk.cleaning.step import Database, StepResult
from rezeptwerk.schemas.intermediate import SAMPLES, SHARDS
from rezeptwerk.schemas.settings.data import ShardSettings
from rezeptwerk.shards.folder import Sample, pack_shard


def assign_shards(database: Database, settings: ShardSettings) -> StepResult:
    """A shard draws on one raw file only, so the shards of older batches stay as they are."""
    database.execute(
        """
        CREATE TABLE samples AS
        WITH buckets AS (
            SELECT part, ceil(count(*) / ?)::BIGINT AS buckets FROM cleaned GROUP BY part
        ), usable AS (
            SELECT recipe_id,
                list_sort(list({'position': position, 'sha256': sha256, 'prepared': prepared})) AS items
            FROM images JOIN (SELECT sha256, prepared FROM checked_photos) USING (sha256)
            WHERE status = 'ok' GROUP BY recipe_id
        ), chosen AS (
            SELECT revision, split, [item.sha256 FOR item IN items] AS photos,
                [item.prepared FOR item IN items] AS prepared
            FROM placed JOIN usable USING (recipe_id)
        ), listed AS (
            SELECT revision, list_sort(list(struct_pack(position, slot, amount, unit, phrase))) AS items
            FROM mentions SEMI JOIN chosen USING (revision) WHERE phrase IS NOT NULL GROUP BY revision
        )
        SELECT
            format('{}-{:06}-{:02}.tar', split, part, ('0x' || md5(recipe_id)[:8])::BIGINT % buckets) AS file,
            split, recipe_id, source, title, phrases AS foods, instructions,
            [{'amount': item.amount, 'unit': item.unit, 'name': item.phrase} FOR item IN items] AS lines,
            steps, chosen.photos, prepared
        FROM chosen JOIN foods USING (revision) JOIN listed USING (revision) JOIN cleaned USING (revision)
        JOIN buckets USING (part)
        """,
        [settings.recipes],
    )
    samples = database.table("samples")
    return StepResult({SAMPLES: samples}, {"recipes": len(samples)})


def pack_samples(
    samples: pa.Table,
    settings: ShardSettings,
    read_photo: Callable[[str], bytes],
    take_prepared: Callable[[str], bytes | None],
    store_shard: Callable[[bytes], str],
) -> StepResult:
    rows = samples.to_pylist()
    members = (
        Sample(
            row["recipe_id"],
            row["source"],
            row["title"],
            row["foods"],
            row["instructions"],
            [
                take_prepared(prepared) or prepare(read_photo(stored), settings)
                for stored, prepared in zip(row["photos"], row["prepared"], strict=True)
            ],
            row["lines"],
            row["steps"],
        )
        for row in rows
    )
    shard = {
        "file": rows[0]["file"],
        "split": rows[0]["split"],
        "recipes": len(rows),
        "photos": sum(len(row["photos"]) for row in rows),
        "sha256": store_shard(pack_shard(members, labelled=False)),
    }
    return StepResult({SHARDS: SHARDS.from_rows([shard])})
