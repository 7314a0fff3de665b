"""The folder that an export goes to. Its files show only once all are written, and replace nothing."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import file_sha256, is_intact, read_document, write_document
from rezeptwerk.warehouse.storage.leftovers import finished_files

EXPORT_FORMAT = 1
INDEX = "export.json"
# Inside the folder, since that may be a mount point or the working directory, which cannot be renamed.
STAGING = ".rezeptwerk-unfinished"


@dataclass(frozen=True)
class Destination:
    folder: Path
    version: str
    kind: str
    where: str | None

    @classmethod
    @contextmanager
    def claim(cls, folder: Path, version: str, kind: str, where: str | None) -> Iterator["Destination"]:
        """Wait for any other export into the folder, and clear away what a killed one left."""
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. An export needs a new or empty folder.")
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            destination = cls(folder, version, kind, where)
            destination._clear_unfinished()
            yield destination
        except BaseException:
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
            raise
        finally:
            os.close(descriptor)

    def is_done(self) -> bool:
        """Tell whether the folder holds this export. If not, it must have only hidden files."""
        if all(path.name.startswith(".") or path.name == "lost+found" for path in self.folder.iterdir()):
            return False
        index = _read_index(self.folder)
        if all(index.get(key) == value for key, value in self._identity.items()) and all(
            (self.folder / name).is_file() and file_sha256(self.folder / name) == sha256
            for name, sha256 in index["checksums"].items()
        ):
            return True
        held = "another or a changed export" if index else "other files"
        raise InputError(f"{self.folder} holds {held}. Choose a new or empty folder.")

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Yield a folder to fill. If the block succeeds its entries move into place, the index last."""
        staging = self.folder / STAGING
        staging.mkdir()
        try:
            yield staging
            entries = sorted(path.name for path in staging.iterdir())
            # Recipe1M's million photos would swamp the index.
            files = [file for name in entries if name != "images" for file in _files(staging / name)]
            checksums = {file.relative_to(staging).as_posix(): file_sha256(file) for file in files}
            index = {**self._identity, "entries": entries, "checksums": checksums}
            write_document(staging / INDEX, index, format_version=EXPORT_FORMAT)
            for name in [*entries, INDEX]:
                (staging / name).rename(self.folder / name)
        finally:
            self._clear_unfinished()

    @property
    def _identity(self) -> dict[str, str | None]:
        return {"version": self.version, "kind": self.kind, "where": self.where}

    def _clear_unfinished(self) -> None:
        staging = self.folder / STAGING
        if not staging.is_dir():
            return
        # With the index still here, some entries may have moved already.
        entries = _read_index(staging).get("entries", [])
        for path in list(self.folder.iterdir()):
            if path.name in entries and not (staging / path.name).exists():
                path.rename(staging / path.name)
        shutil.rmtree(staging)


def _files(path: Path) -> list[Path]:
    return list(finished_files(path)) if path.is_dir() else [path]


def _read_index(folder: Path) -> dict[str, Any]:
    path = folder / INDEX
    return read_document(path, format_version=EXPORT_FORMAT) if path.is_file() and is_intact(path) else {}
