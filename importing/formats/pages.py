"""Saved pages, one to a file or many in a web archive."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import unquote, urljoin

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from rezeptwerk.common.progress import show_progress
from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipes
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.politeness.reservations import objections
from rezeptwerk.crawlers.portals.registry import portal_of
from rezeptwerk.importing.fields.entries import check_complete
from rezeptwerk.importing.fields.photos import TOO_LARGE
from rezeptwerk.importing.formats.app_pages import app_rows
from rezeptwerk.importing.formats.base import FileFormat, ProbedFile
from rezeptwerk.importing.formats.rows import (
    MAX_PHOTO_BYTES,
    BadRow,
    Entry,
    ImportedPhoto,
    Row,
    UnreadableError,
)
from rezeptwerk.importing.formats.streams import BreaksOffError, open_bytes, read_bytes
from rezeptwerk.schemas.settings.crawl import MAX_PAGE_BYTES

_SAVED_FROM = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)"
)
_HTML_START = re.compile(r"\s*<(?:!|\?xml|html|head|body|meta|script|div|article|main)", re.IGNORECASE)
_BROKEN = "the archive is cut off or damaged from here on"
_MAX_REDIRECTS = 10


def is_page(file: ProbedFile) -> bool:
    start = file.head[:200].replace(b"\0", b"").decode("ascii", "ignore")
    return file.suffix in HTML.suffixes or bool(_HTML_START.match(start))


def read_page(file: ProbedFile) -> Iterator[Row | Entry | BadRow]:
    body = read_bytes(file.path, MAX_PAGE_BYTES)
    if file.chosen_encoding:
        body = body.decode(file.text.encoding.name, "replace").encode(errors="replace")
    if rows := app_rows(body):
        yield from rows
        return
    saved_from = _SAVED_FROM.search(body[:4096].replace(b"\0", b""))
    try:
        recipes = extract_recipes(body, saved_from[1].decode(errors="replace") if saved_from else "")
    except NoRecipeError as error:
        yield BadRow(None, error.cause, foreign=True)
        return
    stem = Path(file.path.name.removesuffix(".gz")).stem
    folders = [f"{stem}_files", f"{stem}-Dateien"]
    yield from _entries(recipes, None, lambda recipe: file.photos.saved_photos(recipe, folders))


def _entries(
    recipes: Iterable[ExtractedRecipe | NoRecipeError],
    line: int | None,
    photos_of: Callable[[ExtractedRecipe], tuple[ImportedPhoto, ...]],
) -> Iterator[Entry | BadRow]:
    for recipe in recipes:
        if isinstance(recipe, NoRecipeError):
            yield BadRow(line, recipe.cause, recipe.url or None)
            continue
        try:
            yield Entry(line, check_complete(recipe), photos_of(recipe))
        except UnreadableError as error:
            yield BadRow(line, str(error), vars(recipe))


def read_archive(file: ProbedFile) -> Iterator[Entry | BadRow]:
    """Pages come first, then the photos they name. A photo can be loaded until the last entry is taken."""
    path = file.path
    found: list[Entry | BadRow] = []
    with TemporaryFile() as spool:
        photos = _ArchivedPhotos(spool)
        try:
            for response in show_progress(path.name, _responses(path), unit="responses"):
                photos.note_redirect(response)
                found.extend(_page_entries(response, photos))
        except BreaksOffError as error:
            found.append(error.row)
        photos.collect(path)
        yield from found or [BadRow(None, "none of its pages has a recipe", foreign=True)]


@dataclass(frozen=True)
class _Response:
    number: int
    url: str
    record: Any

    @property
    def status(self) -> str:
        return str(self.record.http_headers.get_statuscode()) if self.record.http_headers else "200"

    def header(self, name: str) -> str:
        return str((self.record.http_headers or self.record.rec_headers).get_header(name, ""))

    def body(self, limit: int) -> bytes:
        """One byte more than the limit at most."""
        content = bytes(self.record.content_stream().read(limit + 1))
        _read_to_end(self.record, self.number)
        if self.record.rec_headers.get_header("WARC-Truncated"):
            raise UnreadableError("the archive holds only a part of it")
        return content


def _responses(path: Path) -> Iterator[_Response]:
    with open_bytes(path) as stream:
        # Left to itself, warcio takes a record that ends within its headers for the archive's end.
        records = WARCIterator(stream, no_record_parse=True)
        number = 1
        try:
            for record in records:
                kind, url = record.rec_type, record.rec_headers.get_header("WARC-Target-URI", "")
                if not record.rec_headers.get_header("Content-Length"):
                    raise EOFError
                record.http_headers = records.loader.load_http_headers(
                    kind, url, record.raw_stream, record.length
                )
                if kind in ("response", "resource"):
                    yield _Response(number, url, record)
                _read_to_end(record, number)
                number += 1
        except (ArchiveLoadFailed, EOFError, ValueError, zlib.error) as error:
            raise BreaksOffError(number, _BROKEN) from error
        if stream.raw.damage:
            raise BreaksOffError(number, stream.raw.damage)


def _read_to_end(record: Any, number: int) -> None:
    while record.raw_stream.read(2**16):
        pass
    if record.raw_stream.limit:
        raise BreaksOffError(number, _BROKEN)


def _page_entries(response: _Response, photos: "_ArchivedPhotos") -> Iterator[Entry | BadRow]:
    content_type = response.header("Content-Type")
    if response.status != "200" or (content_type and "html" not in content_type.lower()):
        return
    try:
        body = response.body(MAX_PAGE_BYTES)
        recipes = extract_recipes(body, response.url, content_type=content_type or None)
    except UnreadableError as error:
        yield BadRow(response.number, str(error), response.url)
    except NoRecipeError as error:
        # An archive is full of listings and articles. Only a portal's recipe page must have a recipe.
        if (portal := portal_of(response.url)) and portal.recipe_id(response.url):
            yield BadRow(response.number, error.cause, response.url)
    else:
        yield from _entries(recipes, response.number, lambda recipe: tuple(map(photos.want, recipe.images)))


class _ArchivedPhotos:
    """Keeps the wanted photos in a temporary file, since they need not fit in memory."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._wanted: set[str] = set()
        self._redirects: dict[str, str] = {}
        self._spans: dict[str, tuple[int, int]] = {}
        self._errors: dict[str, str] = {}

    def note_redirect(self, response: _Response) -> None:
        if response.status.startswith("3") and (location := response.header("Location")):
            with suppress(ValueError):
                self._redirects[unquote(response.url)] = unquote(urljoin(response.url, location))

    def want(self, url: str) -> ImportedPhoto:
        self._wanted.add(url)
        return ImportedPhoto(url, partial(self._load, url))

    def collect(self, path: Path) -> None:
        targets = set(map(self._target, self._wanted))
        # The first pass has reported where the archive breaks off.
        with suppress(BreaksOffError):
            for response in _responses(path) if targets else ():
                if response.status == "200" and (url := unquote(response.url)) in targets:
                    try:
                        self._keep(url, response)
                    except UnreadableError as error:
                        self._errors[url] = str(error)

    def _keep(self, url: str, response: _Response) -> None:
        if objections([("X-Robots-Tag", response.header("X-Robots-Tag"))]):
            raise UnreadableError("its X-Robots-Tag forbids use for AI")
        content = response.body(MAX_PHOTO_BYTES)
        if len(content) > MAX_PHOTO_BYTES:
            raise UnreadableError(TOO_LARGE)
        self._spans[url] = (self._spool.tell(), len(content))
        self._spool.write(content)

    def _target(self, url: str) -> str:
        url = unquote(url)
        for _ in range(_MAX_REDIRECTS):
            url = self._redirects.get(url, url)
        return url

    def _load(self, url: str) -> bytes:
        if (target := self._target(url)) not in self._spans:
            raise UnreadableError(self._errors.get(target, "not in the archive"))
        start, length = self._spans[target]
        self._spool.seek(start)
        return self._spool.read(length)


HTML = FileFormat("HTML", (".html", ".htm", ".xhtml"), is_page, read_page)
WARC = FileFormat("WARC", (".warc",), lambda file: file.head.startswith(b"WARC/"), read_archive)
