"""The shards stage: chooses a tar file for each kept recipe with a photo, and has `shards` pack them."""

from collections.abc import Callable
from itertools import chain

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.dataset.tables import PLACED
from rezeptwerk.cleaning.images.decoding import prepare
from rezeptwerk.cleaning.images.tables import CHECKED_PHOTOS
from rezeptwerk.cleaning.ingredients.tables import MENTIONS, RECIPE_PHRASES
from rezeptwerk.cleaning.text.tables import CLEANED
from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.settings.data import ShardSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import (
    IMAGES,
)
from rezeptwerk.shards.tables import SAMPLES, SHARDS
from rezeptwerk.shards.writing import pack_rows


@reduce_step(inputs=[CLEANED, RECIPE_PHRASES, MENTIONS, PLACED, IMAGES, CHECKED_PHOTOS], outputs=[SAMPLES])
def assign_shards(
    database: Database,
    cleaned: Relation,
    recipe_phrases: Relation,
    mentions: Relation,
    placed: Relation,
    images: Relation,
    checked_photos: Relation,
    settings: ShardSettings,
) -> StepResult:
    """Assign the recipes to shards. Each draws on one raw file, so older batches keep their shards."""
    samples = database.materialize(
        """
        WITH buckets AS (
            SELECT part, ceil(count(*) / $size)::BIGINT AS buckets FROM cleaned GROUP BY part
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
        FROM chosen JOIN recipe_phrases USING (revision) JOIN listed USING (revision)
        JOIN cleaned USING (revision) JOIN buckets USING (part)
        """,
        cleaned=cleaned,
        recipe_phrases=recipe_phrases,
        mentions=mentions,
        placed=placed,
        images=images,
        checked_photos=checked_photos,
        size=settings.recipes,
    )
    return StepResult({SAMPLES: samples}, {"recipes": len(samples)})


@map_step(SAMPLES, outputs=[SHARDS])
def pack_samples(
    samples: pa.Table,
    settings: ShardSettings,
    read_photo: Callable[[str], bytes],
    take_prepared: Callable[[str, set[str]], dict[str, bytes]],
    store_shard: Callable[[bytes], str],
) -> StepResult:
    """Pack and store one shard. A photo whose scaled copy is gone is scaled again."""
    scaled = take_prepared(samples["file"][0].as_py(), set(chain(*samples["prepared"].to_pylist())))

    def scaled_photo(stored: str, prepared: str) -> bytes:
        return scaled.get(prepared) or prepare(read_photo(stored), settings)

    return StepResult({SHARDS: pack_rows(samples, scaled_photo, store_shard)})


def _describe(facts: Facts) -> str:
    if not facts["recipes"]:
        return "no kept recipe has a usable photo, which training needs"
    return f"packed {counted(facts['recipes'], 'recipe')} with photos for training"


STAGE = Stage(
    "shards",
    steps=(assign_shards, pack_samples),
    affects=Aspect.NONE,
    describe=_describe,
    libraries=("pillow",),
)
