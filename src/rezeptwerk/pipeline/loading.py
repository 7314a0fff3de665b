"""A version as a Python caller gets it. Arrow, DuckDB and PyTorch are each imported when first needed."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.context import Context
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.versions.intact import require_intact
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

if TYPE_CHECKING:
    import pyarrow as pa
    from PIL.Image import Image

    from rezeptwerk.model.data.dataset import PhotoDataset

log = logging.getLogger(__name__)


class LoadedVersion:
    """One version, which stays the same whatever is published later. `rezeptwerk.load` returns it."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._checked: set[str] = set()
        self.id: str = version.manifest["id"]
        self.tables: list[str] = list(version.manifest["counts"])
        """The names of its tables."""

    def __repr__(self) -> str:
        return f"<Rezeptwerk version {self.id}: {self._version.manifest['counts']['recipes']:,} recipes>"

    def table(self, name: str) -> "pa.Table":
        """Return a whole table, with the columns that this version has."""
        import pyarrow.parquet as pq

        if name not in self.tables:
            raise InputError(f"Version {self.id} has no table {name!r}. It has {', '.join(self.tables)}.")
        self._require([name])
        return pq.ParquetFile(self._version.path / f"{name}.parquet").read()

    def sql(self, query: str) -> "pa.Table":
        """Run one SELECT on the version's tables, in DuckDB's dialect, and return its result."""
        from rezeptwerk.warehouse.query.sql import query_version

        self._require(self.tables)
        return query_version(self._version, query)

    def dataset(self, split: str, *, transform: "Callable[[Image], Any] | None" = None) -> "PhotoDataset":
        """Return the photos of `train`, `validation` or `test` with their labels, for a `DataLoader`.

        `transform` gets each photo as a PIL image. Without it, the central square becomes a tensor.
        """
        if split not in SPLITS:
            raise InputError(f"There is no split {split!r}. Choose one of {', '.join(SPLITS)}.")
        vocabulary = self.table("vocabulary")
        shards = ShardFolder.open(self._version.shards)
        if not shards.of_split(split):
            raise InputError(f"The {split} split of version {self.id} has no recipe with a usable photo.")

        from rezeptwerk.model.data.dataset import PhotoDataset

        ids = dict(zip(vocabulary["name"].to_pylist(), vocabulary["id"].to_pylist(), strict=True))
        return PhotoDataset(shards, split, ids, transform)

    def _require(self, table_names: Iterable[str]) -> None:
        """Check that the tables are intact. No lock is held, or a notebook would block `gc` for days."""
        _require_data(self._version, self.id)
        unchecked = set(table_names) - self._checked
        require_intact(self._version, sorted(unchecked))
        self._checked |= unchecked


def load_version(
    reference: str | os.PathLike[str] | None, home: str | os.PathLike[str] | None
) -> LoadedVersion:
    if reference is not None and not isinstance(reference, str | os.PathLike):
        raise InputError(f"A version is given as text, such as {str(reference)!r}.")
    copy = Version(Path(reference or "").expanduser().absolute())
    is_copy = bool(reference) and copy.manifest_file.is_file()
    if isinstance(reference, os.PathLike) or (is_copy and home is None):
        if not is_copy:
            raise InputError(
                f"{copy.path} has no manifest.json. Give a version's folder, or a home as `home=`."
            )
        _require_data(copy, copy.manifest["id"])
        return LoadedVersion(copy)
    context = Context.from_environment() if home is None else Context(Path(home))
    if not context.home.root.is_dir():
        raise InputError(
            f"The home {context.home.root} does not exist. Give `home=`, or set REZEPTWERK_HOME."
        )
    version = context.version(reference, context.settings())
    if VerdictStore(context.home).state(version.id) == "blocked":
        log.warning(
            "The checks block version %s. `rezeptwerk report --version %s` says why.", version.id, version.id
        )
    return LoadedVersion(version)


def _require_data(version: Version, version_id: str) -> None:
    if version.is_withdrawn:
        raise InputError(f"Version {version_id} is withdrawn: it held a recipe that was forgotten.")
    if not version.manifest_file.exists():
        raise InputError(
            f"Version {version_id} has been deleted. A `rezeptwerk tag` keeps a version from `gc`."
        )
