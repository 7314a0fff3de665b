"""The files that the given paths stand for: those in folders, an archive's members, a workbook's sheets."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import is_intact
from rezeptwerk.common.progress import show_progress
from rezeptwerk.importing import archives
from rezeptwerk.importing.apps import APPS
from rezeptwerk.importing.fields import photos
from rezeptwerk.importing.formats import refused, registry, workbooks
from rezeptwerk.importing.formats.rows import MAX_ROW_CHARS, UnreadableError
from rezeptwerk.importing.formats.streams import open_bytes
from rezeptwerk.warehouse.export.destination import INDEX
from rezeptwerk.warehouse.home import Home

# These are as often notes as data, so one without recipes is not worth a word.
_PLAIN = ("", ".txt")
_SIGNATURE_BYTES = 512


@dataclass(frozen=True)
class InputFile:
    path: Path
    folder: Path | None = None
    """The imported folder that it was found in, or the one that its archive was unpacked into."""
    photo_folders: tuple[Path, ...] = ()
    """Further folders from which it may take photos."""
    archive: "InputFile | None" = None
    sheet: str | None = None
    sheet_number: int = 0
    fault: str | None = None
    """What went wrong in opening this archive or workbook."""

    def __str__(self) -> str:
        return self._named(f"{self.archive}/{self._within}" if self.archive else str(self.path))

    @property
    def portable_name(self) -> str:
        return self._named(f"{self.archive.portable_name}/{self._within}" if self.archive else self._within)

    @property
    def stem(self) -> str:
        """The same in every locale, and on macOS, which stores accents apart."""
        stem = os.fsencode(self._unpacked.stem).decode(errors="replace")
        return unicodedata.normalize("NFC", f"{stem}-{self.sheet}" if self.sheet_number else stem)

    @property
    def suffix(self) -> str:
        return self._unpacked.suffix.lower()

    @property
    def is_part_of_page(self) -> bool:
        return self.path.parent.name.endswith(("_files", "-Dateien"))

    @property
    def may_be_unrelated(self) -> bool:
        return self.folder is not None and (self.suffix in _PLAIN or self.is_part_of_page)

    @property
    def _unpacked(self) -> Path:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    @property
    def _within(self) -> str:
        return self.path.relative_to(self.folder or self.path.parent).as_posix()

    def _named(self, file: str) -> str:
        return file if self.sheet is None else f"{file}, sheet {self.sheet}"


class Inputs:
    """In the order of the paths, a folder's sorted by name, and each file once."""

    def __init__(self, paths: Sequence[Path], photo_folders: Sequence[Path], scratch: Path) -> None:
        self._scratch = scratch
        self.passed_over = Counter[str]()
        """The suffixes of the files that are of no known format, and no photos."""
        found = show_progress("Opening", self._given(paths), unit="files")
        opened = (each for file in found for each in self._opened(file, None, 0))
        self.files = _without_photo_lists(
            [replace(file, photo_folders=tuple(photo_folders)) for file in opened]
        )

    def _given(self, paths: Sequence[Path]) -> list[InputFile]:
        files: dict[str, InputFile] = {}
        for path in paths:
            if not path.exists():
                raise InputError(f"{path} does not exist. Give a file or a folder with recipes.")
            if not path.is_dir() and not path.is_file():
                raise InputError(f"{path} is a pipe or a device. Save the data to a file, and import that.")
            for file in self._files_in(path) if path.is_dir() else [InputFile(path)]:
                known = files.setdefault(key := os.path.realpath(file.path), file)
                # Whatever the order of the paths, photos may lie anywhere in the widest of them.
                if file.folder and _depth(file.folder) < _depth(known.folder or known.path):
                    files[key] = file
        return list(files.values())

    def _files_in(self, folder: Path) -> Iterator[InputFile]:
        suffixes = {*_PLAIN, *archives.SUFFIXES, *refused.SUFFIXES}
        suffixes.update(*(each.suffixes for each in registry.FORMATS))
        for parent, folders, names in os.walk(folder, onerror=_refuse):
            folders[:] = sorted(
                name for name in folders if _is_visible(name) and not Home(Path(parent, name)).exists
            )
            if INDEX in names and _is_own_index(Path(parent, INDEX)):
                # The index is refused for the whole export.
                folders[:], names = [], [INDEX]
            for name in sorted(filter(_is_visible, names)):
                file = InputFile(Path(parent, name), folder)
                if file.suffix in suffixes and file.path.is_file():
                    yield file
                elif file.suffix not in (*suffixes, *photos.SUFFIXES) and not file.is_part_of_page:
                    self.passed_over[file.suffix] += 1

    def _opened(self, file: InputFile, allowance: archives.Allowance | None, nesting: int) -> list[InputFile]:
        try:
            with open_bytes(file.path) as stream:
                head = stream.read(_SIGNATURE_BYTES)
            if workbooks.is_workbook(file.path, head):
                sheets = workbooks.sheet_names(file.path, str(file))
                return [replace(file, sheet=name, sheet_number=number) for number, name in enumerate(sheets)]
            if archives.is_archive(file.path, head):
                return self._members(file, head, allowance or archives.Allowance.of(file.path), nesting)
        except UnreadableError as error:
            return [replace(file, fault=str(error))]
        except OSError as error:
            return [replace(file, fault=f"it cannot be read: {error.strerror or error}")]
        return [file]

    def _members(
        self, archive: InputFile, head: bytes, allowance: archives.Allowance, nesting: int
    ) -> list[InputFile]:
        if nesting >= archives.MAX_NESTING:
            raise UnreadableError(f"it lies within {archives.MAX_NESTING} other archives. Unpack those first")
        folder = Path(mkdtemp(dir=self._scratch))
        faults = [
            replace(archive, fault=fault) for fault in archives.unpack(archive.path, head, folder, allowance)
        ]
        members = (replace(member, archive=archive) for member in self._files_in(folder))
        return [
            *(each for member in members for each in self._opened(member, allowance, nesting + 1)),
            *faults,
        ]


def _without_photo_lists(files: list[InputFile]) -> list[InputFile]:
    """Such a list is read with the recipes beside it."""
    names = {app.photo_list for app in APPS}
    folders = {file.path.parent for file in files if file.path.name not in names}
    return [file for file in files if file.path.name not in names or file.path.parent not in folders]


def _is_own_index(path: Path) -> bool:
    """Other programs call their files `export.json` too."""
    with suppress(OSError, RecursionError):
        return path.stat().st_size < MAX_ROW_CHARS and is_intact(path)
    return False


def _depth(path: Path) -> int:
    return len(path.resolve().parts)


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX")) and name.lower() not in ("readme.md", "thumbs.db")


def _refuse(error: OSError) -> None:
    raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}.")
