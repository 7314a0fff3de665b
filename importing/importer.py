"""One import: the recipes of its files land as one batch, or are only printed."""

import hashlib
import json
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from rezeptwerk.common.progress import show_progress
from rezeptwerk.crawlers.portals.registry import portal_of
from rezeptwerk.importing.advice import UnusedColumn
from rezeptwerk.importing.fields.people import without_people
from rezeptwerk.importing.fields.photos import OutsideError
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.layouts import Options
from rezeptwerk.importing.reading import Reading, Refusal
from rezeptwerk.importing.rows import BadRow, Entry, ImportedPhoto, Reason, UnreadableError
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.set_aside import SetAside, SetAsideStore
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.writer import BatchWriter, Superseded, open_batch
from rezeptwerk.warehouse.storage.capacity import collect_garbage_rarely

DEFAULT_SOURCE = "import"
EXAMPLES_SHOWN = 10
_WITHOUT_RECIPES = (Reason.NO_LAYOUT, Reason.NO_RECIPES, Reason.EMPTY)


@dataclass
class Summary:
    recipes: int = 0
    stored: int = 0
    batch: int | None = None
    renamed: int = 0
    """Recipes whose own id is that of an unrelated one."""
    repeats: int = 0
    forgotten: int = 0
    reserved: int = 0
    forgotten_rows: int = 0
    """Bad rows that were not set aside, as they show a forgotten recipe."""
    clashes: int = 0
    set_aside: int = 0
    examples: list[str] = field(default_factory=list)
    """The first rows that were set aside, each with its place and cause."""
    photos: int = 0
    photo_errors: Counter[str] = field(default_factory=Counter)
    photos_outside: int = 0
    layouts: Counter[str] = field(default_factory=Counter)
    """How many recipes were read in each way."""
    kept: str | None = None
    """The first recipe's own columns, as an example."""
    not_read: list[Refusal] = field(default_factory=list)
    """The files of a format that is refused."""
    without_recipes: list[Refusal] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    """Files of unknown formats, by their suffix."""
    unused: list[UnusedColumn] = field(default_factory=list)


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
        self._paths, self._options, self._bad_rows = paths, options, bad_rows
        self._reading, self._summary = Reading(options, self._set_aside), Summary()
        # The place of each row, by its number in the batch. The line 0 stands for none.
        self._files: list[str] = []
        self._lines = array("Q")
        self.entries = self._reading.entries(paths)
        self._first = next(self.entries)

    def land(self, home: Home) -> Summary:
        with open_batch(home, "import", [str(path) for path in self._paths]) as batch:
            self._fill(batch, batch.store_photo)
            batch.commit()
            SetAsideStore(home).add(self._rows_set_aside(batch.known_forgotten))
        return self._summarize(batch)

    def preview(self, write: Callable[[str], None], home: Home | None = None) -> Summary:
        """Write a line of JSON for each recipe that would land."""
        with TemporaryDirectory(prefix="rezeptwerk-import-") as scratch:
            store = RawStore(home or Home(Path(scratch)))
            with closing(BatchWriter(store, Path(scratch), "import", [])) as batch:
                self._fill(batch, _checksum)
                for recipe in batch.preview():
                    write(json.dumps(_as_row(recipe), ensure_ascii=False) + "\n")
        deque(self._rows_set_aside(batch.known_forgotten), maxlen=0)
        return self._summarize(batch)

    def _fill(self, batch: BatchWriter, store_photo: Callable[[bytes], str]) -> None:
        batch.on_superseded = self._set_aside_superseded
        summary, last_file, name = self._summary, None, ""
        for file, entry in show_progress("Importing", chain([self._first], self.entries), unit="recipes"):
            if file is not last_file:
                last_file, name = file, file.portable_name
            source, source_id, is_certain = _identify(entry, file, self._options.source)
            recipe = RawRecipe(source=source, source_id=source_id, **entry.facts)
            if entry.photos:
                store = _checksum if batch.is_forgotten(recipe, is_id_certain=is_certain) else store_photo
                recipe = replace(recipe, photos=self._stored_photos(entry.photos, store))
            summary.kept = summary.kept or recipe.extra
            self._files.append(name)
            self._lines.append(entry.line or 0)
            batch.add(recipe, is_id_certain=is_certain)
        self._options.check_all_seen()

    def _stored_photos(
        self, photos: Sequence[ImportedPhoto], store: Callable[[bytes], str]
    ) -> tuple[RawPhoto, ...]:
        results = {}
        for photo in photos:
            try:
                results[RawPhoto(photo.origin, sha256=store(photo.load()))] = False
            except UnreadableError as error:
                results[RawPhoto(photo.origin, error=str(error))] = isinstance(error, OutsideError)
        self._summary.photos += sum(photo.sha256 is not None for photo in results)
        self._summary.photo_errors.update(photo.error for photo in results if photo.error)
        self._summary.photos_outside += sum(results.values())
        return tuple(results)

    def _summarize(self, batch: BatchWriter) -> Summary:
        summary = self._summary
        summary.recipes, summary.forgotten = batch.recipes + batch.forgotten, batch.forgotten
        summary.stored, summary.batch, summary.renamed = batch.stored, batch.number, batch.renamed
        summary.reserved = batch.reserved
        summary.repeats = batch.offered - summary.recipes - summary.clashes
        reading = self._reading
        summary.layouts, summary.passed_over = reading.layouts, reading.passed_over
        summary.not_read = [each for each in reading.refusals if each.reason is Reason.NOT_READ]
        summary.without_recipes = [each for each in reading.refusals if each.reason in _WITHOUT_RECIPES]
        summary.unused = sorted(reading.unused.values(), key=lambda column: not column.field)
        return summary

    def _set_aside_superseded(self, row: Superseded) -> None:
        self._summary.clashes += 1
        place, later = (
            self._files[number] + f", line {self._lines[number]}" * bool(self._lines[number])
            for number in (row.number, row.later_number)
        )
        cause = (
            f"another row has the same id {row.recipe.recipe_id}, and replaces this one ({Path(later).name})"
        )
        bad_row = BadRow(self._lines[row.number] or None, cause, _as_row(row.recipe))
        self._set_aside(f"{place}: {cause}.", self._files[row.number], bad_row)

    def _set_aside(self, message: str, file: str, row: BadRow) -> None:
        kept = SetAside(file, row.line, row.cause, without_people(row.content))
        self._bad_rows.write(json.dumps([message, vars(kept)]) + "\n")

    def _rows_set_aside(self, forgotten: Forgotten) -> Iterator[SetAside]:
        """Yield and count the bad rows, but leave out those that would bring a forgotten recipe back."""
        self._bad_rows.seek(0)
        for description, fields in map(json.loads, self._bad_rows):
            if forgotten.is_in_row(fields["content"]):
                self._summary.forgotten_rows += 1
                continue
            self._summary.set_aside += 1
            if len(self._summary.examples) < EXAMPLES_SHOWN:
                self._summary.examples.append(description)
            yield SetAside(**fields)


def _identify(entry: Entry, file: InputFile, chosen_source: str | None) -> tuple[str, str | None, bool]:
    """Give the source and the id that an entry proposes, and whether no unrelated recipe can have that id.

    That is so for a checksum of the text, and for the id that a portal gives to this very page.
    """
    source, own_id, url = chosen_source or entry.source, entry.own_id, entry.facts["url"]
    portal = portal_of(url) if url else None
    portal_id = portal.recipe_id(url) if portal else None
    if portal and portal_id and source in (None, portal.name) and own_id in (None, portal_id):
        return portal.name, portal_id, True
    if not source and own_id and not entry.is_whole_file:
        source = file.stem
    return source or DEFAULT_SOURCE, own_id, bool(own_id and own_id == portal_id) if url else not own_id


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _as_row(recipe: RawRecipe) -> dict[str, object]:
    first = dict.fromkeys(("source", "source_id", "url", "title", "ingredients", "instructions"))
    row = {"recipe_id": recipe.recipe_id, **first, **vars(recipe), "photos": list(map(asdict, recipe.photos))}
    del row["retired"], row["reserved"], row["garbled"]
    return row
