"""Crops photos, and finds out which of them the images stage takes for one picture."""

import io
import time

import duckdb
from PIL import Image

from rezeptwerk.cleaning.database import Database
from rezeptwerk.cleaning.images.decoding import check_photo
from rezeptwerk.cleaning.images.same_picture import find_pictures
from rezeptwerk.cleaning.images.tables import CHECKED_PHOTOS
from rezeptwerk.schemas.settings.data import ImageSettings, ShardSettings


def cropped(content: bytes, margins: list[float]) -> bytes:
    photo, file = Image.open(io.BytesIO(content)).convert("RGB"), io.BytesIO()
    (left, top, right, bottom), (width, height) = margins, photo.size
    box = (left * width, top * height, (100 - right) * width, (100 - bottom) * height)
    photo.crop(tuple(edge / 100 for edge in box)).save(file, "JPEG", quality=80)
    return file.getvalue()


def pictures_of(photos: dict[str, bytes]) -> dict[str, str]:
    checks = (
        {
            **vars(check_photo(content, ImageSettings(min_side=1), ShardSettings())),
            "sha256": name,
            "prepared": None,
        }
        for name, content in photos.items()
    )
    with duckdb.connect() as database:
        usable = database.from_arrow(CHECKED_PHOTOS.from_rows(checks)).filter("status = 'ok'")
        started = time.process_time()
        found = find_pictures(Database(database), usable)
        print(f"{len(found):,} photos in {time.process_time() - started:.1f} s")
    return dict(zip(*found.to_pydict().values(), strict=True))
