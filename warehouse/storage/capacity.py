"""The cores and the memory that this process may use, which in a container are less than its host has.

DuckDB derives its defaults from the limits of cgroups (v1 and v2) and of Slurm, so they are read from it.
"""

import os
from functools import cache

import duckdb

# Of the memory that DuckDB finds, its default limit is this share.
DUCKDB_MEMORY_SHARE = 0.8


def available_cores() -> int:
    threads, _ = _duckdb_defaults()
    # DuckDB does not look at the cores that a process is pinned to, as by `--cpuset-cpus`.
    return min(threads, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else threads


def available_memory_gb() -> float:
    _, memory_limit = _duckdb_defaults()
    # A container's limit may be higher than what its host has.
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min(memory_limit / DUCKDB_MEMORY_SHARE, installed) / 1e9


@cache
def _duckdb_defaults() -> tuple[int, int]:
    query = "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
    with duckdb.connect() as database:
        [(threads, memory_limit)] = database.execute(query).fetchall()
    return threads, memory_limit
