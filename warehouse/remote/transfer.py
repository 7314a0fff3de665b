"""Moves the files that the other side lacks, several at a time, and checks each against its checksum."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import atomic_file, file_sha256
from rezeptwerk.common.messages import counted
from rezeptwerk.common.progress import show_progress
from rezeptwerk.warehouse.remote.documents import Blob
from rezeptwerk.warehouse.remote.layout import Remote
from rezeptwerk.warehouse.remote.object_store import MissingFileError

PARALLEL_FILES = 4

log = logging.getLogger(__name__)


class BlobSource(Protocol):
    url: str

    def download(self, blob: Blob, target: Path) -> None: ...

    def damage(self, blob: Blob) -> str:
        """Return the message for a blob that is missing or damaged."""


def upload_missing(remote: Remote, paths: Mapping[Blob, Path]) -> None:
    def upload(path: Path, blob: Blob) -> None:
        if not has_content(path, blob):
            raise RezeptwerkError(f"{path} is missing or damaged. Run `rezeptwerk verify`.")
        remote.store.upload(path, remote.object_key(blob.sha256))

    _transfer("Uploading", upload, {paths[blob]: blob for blob in remote.missing(paths)})


def download_missing(source: BlobSource, blobs: Mapping[Path, Blob]) -> None:
    """Download each blob to its path, unless the file there already has its checksum."""

    def download(path: Path, blob: Blob) -> None:
        with atomic_file(path) as scratch:
            try:
                source.download(blob, scratch)
            except MissingFileError as error:
                raise RezeptwerkError(source.damage(blob)) from error
            if not has_content(scratch, blob):
                raise RezeptwerkError(source.damage(blob))

    paths = show_progress("Checking what is here", blobs, unit="files")
    _transfer("Downloading", download, {p: blobs[p] for p in paths if not has_content(p, blobs[p])})


def has_content(path: Path, blob: Blob) -> bool:
    return path.is_file() and file_sha256(path) == blob.sha256


def _transfer(label: str, move: Callable[[Path, Blob], None], blobs: Mapping[Path, Blob]) -> None:
    if not blobs:
        return
    size = sum(blob.size for blob in blobs.values())
    log.info("%s %s, %.1f MB", label, counted(len(blobs), "file"), size / 1e6)
    with ThreadPoolExecutor(PARALLEL_FILES) as pool, show_progress(label, total=size, unit="bytes") as bar:
        for _, blob in zip(pool.map(move, blobs, blobs.values()), blobs.values(), strict=True):
            bar.update(blob.size)
