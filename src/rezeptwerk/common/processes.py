"""Starts worker processes that never outlive their parent, and tunes a process for work on many rows."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

# The allocations before young objects are looked at, and how many such looks come before one at older ones.
GC_THRESHOLDS = (100_000, 100, 100)


def collect_garbage_rarely() -> None:
    """Run Python's garbage collector less often, since rows are millions of objects without cycles."""
    gc.set_threshold(*GC_THRESHOLDS)


def process_pool(count: int) -> ProcessPoolExecutor:
    """Return a pool of up to `count` processes, each of which starts when it is first needed."""
    # A fork would copy DuckDB's and Arrow's threads in whatever state they are in.
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), initializer=_serve_parent)


def _serve_parent() -> None:
    # Ctrl-C reaches the workers too. They end at once and leave the message to the parent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Python would take a second to free the parser's caches, object by object.
    atexit.register(os._exit, 0)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
