"""The photos that a recipe names: files below the imported folder, and never anything from the network."""

import base64
import json
import logging
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, product
from pathlib import Path
from urllib.parse import unquote, urlsplit

from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.importing.apps import App
from rezeptwerk.importing.fields.cells import stated, texts_in, unpack
from rezeptwerk.importing.rows import ImportedPhoto, UnreadableError, Values

log = logging.getLogger(__name__)

EMBEDDED, MAX_BYTES = "embedded", 64 * 2**20
TOO_LARGE = f"larger than {MAX_BYTES // 2**20} MiB"
OUTSIDE = "outside the imported folder"
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".avif", ".gif", ".heic", ".bmp", ".tif", ".tiff")
_PHOTO_NAME = re.compile(rf"(?:{'|'.join(map(re.escape, SUFFIXES))})(?:\?\S*)?$", re.IGNORECASE)
# The starts of JPEG, PNG, WebP and GIF.
_BASE64 = re.compile(r"data:image/|(?:/9j/|iVBORw0K|UklGR|R0lGOD)[\w+/\s]{40}")
_EMBEDDED = re.compile(f"data:|{_BASE64.pattern}")
_URL = re.compile(r"[a-z][a-z0-9+.-]+:/|//", re.IGNORECASE)
_KEYS = ("path", "file", "filename", "datei", "pfad", "origin", "url", "src", "contenturl", "text", "name")
# Commas and semicolons also occur within paths and URLs, so they only count where one of those ends.
_BETWEEN_PHOTOS = re.compile(
    r"[\r\n|]|(?:(?<=\.(?:jpg|png|gif|bmp|tif))|(?<=\.(?:jpeg|webp|avif|heic|tiff)))\s?[,;]|[,;\s](?=https?://)",
    re.IGNORECASE,
)


def names_photos(cell: object) -> bool:
    """Tell whether a cell holds the path, the URL or the content of a photo, whatever its column is
    called."""
    first = next(texts_in(unpack(cell), _KEYS), "")
    is_path = _PHOTO_NAME.search(first[-300:].rstrip()) and len(first) < 2000
    return bool(is_path or _BASE64.match(first))


@dataclass(frozen=True)
class PhotoFolder:
    """`base` is the folder of the file that names the photos, and `roots` are those in which they may lie."""

    base: Path
    roots: tuple[Path, ...]
    _lists: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    def photos_in(self, cell: object) -> tuple[ImportedPhoto, ...]:
        return () if cell is None else tuple(self._photos(unpack(cell)))

    def saved_photos(self, recipe: ExtractedRecipe, folders: Sequence[str] = ()) -> tuple[ImportedPhoto, ...]:
        """Find the copies of a page's photos, where a mirror or a browser would put them."""
        photos, names = [], set()
        for url in recipe.images:
            places = _mirrored(url, recipe.url)
            # A browser keeps only the file's name, which all of a recipe's photos may share.
            if (name := url.partition("?")[0].rpartition("/")[2]) not in names:
                places += [f"{folder}/{name}" for folder in folders]
            names.add(name)
            photos.append(ImportedPhoto(url, partial(self._load, url, places)))
        return tuple(photos)

    def beside(self, app: App, values: Values, *, alone: bool) -> tuple[ImportedPhoto, ...]:
        """Find the photos that the app keeps beside the file. `alone` says that the row is the whole file."""
        if app.photo_list:
            names = self._photo_list(app.photo_list).get(stated(values.get("id")), [])
            return tuple(self._photo(self._place(app, {**values, "photo": name}) or name) for name in names)
        place = self._place(app, values) if alone else None
        # Beside several recipes, `image.jpg` is nobody's.
        is_shared = place in app.photos and len(list(islice(self.base.glob("[!.]*.json"), 2))) > 1
        return (self._photo(place),) if place and not is_shared else ()

    def _place(self, app: App, values: Values) -> str | None:
        for pattern in app.photos:
            with suppress(LookupError, UnreadableError, OSError):
                self._find(place := pattern.format_map(values))
                return place
        return None

    def _photo_list(self, name: str) -> dict[str, list[str]]:
        if name not in self._lists:
            self._lists[name] = {}
            try:
                for row in json.loads((self.base / name).read_bytes()):
                    self._lists[name][stated(row["id"])] = [stated(image["id"]) for image in row["images"]]
            except FileNotFoundError:
                pass
            except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
                log.warning("%s cannot be read (%r), so photos that it lists are missing.", name, error)
        return self._lists[name]

    def _photo(self, origin: str) -> ImportedPhoto:
        if _EMBEDDED.match(origin):
            return ImportedPhoto(EMBEDDED, partial(_decode_base64, origin))
        return ImportedPhoto(origin, partial(self._load, origin))

    def _load(self, origin: str, copies: Sequence[str] = ()) -> bytes:
        for copy in copies:
            with suppress(UnreadableError):
                return self._load(copy)
        if _URL.match(origin):
            raise UnreadableError("a URL, which import does not download")
        try:
            path = self._find(origin)
            if path.stat().st_size > MAX_BYTES:
                raise UnreadableError(TOO_LARGE)
            return path.read_bytes()
        except OSError as error:
            raise UnreadableError(str(error.strerror)) from error

    def _find(self, origin: str) -> Path:
        # Windows writes backslashes, a browser escapes spaces, and macOS stores accents apart.
        slashed = origin.replace("\\", "/")
        forms = (unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))
        spellings = dict.fromkeys([origin, *forms, unquote(slashed)])
        suffixes = ("",) if _PHOTO_NAME.search(origin[-300:]) else ("", *SUFFIXES, ".JPG")
        error = UnreadableError("no such file")
        for base, spelling, suffix in product((self.base, *self.roots[1:]), spellings, suffixes):
            # A NUL in the name, or links in a circle.
            with suppress(ValueError, RuntimeError):
                path = Path(base, spelling + suffix).resolve()
                if any(path.is_relative_to(root.resolve()) for root in self.roots):
                    if path.is_file():
                        return path
                elif base == self.base:
                    error = UnreadableError(OUTSIDE)
        raise error

    def _photos(self, cell: object) -> Iterator[ImportedPhoto]:
        if isinstance(cell, list | tuple):
            for item in cell:
                yield from self._photos(item)
        elif isinstance(content := cell.get("bytes") if isinstance(cell, dict) else cell, bytes):
            yield ImportedPhoto(EMBEDDED, partial(_within_limit, content))
        else:
            for text in texts_in(cell, _KEYS):
                origins = [text] if _EMBEDDED.match(text) else _BETWEEN_PHOTOS.split(text)
                yield from (self._photo(origin.strip()) for origin in origins if stated(origin))


def _mirrored(url: str, page_url: str) -> list[str]:
    photo, page = urlsplit(url), urlsplit(page_url)
    if not photo.netloc or photo.netloc != page.netloc:
        return []
    return [posixpath.relpath(photo.path or "/", posixpath.dirname(page.path) or "/"), photo.path.lstrip("/")]


def _within_limit(content: bytes) -> bytes:
    if len(content) > MAX_BYTES:
        raise UnreadableError(TOO_LARGE)
    return content


def _decode_base64(text: str) -> bytes:
    with suppress(ValueError):
        if content := base64.b64decode(unquote(text.partition(";base64,")[2] if text[0] == "d" else text)):
            return content
    raise UnreadableError("not valid base64")
