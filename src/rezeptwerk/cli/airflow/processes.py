"""Services that run beside this process and end with it, however it ends."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Self

import psutil

from rezeptwerk.common.errors import RezeptwerkError

START_SECONDS = 900
STOP_SECONDS = 15


class Services:
    def __init__(self, logs: Path, environment: Mapping[str, str]) -> None:
        self._logs = logs
        self._environment = environment
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        self._logs.mkdir(parents=True, exist_ok=True)
        # The services join its process group. Its stdin ends even if this process is killed outright.
        self._guard = subprocess.Popen(["sh", "-c", "read _; kill 0"], stdin=subprocess.PIPE, process_group=0)
        return self

    def __exit__(self, *_: object) -> None:
        # Airflow gives each task a process group of its own, so the guard's signal does not reach them all.
        processes = []
        for service in self._running.values():
            if service.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    processes += [process := psutil.Process(service.pid), *process.children(recursive=True)]
        self._guard.communicate()
        try:
            psutil.wait_procs(processes, STOP_SECONDS)
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            for service in self._running.values():
                service.wait()

    def start(self, name: str, command: Sequence[str]) -> None:
        with self._log_file(name).open("wb") as log:
            self._running[name] = subprocess.Popen(
                command,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                process_group=self._guard.pid,
            )

    def run(self, name: str, command: Sequence[str]) -> None:
        """Run a command to its end."""
        self.start(name, command)
        if self._running[name].wait():
            self.require_alive()
        del self._running[name]

    def require_alive(self) -> None:
        for name, service in self._running.items():
            if service.poll() is not None:
                raise RezeptwerkError(
                    f"Airflow's {name} ended with status {service.returncode}. See {self._log_file(name)}."
                )

    def wait_until(self, is_ready: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            self.require_alive()
            with suppress(OSError, HTTPException):
                if is_ready():
                    return
            time.sleep(1)
        raise RezeptwerkError(
            f"Waited {START_SECONDS} seconds in vain for {what}. See the logs in {self._logs}."
        )

    def _log_file(self, name: str) -> Path:
        return self._logs / f"{name}.log"
