"""All locks of a home, and the order in which they are taken, which rules out deadlocks.

A home has two areas, each with a readers-writer lock. Commands share an area, while `gc` and `forget` lock it
exclusively. Nobody waits for one area while holding the other exclusively.

The named locks come after the areas, in the order of `NAMED_LOCKS`. Each first takes a share of its area, so
whoever holds an area exclusively finds all its named locks free.

The kernel drops a lock when its process ends, however that ends.
"""

import fcntl
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

# Crawls and imports use `landing`: the raw store and the photos. All work on versions uses `versions`.
Area = Literal["landing", "versions"]

# In the order in which they are taken. A name may go on after a hyphen, as in `crawl-fooby`.
NAMED_LOCKS: dict[str, Area] = {
    "promote": "versions",
    "train": "versions",
    "pull": "versions",
    "build": "versions",
    "migrate": "versions",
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
        """Wait for a lock and hold it. Taking locks in the wrong order raises, even without contention."""
        kind = next((kind for kind in NAMED_LOCKS if f"{name}-".startswith(f"{kind}-")), None)
        if kind is None:
            raise ValueError(f"The lock {name} has no place in NAMED_LOCKS.")
        rank, ranks = list(NAMED_LOCKS).index(kind), _held.ranks
        if any(folder == self.folder and other >= rank for folder, other in ranks):
            raise RuntimeError(f"The lock {name} is taken against the order of NAMED_LOCKS.")
        notice = f"Waiting for another process that holds the {name} lock of {self.folder.parent}"
        with self.shared(NAMED_LOCKS[kind]), lock_file(self.folder / f"{name}.lock", wait_notice=notice):
            ranks.append((self.folder, rank))
            try:
                yield
            finally:
                ranks.remove((self.folder, rank))

    @contextmanager
    def shared(self, area: Area) -> Iterator[None]:
        """Keep `gc` and `forget` out of an area. Any number of processes may do so, also repeatedly."""
        if (self.folder, area) in _held.areas:
            yield
            return
        notice = f"Waiting for `gc` or `forget` to end in {self.folder.parent}"
        with lock_file(self.folder / f"{area}.use", shared=True, wait_notice=notice):
            yield

    @contextmanager
    def try_exclusive(self, area: Area) -> Iterator[bool]:
        """Lock an area exclusively if nobody uses it, and yield whether that worked. It never waits."""
        with lock_file(self.folder / f"{area}.use") as is_locked:
            if not is_locked:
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
def lock_file(path: Path, *, shared: bool = False, wait_notice: str | None = None) -> Iterator[bool]:
    """Hold an `flock` on a file, and yield whether that worked.

    If the lock is taken, it logs the `wait_notice` and waits. Without a notice it yields False at once.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    mode, is_locked = fcntl.LOCK_SH if shared else fcntl.LOCK_EX, False
    try:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            is_locked = True
        if wait_notice and not is_locked:
            log.info("%s", wait_notice)
            fcntl.flock(descriptor, mode)
            is_locked = True
        yield is_locked
    finally:
        # A forked worker may still have the file open, so closing it would not be enough.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
