"""One import: the recipes of its files land as one batch, or are only printed."""

import hashlib
import json
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from rezeptwerk.common.progress import show_progress
from rezeptwerk.crawlers.portals.registry import portal_of
from rezeptwerk.importing.fields import people, photos
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.layouts import Options
from rezeptwerk.importing.reading import Reading, Summary
from rezeptwerk.importing.rows import BadRow, Entry, UnreadableError
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.set_aside import SetAside, SetAsideStore
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.writer import BatchWriter, Superseded, open_batch
from rezeptwerk.warehouse.storage.capacity import collect_garbage_rarely

DEFAULT_SOURCE = "import"
EXAMPLES_SHOWN = 10


@contextmanager
def open_import(paths: Sequence[Path], options: Options) -> Iterator["Import"]:
    """Read up to the first recipe, so that useless input is refused before anything is written."""
    collect_garbage_rarely()
    with TemporaryFile("w+", encoding="ascii") as bad_rows:
        job = Import(paths, options, bad_rows)
        with closing(job.entries):
            yield job


class Import:
    def __init__(self, paths: Sequence[Path], options: Options, bad_rows: IO[str]) -> None:
        self._paths, self._options, self._bad_rows, self._summary = paths, options, bad_rows, Summary()
        # The place of each row, by its number in the batch. The line 0 stands for none.
        self._files, self._lines = list[str](), array("Q")
        self.entries = Reading(options, self._summary, self._set_aside).entries(paths)
        self._first = next(self.entries)

    def land(self, home: Home) -> Summary:
        with open_batch(home, "import", [str(path) for path in self._paths]) as batch:
            self._fill(batch, batch.store_photo)
            batch.commit()
            SetAsideStore(home).add(self._rows_set_aside(batch))
        return self._summary

    def preview(self, write: Callable[[str], None], home: Home | None = None) -> Summary:
        """Write a line of JSON for each recipe that would land."""
        with TemporaryDirectory(prefix="rezeptwerk-import-") as scratch:
            store = RawStore(home or Home(Path(scratch)))
            with closing(BatchWriter(store, Path(scratch), "import", [])) as batch:
                self._fill(batch, _checksum)
                for recipe in batch.preview():
                    write(json.dumps(_as_row(recipe), ensure_ascii=False) + "\n")
        deque(self._rows_set_aside(batch), maxlen=0)
        return self._summary

    def _fill(self, batch: BatchWriter, store_photo: Callable[[bytes], str]) -> None:
        batch.on_superseded, self._summary.batch = self._set_aside_superseded, batch
        for file, entry in show_progress("Importing", chain([self._first], self.entries), unit="recipes"):
            is_certain = _identify(entry, file, self._options.source)
            recipe = RawRecipe(**entry.facts)
            if entry.photos:
                store = _checksum if batch.is_forgotten(recipe, is_id_certain=is_certain) else store_photo
                recipe = replace(recipe, photos=self._stored_photos(entry, store))
            self._summary.kept = self._summary.kept or recipe.extra
            self._files.append(file.portable_name)
            self._lines.append(entry.line or 0)
            batch.add(recipe, is_id_certain=is_certain)
        self._options.check_all_seen()

    def _stored_photos(self, entry: Entry, store: Callable[[bytes], str]) -> tuple[RawPhoto, ...]:
        is_outside = {}
        for origin, load in entry.photos:
            try:
                is_outside[RawPhoto(origin, sha256=store(load()))] = False
            except UnreadableError as error:
                is_outside[RawPhoto(origin, error=str(error))] = isinstance(error, photos.OutsideError)
        self._summary.photos += sum(photo.sha256 is not None for photo in is_outside)
        self._summary.photo_errors.update(photo.error for photo in is_outside if photo.error)
        self._summary.photos_outside += sum(is_outside.values())
        return tuple(is_outside)

    def _set_aside_superseded(self, row: Superseded) -> None:
        def place(number: int) -> str:
            return self._files[number] + (f", line {self._lines[number]}" if self._lines[number] else "")

        self._summary.clashes += 1
        later = Path(place(row.later_number)).name
        cause = f"another row has the same id {row.recipe.recipe_id}, and replaces this one ({later})"
        bad_row = BadRow(self._lines[row.number] or None, cause, _as_row(row.recipe))
        self._set_aside(f"{place(row.number)}: {cause}.", self._files[row.number], bad_row)

    def _set_aside(self, message: str, file: str, row: BadRow) -> None:
        kept = SetAside(file, row.line, row.cause, people.without_people(row.content))
        self._bad_rows.write(json.dumps([message, vars(kept)]) + "\n")

    def _rows_set_aside(self, batch: BatchWriter) -> Iterator[SetAside]:
        """Yield and count the bad rows, but leave out those that would bring a forgotten recipe back."""
        self._bad_rows.seek(0)
        for message, fields in map(json.loads, self._bad_rows):
            if batch.known_forgotten.is_in_row(fields["content"]):
                self._summary.forgotten_rows += 1
                continue
            self._summary.set_aside += 1
            self._summary.examples += [message] if self._summary.set_aside <= EXAMPLES_SHOWN else []
            yield SetAside(**fields)


def _identify(entry: Entry, file: InputFile, chosen_source: str | None) -> bool:
    """Add the source and the id that an entry proposes, and tell whether no unrelated recipe can have it.

    That is so for a checksum of the text, and for the id that a portal gives to this very page.
    """
    source, own_id, url = chosen_source or entry.source, entry.own_id, entry.facts["url"]
    portal = portal_of(url) if url else None
    portal_id = portal.recipe_id(url) if portal else None
    if portal and portal_id and source in (None, portal.name) and own_id in (None, portal_id):
        source, own_id = portal.name, portal_id
    elif not source and own_id and not entry.is_whole_file:
        source = file.stem
    entry.facts |= {"source": source or DEFAULT_SOURCE, "source_id": own_id}
    return bool(own_id and own_id == portal_id) if url else not own_id


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _as_row(recipe: RawRecipe) -> dict[str, object]:
    first = dict.fromkeys(("source", "source_id", "url", "title", "ingredients", "instructions"))
    row = {"recipe_id": recipe.recipe_id, **first, **vars(recipe), "photos": list(map(asdict, recipe.photos))}
    del row["retired"], row["reserved"], row["garbled"]
    return row
