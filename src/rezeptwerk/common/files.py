"""Atomic writes, checksums, and JSON documents that carry a format number and a checksum."""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import InputError, RezeptwerkError

# A file system commits the syncs that wait at one time together.
PARALLEL_SYNCS = 16


def scratch_path(target: Path) -> Path:
    """Return an unused hidden path beside the target, so that renaming it stays on one file system."""
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{uuid.uuid4().hex}.tmp")


@contextmanager
def atomic_file(target: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a path to write to; it replaces the target if the block succeeds."""
    scratch = scratch_path(target)
    try:
        yield scratch
        if sync:
            _sync(scratch)
        scratch.replace(target)
        if sync:
            # Else a later rename may reach the disk before this one.
            _sync(target.parent)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to fill; it becomes the target unless another process got there first."""
    scratch = scratch_path(target)
    scratch.mkdir()
    try:
        yield scratch
        settle_folder(scratch, target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def settle_folder(scratch: Path, target: Path) -> None:
    """Give a finished folder its name, unless a folder has that name already."""
    try:
        scratch.rename(target)
    except OSError:
        if not target.is_dir():
            raise


def fill_folder(scratch: Path, target: Path, index: str) -> None:
    """Move the files into a folder that is there already, the one that lists the others last."""
    for path in sorted(scratch.rglob("*"), key=lambda path: path == scratch / index):
        if path.is_file():
            (place := target / path.relative_to(scratch)).parent.mkdir(exist_ok=True)
            path.replace(place)


def sync_files(paths: Collection[Path]) -> None:
    """Flush files to the disk, with their entries in the two folders above them."""
    folders = {folder for path in paths for folder in path.parents[:2]}
    with ThreadPoolExecutor(PARALLEL_SYNCS) as threads:
        list(threads.map(_sync, {*paths, *folders}))


def _sync(path: Path) -> None:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Some network file systems cannot sync a folder, and a folder may be writable but not readable.
        if not path.is_dir() or error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EACCES):
            raise


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def json_sha256(value: object) -> str:
    """Return a checksum of a JSON value, which does not depend on the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def write_document(path: Path, content: Mapping[str, Any], *, format_version: int) -> None:
    """Write a JSON document atomically, with its `format` and with a checksum of itself, the `seal`."""
    with atomic_file(path) as scratch:
        scratch.write_bytes(_sealed({"format": format_version, **content}))


def is_intact(path: Path) -> bool:
    """Tell whether a document has exactly the bytes that `write_document` gave it."""
    written = path.read_bytes()
    try:
        content = json.loads(written)
        del content["seal"]
    except (ValueError, KeyError, TypeError):
        return False
    return _sealed(content) == written


def read_document(path: Path, *, format_version: int) -> dict[str, Any]:
    """Read what `write_document` wrote, refusing a format newer than the given one."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = content["format"] > format_version
    except (ValueError, KeyError, TypeError) as error:
        raise RezeptwerkError(f"{path} is damaged ({error}). Restore it from a backup.") from error
    if is_newer:
        raise InputError(
            f"{path} has format {content['format']}, and this Rezeptwerk reads up to format "
            f"{format_version}. Upgrade Rezeptwerk."
        )
    content.pop("seal", None)
    return content


def _sealed(content: Mapping[str, Any]) -> bytes:
    """Return the document's bytes, which end in a checksum of the rest."""
    # Through JSON once, so that the seal is that of what a reader will get.
    content = json.loads(_document_bytes(content))
    return _document_bytes({**content, "seal": hashlib.sha256(_document_bytes(content)).hexdigest()})


def _document_bytes(content: Mapping[str, Any]) -> bytes:
    # A file name that is not UTF-8 arrives with lone surrogates; escaped, they are valid JSON.
    return (json.dumps(content, ensure_ascii=False, indent=2) + "\n").encode(errors="backslashreplace")
