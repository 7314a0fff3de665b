"""Lets further processes read rows of a large file. Each stages its recipes itself, in a Parquet file."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.processes import collect_garbage_rarely, process_pool
from rezeptwerk.importing.accounts import Account, FileReader
from rezeptwerk.importing.rows import TOO_DEEP, BadRow, Item
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.warehouse.raw.staging import STAGED, staged_row, storable_row
from rezeptwerk.warehouse.raw.writer import BatchWriter
from rezeptwerk.warehouse.storage.capacity import available_cores

# The one process that reads the file cannot keep more workers busy.
MAX_WORKERS = 3
LARGE_FILE_BYTES = 2**23
JOB_ROWS, JOB_BYTES = 2000, 2**23


@dataclass(frozen=True)
class Job:
    future: Future[tuple[Account, set[str]]]
    path: Path
    reader: FileReader
    batch: BatchWriter

    def is_done(self) -> bool:
        return self.future.done()

    def finish(self) -> Account:
        """Wait for the worker, and add its recipes to the batch."""
        with _stopping_at_faults():
            account, seen = self.future.result()
        self.reader.options.seen.update(seen)
        self.batch.add_staged(self.path, account.recipes)
        return account


class Workers:
    """A process for each core but one, since the caller reads rows too whenever they are all busy."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._count = min(available_cores() - 1, MAX_WORKERS)
        self._pool: ProcessPoolExecutor | None = None
        self._running: list[Job] = []
        self._target: tuple[BatchWriter, Callable[[bytes], str]] | None = None
        # They start while the file is checked.
        if any(path.is_file() and path.stat().st_size > LARGE_FILE_BYTES for path in paths):
            for _ in range(self._count):
                self._submit(STAGED.from_rows, [])

    def stage_for(self, batch: BatchWriter, store_photo: Callable[[bytes], str]) -> None:
        """Start taking work, unless the home has forgotten recipes: only the batch writer keeps those out."""
        self._target = None if batch.known_forgotten.recipe_ids else (batch, store_photo)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def have_room(self) -> bool:
        self._running = [job for job in self._running if not job.is_done()]
        return bool(self._target) and len(self._running) < 2 * self._count

    def submit(self, reader: FileReader, items: Iterable[tuple[int, Item]]) -> Job:
        """Hand the next rows to a worker."""
        assert self._target
        batch, store_photo = self._target
        rows, path = list(_pickled(items)), batch.staging_path()
        self._running.append(Job(self._submit(_stage, reader, rows, store_photo, path), path, reader, batch))
        return self._running[-1]

    def _submit(self, function: Callable[..., Any], *arguments: object) -> Future[Any]:
        with _stopping_at_faults():
            self._pool = self._pool or process_pool(self._count)
            return self._pool.submit(function, *arguments)


@contextmanager
def _stopping_at_faults() -> Iterator[None]:
    """End the import at a worker's fault, such as a full disk, which must not pass for the file's."""
    try:
        yield
    except (OSError, BrokenExecutor) as error:
        raise RezeptwerkError(f"A worker process failed, so nothing was imported: {error}") from error


def _pickled(items: Iterable[tuple[int, Item]]) -> Iterator[bytes]:
    """Take rows up to a job's size, which a few of them reach if they hold photos."""
    size = 0
    for number, item in islice(items, JOB_ROWS):
        try:
            pickled = pickle.dumps((number, item))
        except RecursionError:
            pickled = pickle.dumps((number, BadRow(item.line, TOO_DEEP)))
        yield pickled
        if (size := size + len(pickled)) > JOB_BYTES:
            return


def _stage(
    reader: FileReader, items: list[bytes], store_photo: Callable[[bytes], str], path: Path
) -> tuple[Account, set[str]]:
    collect_garbage_rarely()
    account, rows = Account(), []
    for entry in reader.entries(map(pickle.loads, items), account):
        recipe = RawRecipe(**entry.facts)
        recipe = account.store_photos(recipe, entry, store_photo) if entry.photos else recipe
        rows.append(staged_row(storable_row(recipe), entry.number, is_id_certain=entry.is_id_certain))
    STAGED.write(path, [STAGED.from_rows(rows)])
    return account, reader.options.seen
