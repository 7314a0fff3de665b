"""The images stage: judges every photo. A recipe stays, whatever becomes of its photos."""

from collections.abc import Callable

import pyarrow as pa

from rezeptwerk.cleaning.images.decoding import judge, prepare
from rezeptwerk.cleaning.images.same_picture import find_pictures
from rezeptwerk.cleaning.step import Database, StepResult
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.intermediate import CHECKED_PHOTOS, DISTINCT_PHOTOS, PHOTO_CONTENT, TITLED_PHOTOS
from rezeptwerk.schemas.settings.data import ImageSettings, ShardSettings
from rezeptwerk.schemas.tables import IMAGES

# A caption of a step in cooking must lead by this cosine, since many dishes are served beside ingredients.
UNFINISHED_LEAD = 0.02
# The first foods tell what a title such as `Malibu Sunset` does not.
CAPTION = "concat_ws(' mit ', title, array_to_string(phrases[:4], ', '))"


def list_photos(database: Database) -> StepResult:
    photos = database.sql("""
        SELECT sha256, min(part) AS part FROM (SELECT unnest(photos) AS sha256, part FROM cleaned)
        WHERE sha256 IS NOT NULL GROUP BY sha256
    """)
    return StepResult({DISTINCT_PHOTOS: photos})


def check_photos(
    photos: pa.Table,
    settings: ImageSettings,
    shard_settings: ShardSettings,
    read_photo: Callable[[str], bytes],
    keep_prepared: Callable[[bytes], str],
) -> StepResult:
    def checked(sha256: str) -> dict[str, object]:
        verdict = judge(read_photo(sha256), settings, shard_settings)
        return {
            **vars(verdict),
            "sha256": sha256,
            "prepared": verdict.prepared and keep_prepared(verdict.prepared),
        }

    return StepResult({CHECKED_PHOTOS: CHECKED_PHOTOS.from_rows(map(checked, photos["sha256"].to_pylist()))})


def list_titled_photos(database: Database, settings: ImageSettings) -> StepResult:
    photos = database.sql(f"""
        SELECT caption, sha256, min(part) AS part FROM (
            SELECT {CAPTION} AS caption, unnest(photos) AS sha256, part
            FROM cleaned LEFT JOIN foods USING (revision) WHERE {settings.content}
        )
        SEMI JOIN (FROM checked_photos WHERE status = 'ok') USING (sha256) GROUP BY ALL
    """)
    return StepResult({TITLED_PHOTOS: photos})


def read_contents(
    photos: pa.Table,
    shard_settings: ShardSettings,
    read_photo: Callable[[str], bytes],
    read_content: Callable[[bytes, str], dict[str, float]],
) -> StepResult:
    rows = (
        row | read_content(prepare(read_photo(row["sha256"]), shard_settings), row["caption"])
        for row in show_progress(
            "Reading photos", photos.select(["caption", "sha256"]).to_pylist(), unit="photos"
        )
    )
    return StepResult({PHOTO_CONTENT: PHOTO_CONTENT.from_rows(rows)})


def content_mark(settings: ImageSettings) -> str:
    """As SQL over a row of `photo_content`; null for a photo that may stay."""
    return f"""CASE
        WHEN no_food > greatest(dish, unfinished, own) THEN 'no_food'
        WHEN unfinished > greatest(dish + {UNFINISHED_LEAD}, own) THEN 'unfinished'
        WHEN own < {settings.min_cosine} THEN 'other_dish'
    END"""


def attach_photos(database: Database, settings: ImageSettings) -> StepResult:
    database.execute(f"""
        CREATE TABLE attached AS
        SELECT recipe_id, title, caption, position, sha256, width, height,
            coalesce(status, 'missing') AS status
        FROM (
            SELECT recipe_id, title, {CAPTION} AS caption, unnest(photos) AS sha256,
                generate_subscripts(photos, 1) - 1 AS position
            FROM cleaned SEMI JOIN latest USING (revision) LEFT JOIN foods USING (revision)
            WHERE len(photos) > 0
        ) LEFT JOIN checked_photos USING (sha256);

        CREATE VIEW usable AS FROM checked_photos SEMI JOIN attached USING (sha256) WHERE status = 'ok';
    """)
    database.register("pictures", find_pictures(database))
    database.execute(
        f"""
        CREATE TABLE images AS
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
        {"titles": settings.placeholder_titles, "cap": settings.max_per_recipe},
    )
    counts = database.sql("SELECT 'photos_' || status, count(*) FROM images GROUP BY ALL ORDER BY ALL")
    return StepResult({IMAGES: database.table("images")}, dict(counts.fetchall()))
