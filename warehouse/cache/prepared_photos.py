"""Holds scaled photos from the images stage until the shards are packed. A lost one is scaled again."""

import hashlib
import tarfile
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import VersionStore


class PreparedPhotos:
    def __init__(self, home: Home) -> None:
        self._store, self._versions = home.prepared_photos, VersionStore(home)

    def keep(self, content: bytes) -> str:
        try:
            return self._store.put(content)
        except FileNotFoundError:
            # Another build is clearing the folder.
            return hashlib.sha256(content).hexdigest()

    def take(self, shard: str, checksums: Set[str]) -> dict[str, bytes]:
        """Return those of a shard's photos that need no scaling: new ones, and those that it had before."""
        found = {}
        for sha256 in checksums:
            with suppress(RezeptwerkError, FileNotFoundError):
                found[sha256] = self._store.read(sha256)
            self._store.path(sha256).unlink(missing_ok=True)
        return found if len(found) == len(checksums) else self._packed_last(shard) | found

    def _packed_last(self, shard: str) -> dict[str, bytes]:
        """Read the members of the newest shard of this name, by their checksums, as far as it is readable."""
        found = {}
        with suppress(OSError, tarfile.TarError):
            earlier = (version.shards / shard for version in self._versions.unsorted())
            if path := max(filter(Path.exists, earlier), key=lambda each: each.stat().st_mtime, default=None):
                with tarfile.open(path, "r:") as tar:
                    for file in filter(None, map(tar.extractfile, tar)):
                        content = file.read()
                        found[hashlib.sha256(content).hexdigest()] = content
        return found

    def clear(self) -> None:
        """Delete the photos of the recipes that were not kept."""
        self._store.clear()
