"""Lists the files of a version or a run that `push` and `pull` copy."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import file_sha256, is_intact, read_document
from rezeptwerk.warehouse.export.card import permissions_of
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.remote.documents import Blob, FileName, RemoteRun, RemoteVersion, ReportName
from rezeptwerk.warehouse.remote.layout import first_problem
from rezeptwerk.warehouse.runs import Run
from rezeptwerk.warehouse.storage.leftovers import finished_files
from rezeptwerk.warehouse.upkeep.verify import ANY_FORMAT
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

MANIFEST, RUN_RECORD = "manifest.json", "run.json"


@dataclass
class LocalFiles:
    """The paths of blobs on this machine. `pull` can read from it as from a remote."""

    url: str
    paths: dict[Blob, Path]

    def download(self, blob: Blob, target: Path) -> None:
        shutil.copyfile(self.paths[blob], target)

    def damage(self, blob: Blob) -> str:
        return f"{self.paths[blob]} does not match its checksum. Copy it again."


def version_contents(home: Home, version: Version) -> tuple[RemoteVersion, LocalFiles]:
    """List a version's files, with its verdict and report as far as the home has them."""
    files = _listed_files(version.manifest_file)
    with refusing_damage(version.manifest_file):
        record = RemoteVersion(
            id=version.manifest["id"],
            sample=version.manifest["sample"],
            files=files,
            report={},
            permissions=permissions_of(home, version),
        )
    reports = VerdictStore(home).folder_of(record.id)
    record.report = _blobs(reports, (name for name in get_args(ReportName) if (reports / name).is_file()))
    return record, LocalFiles(str(version.path), _paths(version.path, files) | _paths(reports, record.report))


def run_contents(run: Run) -> tuple[RemoteRun, LocalFiles]:
    """List a run's files, without its reports, which quote recipes, and this home's promotion of it."""
    extras = [*run.path.glob("scores-*.json"), *finished_files(run.path / "logs")]
    names = (path.relative_to(run.path).as_posix() for path in extras)
    files = _listed_files(run.path / RUN_RECORD) | _blobs(run.path, (n for n in names if "/." not in n))
    return RemoteRun(files=files), LocalFiles(str(run.path), _paths(run.path, files))


def listed_checksums(index: Path) -> dict[str, str]:
    """Read the checksums that a manifest or a run's record has for the files beside it."""
    if not is_intact(index):
        raise ValueError("it does not match its own checksum")
    checksums = read_document(index, format_version=ANY_FORMAT)["checksums"]
    return TypeAdapter(dict[FileName, str]).validate_python(checksums)


@contextmanager
def refusing_damage(document: object) -> Iterator[None]:
    """Turn the errors of reading a malformed document into a message that names it."""
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{document} is damaged, or from a later Rezeptwerk ({first_problem(error)})."
        ) from error


def _listed_files(index: Path) -> dict[str, Blob]:
    files = _blobs(index.parent, [index.name])
    with refusing_damage(index):
        for name, sha256 in listed_checksums(index).items():
            if not (path := index.parent / name).is_file():
                raise RezeptwerkError(f"{path} is missing. Restore it, or copy the whole folder again.")
            files[name] = Blob(sha256=sha256, size=path.stat().st_size)
    return files


def _blobs(folder: Path, names: Iterable[str]) -> dict[Any, Blob]:
    return {n: Blob(sha256=file_sha256(folder / n), size=(folder / n).stat().st_size) for n in names}


def _paths(folder: Path, blobs: Mapping[Any, Blob]) -> dict[Blob, Path]:
    return {blob: folder / name for name, blob in blobs.items()}
