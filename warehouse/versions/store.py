"""Finds versions, which are immutable folders named by their content, and keeps tags and `latest`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import file_sha256, read_document, timestamp, write_document
from rezeptwerk.schemas.settings.data import PROFILES, DataSettings
from rezeptwerk.warehouse.home import Folder, Home

if TYPE_CHECKING:
    import pyarrow as pa

    from rezeptwerk.schemas.table import Table

VERSION_FORMAT = 1
POINTER_FORMAT = 2
VERSION_GLOB = "[0-9a-f]" * 12
TAG_NAME = re.compile(r"\w[\w.+/-]{0,99}")

RegistryWriter = Callable[[Path | None, Path], None]
"""A function that gets the present split registry, if there is one, and writes the next to a path."""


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
    def registry_file(self) -> Path:
        """The split registry that it was built with, if there was one."""
        return self.path / "carry.parquet"

    @property
    def withdrawal_file(self) -> Path:
        return self.path / "withdrawn.json"

    @property
    def is_withdrawn(self) -> bool:
        """Whether it held a recipe that was forgotten since. Only its manifest and registry are left."""
        return self.withdrawal_file.exists()

    @property
    def pull_file(self) -> Path:
        return self.path / "pulled.json"

    @property
    def is_pulled(self) -> bool:
        """Whether another home built it, so that the raw parts and batches that it names are not here."""
        return self.pull_file.exists()

    @property
    def remote(self) -> str:
        """Where a pulled version came from."""
        return str(read_document(self.pull_file, format_version=VERSION_FORMAT)["remote"])

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_document(self.manifest_file, format_version=VERSION_FORMAT)

    @property
    def settings(self) -> DataSettings:
        return DataSettings.from_stored(self.manifest["settings"])

    @property
    def shard_checksums(self) -> list[str]:
        """The names of its shards in the shard store."""
        checksums = {} if self.is_withdrawn else self.manifest["checksums"]
        return [sha256 for name, sha256 in checksums.items() if name.endswith(".tar")]

    def table_file(self, table: "Table") -> Path:
        return self.path / f"{table.name}.parquet"

    def has(self, table: "Table") -> bool:
        """Tell whether it has a table. It lacks those that were declared after it was built."""
        return table.name in self.manifest["counts"]

    def table_files(self, table: "Table") -> list[Path]:
        return [self.table_file(table)] if self.has(table) else []

    def as_stored(self, table: "Table") -> "Table":
        """Return the table without the columns that were declared after the version was built."""
        import pyarrow.parquet as pq

        with self._reading(table) as path:
            stored = pq.read_schema(path).names
        return replace(table, columns=tuple(column for column in table.columns if column.name in stored))

    def read(self, table: "Table") -> "pa.Table":
        with self._reading(table) as path:
            return table.read(path) if self.has(table) else table.schema.empty_table()

    @contextmanager
    def _reading(self, table: "Table") -> Iterator[Path]:
        path = self.table_file(table)
        try:
            yield path
        except (OSError, ValueError) as error:
            raise RezeptwerkError(f"{path} cannot be read ({error}). Run `rezeptwerk verify`.") from error


class VersionStore:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.root / Folder.VERSIONS
        self.latest_folder = home.root / Folder.LATEST
        self.tags_file = home.root / "tags.json"

    def all(self) -> list[Version]:
        """List the versions, oldest first, including withdrawn ones."""
        return sorted(self.unsorted(), key=lambda version: version.manifest["created"])

    def unsorted(self) -> list[Version]:
        """List the versions without opening a manifest, so that a damaged one raises no error."""
        return [Version(path.parent) for path in sorted(self.folder.glob(f"{VERSION_GLOB}/manifest.json"))]

    def histories(self) -> dict[str, list[Version]]:
        """List each profile's published versions, the latest last. Some may have been deleted."""
        pointers = ((profile, self.pointer(profile)) for profile in sorted(PROFILES))
        return {
            profile: [
                Version(self.folder / each) for each in (*pointer.get("earlier", ()), pointer["version"])
            ]
            for profile, pointer in pointers
            if "version" in pointer
        }

    def pointer(self, profile: str) -> dict[str, Any]:
        """Read the profile's file in `latest/`, in which any key may be missing.

        version, published  The latest version, and when it was published.
        earlier             The versions that were published before it.
        carry               The checksum of the split registry.
        registered          The versions that entered the registry by being used, not published.
        is_ahead            Whether one of those entered it after the last publication.
        contradicted        The versions whose splits or label ids the registry does not keep.
        """
        path = self.latest_folder / f"{profile}.json"
        document = read_document(path, format_version=POINTER_FORMAT) if path.exists() else {}
        return {key: value for key, value in document.items() if key != "format"}

    def registered_ids(self, profile: str) -> set[str]:
        """Return the ids of the versions whose splits and labels the split registry holds."""
        published = (version.id for version in self.histories().get(profile, ()))
        return {*published, *self.pointer(profile).get("registered", ())}

    def latest(self) -> dict[str, Version]:
        """Return the latest published version of each profile, unless it was withdrawn."""
        return {profile: past[-1] for profile, past in self.histories().items() if not past[-1].is_withdrawn}

    def latest_link(self, profile: str) -> Path:
        """Return the path under which other programs find the profile's latest version."""
        return self.latest_folder / profile

    def registry_file(self, profile: str) -> Path:
        """Return the path of the profile's split registry.

        After a kill it may still have its interim name.
        """
        interim, settled = self._registry_names(profile)
        return (
            interim
            if interim.exists() and file_sha256(interim) == self.registry_checksum(profile)
            else settled
        )

    def intact_registry(self, profile: str) -> Path | None:
        """Return the split registry after verifying its checksum, or None if the profile has none.

        The caller holds the `publish` lock.
        """
        if (checksum := self.registry_checksum(profile)) is None:
            return None
        path = self.registry_file(profile)
        if not path.is_file() or file_sha256(path) != checksum:
            raise RezeptwerkError(
                f"{path} is missing or damaged, and it holds the published splits. Restore it from a backup, "
                f"or delete {path.with_name(f'{profile}.json')} to draw new splits."
            )
        return path

    def _registry_names(self, profile: str) -> tuple[Path, Path]:
        name = f"{profile}.carry.parquet"
        return self.latest_folder / f".{name}", self.latest_folder / name

    def registry_checksum(self, profile: str) -> str | None:
        return self.pointer(profile).get("carry")

    def publish(self, version: Version, write_registry: RegistryWriter, *, fresh: bool = False) -> None:
        """Make the version its profile's latest, together with the split registry that includes it."""
        profile = version.settings.profile
        with self.home.lock("publish"):
            history, pointer = self.histories().get(profile, []), self.pointer(profile)
            if history[-1:] != [version] or pointer.get("is_ahead"):
                earlier = [other.id for other in history if other != version]
                pointer |= {"version": version.id, "published": timestamp(), "earlier": earlier}
                if fresh:
                    pointer["contradicted"] = pointer.get("registered", [])
                self._point(profile, pointer | {"is_ahead": False}, write_registry)
            self._finish_rename(profile)

    def replace_registry(
        self,
        profile: str,
        write_registry: RegistryWriter,
        adding: Version | None = None,
        *,
        agrees: bool = True,
    ) -> None:
        """Write a new split registry without changing `latest`. The caller holds the `publish` lock.

        `adding` is a version that it gains, and `agrees` says whether that has the registry's label ids.
        """
        pointer = self.pointer(profile)
        if adding:
            pointer |= {"registered": [*pointer.get("registered", ()), adding.id], "is_ahead": True}
            if not agrees:
                pointer["contradicted"] = [*pointer.get("contradicted", ()), adding.id]
        self._point(profile, pointer, write_registry)

    def _point(self, profile: str, pointer: dict[str, Any], write_registry: RegistryWriter) -> None:
        """Write the registry and then the pointer, which commits both. A kill leaves the old or new state."""
        self._finish_rename(profile)
        interim, settled = self._registry_names(profile)
        write_registry(self.intact_registry(profile), interim)
        pointer = {**pointer, "carry": file_sha256(interim)}
        write_document(self.latest_folder / f"{profile}.json", pointer, format_version=POINTER_FORMAT)
        interim.replace(settled)

    def _finish_rename(self, profile: str) -> None:
        """Give the registry its final name, if a kill came between writing the pointer and that rename."""
        interim, settled = self._registry_names(profile)
        if interim.exists() and self.registry_file(profile) == interim:
            interim.replace(settled)

    def tags(self) -> dict[str, Version]:
        if not self.tags_file.exists():
            return {}
        tags = read_document(self.tags_file, format_version=VERSION_FORMAT)["tags"]
        return {name: Version(self.folder / version_id) for name, version_id in tags.items()}

    def check_tag(self, name: str) -> None:
        if not TAG_NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot be a tag. Use up to 100 letters, digits and . _ + / -.")
        if name == "latest" or any(other.id.startswith(name) for other in self.unsorted()):
            raise InputError(f"{name!r} cannot be a tag, since it names a version. Write `tag NAME VERSION`.")

    def tag(self, name: str, version: Version, *, move: bool = False) -> None:
        self.check_tag(name)
        with self.home.lock("tags"):
            tags = self.tags()
            if not move and tags.get(name, version) != version:
                raise InputError(f"The tag {name} is on {tags[name].id}. Move it with --force.")
            self._write_tags({**tags, name: version})

    def untag(self, name: str) -> None:
        if name not in self.tags():
            raise InputError(f"{self.home.root} has no tag {name!r}. `rezeptwerk versions` lists them.")
        with self.home.lock("tags"):
            self._write_tags({other: version for other, version in self.tags().items() if other != name})

    def _write_tags(self, tags: dict[str, Version]) -> None:
        ids = {name: tags[name].id for name in sorted(tags)}
        write_document(self.tags_file, {"tags": ids}, format_version=VERSION_FORMAT)

    def default(self, profile: str) -> Version | None:
        """Return the profile's latest version, or else that of the only profile that has one."""
        version = self._last_published(profile)
        return None if version is None or version.is_withdrawn else version

    def _last_published(self, profile: str) -> Version | None:
        histories = self.histories()
        history = histories.get(profile) or (histories.popitem()[1] if len(histories) == 1 else None)
        return history[-1] if history else None

    def resolve(self, reference: str | None, profile: str) -> Version:
        """Find a version as `find` does, and refuse one whose data is gone."""
        version = self.find(reference, profile)
        if version.is_withdrawn:
            raise InputError(
                f"Version {version.id} is withdrawn: it held a recipe that was forgotten, so its data is "
                "deleted. `rezeptwerk build` makes a version without that recipe."
            )
        if not version.manifest_file.is_file():
            raise RezeptwerkError(f"{version.manifest_file} is missing. Restore it, or build again.")
        return version

    def find(self, reference: str | None, profile: str) -> Version:
        """Find the version with this tag, id or unique prefix. None and `latest` mean the default one."""
        if reference is None or reference == "latest":
            if version := self._last_published(profile):
                return version
            if self.unsorted():
                raise InputError(f"{self.home.root} has no published version. Choose one with --version.")
            raise InputError(
                f"{self.home.root} has no version yet. Import or crawl recipes, and run `build`."
            )
        if version := self.tags().get(reference):
            return version
        found = [version for version in self.unsorted() if reference and version.id.startswith(reference)]
        if not found:
            raise InputError(
                f"{self.home.root} has no version {reference!r}. `rezeptwerk versions` lists them, and "
                "`rezeptwerk pull` takes one in from a remote or a copied folder."
            )
        if len(found) > 1:
            raise InputError(f"{reference!r} fits {', '.join(v.id for v in found)}. Give more of the id.")
        return found[0]
