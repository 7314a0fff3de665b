"""The workers of a Dask cluster. Only paths and checksums travel: the data stays in the shared home."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from rezeptwerk.common.errors import InputError, RezeptwerkError

if TYPE_CHECKING:
    from distributed import Client

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

CONNECT_SECONDS = 30
# Long enough for a dead worker to be replaced, or for a cluster to scale up from nothing.
WORKERLESS_SECONDS = 300
POLL_SECONDS = 5

log = logging.getLogger(__name__)


class Cluster:
    def __init__(self, scheduler: str) -> None:
        self._scheduler = scheduler
        self._client: Client | None = None

    def map(self, function: Callable[[Job], Outcome], jobs: Sequence[Job]) -> Iterator[Outcome]:
        client = self._client = self._client or self._connect()
        from distributed import KilledWorker

        try:
            for future in client.map(function, jobs, pure=False):
                self._wait(client, future)
                yield future.result()
        except KilledWorker as error:
            raise RezeptwerkError(
                "Several Dask workers died on the same partition, perhaps for lack of memory. Finished work "
                "is kept: give each worker more memory, and build again."
            ) from error
        except CancelledError as error:
            raise self._lost() from error

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _connect(self) -> "Client":
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "build.dask_scheduler is set, but Dask is missing. Install Rezeptwerk's extra `dask`."
            ) from error
        try:
            client = Client(self._scheduler, timeout=CONNECT_SECONDS, set_as_default=False, name="rezeptwerk")
        except (OSError, TypeError, ValueError) as error:
            raise RezeptwerkError(
                f"No Dask scheduler answers at {self._scheduler} ({error}). Start it, or change "
                "build.dask_scheduler."
            ) from error
        log.info("Dask at %s: %d workers", self._scheduler, len(client.nthreads()))
        return client

    def _wait(self, client: "Client", future: Any) -> None:
        """Wait for a result, but not for ever if the cluster has no worker, as Dask itself would."""
        from distributed import wait

        workerless = 0
        while not future.done():
            with client.as_current(), suppress(TimeoutError):
                wait(future, timeout=POLL_SECONDS)
                return
            if client.status != "running":
                raise self._lost()
            try:
                workerless = 0 if client.nthreads() else workerless + POLL_SECONDS
            except OSError as error:
                raise self._lost() from error
            if workerless >= WORKERLESS_SECONDS:
                raise RezeptwerkError(
                    f"The Dask scheduler at {self._scheduler} has had no worker for {workerless} seconds. "
                    "Finished work is kept: start one, and build again."
                )

    def _lost(self) -> RezeptwerkError:
        return RezeptwerkError(
            f"The Dask scheduler at {self._scheduler} is gone. Finished work is kept: start it, and build "
            "again."
        )
