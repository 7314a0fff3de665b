"""The images stage: validates every photo. A recipe stays, whatever becomes of its photos."""

from collections.abc import Callable

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.images.decoding import check_photo, prepare
from rezeptwerk.cleaning.images.same_picture import find_pictures
from rezeptwerk.cleaning.images.tables import CHECKED_PHOTOS, DISTINCT_PHOTOS, PHOTO_CONTENT, TITLED_PHOTOS
from rezeptwerk.cleaning.ingredients.tables import RECIPE_PHRASES
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.common.messages import counted
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.settings.data import ImageSettings, ShardSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import (
    IMAGES,
)

# A caption of a step in cooking must lead by this cosine, since many dishes are served beside ingredients.
UNFINISHED_LEAD = 0.02
# The first foods tell what a title such as `Malibu Sunset` does not.
CAPTION = "concat_ws(' mit ', title, array_to_string(phrases[:4], ', '))"
# The photos of one raw file are shared out, so that a small import keeps all workers busy too.
PHOTOS_PER_JOB = 500


@reduce_step(inputs=[CLEANED], outputs=[DISTINCT_PHOTOS])
def list_photos(database: Database, cleaned: Relation) -> StepResult:
    """List each photo file once, so that it is decoded once."""
    photos = database.query(
        """
        WITH seen AS (
            SELECT sha256, min(part) AS part FROM (SELECT unnest(photos) AS sha256, part FROM cleaned)
            WHERE sha256 IS NOT NULL GROUP BY sha256
        ), sizes AS (SELECT part, ceil(count(*) / $size)::BIGINT AS shares FROM seen GROUP BY part)
        SELECT sha256, format('{:08}-{}', part, ('0x' || md5(sha256)[:8])::BIGINT % shares) AS share
        FROM seen JOIN sizes USING (part)
        """,
        cleaned=cleaned,
        size=PHOTOS_PER_JOB,
    )
    return StepResult({DISTINCT_PHOTOS: photos})


@map_step(DISTINCT_PHOTOS, outputs=[CHECKED_PHOTOS])
def check_photos(
    distinct_photos: pa.Table,
    settings: ImageSettings,
    shard_settings: ShardSettings,
    read_photo: Callable[[str], bytes],
    keep_prepared: Callable[[bytes], str],
) -> StepResult:
    """Decode and hash each photo, and keep a scaled copy for the shards."""

    def checked(sha256: str) -> dict[str, object]:
        check = check_photo(read_photo(sha256), settings, shard_settings)
        return {**vars(check), "sha256": sha256, "prepared": check.prepared and keep_prepared(check.prepared)}

    rows = map(checked, distinct_photos["sha256"].to_pylist())
    return StepResult({CHECKED_PHOTOS: CHECKED_PHOTOS.from_rows(rows)})


@reduce_step(inputs=[CLEANED, RECIPE_PHRASES, CHECKED_PHOTOS], outputs=[TITLED_PHOTOS])
def list_titled_photos(
    database: Database,
    cleaned: Relation,
    recipe_phrases: Relation,
    checked_photos: Relation,
    settings: ImageSettings,
) -> StepResult:
    """List the usable photos with their captions. Without `images.content` the list is empty."""
    photos = database.query(
        f"""
        SELECT caption, sha256, min(part) AS part FROM (
            SELECT {CAPTION} AS caption, unnest(photos) AS sha256, part
            FROM cleaned LEFT JOIN recipe_phrases USING (revision) WHERE {settings.content}
        )
        SEMI JOIN (FROM checked_photos WHERE status = 'ok') USING (sha256) GROUP BY ALL
        """,
        cleaned=cleaned,
        recipe_phrases=recipe_phrases,
        checked_photos=checked_photos,
    )
    return StepResult({TITLED_PHOTOS: photos})


@map_step(TITLED_PHOTOS, outputs=[PHOTO_CONTENT])
def read_contents(
    titled_photos: pa.Table,
    shard_settings: ShardSettings,
    read_photo: Callable[[str], bytes],
    read_content: Callable[[bytes, str], dict[str, float]],
) -> StepResult:
    """Compare each photo with its own caption, and with captions of things that are no dish."""
    photos = titled_photos.select(["caption", "sha256"]).to_pylist()
    rows = (
        row | read_content(prepare(read_photo(row["sha256"]), shard_settings), row["caption"])
        for row in show_progress("Reading photos", photos, unit="photos")
    )
    return StepResult({PHOTO_CONTENT: PHOTO_CONTENT.from_rows(rows)})


