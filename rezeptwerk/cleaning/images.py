"""The images stage: judges every photo. A recipe stays, whatever becomes of its photos."""

from collections.abc import Callable

import pyarrow as pa

from rezeptwerk.cleaning.photos import judge
from rezeptwerk.cleaning.step import Database, Result
from rezeptwerk.schemas.intermediate import CHECKED_PHOTOS, DISTINCT_PHOTOS
from rezeptwerk.schemas.settings.data import ImageSettings
from rezeptwerk.schemas.tables import IMAGES


def list_photos(database: Database) -> Result:
    photos = database.sql("""
        SELECT sha256, min(part) AS part FROM (SELECT unnest(photos) AS sha256, part FROM cleaned)
        WHERE sha256 IS NOT NULL GROUP BY sha256
    """)
    return Result({DISTINCT_PHOTOS: photos})


def check_photos(photos: pa.Table, settings: ImageSettings, read_photo: Callable[[str], bytes]) -> Result:
    rows = (
        {"sha256": sha256, **vars(judge(read_photo(sha256), settings))}
        for sha256 in photos["sha256"].to_pylist()
    )
    return Result({CHECKED_PHOTOS: CHECKED_PHOTOS.from_rows(rows)})


def attach_photos(database: Database) -> Result:
    images = database.sql("""
        SELECT recipe_id, position, sha256, width, height, coalesce(status, 'missing') AS status
        FROM (
            SELECT recipe_id, unnest(photos) AS sha256, generate_subscripts(photos, 1) - 1 AS position
            FROM cleaned SEMI JOIN latest USING (recipe_id, part)
        ) LEFT JOIN checked_photos USING (sha256)
        ORDER BY recipe_id, position
    """)
    counts = images.aggregate("status, count(*)").order("status").fetchall()
    return Result({IMAGES: images}, {f"photos_{status}": count for status, count in counts})
