"""A remote's layout.

remote.json                    its format
objects/SHA256                 the content of every file, once
versions/ID.json               a version's files, written when they are all there
runs/ID.json                   likewise
latest/PROFILE-TIME-ID.json    a publication, written last. The one with the latest time counts
tags/NAME.json                 a tag
forgotten/HASH.json            the tombstones of forgotten recipes
withdrawn/ID.json              a version that held one
takedown.json                  how far their deletion has come

Pushes take no lock. Each file is valid whichever push wrote it last, and `latest` only ever gains files.
"""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import json_sha256
from rezeptwerk.common.messages import printable
from rezeptwerk.warehouse.raw.tombstones import Tombstone, completed
from rezeptwerk.warehouse.remote.documents import (
    REMOTE_FORMAT,
    Blob,
    ForgottenRecipes,
    RemoteDocument,
    RemoteRun,
    RemoteVersion,
    SharedTombstone,
    VersionPointer,
)
from rezeptwerk.warehouse.remote.object_store import ObjectStore

MARKER = "remote.json"
VERSION_ID = "[0-9a-f]{12}"
RUN_ID = r"\w[\w.+-]*"

Document = TypeVar("Document", bound=RemoteDocument)


class Remote:
    def __init__(self, store: ObjectStore) -> None:
        self.store = store
        self.url = store.url

    @classmethod
    def open(cls, store: ObjectStore) -> "Remote":
        remote = cls(store)
        if not remote.read(MARKER, RemoteDocument):
            raise InputError(
                f"{store.url} has no {MARKER}, so nothing has been pushed there. Give a remote, or the "
                "folder of one version, which holds its manifest.json."
            )
        return remote

    @classmethod
    def create(cls, store: ObjectStore, *, has_existed: bool) -> "Remote":
        """Open the remote, or create it.

        One that `has_existed` is not created, as it may be only unmounted.
        """
        remote = cls(store)
        if not remote.read(MARKER, RemoteDocument):
            if has_existed:
                raise RezeptwerkError(
                    f"This home has used a remote at {store.url}, and it is gone. If that is a share, mount "
                    "it. If it is deleted for good, start another with `push --new`."
                )
            others = {name for name in store.top_names() if name[:1] != "."} - {"lost+found"}
            # Another first push may have begun just now.
            if others and not remote.read(MARKER, RemoteDocument):
                raise InputError(
                    f"{store.url} is no remote, and holds other files, such as {printable(min(others))}. "
                    "Choose a new or empty place."
                )
            remote.write(MARKER, RemoteDocument())
        return remote

    def read(self, key: str, kind: type[Document]) -> Document | None:
        if (content := self.store.read(key)) is None:
            return None
        url = self.store.url_of(key)
        try:
            fields = json.loads(content)
            if fields["format"] > REMOTE_FORMAT:
                raise InputError(
                    f"{url} has format {fields['format']}, and this Rezeptwerk reads up to format "
                    f"{REMOTE_FORMAT}. Upgrade Rezeptwerk."
                )
            return kind.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise RezeptwerkError(
                f"{url} is damaged ({first_problem(error)}). Delete it, and push again."
            ) from error

    def write(self, key: str, document: RemoteDocument) -> None:
        self.store.write(key, f"{document.model_dump_json(indent=2)}\n".encode())

    def object_key(self, sha256: str) -> str:
        return f"objects/{sha256}"

    def missing(self, blobs: Collection[Blob]) -> set[Blob]:
        """Return the blobs that the remote lacks, or has in a wrong size."""
        sizes = self.store.sizes("objects")
        return {blob for blob in blobs if sizes.get(blob.sha256) != blob.size}

    def download(self, blob: Blob, target: Path) -> None:
        self.store.download(self.object_key(blob.sha256), target)

    def damage(self, blob: Blob) -> str:
        """Return the message for a blob that is missing or damaged."""
        return (
            f"{self.store.url_of(self.object_key(blob.sha256))} is missing or damaged. Delete what is left "
            "of it, and push again from a home that has it."
        )

    def version_ids(self) -> set[str]:
        return self._names("versions", VERSION_ID)

    def version(self, version_id: str) -> RemoteVersion | None:
        version = self.read(key := f"versions/{version_id}.json", RemoteVersion)
        if version and version.id != version_id:
            raise RezeptwerkError(f"{self.store.url_of(key)} holds version {version.id}. Delete it.")
        return version

    def write_version(self, version: RemoteVersion) -> None:
        self.write(f"versions/{version.id}.json", version)

    def delete_version(self, version_id: str) -> None:
        self.store.delete(f"versions/{version_id}.json")

    def run_ids(self) -> set[str]:
        return self._names("runs", RUN_ID)

    def run(self, run_id: str) -> RemoteRun | None:
        return self.read(f"runs/{run_id}.json", RemoteRun)

    def write_run(self, run_id: str, run: RemoteRun) -> None:
        self.write(f"runs/{run_id}.json", run)

    def latest(self) -> dict[str, str]:
        """Return the id of each profile's last published version."""
        names = sorted(self._names("latest", rf"\w+-\d+-{VERSION_ID}"))
        return {profile: version_id for profile, _, version_id in (name.split("-") for name in names)}

    def publish(self, profile: str, version_id: str, time: str) -> None:
        digits = "".join(filter(str.isdigit, time.partition("+")[0]))
        self.write(f"latest/{profile}-{digits}-{version_id}.json", VersionPointer(version=version_id))

    def tagged(self, name: str) -> str | None:
        pointer = self.read(f"tags/{quote(name, safe='')}.json", VersionPointer)
        return pointer.version if pointer else None

    def tag(self, name: str, version_id: str) -> None:
        self.write(f"tags/{quote(name, safe='')}.json", VersionPointer(version=version_id))

    def withdrawn_ids(self) -> set[str]:
        return self._names("withdrawn", VERSION_ID)

    def mark_withdrawn(self, version_id: str) -> None:
        self.write(f"withdrawn/{version_id}.json", VersionPointer(version=version_id))

    def forgotten(self) -> list[Tombstone]:
        names = sorted(self._names("forgotten", "[0-9a-f]{32}"))
        lists = [each for name in names if (each := self.read(f"forgotten/{name}.json", ForgottenRecipes))]
        shared = (stone.model_dump() for each in lists for stone in each.tombstones)
        stones = (Tombstone(forgotten="", versions=[], **fields) for fields in shared)
        return completed(stones, (recipe_id for each in lists for recipe_id in each.recipes))

    def add_forgotten(self, stones: Collection[Tombstone]) -> None:
        document = ForgottenRecipes(
            recipes=sorted({stone.recipe_id for stone in stones}),
            tombstones=[SharedTombstone.model_validate(vars(stone)) for stone in stones if stone.names],
        )
        self.write(f"forgotten/{json_sha256(document.model_dump())[:32]}.json", document)

    def _names(self, folder: str, pattern: str) -> set[str]:
        found = (re.fullmatch(rf"({pattern})\.json", name) for name in self.store.sizes(folder))
        return {match[1] for match in found if match}


def first_problem(error: Exception) -> str:
    """Describe in a few words why a document could not be read."""
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        place = " ".join(str(step) for step in problem["loc"] if step != "[key]")
        return printable(f"{place}: {problem['msg'].removeprefix('Value error, ')}")
    return printable(f"it lacks {error}" if isinstance(error, KeyError) else error)
