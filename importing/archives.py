"""ZIP and tar archives, unpacked into a folder within limits."""

import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from backports.zstd import ZstdError, tarfile

from rezeptwerk.importing.formats.rows import UnreadableError

SUFFIXES = (".zip", ".paprikarecipes", ".tar", ".tgz", ".bz2", ".xz", ".zst")
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
MAX_FILES = 100_000
MAX_NESTING = 3
MAX_RATIO, ALWAYS_ALLOWED_BYTES = 100, 256 * 2**20
# zipfile raises a RuntimeError for a password, and for a method of compression that it lacks.
_COMPRESSION_ERRORS = (zlib.error, lzma.LZMAError, ZstdError)
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    *_COMPRESSION_ERRORS,
)

_COMPRESSED = (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_UTF8_NAME = 0x800
_ADVICE = "Unpack it yourself, and import the folder"


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


@dataclass
class Allowance:
    """What an archive may still unpack to, together with the archives inside it."""

    bytes: int
    files: int

    @classmethod
    def of(cls, archive: Path) -> "Allowance":
        return cls(max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * archive.stat().st_size), MAX_FILES)

    def take(self, size: int, files: int) -> None:
        self.bytes -= size
        self.files -= files
        if self.bytes < 0:
            raise UnreadableError(f"it unpacks to more than {MAX_RATIO} times its size. {_ADVICE}")
        if self.files < 0:
            raise UnreadableError(f"it holds more than {MAX_FILES:,} files. {_ADVICE}")


def is_archive(path: Path, head: bytes) -> bool:
    """`head` is its start, gunzipped."""
    is_tar = head.startswith(b"ustar", 257) or (head.startswith(_COMPRESSED) and tarfile.is_tarfile(path))
    return is_tar or head.startswith(ZIP_MAGIC)


def unpack(path: Path, head: bytes, folder: Path, allowance: Allowance) -> list[str]:
    """Returns what is damaged; all else is unpacked. Past a limit, it raises an UnreadableError."""
    members = _zip_members if head.startswith(ZIP_MAGIC) else _tar_members
    faults = []
    try:
        for number, member in enumerate(members(path, allowance), 1):
            if member.size > shutil.disk_usage(folder).free / 2:
                raise UnreadableError(f"{folder.parent.parent} has no room to unpack it. Set TMPDIR")
            try:
                _write(member, folder, number)
            except DAMAGE as error:
                cause = (
                    "it needs a password" if "password" in str(error) else getattr(error, "strerror", error)
                )
                faults.append(f"its member {member.name} cannot be unpacked: {cause or error}")
    except DAMAGE as error:
        faults.append(f"the archive is cut off or damaged ({error})")
    return faults


def _zip_members(path: Path, allowance: Allowance) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        # zipfile never reads more than a member's stated size.
        allowance.take(sum(member.file_size for member in members), len(members))
        for member in members:
            yield _Member(_zip_name(member), member.file_size, partial(archive.open, member))


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _tar_members(path: Path, allowance: Allowance) -> Iterator[_Member]:
    files = {}
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile():
                files[member.name] = member
            # tar stores a file's second name as a link to its first. Symbolic links are left out.
            content = files.get(member.linkname if member.islnk() else member.name)
            allowance.take((content or member).size, 1)
            if content:
                yield _Member(member.name, content.size, partial(archive.extractfile, content))
        # tarfile takes a cut or a broken header between two members for the end, which is two empty blocks.
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it has no end mark")


def _write(member: _Member, folder: Path, number: int) -> None:
    """Never outside the folder, nor over another member: Paprika names its files by their titles."""
    parts = [part for part in re.split(r"[/\\]", member.name) if part not in ("", ".", "..")]
    target = folder.joinpath(*parts or ["unnamed"])
    if target.exists():
        target = target.with_name(f"({number}) {target.name}")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as file:
        try:
            if source := member.open():
                with source:
                    shutil.copyfileobj(source, file)
        except BaseException:
            target.unlink()
            raise
