"""ZIP and tar archives. Each is unpacked whole into a temporary folder, within limits, or refused whole."""

import zipfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from backports.zstd import tarfile

from rezeptwerk.importing import streams
from rezeptwerk.importing.files import MAX_FOLDER_DEPTH, InputFile, find_files
from rezeptwerk.importing.rows import UnreadableError

MAX_FILES = 100_000
# zipfile raises a RuntimeError for a password, and for a method of compression that it lacks.
DAMAGE = (ValueError, KeyError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, *streams.DAMAGE)
_UTF8_NAME = 0x800


@dataclass
class Allowance:
    """What an archive may still unpack to, together with the archives inside it."""

    bytes: int
    files: int

    def take(self, name: str, size: int) -> None:
        self.bytes -= size
        self.files -= 1
        if self.bytes < 0:
            raise UnreadableError(streams.TOO_LARGE)
        if self.files < 0:
            raise UnreadableError(f"it holds more than {MAX_FILES:,} files. Unpack it, and import the folder")
        if name.count("/") >= MAX_FOLDER_DEPTH:
            raise UnreadableError(f"it has more than {MAX_FOLDER_DEPTH} levels of folders")


def members_of(archive: InputFile) -> Iterator[InputFile]:
    if archive.archive and archive.archive.archive and archive.archive.archive.archive:
        raise UnreadableError("it lies within 3 other archives. Unpack those first")
    allowance = archive.allowance or Allowance(streams.allowed_bytes(archive.path), MAX_FILES)
    extract = _extract_tar if archive.head.startswith(b"ustar", 257) else _extract_zip
    with TemporaryDirectory(prefix="rezeptwerk-import-") as folder:
        try:
            extract(archive.path, Path(folder), allowance)
        except DAMAGE as error:
            cause = "needs a password" if "password" in str(error) else f"is cut off or damaged ({error})"
            raise UnreadableError(f"the archive {cause}") from error
        for path, _ in find_files([Path(folder)]):
            yield InputFile(path, archive.options, Path(folder), archive, allowance)


def _extract_zip(path: Path, folder: Path, allowance: Allowance) -> None:
    with zipfile.ZipFile(path) as archive:
        names = set()
        for number, member in enumerate(archive.infolist(), 1):
            # macOS writes UTF-8 without saying so, Windows backslashes, and Paprika one name twice.
            with suppress(UnicodeError):
                if not member.flag_bits & _UTF8_NAME:
                    member.filename = member.filename.encode("cp437").decode()
            parent, slash, name = member.filename.replace("\\", "/").rpartition("/")
            name = f"({number}) {name}" if name and parent + slash + name in names else name
            names.add(parent + slash + name)
            member.filename = parent + slash + name
            # zipfile never reads more than a member's stated size, and never writes outside the folder.
            allowance.take(member.filename, member.file_size)
        archive.extractall(folder, [member for member in archive.infolist() if member.filename])


def _extract_tar(path: Path, folder: Path, allowance: Allowance) -> None:
    def admit(member: tarfile.TarInfo, target: str) -> tarfile.TarInfo | None:
        allowance.take(member.name, member.size)
        try:
            return tarfile.data_filter(member, target)
        except (tarfile.SpecialFileError, tarfile.AbsoluteLinkError, tarfile.LinkOutsideDestinationError):
            return None

    # tarfile stops before the checksum of the compression.
    deque(streams.byte_chunks(path), maxlen=0)
    with streams.open_bytes(path) as stream, tarfile.TarFile(fileobj=cast(Any, _SmallReads(stream))) as tar:
        tar.extractall(folder, filter=admit)
        # tarfile takes a cut or a broken header between two members for the end, which is two empty blocks.
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it has no end mark")


class _SmallReads:
    """Keeps tarfile from reading a header of any length into memory."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.seek, self.tell = stream, stream.seek, stream.tell

    def read(self, size: int) -> bytes:
        if size > streams.CHUNK:
            raise tarfile.ReadError("a header is longer than 1 MiB")
        return bytes(self._stream.read(size))
