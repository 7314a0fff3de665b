"""The data home: one folder that holds all data, and its layout."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.files import read_document, write_document
from rezeptwerk.warehouse.content import ContentStore

HOME_FORMAT = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Home:
    """Reading never creates the folder; whoever writes calls `create` first."""

    root: Path

    @classmethod
    def open(cls, root: Path) -> "Home":
        """The home at a path, which may not exist yet. A newer format is refused."""
        home = cls(root.expanduser().absolute())
        if home.root.exists() and not home.root.is_dir():
            raise InputError(f"The home {home.root} is a file. Give a folder with --home.")
        if home.exists:
            read_document(home._marker, format_version=HOME_FORMAT)
        return home

    def create(self, *, sample: bool = False) -> None:
        if not self.exists:
            write_document(self._marker, {"sample": sample}, format_version=HOME_FORMAT)

    def prepare_for_real_data(self) -> None:
        if self.is_sample:
            raise InputError(f"{self.root} holds the demo's synthetic sample. Choose another --home.")
        self.create()

    @property
    def exists(self) -> bool:
        return self._marker.is_file()

    @property
    def is_sample(self) -> bool:
        return self.exists and read_document(self._marker, format_version=HOME_FORMAT)["sample"]

    @property
    def _marker(self) -> Path:
        return self.root / "home.json"

    @property
    def settings_file(self) -> Path:
        return self.root / "rezeptwerk.toml"

    @property
    def overrides_file(self) -> Path:
        return self.root / "overrides.toml"

    @property
    def photos(self) -> ContentStore:
        return ContentStore(self.root / "photos")

    @property
    def shards(self) -> ContentStore:
        return ContentStore(self.root / "shards")

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def features(self) -> Path:
        """Where the model may cache what it computes from photos."""
        return self.root / "cache" / "features"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for and hold a lock that ends with its process, however that ends."""
        lock = FileLock(self.root / "locks" / f"{name}.lock")
        try:
            lock.acquire(timeout=2)
        except Timeout:
            log.info("Waiting for another process that holds the %s lock of %s", name, self.root)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
