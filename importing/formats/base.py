"""What a format is, and what its two functions are given."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rezeptwerk.importing.fields.columns import Columns
from rezeptwerk.importing.fields.photos import PhotoFolder
from rezeptwerk.importing.formats.encodings import encoding_of
from rezeptwerk.importing.formats.rows import BadRow, Entry, Row, UnreadableError
from rezeptwerk.importing.formats.streams import TextFile

HEAD_BYTES = 2**20
_NOT_TEXT = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "it is a gzipped workbook or ZIP archive. Unpack it first",
    (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "it is not packed with gzip. Unpack it first",
    (b"7z\xbc\xaf", b"Rar!\x1a"): "it is a 7-Zip or RAR archive. Unpack it, and import the folder",
    (b"SQLite format 3",): "it is an SQLite database, which is not read. Save its recipes as CSV or JSON, "
    "as `sqlite3 -json FILE 'SELECT …'` does",
}


@dataclass(frozen=True)
class ProbedFile:
    path: Path
    name: str
    """For messages. The path of an archive's member is a temporary one."""
    suffix: str
    """In lower case, and without `.gz`."""
    head: bytes
    """Its first HEAD_BYTES, unpacked."""
    columns: Columns
    photos: PhotoFolder
    chosen_encoding: str | None
    sheet: str | None = None

    @cached_property
    def text(self) -> TextFile:
        """Raises UnreadableError, with advice, for what is known not to be text."""
        for signatures, advice in _NOT_TEXT.items():
            if self.head.startswith(signatures):
                raise UnreadableError(advice)
        return TextFile(self.path, encoding_of(self.head, self.chosen_encoding))

    @cached_property
    def head_text(self) -> str:
        return re.sub(r"\r\n?", "\n", self.head.decode(self.text.encoding.name, "replace")).lstrip("\ufeff")


@dataclass(frozen=True)
class FileFormat:
    name: str
    """For messages and the help."""
    suffixes: tuple[str, ...]
    """Which files of a folder are looked at. They do not decide the format, as they are often wrong."""
    recognizes: Callable[[ProbedFile], bool]
    read: Callable[[ProbedFile], Iterable[Row | Entry | BadRow]]
