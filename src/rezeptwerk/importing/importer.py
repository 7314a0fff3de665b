"""One import: the recipes of its files land as one batch, or are only printed."""

import hashlib
import json
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from rezeptwerk.importing.fields.anonymous import without_people
from rezeptwerk.importing.fields.columns import Columns
from rezeptwerk.importing.fields.identity import identify
from rezeptwerk.importing.file_entries import read_file
from rezeptwerk.importing.files import InputFile, Inputs
from rezeptwerk.importing.formats.encodings import check_encoding
from rezeptwerk.importing.formats.rows import BadRow, Entry, ImportedPhoto, UnreadableError
from rezeptwerk.importing.reading import Reading, describe
from rezeptwerk.importing.shared_urls import UrlIds, is_named_by_url
from rezeptwerk.importing.unused import UnusedColumn
from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.progress import show_progress
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.set_aside import SetAside, SetAsideStore
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.writer import BatchWriter
from rezeptwerk.warehouse.storage.capacity import collect_garbage_rarely

EXAMPLES_SHOWN = 10
CLASH = "another row has the same id"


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
    repeats: int = 0
    forgotten: int = 0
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
        TemporaryFile() as held_rows,
        TemporaryDirectory(prefix="rezeptwerk-import-") as unpacked,
    ):
        job = Import(paths, options, Path(unpacked), bad_rows, UrlIds(held_rows))
        with closing(job.entries):
            yield job


class Import:
    def __init__(
        self, paths: Sequence[Path], options: Options, scratch: Path, bad_rows: IO[str], url_ids: UrlIds
    ) -> None:
        self._paths = paths
        self._options = options
        self._bad_rows = bad_rows
        self._url_ids = url_ids
        self._summary = Summary()
        self._columns = Columns(options.mapping)
        inputs = Inputs(paths, options.photo_folders, scratch)
        self._reading = Reading(inputs, self._columns, options.encoding, self._set_aside)
        # For each id, the checksum, file and line of its last row.
        self._last: dict[str, tuple[int, InputFile, int | None]] = {}
        self._replaced: dict[InputFile, set[str]] = {}
        self.entries = self._reading.entries()
        self._first = next(self.entries)

    def land(self, home: Home) -> Summary:
        with (
            ExitStack() as locks,
            RawStore(home).batch("import", [str(path) for path in self._paths]) as batch,
        ):
            # Until the commit, so that two imports do not give one id to two recipes.
            take_lock = partial(locks.enter_context, home.lock("url-ids"))
            for recipe in self._recipes(home, batch, take_lock):
                batch.add(recipe)
            SetAsideStore(home).add(self._rows_set_aside(batch.known_forgotten))
        self._summary.stored, self._summary.batch = batch.stored, batch.number
        self._summary.forgotten = batch.forgotten
        return self._summary

    def preview(self, write: Callable[[str], None], home: Home | None = None) -> Summary:
        """Write a line of JSON for each recipe that would land."""
        last_rows = {}
        with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as rows:
            for number, recipe in enumerate(self._recipes(home)):
                last_rows[recipe.recipe_id] = number
                rows.write(json.dumps(_as_row(recipe), ensure_ascii=False) + "\n")
            landing = set(last_rows.values())
            rows.seek(0)
            for number, line in enumerate(rows):
                if number in landing:
                    write(line)
        deque(self._rows_set_aside(Forgotten([])), maxlen=0)
        return self._summary

    def _recipes(
        self, home: Home | None, batch: BatchWriter | None = None, take_lock: Callable[[], object] = tuple
    ) -> Iterator[RawRecipe]:
        for recipe, file, line in self._with_ids(home, batch, take_lock):
            if self._is_news(recipe, file, line):
                self._summary.photos += sum(photo.sha256 is not None for photo in recipe.photos)
                self._summary.photo_errors.update(photo.error for photo in recipe.photos if photo.error)
                yield recipe
        self._columns.check_all_seen()
        self._set_aside_replaced()
        self._summary.recipes = len(self._last)
        self._summary.without_recipes = self._reading.without_recipes
        self._summary.passed_over = self._reading.inputs.passed_over
        self._summary.unused = self._reading.unused.by_need()

    def _with_ids(
        self, home: Home | None, batch: BatchWriter | None, take_lock: Callable[[], object]
    ) -> Iterator[tuple[RawRecipe, InputFile, int | None]]:
        numbers: dict[InputFile, int] = {}
        for file, entry in show_progress("Importing", chain([self._first], self.entries), unit="recipes"):
            recipe = self._to_raw(file, entry)
            needs_id, store = is_named_by_url(recipe), batch.store_photo if batch else _checksum
            if batch and (
                batch.has_forgotten_text(recipe) if needs_id else entry.photos and batch.is_forgotten(recipe)
            ):
                store = _checksum
            recipe = _with_photos(recipe, entry, store)
            # Rows that follow a held one wait too, so that all keep their order.
            if needs_id or len(self._url_ids):
                self._url_ids.hold(
                    recipe, (numbers.setdefault(file, len(numbers)), entry.line), needs_id=needs_id
                )
            else:
                yield recipe, file, entry.line
        if len(self._url_ids):
            take_lock()
            files = list(numbers)
            for recipe, (number, line) in self._url_ids.release(home):
                yield recipe, files[number], line

    def _to_raw(self, file: InputFile, entry: Entry) -> RawRecipe:
        return entry.recipe.to_raw(*identify(entry, file, self._options.source), ())

    def _is_news(self, recipe: RawRecipe, file: InputFile, line: int | None) -> bool:
        recipe_id, checksum = recipe.recipe_id, hash(recipe)
        if known := self._last.get(recipe_id):
            if known[0] == checksum:
                self._summary.repeats += 1
                return False
            self._replaced.setdefault(known[1], set()).add(recipe_id)
        self._last[recipe_id] = (checksum, file, line)
        return True

    def _set_aside_replaced(self) -> None:
        """Rows are not held in memory, so those that a later one replaced are read again."""
        for file, recipe_ids in self._replaced.items():
            for entry in read_file(file, self._columns, self._options.encoding):
                if isinstance(entry, BadRow):
                    continue
                recipe = self._url_ids.named(self._to_raw(file, entry))
                if (recipe_id := recipe.recipe_id) not in recipe_ids:
                    continue
                recipe = _with_photos(recipe, entry, _checksum)
                checksum, later_file, later_line = self._last[recipe_id]
                if hash(recipe) != checksum:
                    place = later_file.path.name + (f", line {later_line}" if later_line else "")
                    cause = f"{CLASH} {recipe_id}, and replaces this one ({place})"
                    self._set_aside(file, BadRow(entry.line, cause, _as_row(recipe)))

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
            self._summary.clashes += fields["cause"].startswith(CLASH)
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
    del row["retired"], row["garbled"]
    return row
