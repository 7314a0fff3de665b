"""Imports files as one batch of raw recipes, or prints their recipes in a dry run."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from rezeptwerk.common.processes import collect_garbage_rarely
from rezeptwerk.common.progress import show_progress
from rezeptwerk.importing.layouts import Options
from rezeptwerk.importing.reading import Reading, Summary
from rezeptwerk.importing.rows import BadRow
from rezeptwerk.importing.workers import Workers
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.quarantine import Quarantine, QuarantinedRow
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.writer import BatchWriter, Superseded, open_batch

EXAMPLES_SHOWN = 10


@contextmanager
def open_import(paths: Sequence[Path], options: Options) -> Iterator["Import"]:
    """Read up to the first recipe, so that useless input is refused before anything is written."""
    collect_garbage_rarely()
    with TemporaryFile("w+", encoding="ascii") as bad_rows, closing(Workers(paths)) as workers:
        job = Import(paths, options, bad_rows, workers)
        with closing(job.entries):
            yield job


class Import:
    def __init__(self, paths: Sequence[Path], options: Options, bad_rows: IO[str], workers: Workers) -> None:
        self._paths, self._options, self._bad_rows, self._summary = paths, options, bad_rows, Summary()
        self._workers, self._reading = workers, Reading(options, self._summary, self._set_aside, workers)
        self.entries = self._reading.entries(paths)
        self._first = next(self.entries)

    def land(self, home: Home) -> Summary:
        with open_batch(home, "import", [str(path) for path in self._paths]) as batch:
            self._fill(batch, batch.store_photo, home.photos.put)
            batch.commit()
            Quarantine(home).add(self._rows_set_aside(batch))
        return self._summary

    def preview(self, write: Callable[[str], None], home: Home | None = None) -> Summary:
        """Write a line of JSON for each recipe that would land."""
        with TemporaryDirectory(prefix="rezeptwerk-import-") as scratch:
            store = RawStore(home or Home(Path(scratch)))
            with closing(BatchWriter(store, Path(scratch), "import", [])) as batch:
                self._fill(batch, _checksum, _checksum)
                for recipe in batch.preview():
                    write(json.dumps(_as_row(recipe), ensure_ascii=False) + "\n")
        deque(self._rows_set_aside(batch), maxlen=0)  # Only to count them.
        return self._summary

    def _fill(self, batch: BatchWriter, store: Callable[[bytes], str], in_worker: Callable[..., str]) -> None:
        batch.on_superseded, self._summary.batch = self._set_aside_superseded, batch
        self._workers.stage_for(batch, in_worker)
        with closing(self._workers), show_progress("Importing", unit="recipes") as progress:
            for entry in chain([self._first], self.entries):
                recipe = RawRecipe(**entry.facts)
                if entry.photos:
                    is_forgotten = batch.is_forgotten(recipe, is_id_certain=entry.is_id_certain)
                    recipe = self._summary.store_photos(recipe, entry, _checksum if is_forgotten else store)
                batch.add(recipe, is_id_certain=entry.is_id_certain, number=entry.number)
                progress.update(batch.offered - progress.n)
        self._options.check_all_seen()

    def _set_aside_superseded(self, row: Superseded) -> None:
        self._summary.clashes += 1
        (file, line), (later_file, later_line) = map(self._reading.place_of, (row.number, row.later_number))
        later = _place(Path(later_file).name, later_line)
        cause = f"another row has the same id {row.recipe.recipe_id}, and replaces this one ({later})"
        self._set_aside(f"{_place(file, line)}: {cause}.", file, BadRow(line, cause, _as_row(row.recipe)))

    def _set_aside(self, message: str, file: str, row: BadRow) -> None:
        self._bad_rows.write(json.dumps([message, vars(QuarantinedRow(file, *row))]) + "\n")

    def _rows_set_aside(self, batch: BatchWriter) -> Iterator[QuarantinedRow]:
        """Yield and count the bad rows, except those that hold a recipe which `forget` has erased."""
        self._bad_rows.seek(0)
        for message, fields in map(json.loads, self._bad_rows):
            if batch.known_forgotten.is_in_row(fields["content"]):
                self._summary.forgotten_rows += 1
                continue
            self._summary.set_aside += 1
            self._summary.examples += [message] if self._summary.set_aside <= EXAMPLES_SHOWN else []
            yield QuarantinedRow(**fields)


def _place(file: str, line: int | None) -> str:
    return f"{file}, line {line}" if line else file


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _as_row(recipe: RawRecipe) -> dict[str, object]:
    first = dict.fromkeys(("source", "source_id", "url", "title", "ingredients", "instructions"))
    row = {"recipe_id": recipe.recipe_id, **first, **vars(recipe), "photos": list(map(asdict, recipe.photos))}
    del row["retired"], row["reserved"], row["garbled"]
    return row
