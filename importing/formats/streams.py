"""A file's bytes and text, gzipped or not, up to the point where it breaks off."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rezeptwerk.crawlers.extraction.decoding import with_sharp_s
from rezeptwerk.importing.formats.encodings import Encoding
from rezeptwerk.importing.formats.rows import MAX_ROW_CHARS, MAX_WHOLE_FILE, BadRow, UnreadableError

GZIP_MAGIC = b"\x1f\x8b"
_CHUNK = 2**20


class BreaksOffError(Exception):
    """All before this point has been delivered."""

    def __init__(self, line: int | None, cause: str, rest: str | None = None) -> None:
        self.row = BadRow(line, cause, rest or None)


class Unpacked(io.RawIOBase):
    """Ends early instead of raising, because buffered readers drop what they hold on an error."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self.damage: str | None = None
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return 0 if self.damage else self._stream.readinto1(buffer)
        except EOFError:
            self.damage = "the gzip data is cut off here"
        except (zlib.error, gzip.BadGzipFile) as error:
            self.damage = f"the gzip data is damaged, and ends here ({error})"
        return 0


@contextmanager
def open_bytes(path: Path) -> Iterator["io.BufferedReader[Unpacked]"]:
    with path.open("rb") as file:
        packed = file.peek(2).startswith(GZIP_MAGIC)
        yield io.BufferedReader(Unpacked(gzip.GzipFile(fileobj=file) if packed else file))


def read_bytes(path: Path, limit: int) -> bytes:
    """All of a file, for the formats that are of no use in part."""
    content = io.BytesIO()
    with open_bytes(path) as stream:
        while chunk := stream.read(_CHUNK):
            content.write(chunk)
            if content.tell() > limit:
                raise UnreadableError(f"it unpacks to more than {limit // 2**20:,} MiB")
        if stream.raw.damage:
            raise UnreadableError(stream.raw.damage)
    return content.getvalue()


@dataclass(frozen=True)
class TextFile:
    """Every kind of line end arrives as a line feed."""

    path: Path
    encoding: Encoding

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. Of one above the limit only the start comes, which is still above it."""
        number = 0
        with self._open() as (text, raw):
            while line := text.readline(MAX_ROW_CHARS + 1):
                number += 1
                end = line
                while len(end) > MAX_ROW_CHARS and not end.endswith("\n"):
                    end = text.readline(MAX_ROW_CHARS + 1)
                if raw.damage and not end.endswith("\n"):
                    raise BreaksOffError(number, raw.damage, line)
                # Files that were joined have a byte-order mark at each seam.
                yield number, with_sharp_s(line.lstrip("\ufeff"))
            if raw.damage:
                raise BreaksOffError(number + 1, raw.damage)

    def read(self) -> tuple[str, str | None]:
        """The whole text, and why it ends early if it does."""
        chunks: list[str] = []
        with self._open() as (text, raw):
            while chunk := text.read(_CHUNK):
                chunks.append(with_sharp_s(chunk))
                if len(chunks) * _CHUNK > MAX_WHOLE_FILE:
                    raise UnreadableError(
                        f"one JSON document may have {MAX_WHOLE_FILE:,} characters. "
                        "Convert it to JSON Lines, which has no such limit"
                    )
            return "".join(chunks), raw.damage

    @contextmanager
    def _open(self) -> Iterator[tuple[io.TextIOWrapper, Unpacked]]:
        with open_bytes(self.path) as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding.name, self.encoding.errors), stream.raw
            except UnicodeError as error:
                cause = f"the text is not {self.encoding.name}. Name another --encoding, or none"
                raise BreaksOffError(None, cause) from error
