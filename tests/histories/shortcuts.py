"""Halves what a command costs in so small a home. The forks and the run in the tests go without this."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from unittest import mock

import duckdb

from rezeptwerk.common import files

CONFIG = {"threads": 1, "autoinstall_known_extensions": False, "enable_external_file_cache": False}
EMPTY = """
    ATTACH ':memory:' AS spare; USE spare; DETACH memory;
    ATTACH ':memory:' AS memory; USE memory; DETACH spare
"""


@contextmanager
def reusing_duckdb() -> Iterator[None]:
    """Each connection of this process still starts with an empty database, and no file is cached."""
    start, idle = duckdb.connect, []

    @contextmanager
    def connect(config: object = None) -> Iterator[duckdb.DuckDBPyConnection]:
        engine = idle.pop() if idle else start(config=CONFIG)
        with engine.cursor() as connection:
            yield connection
        engine.execute(EMPTY)
        idle.append(engine)

    with mock.patch("duckdb.connect", connect):
        yield


@contextmanager
def remembering_seals() -> Iterator[None]:
    """`verify` reads every document after every step. The seal of the same content is worked out once."""
    seal = files._sealed
    remembered = lru_cache(maxsize=5000)(lambda text: seal(json.loads(text)))
    with mock.patch.object(files, "_sealed", lambda content: remembered(json.dumps(content))):
        yield
