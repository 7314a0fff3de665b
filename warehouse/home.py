"""The data home: one folder that holds all data, and its layout."""

import logging
import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import read_document, write_document
from rezeptwerk.common.messages import printable
from rezeptwerk.warehouse.locks import Area, Locks
from rezeptwerk.warehouse.storage.blobs import ContentStore

# `pipeline/migrations.py` leads here from each earlier format.
HOME_FORMAT = 6
# What may lie in a folder before the first data does.
EXPECTED_ENTRIES = {
    "rezeptwerk.toml",
    "overrides.toml",
    "airflow",
    "airflow-logs",
    "demo",
    "locks",
    "lost+found",
}

log = logging.getLogger(__name__)


class Folder(StrEnum):
    """The folders that Rezeptwerk fills. Any other, such as Airflow's or a user's, is never looked into."""

    RAW = auto()
    PHOTOS = auto()
    CRAWL = auto()
    CACHE = auto()
    SHARDS = auto()
    VERSIONS = auto()
    LATEST = auto()
    REPORTS = auto()
    HISTORY = auto()
    EXPORTS = auto()
    RUNS = auto()
    SCRATCH = auto()


@dataclass(frozen=True)
class Home:
    """A data home. Reading never creates its folder, so code that writes calls `create` first."""

    root: Path

    @classmethod
    def open(cls, root: Path) -> "Home":
        """Return the home at a path, which may not exist yet. A home of a newer format is refused."""
        home = cls(root.expanduser().absolute())
        if home.root.exists() and not home.root.is_dir():
            raise InputError(f"The home {home.root} is a file. Give a folder with --home.")
        if home.exists:
            read_document(home.marker, format_version=HOME_FORMAT)
        return home

    def create(self, *, sample: bool = False) -> None:
        """Mark the folder as a home, unless it is one. `sample` reserves it for the demo's recipes."""
        if self.exists:
            return
        others = sorted({path.name for path in self.root.glob("[!.]*")} - EXPECTED_ENTRIES)
        # Another first command may have filled the folder just now.
        if others and not self.exists:
            log.warning(
                "Warning: %s becomes a home, but is not empty: it holds %s. Your files stay, but `verify` "
                "may list them as stray. A home is best given a folder of its own, with --home.",
                self.root,
                printable(", ".join(others[:3])) + (" and more" if others[3:] else ""),
            )
        write_document(self.marker, {"sample": sample}, format_version=HOME_FORMAT)

    def prepare_for_real_data(self) -> None:
        if self.is_sample:
            raise InputError(f"{self.root} holds the demo's synthetic sample. Choose another --home.")
        self.create()

    def require_data(self) -> None:
        if not self.exists:
            raise InputError(
                f"{self.root} holds no data. Land recipes with `import` or `crawl`, or give --home."
            )

    @property
    def exists(self) -> bool:
        return self.marker.is_file()

    @property
    def is_sample(self) -> bool:
        return self.exists and read_document(self.marker, format_version=HOME_FORMAT)["sample"]

    @property
    def format(self) -> int:
        """The number of the last migration that the home has had. A new home needs none."""
        return (
            read_document(self.marker, format_version=HOME_FORMAT)["format"] if self.exists else HOME_FORMAT
        )

    def set_format(self, number: int) -> None:
        write_document(self.marker, {"sample": self.is_sample}, format_version=number)

    @property
    def folders(self) -> list[Path]:
        return [self.root / folder for folder in Folder]

    @property
    def marker(self) -> Path:
        return self.root / "home.json"

    @property
    def settings_file(self) -> Path:
        return self.root / "rezeptwerk.toml"

    @property
    def overrides_file(self) -> Path:
        return self.root / "overrides.toml"

    @property
    def photos(self) -> ContentStore:
        return ContentStore(self.root / Folder.PHOTOS)

    @property
    def shards(self) -> ContentStore:
        return ContentStore(self.root / Folder.SHARDS)

    @property
    def runs(self) -> Path:
        return self.root / Folder.RUNS

    @property
    def cache(self) -> Path:
        return self.root / Folder.CACHE

    @property
    def features(self) -> Path:
        """The folder in which the model caches the features that it computes from photos."""
        return self.cache / "features"

    @property
    def pinned_registries(self) -> ContentStore:
        """Copies of split registries, which a build reads while the next one may be published."""
        return ContentStore(self.cache / "carries")

    @property
    def reports(self) -> Path:
        return self.root / Folder.REPORTS

    @property
    def history(self) -> Path:
        return self.root / Folder.HISTORY

    @property
    def exports(self) -> Path:
        """The folder with a record of each export and push, wherever their files went."""
        return self.root / Folder.EXPORTS

    @property
    def scratch(self) -> Path:
        return self.root / Folder.SCRATCH

    @property
    def prepared_photos(self) -> ContentStore:
        return ContentStore(self.scratch / "photos")

    @property
    def _locks(self) -> Locks:
        return Locks(self.root / "locks")

    def lock(self, name: str) -> AbstractContextManager[None]:
        """Wait for one of the named locks in `locks.py`, and hold it."""
        return self._locks.named(name)

    def build_lock(self, profile: str) -> AbstractContextManager[None]:
        """Allow one build or publication of a profile at a time, since each starts from the last."""
        return self.lock(f"build-{profile}") if self.exists else nullcontext()

    def shared_lock(self, area: Area) -> AbstractContextManager[None]:
        """Keep `gc` and `forget` from deleting anything in an area."""
        if not self.exists or not os.access(self.root, os.W_OK):
            # There is nothing to delete yet, or this user can only read the home.
            return nullcontext()
        return self._locks.shared(area)

    def try_exclusive_lock(self, area: Area) -> AbstractContextManager[bool]:
        return self._locks.try_exclusive(area)

    def exclusive_lock(self) -> AbstractContextManager[None]:
        """Wait until no other command uses the home, and keep new ones out."""
        return self._locks.exclusive()
