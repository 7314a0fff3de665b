"""The photos that a row names: files below the imported folder, and never anything from the network."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rezeptwerk.schemas.records import RawPhoto

MAX_PHOTO_BYTES = 64 * 2**20
URL = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)


@dataclass(frozen=True)
class PhotoFolder:
    """`base` is the folder of the file that names the photos, `root` the one that was imported."""

    base: Path
    root: Path

    def fetch(self, origin: str, store: Callable[[bytes], str]) -> RawPhoto:
        if URL.match(origin):
            return RawPhoto(origin, error="a URL, which import does not download")
        path = (self.base / origin).resolve()
        if not path.is_relative_to(self.root.resolve()):
            return RawPhoto(origin, error="outside the imported folder")
        if not path.is_file():
            return RawPhoto(origin, error="no such file")
        if path.stat().st_size > MAX_PHOTO_BYTES:
            return RawPhoto(origin, error="larger than 64 MiB")
        return RawPhoto(origin, sha256=store(path.read_bytes()))
