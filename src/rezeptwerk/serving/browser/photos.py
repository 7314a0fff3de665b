"""Reads the photos of a version's recipes."""

import io

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.photos import encode_jpeg
from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.schemas.tables import IMAGES, RECIPES
from rezeptwerk.serving.browser.tables import Row, among, open_tables
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import Version

SIDES = {"small": 480, "large": 1200}
SAMPLES = 6


def read_jpeg(home: Home, version: Version, recipe_id: str, position: int, side: int) -> bytes | None:
    """Return a recipe's photo, or None. It is encoded anew, so no stored byte or metadata is passed on."""
    with open_tables(version, IMAGES) as database:
        query = "SELECT sha256 FROM images WHERE recipe_id = ? AND position = ? AND sha256 IS NOT NULL"
        rows = records(database, query, recipe_id, position)
    if not rows:
        return None
    try:
        photo = read_photo(io.BytesIO(home.photos.read(rows[0]["sha256"])), recipe_id)
    except RezeptwerkError:
        return None
    photo.thumbnail((side, side))
    return encode_jpeg(photo, quality=85)


def is_stored(home: Home, image: Row) -> bool:
    """Tell whether the home has the file of a row of `images`. A pull brings the shards only."""
    return bool(image["sha256"]) and home.photos.path(image["sha256"]).is_file()


def first_photos(database: Database, home: Home, recipe_ids: list[str]) -> dict[str, int]:
    """Return the position of the first usable photo of each recipe that has one."""
    query = f"""
        SELECT recipe_id, position, sha256 FROM images
        WHERE {among("recipe_id", recipe_ids)} AND status = 'ok' ORDER BY position DESC
    """
    rows = records(database, query, *recipe_ids)
    return {row["recipe_id"]: row["position"] for row in rows if is_stored(home, row)}


def sample_photos(home: Home, version: Version) -> list[Row]:
    """Choose a few photos to try the photo app on. They are of the test split, so that they flatter no
    model."""
    with open_tables(version, RECIPES, IMAGES) as database:
        query = f"""
            SELECT recipe_id, min(position) AS position, arg_min(sha256, position) AS sha256
            FROM images SEMI JOIN (FROM recipes WHERE split = 'test') USING (recipe_id)
            WHERE status = 'ok' GROUP BY recipe_id ORDER BY 3 LIMIT {SAMPLES}
        """
        return [row for row in records(database, query) if is_stored(home, row)]