def content_mark(settings: ImageSettings) -> str:
    """Return SQL for the status that a row of `photo_content` earns, which is null if the photo may stay."""
    return f"""CASE
        WHEN no_food > greatest(dish, unfinished, own) THEN 'no_food'
        WHEN unfinished > greatest(dish + {UNFINISHED_LEAD}, own) THEN 'unfinished'
        WHEN own < {settings.min_cosine} THEN 'other_dish'
    END"""


@reduce_step(inputs=[CLEANED, LATEST, RECIPE_PHRASES, CHECKED_PHOTOS, PHOTO_CONTENT], outputs=[IMAGES])
def attach_photos(
    database: Database,
    cleaned: Relation,
    latest: Relation,
    recipe_phrases: Relation,
    checked_photos: Relation,
    photo_content: Relation,
    settings: ImageSettings,
) -> StepResult:
    """Give each photo of each recipe its final status, which also depends on the other photos."""
    attached = database.materialize(
        f"""
        SELECT recipe_id, title, caption, position, sha256, width, height,
            coalesce(status, 'missing') AS status
        FROM (
            SELECT recipe_id, title, {CAPTION} AS caption, unnest(photos) AS sha256,
                generate_subscripts(photos, 1) - 1 AS position
            FROM cleaned SEMI JOIN latest USING (revision) LEFT JOIN recipe_phrases USING (revision)
            WHERE len(photos) > 0
        ) LEFT JOIN checked_photos USING (sha256)
        """,
        cleaned=cleaned,
        latest=latest,
        recipe_phrases=recipe_phrases,
        checked_photos=checked_photos,
    )
    usable = checked_photos.filter("status = 'ok'").join(attached, "sha256", "semi")
    images = database.materialize(
        f"""
        WITH shown AS (
            SELECT * REPLACE (CASE
                WHEN picture IS NULL THEN status
                WHEN titles >= $titles::BIGINT THEN 'placeholder'
                WHEN row_number() OVER (PARTITION BY recipe_id, picture ORDER BY width DESC, position) > 1
                    THEN 'repeat'
                ELSE coalesce({content_mark(settings)}, status)
            END AS status)
            FROM attached LEFT JOIN pictures USING (sha256) LEFT JOIN (
                SELECT picture, count(DISTINCT lower(title)) AS titles
                FROM attached JOIN pictures USING (sha256) GROUP BY picture
            ) USING (picture) LEFT JOIN photo_content USING (caption, sha256)
        )
        SELECT recipe_id, position, sha256, width, height, picture, CASE
            WHEN status = 'ok'
                AND row_number() OVER (PARTITION BY recipe_id, status ORDER BY position) > $cap::BIGINT
                THEN 'over_cap'
            ELSE status
        END AS status
        FROM shown ORDER BY recipe_id, position
        """,
        attached=attached,
        pictures=find_pictures(database, usable),
        photo_content=photo_content,
        titles=settings.placeholder_titles,
        cap=settings.max_per_recipe,
    )
    counts = images.aggregate("status, count(*)").order("status").fetchall()
    return StepResult({IMAGES: images}, {f"photos_{status}": count for status, count in counts})


def _describe(facts: Facts) -> str:
    if not facts:
        return "no recipe has a photo"
    counts = {name.removeprefix("photos_"): count for name, count in facts.items()}
    usable = counted(counts.pop("ok", 0), "usable photo")
    others = ", ".join(f"{count:,} {status.replace('_', ' ')}" for status, count in counts.items())
    return f"found {usable}; left out {others}" if others else f"found {usable}"


STAGE = Stage(
    "images",
    steps=(list_photos, check_photos, list_titled_photos, read_contents, attach_photos),
    affects=Aspect.PHOTOS,
    describe=_describe,
    libraries=("pillow", "imagehash"),
)
