"""The documents of a remote. Anyone may have written them, so a name that becomes a path is checked."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, NonNegativeInt, StringConstraints

REMOTE_FORMAT = 1
# These files record a home's own state of a version or a run, so they are never taken from a remote.
LOCAL_FILES = ("pulled.json", "withdrawn.json", "promotion.json")


def _stays_in_its_folder(name: str) -> str:
    steps = name.split("/")
    if not name.isprintable() or "\\" in name or any(step[:1] in ("", ".") for step in steps):
        raise ValueError("a file's name must be relative, and no part of it may begin with a dot")
    if steps[0].lower() in LOCAL_FILES:
        raise ValueError("that file belongs to the home")
    return name


FileName = Annotated[str, StringConstraints(max_length=255), AfterValidator(_stays_in_its_folder)]
VersionId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
ReportName = Literal["verdict.json", "override.json", "report.json", "report.html"]


class RemoteDocument(BaseModel):
    format: int = REMOTE_FORMAT


class Blob(BaseModel, frozen=True):
    sha256: Sha256
    size: NonNegativeInt


class RemoteVersion(RemoteDocument):
    id: VersionId
    sample: bool
    files: dict[FileName, Blob]
    """The files of its folder, by name."""
    report: dict[ReportName, Blob]
    permissions: dict[str, list[str]] | None
    """For the data card: the permissions under which each source was crawled, or None if unknown."""

    @property
    def blobs(self) -> set[Blob]:
        return {*self.files.values(), *self.report.values()}


class RemoteRun(RemoteDocument):
    files: dict[FileName, Blob]


class VersionPointer(RemoteDocument):
    version: VersionId


class SharedTombstone(BaseModel):
    """The checksums by which another home knows the recipe under any id."""

    recipe_id: str
    fingerprints: list[str]
    names: list[str]
    photos: list[Sha256]
    passages: list[str]


class ForgottenRecipes(RemoteDocument):
    recipes: list[str]
    tombstones: list[SharedTombstone] = []


class FinishedTakedown(RemoteDocument):
    """A note that nothing is left of these recipes, and that these versions do not hold them."""

    recipes: list[str]
    versions: list[VersionId]
    is_purged: bool = False
    """Whether the old object versions of a bucket were erased too, which release 0.2.0 did not do."""
