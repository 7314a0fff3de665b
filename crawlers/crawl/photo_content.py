"""Whether what came from a photo's URL is a photo, as far as its first and last bytes tell.

Decoding it is left to the images stage.
"""

import io
import logging
import warnings
from pathlib import Path

import pyarrow as pa
from PIL import Image

from rezeptwerk.common.messages import counted
from rezeptwerk.common.photos import FORMATS
from rezeptwerk.common.progress import show_progress
from rezeptwerk.crawlers.politeness.outcomes import set_status
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect

NO_PHOTO = "not a photo"
END_MARKERS = {b"\xff\xd8\xff": b"\xff\xd9", b"\x89PN": b"IEND"}
STORED = "kind = 'photo' AND sha256 IS NOT NULL"
CHECKED_NOTE = "stored photos checked"

log = logging.getLogger(__name__)


def lacks_its_end(content: bytes) -> bool:
    return END_MARKERS.get(content[:3], b"") not in content[-4096:]


def declared_pixels(content: bytes | Path) -> float | None:
    """The size in the photo's header. None for anything else, such as an error page."""
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=FORMATS) as image:
            return image.width * image.height
    except Image.DecompressionBombError:
        return float("inf")
    except Exception:  # Pillow raises nearly any type on a damaged header.
        return None


def requeue_false_photos(home: Home, source: str, state: CrawlState) -> None:
    """Release 0.1.0 stored any answer as the photo. Once for each portal, mark those to be fetched again."""
    if state.note(CHECKED_NOTE):
        return
    rows = show_progress(
        f"{source}: checking stored photos", state.stream(STORED), total=state.count(STORED), unit="photos"
    )
    if false := [fetch for fetch in rows if _is_false(home, fetch)]:
        log.warning(
            "%s: fetching %s again, for which no image is stored.", source, counted(len(false), "photo")
        )
        state.database.executemany(
            "UPDATE fetches SET lacks_photos = 1 WHERE kind = 'page' AND key = ?",
            _recipes_with(home, source, false),
        )
    for fetch in false:
        set_status(fetch, "failed", NO_PHOTO)
        fetch.sha256 = fetch.etag = fetch.last_modified = None
        state.save(fetch)
    state.set_note(CHECKED_NOTE, True)
    state.commit()


def _is_false(home: Home, fetch: Fetch) -> bool:
    path = home.photos.path(fetch.sha256 or "")
    return path.is_file() and declared_pixels(path) is None


def _recipes_with(home: Home, source: str, photos: list[Fetch]) -> list[tuple[str]]:
    with connect(home.scratch) as database:
        RawStore(home).latest(database).create_view("latest")
        database.register("wanted", pa.table({"sha256": [photo.sha256 for photo in photos]}))
        query = """
            SELECT DISTINCT source_id
            FROM (SELECT source_id, unnest(photos) AS photo FROM latest WHERE source = ?)
            WHERE photo.sha256 IN (FROM wanted)
        """
        return database.execute(query, [source]).fetchall()
