"""A file's bytes and text, whether it is compressed or not."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import Any

from backports import zstd

from rezeptwerk.importing.rows import MAX_ROW_CHARS, UnreadableError

CHUNK = 2**20
MAX_RATIO, ALWAYS_ALLOWED_BYTES = 100, 256 * 2**20
TOO_LARGE = f"it unpacks to more than {MAX_RATIO} times its size. Unpack it yourself, and import the result"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)

_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}
_WIDE_ENCODINGS = {
    rb"\xff\xfe\0\0|\0\0\xfe\xff": "utf-32",
    rb"\xff\xfe|\xfe\xff": "utf-16",
    rb"(?:[^\0]\0){3}": "utf-16-le",
    rb"(?:\0[^\0]){3}": "utf-16-be",
}
# Excel's "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)" in Western Europe, and its "CSV" in Central Europe.
_CODE_PAGES = ("cp1252", "mac-roman", "cp850", "cp1250")
_USUAL_BONUS = 1.15
# Umlauts and fractions where recipes have them. Other code pages have quotation marks and accents there.
_GERMAN = re.compile(r"[b-df-hj-np-tv-zA-Z][äöü][a-zß]|[aeiouäöü]ß|\b[ÄÖÜ][a-z]|\bü[bp]|[½¼] [A-Zl]")
_FRAMES = re.compile("[─-╿]+")
_UTF8_LATIN = re.compile(rb"\xc2[\xa0-\xbf]|[\xc3\xc5][\x80-\xbf]|\xe2\x80[\x90-\xa6]|\xef\xbb\xbf")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
# In Windows-1252, `ß“` happens to be valid UTF-8, for a letter that no recipe has.
_NOT_UTF8 = re.compile("[\udc80-\udcff\u07c0-\u07ff]+")


def allowed_bytes(path: Path) -> int:
    return max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * path.stat().st_size)


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open a file for reading its decompressed bytes."""
    with path.open("rb") as file:
        opener = next((each for magic, each in _OPENERS.items() if re.match(magic, file.peek(10))), None)
        if opener is None:
            yield file
            return
        try:
            yield opener(file)
        except DAMAGE as error:
            cause = f"the compressed data is cut off or damaged before byte {file.tell() + 1:,} ({error})"
            raise UnreadableError(cause) from error


def byte_chunks(path: Path, limit: int | None = None) -> Iterator[bytes]:
    """Yield all of a file's bytes. Reading them to the end checks the checksum of a compressed file."""
    left = limit or allowed_bytes(path)
    with open_bytes(path) as stream:
        while chunk := stream.read(CHUNK):
            if (left := left - len(chunk)) < 0:
                raise UnreadableError(f"it is larger than {limit:,} bytes" if limit else TOO_LARGE)
            yield chunk


def wide_encoding(head: bytes) -> str | None:
    return next((name for start, name in _WIDE_ENCODINGS.items() if re.match(start, head)), None)


@dataclass(frozen=True)
class Text:
    """A text file with its encoding. Every kind of line end arrives as a line feed."""

    path: Path
    encoding: str
    is_mixed: bool = False
    """It is UTF-8 with some Windows-1252 in it, as files are that were joined."""
    doubt: str | None = None
    """A warning, where the text would make sense in another code page too."""

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield numbered lines. Of a line above the limit only the start comes, which is still above it."""
        with self._open() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARS + 1), ""), 1):
                end = line
                while len(end) > MAX_ROW_CHARS and not end.endswith("\n"):
                    end = text.readline(MAX_ROW_CHARS + 1)
                # Files that were joined have a byte-order mark at each seam.
                yield number, self._decoded(line).lstrip("\ufeff")

    def chunks(self) -> Iterator[str]:
        with self._open() as text:
            yield from map(self._decoded, iter(lambda: text.read(CHUNK), ""))

    @contextmanager
    def _open(self) -> Iterator[TextIOWrapper]:
        with open_bytes(self.path) as stream:
            yield TextIOWrapper(stream, self.encoding, "surrogateescape" if self.is_mixed else "replace")

    def _decoded(self, text: str) -> str:
        return _NOT_UTF8.sub(_as_cp1252, text) if self.is_mixed else text


def _as_cp1252(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", "replace")


def open_text(path: Path, head: bytes, chosen: str | None) -> Text:
    """Read the file through once, to check it and to find its encoding.

    A byte-order mark beats the user's choice, so that one choice can serve a mixed folder.
    """
    if head.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        chosen = None
    named = chosen or wide_encoding(head)
    decoder = codecs.getincrementaldecoder(named or "utf-8")()
    has_utf8, samples = False, defaultdict[bytes, set[bytes]](set)
    for chunk in chain(byte_chunks(path), [b""]):
        has_utf8 = has_utf8 or (not chunk.isascii() and bool(_UTF8_LATIN.search(chunk)))
        try:
            decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            if named:
                raise UnreadableError(f"the text is not {named}. Name another --encoding") from error
            decoder.reset()
            # Each special letter counts alike, so that many umlauts do not hide a few Polish letters.
            for run in islice(_HIGH_BYTES.finditer(chunk or b"\xff"), 20_000):
                if len(samples) < 200 and len(samples[run[0]]) < 5:
                    samples[run[0]].add(chunk[max(0, run.start() - 12) : run.end() + 12])
    if not samples or has_utf8:
        return Text(path, named or "utf-8", is_mixed=bool(samples))
    return _in_code_page(path, samples)


def _in_code_page(path: Path, samples: Mapping[bytes, set[bytes]]) -> Text:
    """Let chardet choose among the code pages that give the most umlauts. `samples` has their contexts."""
    import chardet

    # Latin text has an accent here and there. Whole words of such bytes are another script.
    if 2 * sum(len(run) for run in samples if len(set(run)) > 3) > sum(map(len, samples)):
        raise UnreadableError("it is neither UTF-8 nor in Latin letters. Name its --encoding")
    sample = b" ".join(chain(*samples.values()))
    texts = {name: sample.decode(name, "replace") for name in _CODE_PAGES}
    signs = {name: len(_GERMAN.findall(text)) - len(_FRAMES.findall(text)) for name, text in texts.items()}
    # The two Windows code pages have the same umlauts, so only other letters than ½ and ¼ tell them apart.
    signs["cp1250"] = signs["cp1252"]
    names = [name for name in _CODE_PAGES if signs[name] == max(signs.values())]
    runs = (
        run for run in samples if len({run.strip(b"\xbc\xbd\xbe").decode(n, "replace") for n in names}) > 1
    )
    if not (pieces := sorted(piece for run in runs for piece in samples[run])):
        return Text(path, names[0])
    guesses = chardet.detect_all(
        b" ".join(pieces), ignore_threshold=True, include_encodings=names, compat_names=False
    )
    scores = dict.fromkeys(names, 0.0) | {str(guess["encoding"]): guess["confidence"] for guess in guesses}
    scores["cp1252"] = _USUAL_BONUS * scores.get("cp1252", 0)
    best, rival, *_ = sorted(names, key=lambda name: -scores[name])
    shown = pieces[0].decode(best, "replace")
    doubt = f"it was read as {best}, which gives {shown!r}. If that is wrong, add --encoding {rival}"
    return Text(path, best, doubt=doubt if best != "cp1252" or scores[rival] > scores[best] / 2 else None)
