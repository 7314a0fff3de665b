"""Provides spaCy's German model: from a folder, or downloaded on first use and checked."""

import http.client
import json
import logging
import os
import sys
import tempfile
import urllib.request
import zipfile
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import atomic_folder, file_sha256
from rezeptwerk.common.progress import show_progress

if sys.version_info >= (3, 14):
    import tarfile
else:
    from backports.zstd import tarfile

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "de_core_news_sm-3.8.0"
TIMEOUT_SECONDS = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Archive:
    url: str
    sha256: str


def archives() -> list[Archive]:
    """List the downloads to try: spaCy's own release, then conda-forge's package of it."""
    from rattler import Channel
    from spacy.about import __download_url__

    return [
        Archive(
            f"{__download_url__}/{MODEL}/{MODEL}.tar.gz",
            "06960052d5346291f94fb1c928bccd4898e46ea0f5953758f30348653ad66045",
        ),
        Archive(
            f"{Channel('conda-forge').base_url}noarch/spacy-model-{MODEL}-pyhd8ed1ab_0.conda",
            "5b21a34874c4b6c77b34f3df43e5c95c6215551d92961ddaaf208f4887ab9dfc",
        ),
    ]


def model_name(stand_in: Path | None) -> str:
    """Return the name and version of the model that `model_folder` gives, without a download."""
    if stand_in is None:
        return MODEL
    meta_file = model_folder(stand_in) / "meta.json"
    try:
        return "{lang}_{name}-{version}".format_map(json.loads(meta_file.read_bytes()))
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"models.spacy: {meta_file} cannot be read ({error}). Copy the model again."
        ) from error


def model_folder(stand_in: Path | None) -> Path:
    if stand_in is not None:
        if found := _find_model(stand_in.expanduser()):
            return found
        raise InputError(
            f"models.spacy: {stand_in} holds no config.cfg. Give the folder of an unpacked {MODEL}."
        )
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rezeptwerk" / MODEL
    if not folder.is_dir():
        download(archives(), folder)
    return folder


def import_without_torch() -> None:
    """Import spaCy without torch, which this model does not use and which costs a worker 450 MB."""
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import_module("spacy")
        finally:
            del sys.modules["torch"]


@cache
def load_tagger(stand_in: Path | None) -> "Language":
    import spacy

    return spacy.load(model_folder(stand_in), exclude=["tagger", "parser", "lemmatizer", "senter", "ner"])


def download(choices: list[Archive], folder: Path) -> None:
    """Unpack the first archive that arrives intact."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    failures = []
    for archive in choices:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            try:
                unpacked = _unpack(_fetch(archive, Path(scratch)))
            except (OSError, http.client.HTTPException, RezeptwerkError) as error:
                failures.append(f"{archive.url}: {error}")
                continue
            with atomic_folder(folder) as target:
                unpacked.replace(target)
            return
    raise RezeptwerkError(
        f"Could not download {MODEL} ({'; '.join(failures)}). "
        "On an offline host, set models.spacy to a folder that holds it."
    )


def _fetch(archive: Archive, folder: Path) -> Path:
    path = folder / archive.url.rpartition("/")[2]
    with (
        urllib.request.urlopen(archive.url, timeout=TIMEOUT_SECONDS) as response,
        path.open("wb") as file,
        show_progress(f"Downloading {MODEL}", total=response.length, unit="bytes") as progress,
    ):
        while block := response.read(1 << 16):
            progress.update(file.write(block))
    if file_sha256(path) != archive.sha256:
        raise RezeptwerkError("its checksum is wrong")
    return path


def _unpack(path: Path) -> Path:
    target = path.with_name("unpacked")
    if path.suffix == ".conda":
        with zipfile.ZipFile(path) as package:
            payload = next(name for name in package.namelist() if name.startswith("pkg-"))
            path = Path(package.extract(payload, path.parent))
    with tarfile.open(path) as tar:
        tar.extractall(target, filter="data")
    if found := _find_model(target):
        return found
    raise RezeptwerkError("it holds no spaCy model")


def _find_model(folder: Path) -> Path | None:
    """Find the model's folder, which lies some levels down in an archive or an installed package."""
    return min((config.parent for config in folder.rglob("config.cfg")), default=None)
