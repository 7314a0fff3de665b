"""Shows a sample of the photos that `images.content` has kept out of the shards."""

import io
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.model.data.photos import read_photo, square_data_url
from rezeptwerk.schemas.tables import CONTENT_MARKS
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import Database, records

SHOWN = 24
SIDE = 160


def marked_photos(home: Home, database: Database) -> list[dict[str, Any]]:
    """Return, for each reason, how many photos were kept out, and thumbnails of some."""
    marks = records(
        database,
        f"""
        SELECT status, count(*) AS photos,
            min_by({{'recipe_id': recipe_id, 'title': title, 'sha256': sha256}}, sha256, {SHOWN}) AS examples
        FROM images LEFT JOIN arrived USING (recipe_id) WHERE status IN ?::TEXT[]
        GROUP BY status ORDER BY status
        """,
        list(CONTENT_MARKS),
    )
    for example in (example for mark in marks for example in mark["examples"]):
        example["thumbnail"] = _thumbnail(home, example["sha256"])
    return marks


def _thumbnail(home: Home, sha256: str) -> str | None:
    """Return a thumbnail as a data URL, or None if the photo is not in the home, as after a `pull`."""
    try:
        return square_data_url(read_photo(io.BytesIO(home.photos.read(sha256)), sha256), SIDE)
    except RezeptwerkError:
        return None
