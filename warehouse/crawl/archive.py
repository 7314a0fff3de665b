"""Keeps crawled pages as WARC files, so that an improved extractor needs no new crawl."""

import gzip
import hashlib
import io
import mmap
import os
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import atomic_file
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch, crawl_folder
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.leftovers import UNFINISHED

ARCHIVE_FORMAT = 1
ARCHIVE_GLOB = "[0-9]" * 6 + ".warc.gz"
BYTES_PER_FILE = 1_000_000_000
# The body is stored unpacked, so the headers about its transfer no longer hold.
DROPPED_HEADERS = {"content-length", "content-encoding", "transfer-encoding", "set-cookie"}
# Each record's gzip header has a comment, in which a page's copies can be found without unpacking any.
MEMBER_START = b"\x1f\x8b\x08\x10\0\0\0\0\x04\xffrezeptwerk "
TAG_LENGTH = 32


class ErasedPageError(RezeptwerkError):
    """A `forget` has blanked the record, and was killed before it deleted the status row."""


@dataclass(frozen=True)
class ArchivedPage:
    """A response with status 200."""

    url: str
    headers: list[tuple[str, str]]
    body: bytes

    @property
    def content_type(self) -> str | None:
        return next((value for name, value in self.headers if name.lower() == "content-type"), None)


class PageArchive:
    """Appends pages to a portal's WARC files.

    Hold the lock of the portal's state, and commit the state after each `write`.
    """

    def __init__(self, home: Home, source: str, state: CrawlState) -> None:
        self._home, self._source = home, source
        self._folder = self._path(1).parent
        self._folder.mkdir(exist_ok=True)
        self._number = max((int(path.name[:6]) for path in self._folder.glob(ARCHIVE_GLOB)), default=1)
        ends = state.database.execute(
            "SELECT max(warc_end) FROM fetches WHERE warc_file = ?", (self._number,)
        )
        end, path = ends.fetchone()[0], self._path(self._number)
        size = path.stat().st_size if path.exists() else 0
        if size >= (end or size + 1):
            # A kill can leave a torn record at the end, at which other readers would stop.
            os.truncate(path, end)
        elif size or end:
            # The file and the state disagree, after a power cut or a restore. Leave the file as it is.
            self._number += 1

    def write(self, fetch: Fetch, page: ArchivedPage) -> None:
        """Append the page, and note its place in the status row."""
        lines = [f"{name}: {value}" for name, value in page.headers if name.lower() not in DROPPED_HEADERS]
        response = _head("HTTP/1.1 200 OK", [*lines, f"Content-Length: {len(page.body)}"]) + page.body
        target = [f"WARC-Target-URI: {page.url}", "Content-Type: application/http; msgtype=response"]
        with self._path(self._number).open("ab") as file:
            if not file.tell():
                about = f"software: Rezeptwerk\r\nrezeptwerk-format: {ARCHIVE_FORMAT}\r\n".encode()
                file.write(_member(_record("warcinfo", ["Content-Type: application/warc-fields"], about)))
            fetch.warc_file, fetch.warc_offset = self._number, file.tell()
            file.write(_member(_record("response", target, response), _tag(fetch.key)))
            fetch.warc_end = file.tell()
        if fetch.warc_end >= BYTES_PER_FILE:
            self._number += 1

    def erase(self, keys: Iterable[str]) -> None:
        """Replace all copies of these pages by empty records of their size, so that no other one moves."""
        tags = set(map(_tag, keys))
        for leftover in self._folder.glob(".*.tmp"):
            if UNFINISHED.fullmatch(leftover.name):
                leftover.unlink()
        for path in self._folder.glob(ARCHIVE_GLOB):
            if spans := [(start, end) for tag, start, end in _members(path) if tag in tags]:
                with atomic_file(path) as scratch, shutil.copyfile(path, scratch).open("r+b") as file:
                    for start, end in spans:
                        file.seek(start)
                        file.write(_blank(end - start))

    def _path(self, number: int) -> Path:
        return archive_file(self._home, self._source, number)


def archive_file(home: Home, source: str, number: int) -> Path:
    return crawl_folder(home, source) / "pages" / f"{number:06}.warc.gz"


def read_copy(home: Home, source: str, fetch: Fetch) -> ArchivedPage:
    if fetch.warc_file is None or fetch.warc_offset is None or fetch.warc_end is None:
        raise RezeptwerkError(f"No copy of {fetch.url} is kept.")
    path = archive_file(home, source, fetch.warc_file)
    try:
        with path.open("rb") as file:
            file.seek(fetch.warc_offset)
            # Unlike warcio, gzip checks the record's CRC.
            content = gzip.decompress(file.read(fetch.warc_end - fetch.warc_offset))
        record = next(ArchiveIterator(io.BytesIO(content)))
    except (OSError, EOFError, StopIteration, zlib.error, ArchiveLoadFailed) as error:
        raise RezeptwerkError(f"The copy of {fetch.url} in {path} is missing or damaged.") from error
    if record.rec_type != "response":
        raise ErasedPageError(f"The copy of {fetch.url} in {path} has been erased by `forget`.")
    url = record.rec_headers.get_header("WARC-Target-URI")
    return ArchivedPage(url, record.http_headers.headers, record.raw_stream.read())


def _record(kind: str, fields: list[str], block: bytes) -> bytes:
    identity = [
        f"WARC-Type: {kind}",
        f"WARC-Record-ID: <{uuid.uuid4().urn}>",
        f"WARC-Date: {datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
    ]
    head = _head("WARC/1.0", [*identity, *fields, f"Content-Length: {len(block)}"])
    return b"".join((head, block, b"\r\n\r\n"))


def _member(record: bytes, comment: bytes = b"") -> bytes:
    """Compress a record as a gzip member, several times faster than warcio's fixed level 9."""
    after_header = gzip.compress(record, compresslevel=1, mtime=0)[10:]
    return b"".join((MEMBER_START, comment, b"\0", after_header))


def _members(path: Path) -> Iterator[tuple[bytes, int, int]]:
    """Yield the tag, start and end of each record, also after a damaged one."""
    if not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.find(MEMBER_START)
        while start >= 0:
            comment = start + len(MEMBER_START)
            end = content.find(MEMBER_START, comment)
            yield content[comment : comment + TAG_LENGTH], start, end if end >= 0 else len(content)
            start = end


def _blank(size: int) -> bytes:
    record = _record("metadata", [], b"")
    # Only a torn record is smaller than an empty one.
    return _member(record, b"-" * (size - len(_member(record))))[:size]


def _tag(key: str) -> bytes:
    return hashlib.sha256(key.encode()).hexdigest()[:TAG_LENGTH].encode()


def _head(first_line: str, lines: Iterable[str]) -> bytes:
    return "\r\n".join([first_line, *lines, "", ""]).encode("latin-1", "replace")
