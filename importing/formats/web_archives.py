"""WARC, the format of web archives: many pages with their photos. `line` counts its records."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any, NamedTuple
from urllib.parse import unquote, urljoin

from rezeptwerk.common.progress import show_progress
from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipes
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.politeness.reservations import objections
from rezeptwerk.crawlers.portals.registry import portal_of
from rezeptwerk.importing.fields.photos import TOO_LARGE
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.formats.pages import page_entries
from rezeptwerk.importing.rows import MAX_PHOTO_BYTES, BadRow, Entry, ImportedPhoto, UnreadableError
from rezeptwerk.importing.streams import open_bytes
from rezeptwerk.schemas.settings.crawl import MAX_PAGE_BYTES

_MAX_REDIRECTS = 10


class _CutOffError(Exception):
    pass


class _Response(NamedTuple):
    number: int
    url: str
    status: str
    record: Any

    def header(self, name: str) -> str:
        return str((self.record.http_headers or self.record.rec_headers).get_header(name, ""))

    def body(self, limit: int) -> bytes:
        """Read at most one byte more than the limit."""
        content = bytes(self.record.content_stream().read(limit + 1))
        _read_to_end(self.record)
        if self.record.rec_headers.get_header("WARC-Truncated"):
            raise UnreadableError("the archive holds only a part of it")
        return content


def read_web_archive(file: InputFile) -> Iterator[Entry | BadRow]:
    """Read the pages, and then the photos that they name. Both wait in temporary files."""
    with TemporaryFile() as pages, TemporaryFile() as spool:
        photos, count = _ArchivedPhotos(spool), 0
        for found in show_progress(file.path.name, _read(file.path, photos.recipes_of), unit="pages"):
            pickle.dump(found, pages)
            count += 1
        if photos.find_targets():
            list(_read(file.path, photos.keep))
        pages.seek(0)
        for found in (pickle.load(pages) for _ in range(count)):
            if isinstance(found, BadRow):
                yield found
            else:
                yield from page_entries(
                    [found[1]], found[0], lambda recipe: tuple(map(photos.at, recipe.images))
                )


def _read(path: Path, take: Callable[[_Response], Iterable[object] | None]) -> Iterator[object]:
    """Yield what `take` makes of each response. A cut-off archive ends in a BadRow."""
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    with open_bytes(path) as stream:
        # `read` would drop what it holds at a cut. And warcio takes a cut in the headers for the end.
        number, source = 1, SimpleNamespace(read=partial(_read_some, stream), tell=stream.tell)
        records = WARCIterator(source, no_record_parse=True)
        try:
            for record in records:
                kind, url = record.rec_type, record.rec_headers.get_header("WARC-Target-URI", "")
                if not record.rec_headers.get_header("Content-Length"):
                    raise _CutOffError
                http = records.loader.load_http_headers(kind, url, record.raw_stream, record.length)
                record.http_headers = http
                if kind in ("response", "resource"):
                    yield from (
                        take(_Response(number, url, http.get_statuscode() if http else "200", record)) or ()
                    )
                _read_to_end(record)
                number += 1
        except (ArchiveLoadFailed, _CutOffError, EOFError, ValueError):
            yield BadRow(number, "the archive is cut off or damaged from here on")


def _read_some(stream: Any, size: int) -> bytes:
    try:
        return bytes(stream.read1(size))
    except EOFError as error:
        raise _CutOffError from error


def _read_to_end(record: Any) -> None:
    while record.raw_stream.read(2**16):
        pass
    if record.raw_stream.limit:
        raise _CutOffError


class _ArchivedPhotos:
    """Notes which photos the pages name, and keeps those in a temporary file."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._wanted: set[str] = set()
        self._redirects: dict[str, str] = {}
        self._found: dict[str, tuple[int, int] | str] = {}
        """For each photo its place in the file, or why it is not there."""

    def recipes_of(self, response: _Response) -> Iterator[tuple[int, ExtractedRecipe] | BadRow]:
        number, url, content_type = response.number, response.url, response.header("Content-Type")
        if response.status.startswith("3") and (location := response.header("Location")):
            with suppress(ValueError):
                self._redirects[unquote(url)] = unquote(urljoin(url, location))
        if response.status != "200" or (content_type and "html" not in content_type.lower()):
            return
        try:
            for recipe in extract_recipes(
                response.body(MAX_PAGE_BYTES), url, content_type=content_type or None
            ):
                if isinstance(recipe, NoRecipeError):
                    yield BadRow(number, recipe.cause, recipe.url or None)
                else:
                    self._wanted.update(recipe.images)
                    yield number, recipe
        except UnreadableError as error:
            yield BadRow(number, str(error), url)
        except NoRecipeError as error:
            # An archive is full of listings and articles. Only a portal's recipe page must have a recipe.
            if (portal := portal_of(url)) and portal.recipe_id(url):
                yield BadRow(number, error.cause, url)

    def find_targets(self) -> bool:
        self._wanted = set(map(self._target, self._wanted))
        return bool(self._wanted)

    def keep(self, response: _Response) -> None:
        if response.status != "200" or (url := unquote(response.url)) not in self._wanted:
            return
        try:
            if objections([("X-Robots-Tag", response.header("X-Robots-Tag"))]):
                raise UnreadableError("its X-Robots-Tag forbids use for AI")
            if len(content := response.body(MAX_PHOTO_BYTES)) > MAX_PHOTO_BYTES:
                raise UnreadableError(TOO_LARGE)
            self._found[url] = (self._spool.tell(), self._spool.write(content))
        except UnreadableError as error:
            self._found.setdefault(url, str(error))

    def at(self, url: str) -> ImportedPhoto:
        return ImportedPhoto(url, partial(self._load, url))

    def _target(self, url: str) -> str:
        url = unquote(url)
        for _ in range(_MAX_REDIRECTS):
            url = self._redirects.get(url, url)
        return url

    def _load(self, url: str) -> bytes:
        if isinstance(found := self._found.get(self._target(url), "not in the archive"), str):
            raise UnreadableError(found)
        self._spool.seek(found[0])
        return self._spool.read(found[1])
