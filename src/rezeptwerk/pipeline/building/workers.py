"""Runs the work on partitions, in a process pool or on a Dask cluster. Both start only when needed."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from typing import Protocol, TypeVar

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.processes import process_pool
from rezeptwerk.pipeline.building.dask import Cluster
from rezeptwerk.schemas.settings.running import BuildSettings
from rezeptwerk.warehouse.storage.capacity import available_cores

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

# After so many, workers hold much memory, and starting new ones costs little beside the work.
MANY_JOBS = 100


class Pool(Protocol):
    def map(self, function: Callable[[Job], Outcome], jobs: Sequence[Job]) -> Iterator[Outcome]:
        """Yield the outcomes in the order of the jobs. A job may be run more than once."""

    def close(self) -> None: ...


def open_workers(settings: BuildSettings) -> closing[Pool]:
    if settings.dask_scheduler:
        return closing(Cluster(settings.dask_scheduler))
    return closing(Workers(settings.workers or available_cores()))


class Workers:
    """Processes on this machine, which never outlive their parent."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPoolExecutor | None = None

    def map(self, function: Callable[[Job], Outcome], jobs: Sequence[Job]) -> Iterator[Outcome]:
        if self._count == 1 or len(jobs) <= 1:
            yield from map(function, jobs)
            return
        self._pool = self._pool or process_pool(self._count)
        try:
            yield from self._pool.map(function, jobs)
        except BrokenProcessPool as error:
            raise RezeptwerkError(
                "A worker process died, perhaps for lack of memory. Finished work is kept: "
                "build again, with fewer --workers."
            ) from error
        if len(jobs) >= MANY_JOBS:
            self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None
