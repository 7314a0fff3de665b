"""Saved pages: one to a file, many in a web archive (WARC), or the HTML that an app exports."""

import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any
from urllib.parse import unquote, urljoin

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from rezeptwerk.common.progress import show_progress
from rezeptwerk.crawlers.extraction.decoding import decode_page
from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipes
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.extraction.shown.layout import lines_of
from rezeptwerk.crawlers.politeness.reservations import objections
from rezeptwerk.crawlers.portals.registry import portal_of
from rezeptwerk.importing.apps import APPS
from rezeptwerk.importing.fields import checks, photos
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.rows import BadRow, Entry, ImportedPhoto, Reason, Row, UnreadableError
from rezeptwerk.importing.streams import byte_chunks, open_bytes
from rezeptwerk.schemas.settings.crawl import MAX_PAGE_BYTES

_SAVED_FROM = re.compile(rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(http\S+)")
_MAX_REDIRECTS = 10


def read_page(file: InputFile) -> Iterator[Row | Entry | BadRow]:
    body = b"".join(byte_chunks(file.path, MAX_PAGE_BYTES))
    if file.options.encoding:
        body = "".join(file.text.chunks()).encode("utf-8-sig", errors="replace")
    root = Document(decode_page(body, None), "").root
    for app in APPS:
        if elements := app.element and root.xpath(app.element):
            file.notes.append(f"an export of {app.name}")
            for each in elements:
                values = {name: _texts(name, each.xpath(path)) for name, path in app.fields.items()}
                yield Row(each.sourceline or 1, values)
            return
    saved_from = _SAVED_FROM.search(body[:4096].replace(b"\0", b""))
    try:
        recipes = extract_recipes(body, saved_from[1].decode(errors="replace") if saved_from else "")
    except NoRecipeError as error:
        raise UnreadableError(error.cause, Reason.NO_RECIPES) from error
    stem = Path(file.path.name.removesuffix(".gz")).stem
    photos_of = partial(file.photos.saved_photos, folders=[f"{stem}_files", f"{stem}-Dateien"])
    for recipe in recipes:
        yield _entry(recipe, None, photos_of)


def _texts(field: str, found: list[Any]) -> object:
    """Give the lines that an app's elements show. In a list, headings are marked as such."""
    is_list, texts = field in ("ingredients", "instructions", "images", "categories"), []
    for item in found:
        texts += [str(item)] if isinstance(item, str) else []
        for line in () if isinstance(item, str) else lines_of(item):
            is_heading = line.heading or line.bold or "header" in item.get("class", "")
            texts.append(f"[{line.text}]" if is_list and is_heading and len(line.text) <= 60 else line.text)
    return texts if is_list else " ".join(texts)


def _entry(recipe: ExtractedRecipe | NoRecipeError, line: int | None, photos_of: Callable[..., Any]) -> Any:
    if isinstance(recipe, NoRecipeError):
        return BadRow(line, recipe.cause, recipe.url or None)
    return checks.checked(Entry(line, dict(vars(recipe.to_raw("", None, ()))), photos_of(recipe)))


def read_web_archive(file: InputFile) -> Iterator[Entry | BadRow]:
    """Read the archive once. Its recipes and its photos wait in temporary files until it has ended."""
    with TemporaryFile() as entries, TemporaryFile() as spool:
        archive, count = _WebArchive(spool), 0
        for item in show_progress(file.path.name, archive.read(file.path), unit="pages"):
            pickle.dump(item, entries)
            count += 1
        entries.seek(0)
        for item in (pickle.load(entries) for _ in range(count)):
            if isinstance(item, Entry):
                urls = map(str, item.photos)
                item.photos = tuple(ImportedPhoto(url, partial(archive.photo, url)) for url in urls)
            yield item


class _WebArchive:
    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._redirects: dict[str, str] = {}
        self._photos: dict[str, tuple[int, int] | str] = {}
        """For each photo its place in the spool, or why it is not there."""

    def read(self, path: Path) -> Iterator[Entry | BadRow]:
        """Yield the recipes, with URLs for photos. `line` counts records, and a cut ends in a BadRow."""
        with open_bytes(path) as stream:
            # `read` would drop what it holds at a cut. And warcio takes a cut in the headers for the end.
            source = SimpleNamespace(read=partial(_read_some, stream), tell=stream.tell)
            records, number = WARCIterator(source, no_record_parse=True), 1
            try:
                for record in records:
                    kind, url = record.rec_type, record.rec_headers.get_header("WARC-Target-URI", "")
                    if not record.rec_headers.get_header("Content-Length"):
                        raise ValueError("the record has no length")
                    raw = record.raw_stream
                    record.http_headers = records.loader.load_http_headers(kind, url, raw, record.length)
                    body = record.content_stream().read(photos.MAX_BYTES + 1)
                    while raw.read(2**16):
                        pass
                    if raw.limit:
                        raise ValueError("the record is shorter than its length")
                    if kind in ("response", "resource"):
                        yield from self._take(record, url, body, number)
                    number += 1
            except (ArchiveLoadFailed, EOFError, ValueError):
                yield BadRow(number, "the archive is cut off or damaged from here on")

    def _take(self, record: Any, url: str, body: bytes, number: int) -> Iterator[Entry | BadRow]:
        header = (record.http_headers or record.rec_headers).get_header
        status = record.http_headers.get_statuscode() if record.http_headers else "200"
        kind, is_part = header("Content-Type", "").lower(), record.rec_headers.get_header("WARC-Truncated")
        if status.startswith("3") and header("Location"):
            with suppress(ValueError):
                self._redirects[unquote(url)] = unquote(urljoin(url, header("Location")))
        if status != "200" or re.search("css|javascript|json|font|video", kind):
            return
        fault = "the archive holds only a part of it" if is_part else ""
        if "html" not in kind:
            if objections([("X-Robots-Tag", header("X-Robots-Tag", ""))]):
                fault = "its X-Robots-Tag forbids use for AI"
            fault = fault or photos.TOO_LARGE * (len(body) > photos.MAX_BYTES)
            self._photos[unquote(url)] = fault or (self._spool.tell(), self._spool.write(body))
        if kind and "html" not in kind:
            return
        try:
            for recipe in [] if fault else extract_recipes(body, url, content_type=kind or None):
                yield _entry(recipe, number, lambda recipe: recipe.images)
        except NoRecipeError as error:
            # An archive is full of listings and articles. Only a portal's recipe page must have a recipe.
            fault = error.cause if (portal := portal_of(url)) and portal.recipe_id(url) else ""
        if fault:
            yield BadRow(number, fault, url)

    def photo(self, url: str) -> bytes:
        url = unquote(url)
        for _ in range(_MAX_REDIRECTS):
            url = self._redirects.get(url, url)
        if isinstance(found := self._photos.get(url, "not in the archive"), str):
            raise UnreadableError(found)
        self._spool.seek(found[0])
        return self._spool.read(found[1])


def _read_some(stream: Any, size: int) -> Any:
    try:
        return stream.read1(size)
    except EOFError as error:
        raise ValueError("the compressed data is cut off") from error
