"""A Dask cluster on loopback, started with Dask's own commands."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from distributed import Client

# Without these, both the protocol and the HTTP servers listen on all interfaces.
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@dataclass
class DaskCluster:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]
    """Each is named by its place in this list."""


@contextmanager
def dask_cluster(folder: Path, workers: int = 2) -> Iterator[DaskCluster]:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:

        def start(name: str, *arguments: object) -> subprocess.Popen[bytes]:
            log = stack.enter_context((folder / f"{name}.log").open("wb"))
            command = [sys.executable, "-P", "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        card = folder / "scheduler.json"
        scheduler = start("scheduler", "scheduler", "--port", "0", "--scheduler-file", card)
        while not card.exists() or not card.read_text().rstrip().endswith("}"):
            assert scheduler.poll() is None, (folder / "scheduler.log").read_text()
            time.sleep(0.2)
        address = json.loads(card.read_text())["address"]
        options = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder]
        started = [
            start(f"worker-{number}", *options, "--name", f"worker-{number}") for number in range(workers)
        ]
        if workers:
            with Client(address, timeout=300) as client:
                client.wait_for_workers(workers, timeout=300)
        yield DaskCluster(address, scheduler, started)
