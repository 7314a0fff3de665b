"""Holds scaled photos from the images stage until the shards are packed. A lost one is scaled again."""

import hashlib

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.home import Home


class PreparedPhotos:
    def __init__(self, home: Home) -> None:
        self._store = home.prepared_photos

    def keep(self, content: bytes) -> str:
        try:
            return self._store.put(content)
        except FileNotFoundError:
            # Another build is clearing the folder.
            return hashlib.sha256(content).hexdigest()

    def take(self, sha256: str) -> bytes | None:
        try:
            return self._store.read(sha256)
        except (RezeptwerkError, FileNotFoundError):
            return None
        finally:
            self._store.path(sha256).unlink(missing_ok=True)

    def clear(self) -> None:
        """Delete the photos of the recipes that were not kept."""
        self._store.clear()
