"""The files that the given paths stand for."""

import logging
import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import is_intact
from rezeptwerk.importing.apps import APPS
from rezeptwerk.importing.fields.photos import PhotoFolder
from rezeptwerk.importing.layouts import Options
from rezeptwerk.importing.rows import MAX_ROW_CHARS
from rezeptwerk.importing.streams import COMPRESSED_SUFFIXES, Text, open_bytes, open_text, wide_encoding
from rezeptwerk.warehouse.export.destination import INDEX
from rezeptwerk.warehouse.home import Home

log = logging.getLogger(__name__)

MAX_FOLDER_DEPTH = 100
_HEAD_BYTES = 2**12


@dataclass
class InputFile:
    """A file on the disk, a member of an archive, or a sheet of a workbook."""

    path: Path
    options: Options
    folder: Path | None = None
    """The imported folder that it was found in, or the one that its archive was unpacked into."""
    archive: "InputFile | None" = None
    allowance: Any = None  # What its outermost archive may still unpack to.
    sheet: Any = None  # Its `workbooks.Sheet`.
    place_name: str = "line"
    notes: list[str] = field(default_factory=list)
    """How its format read it, for the summary."""

    def __str__(self) -> str:
        return self._named(f"{self.archive}/{self._within}" if self.archive else str(self.path))

    def describe(self, line: int | None, cause: str) -> str:
        return f"{self}, {self.place_name} {line}: {cause}." if line else f"{self}: {cause}."

    @cached_property
    def portable_name(self) -> str:
        """Its name within the imported folder."""
        return self._named(f"{self.archive.portable_name}/{self._within}" if self.archive else self._within)

    @cached_property
    def stem(self) -> str:
        """Its name without suffixes. That is the same in every locale, and on macOS, which splits accents."""
        stem = os.fsencode(self._unpacked.stem).decode(errors="replace")
        suffix = f"-{self.sheet.name}" if self.sheet and self.sheet.number else ""
        return unicodedata.normalize("NFC", stem + suffix)

    @property
    def suffix(self) -> str:
        """Its suffix in lower case, and without that of a compression."""
        return self._unpacked.suffix.lower()

    @cached_property
    def head(self) -> bytes:
        """Its first bytes, decompressed."""
        with open_bytes(self.path) as stream:
            return bytes(stream.read1(_HEAD_BYTES))

    @cached_property
    def text(self) -> Text:
        text = open_text(self.path, self.head, self.options.encoding)
        self.notes += [f"in {text.encoding}"] * (text.encoding != "utf-8")
        if text.doubt:
            log.warning("%s", self.describe(None, text.doubt))
        return text

    @cached_property
    def head_text(self) -> str:
        """The first million characters of a text file. It is empty for any other file."""
        if b"\0" in self.head[:32] and not (self.options.encoding or wide_encoding(self.head)):
            return ""
        return next(self.text.chunks(), "").lstrip("\ufeff")

    @cached_property
    def photos(self) -> PhotoFolder:
        return PhotoFolder(self.path.parent, (self.folder or self.path.parent, *self.options.photo_folders))

    @property
    def _unpacked(self) -> Path:
        return self.path.with_suffix("") if self.path.suffix.lower() in COMPRESSED_SUFFIXES else self.path

    @property
    def _within(self) -> str:
        return self.path.relative_to(self.folder or self.path.parent).as_posix()

    def _named(self, file: str) -> str:
        return f"{file}, sheet {self.sheet.name}" if self.sheet else file


def find_files(paths: Sequence[Path]) -> list[tuple[Path, Path | None]]:
    """List each file once, with the given folder that holds it. A folder's files are sorted by name."""
    files: dict[str, tuple[Path, Path | None]] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Give a file or a folder with recipes.")
        if not path.is_dir() and not path.is_file():
            raise InputError(f"{path} is a pipe or a device. Save the data to a file, and import that.")
        folder = path if path.is_dir() else None
        for file in _files_in(path) if folder else [path]:
            known, known_folder = files.setdefault(key := os.path.realpath(file), (file, folder))
            # Whatever the order of the paths, photos may lie anywhere in the widest of them.
            if folder and known_folder != folder and _depth(folder) < _depth(known_folder or known):
                files[key] = (file, folder)
    # An app's list of photos is read with the recipes beside it.
    lists = {app.photo_list for app in APPS}
    beside = {file.parent for file, _ in files.values() if file.name not in lists}
    return [found for found in files.values() if found[0].name not in lists or found[0].parent not in beside]


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        if len(Path(parent).parts) - len(folder.parts) > MAX_FOLDER_DEPTH:
            raise InputError(f"{folder} has more than {MAX_FOLDER_DEPTH} levels of folders.")
        visible = filter(_is_visible, folders)
        folders[:] = sorted(name for name in visible if not Home(Path(parent, name)).exists)
        # The index of one of our exports is refused for all of it. Other programs use its name too.
        with suppress(OSError, RecursionError):
            if (index := Path(parent, INDEX)).stat().st_size < MAX_ROW_CHARS and is_intact(index):
                folders[:], names = [], [INDEX]
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(filter(_is_visible, names))))


def _depth(path: Path) -> int:
    return len(path.resolve().parts)


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX")) and name.lower() not in ("readme.md", "thumbs.db")


def _refuse(error: OSError) -> None:
    raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}.")
