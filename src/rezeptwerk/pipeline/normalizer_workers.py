"""Normalises batches of lines into JSON Lines, on all cores once there are many."""

import json
import pickle
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from rezeptwerk.common.processes import collect_garbage_rarely, process_pool
from rezeptwerk.pipeline.normalizer import Normalizer

# Fewer lines are done before the workers have started.
MIN_LINES_FOR_WORKERS = 10_000
LINES_PER_JOB = 250

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_restore = lru_cache(maxsize=1)(pickle.loads)


def json_lines(normalizer: Normalizer, batches: Iterable[list[str]], **options: Any) -> Iterator[bytes]:
    """Yield the output in the order of the lines. Each batch is answered before the next is read."""
    batches, count = iter(batches), 0
    for lines in batches:
        count += len(lines)
        if count >= MIN_LINES_FOR_WORKERS and not options["recipe"]:
            yield from _on_all_cores(normalizer, options, chain([lines], batches))
        else:
            yield _normalized(normalizer, options, lines)


def _on_all_cores(
    normalizer: Normalizer, options: dict[str, Any], batches: Iterable[list[str]]
) -> Iterator[bytes]:
    # It loads DuckDB, which a few lines need not wait for.
    from rezeptwerk.warehouse.storage.capacity import available_cores

    work = partial(_in_worker, pickle.dumps(normalizer), options)
    with process_pool(available_cores()) as pool:
        for lines in batches:
            firsts = range(0, len(lines), LINES_PER_JOB)
            yield from pool.map(work, (lines[first : first + LINES_PER_JOB] for first in firsts))


def _in_worker(pickled: bytes, options: dict[str, Any], lines: list[str]) -> bytes:
    return _normalized(_restore(pickled), options, lines)


def _normalized(normalizer: Normalizer, options: dict[str, Any], lines: list[str]) -> bytes:
    collect_garbage_rarely()
    return "".join([f"{_encode(each)}\n" for each in normalizer.normalize_lines(lines, **options)]).encode()
