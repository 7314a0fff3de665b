"""All locks of a home, and the one order in which they are taken.

First come the areas. Commands share an area, and `gc` and `forget` hold it alone. Nobody waits for an area
while holding another one alone. Then come the named locks, in the order of `NAMED_LOCKS`. Each of them takes
its area first, so whoever holds an area alone finds all its named locks free.

The kernel drops a lock when its process ends, however that ends.
"""

import fcntl
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

# Crawls and imports use `landing`: the raw store and the photos. All work on versions uses `versions`.
Area = Literal["landing", "versions"]

# In the order in which they are taken. A name may go on after a hyphen, as in `crawl-fooby`.
NAMED_LOCKS: dict[str, Area] = {
    "promote": "versions",
    "train": "versions",
    "pull": "versions",
    "build": "versions",
    "publish": "versions",
    "tags": "versions",
    "crawl": "landing",
    "raw": "landing",
    "set-aside": "landing",
}

log = logging.getLogger(__name__)


class _Held(threading.local):
    """The locks of the current thread."""

    def __init__(self) -> None:
        self.areas: list[tuple[Path, Area]] = []
        self.ranks: list[tuple[Path, int]] = []


_held = _Held()


@dataclass(frozen=True)
class Locks:
    folder: Path

    @contextmanager
    def named(self, name: str) -> Iterator[None]:
        """Wait for a lock and hold it. A wrong order is a bug, and fails every time instead of rarely."""
        kind = next((kind for kind in NAMED_LOCKS if f"{name}-".startswith(f"{kind}-")), None)
        if kind is None:
            raise ValueError(f"The lock {name} has no place in NAMED_LOCKS.")
        rank, ranks = list(NAMED_LOCKS).index(kind), _held.ranks
        if any(folder == self.folder and other >= rank for folder, other in ranks):
            raise RuntimeError(f"The lock {name} is taken against the order of NAMED_LOCKS.")
        with self.shared(NAMED_LOCKS[kind]):
            lock = FileLock(self.folder / f"{name}.lock")
            try:
                lock.acquire(timeout=2)
            except Timeout:
                log.info("Waiting for another process that holds the %s lock of %s", name, self.folder.parent)
                lock.acquire()
            ranks.append((self.folder, rank))
            try:
                yield
            finally:
                ranks.remove((self.folder, rank))
                lock.release()

    @contextmanager
    def shared(self, area: Area) -> Iterator[None]:
        """Keep `gc` and `forget` out of an area. Any number of processes may, and each may again."""
        if (self.folder, area) in _held.areas:
            yield
            return
        with self._area_file(area) as descriptor:
            if not _try_lock(descriptor, fcntl.LOCK_SH):
                log.info("Waiting for `gc` or `forget` to end in %s", self.folder.parent)
                fcntl.flock(descriptor, fcntl.LOCK_SH)
            yield

    @contextmanager
    def try_exclusive(self, area: Area) -> Iterator[bool]:
        """Hold an area alone if nobody uses it, and say whether that is so. It never waits."""
        with self._area_file(area) as descriptor:
            if not _try_lock(descriptor, fcntl.LOCK_EX):
                yield False
                return
            areas = _held.areas
            areas.append((self.folder, area))
            try:
                yield True
            finally:
                areas.remove((self.folder, area))

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Wait until the whole home is idle, and hold it."""
        for attempt in count():
            with self.try_exclusive("landing") as has_landing, self.try_exclusive("versions") as has_versions:
                if has_landing and has_versions:
                    yield
                    return
            if not attempt:
                log.info("Waiting for the commands that are running in %s to end", self.folder.parent)
            time.sleep(0.5)

    @contextmanager
    def _area_file(self, area: Area) -> Iterator[int]:
        self.folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.folder / f"{area}.use", os.O_RDWR | os.O_CREAT, 0o666)
        try:
            yield descriptor
        finally:
            os.close(descriptor)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
