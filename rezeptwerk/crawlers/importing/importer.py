"""One import: its files are read, and their recipes land as one batch."""

import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from rezeptwerk.crawlers.importing.photos import PhotoFolder
from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw import Batch, RawStore

DEFAULT_SOURCE = "import"


def import_paths(home: Home, paths: Sequence[Path], source: str | None = None) -> Batch:
    with RawStore(home).batch("import", [str(path) for path in paths]) as batch:
        for path in paths:
            for recipe in _read(home, path, source):
                batch.add(recipe)
    return batch


def _read(home: Home, path: Path, source: str | None) -> Iterator[RawRecipe]:
    photos = PhotoFolder(path.parent, path.parent)
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                row = json.loads(line)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}.") from error
            steps = (step.strip() for step in row.get("instructions", "").splitlines())
            yield RawRecipe(
                source=source or row.get("source") or DEFAULT_SOURCE,
                source_id=row.get("id"),
                url=row.get("url"),
                title=row["title"],
                ingredients=tuple(row["ingredients"]),
                instructions="\n".join(filter(None, steps)),
                photos=tuple(photos.fetch(origin, home.photos.put) for origin in row.get("images", ())),
            )
