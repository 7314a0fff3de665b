"""Files stored under their checksum, so that equal content is stored once."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import atomic_file

NAME = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class ContentStore:
    root: Path

    def path(self, sha256: str) -> Path:
        return self.root / sha256[:2] / sha256

    def files(self) -> list[Path]:
        found = (path for path in self.root.glob("??/[0-9a-f]*") if NAME.fullmatch(path.name))
        return sorted(path for path in found if path.parent.name == path.name[:2])

    def clear(self) -> None:
        """Delete the stored files, and the folders that hold nothing else."""
        for path in self.files():
            path.unlink(missing_ok=True)
        for folder in [*self.root.glob("[0-9a-f][0-9a-f]/"), self.root]:
            with suppress(OSError):
                folder.rmdir()

    def put(self, content: bytes) -> str:
        """Store the content, replacing a damaged copy of it, and return its SHA-256."""
        sha256 = hashlib.sha256(content).hexdigest()
        path = self.path(sha256)
        if not path.is_file() or path.read_bytes() != content:
            # A sync for each of a million photos is slow. Whoever stores a reference syncs them in bulk.
            with atomic_file(path, sync=False) as scratch:
                scratch.write_bytes(content)
        return sha256

    def read(self, sha256: str) -> bytes:
        path = self.path(sha256)
        if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != sha256:
            raise RezeptwerkError(f"{path} is missing or damaged. Restore it, or import its recipe again.")
        return content
