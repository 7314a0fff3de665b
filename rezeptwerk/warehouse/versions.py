"""Versions: immutable folders named by their content, and each profile's `latest`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.files import read_document, timestamp, write_document
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.warehouse.home import Home

if TYPE_CHECKING:
    import pyarrow as pa

    from rezeptwerk.schemas.table import Table

VERSION_FORMAT = 1


@dataclass(frozen=True)
class Version:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def shards(self) -> Path:
        return self.path / "shards"

    @property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    @property
    def overrides_file(self) -> Path:
        return self.path / "overrides.toml"

    @property
    def carry_file(self) -> Path:
        """The carry that it was built with, if there was one."""
        return self.path / "carry.parquet"

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_document(self.manifest_file, format_version=VERSION_FORMAT)

    @property
    def settings(self) -> DataSettings:
        return DataSettings.model_validate(self.manifest["settings"])

    def table_file(self, table: "Table") -> Path:
        return self.path / f"{table.name}.parquet"

    def read(self, table: "Table") -> "pa.Table":
        import pyarrow.parquet as pq

        return pq.ParquetFile(self.table_file(table)).read()


class VersionStore:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.root / "versions"
        self._latest_folder = home.root / "latest"

    def all(self) -> list[Version]:
        """Oldest first."""
        versions = [Version(path.parent) for path in self.folder.glob("[0-9a-f]*/manifest.json")]
        return sorted(versions, key=lambda version: version.manifest["created"])

    def latest(self) -> dict[str, Version]:
        """The latest published version of each profile that has one."""
        return {
            path.stem: Version(self.folder / read_document(path, format_version=VERSION_FORMAT)["version"])
            for path in sorted(self._latest_folder.glob("*.json"))
        }

    def publish(self, version: Version) -> None:
        from rezeptwerk.warehouse.carry import extend_carry

        profile = version.settings.profile
        with self.home.lock("publish"):
            if self.latest().get(profile) != version:
                extend_carry(self.home, version)
                pointer = {"version": version.id, "published": timestamp()}
                write_document(
                    self._latest_folder / f"{profile}.json", pointer, format_version=VERSION_FORMAT
                )

    def default(self, profile: str) -> Version | None:
        """The profile's latest version, or else the only profile's."""
        latest = self.latest()
        return latest.get(profile) or (latest.popitem()[1] if len(latest) == 1 else None)

    def resolve(self, reference: str | None, profile: str) -> Version:
        """The version with this id or unique prefix, or the default one."""
        if reference is None:
            if version := self.default(profile):
                return version
            if self.all():
                raise InputError(f"{self.home.root} has no published version. Choose one with --version.")
            raise InputError(f"{self.home.root} has no version yet. Run `import` or `crawl`, then `build`.")
        found = [version for version in self.all() if reference and version.id.startswith(reference)]
        if not found:
            raise InputError(
                f"{self.home.root} has no version {reference!r}. `rezeptwerk versions` lists them."
            )
        if len(found) > 1:
            raise InputError(f"{reference!r} fits {', '.join(v.id for v in found)}. Give more of the id.")
        return found[0]
