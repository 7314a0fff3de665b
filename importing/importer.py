"""One import: the recipes of its files land as one batch, or are only printed."""

import hashlib
import json
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.progress import show_progress
from rezeptwerk.importing.fields.anonymous import without_people
from rezeptwerk.importing.fields.columns import Columns
from rezeptwerk.importing.fields.identity import identify, is_id_certain
from rezeptwerk.importing.files import InputFile, Inputs
from rezeptwerk.importing.formats.encodings import check_encoding
from rezeptwerk.importing.formats.rows import BadRow, Entry, ImportedPhoto, UnreadableError
from rezeptwerk.importing.reading import Reading, describe
from rezeptwerk.importing.unused import UnusedColumn
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.set_aside import SetAside, SetAsideStore
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.writer import BatchWriter, Superseded
from rezeptwerk.warehouse.storage.capacity import collect_garbage_rarely

EXAMPLES_SHOWN = 10


@dataclass(frozen=True)
class Options:
    source: str | None = None
    mapping: Sequence[str] = ()
    """Each `FIELD=COLUMN`."""
    encoding: str | None = None
    photo_folders: Sequence[Path] = ()
    """Where photos may lie besides the imported folder."""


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
    without_recipes: list[str] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    """Files of unknown formats, by their suffix."""
    unused: list[UnusedColumn] = field(default_factory=list)


@contextmanager
def open_import(paths: Sequence[Path], options: Options) -> Iterator["Import"]:
    """Reads up to the first recipe, so that useless input is refused before anything is written."""
    if options.source is not None and not options.source.strip():
        raise InputError("--source is empty. Give a name, or leave the option out.")
    if options.encoding is not None:
        check_encoding(options.encoding)
    collect_garbage_rarely()
    with (
        TemporaryFile("w+", encoding="ascii") as bad_rows,
        TemporaryDirectory(prefix="rezeptwerk-import-") as scratch,
    ):
        job = Import(paths, options, Path(scratch), bad_rows)
        with closing(job.entries):
            yield job


class Import:
    def __init__(self, paths: Sequence[Path], options: Options, scratch: Path, bad_rows: IO[str]) -> None:
        self._paths = paths
        self._options = options
        self._bad_rows = bad_rows
        self._summary = Summary()
        self._columns = Columns(options.mapping)
        inputs = Inputs(paths, options.photo_folders, scratch)
        self._reading = Reading(inputs, self._columns, options.encoding, self._set_aside)
        # The place of each row, by its number in the batch.
        self._files: list[InputFile] = []
        self._lines: list[int | None] = []
        self.entries = self._reading.entries()
        self._first = next(self.entries)

    def land(self, home: Home) -> Summary:
        with RawStore(home).batch("import", [str(path) for path in self._paths]) as batch:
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
        for file, entry in show_progress("Importing", chain([self._first], self.entries), unit="recipes"):
            recipe = entry.recipe.to_raw(*identify(entry, file, self._options.source), ())
            is_certain = is_id_certain(recipe)
            is_forgotten = entry.photos and batch.is_forgotten(recipe, is_id_certain=is_certain)
            recipe = _with_photos(recipe, entry, _checksum if is_forgotten else store_photo)
            self._summary.photos += sum(photo.sha256 is not None for photo in recipe.photos)
            self._summary.photo_errors.update(photo.error for photo in recipe.photos if photo.error)
            self._files.append(file)
            self._lines.append(entry.line)
            batch.add(recipe, is_id_certain=is_certain)
        self._columns.check_all_seen()

    def _summarize(self, batch: BatchWriter) -> Summary:
        summary = self._summary
        summary.recipes, summary.forgotten = batch.recipes + batch.forgotten, batch.forgotten
        summary.stored, summary.batch, summary.renamed = batch.stored, batch.number, batch.renamed
        summary.reserved = batch.reserved
        summary.repeats = batch.offered - summary.recipes - summary.clashes
        summary.without_recipes = self._reading.without_recipes
        summary.passed_over = self._reading.inputs.passed_over
        summary.unused = self._reading.unused.by_need()
        return summary

    def _set_aside_superseded(self, row: Superseded) -> None:
        self._summary.clashes += 1
        later_line = self._lines[row.later_number]
        place = self._files[row.later_number].path.name + (f", line {later_line}" if later_line else "")
        cause = f"another row has the same id {row.recipe.recipe_id}, and replaces this one ({place})"
        self._set_aside(self._files[row.number], BadRow(self._lines[row.number], cause, _as_row(row.recipe)))

    def _set_aside(self, file: InputFile, row: BadRow) -> None:
        kept = SetAside(file.portable_name, row.line, row.cause, without_people(row.content))
        self._bad_rows.write(json.dumps([describe(file, row), vars(kept)]) + "\n")

    def _rows_set_aside(self, forgotten: Forgotten) -> Iterator[SetAside]:
        """Counts them as it goes, and leaves out those that would bring a forgotten recipe back."""
        self._bad_rows.seek(0)
        for description, fields in map(json.loads, self._bad_rows):
            if forgotten.is_in_row(fields["content"]):
                self._summary.forgotten_rows += 1
                continue
            self._summary.set_aside += 1
            if len(self._summary.examples) < EXAMPLES_SHOWN:
                self._summary.examples.append(description)
            yield SetAside(**fields)


def _with_photos(recipe: RawRecipe, entry: Entry, store: Callable[[bytes], str]) -> RawRecipe:
    photos = tuple(dict.fromkeys(_fetch(photo, store) for photo in entry.photos))
    return replace(recipe, photos=photos) if photos else recipe


def _fetch(photo: ImportedPhoto, store: Callable[[bytes], str]) -> RawPhoto:
    try:
        return RawPhoto(photo.origin, sha256=store(photo.load()))
    except UnreadableError as error:
        return RawPhoto(photo.origin, error=str(error))


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _as_row(recipe: RawRecipe) -> dict[str, object]:
    first = dict.fromkeys(("source", "source_id", "url", "title", "ingredients", "instructions"))
    row = {"recipe_id": recipe.recipe_id, **first, **vars(recipe), "photos": list(map(asdict, recipe.photos))}
    del row["retired"], row["reserved"], row["garbled"]
    return row
