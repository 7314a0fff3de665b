"""Runs a command, and measures it with all its subprocesses."""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.1
REZEPTWERK = (sys.executable, "-P", "-m", "rezeptwerk")

Command = list[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_gb: float
    """The highest sum of all processes' resident memory, shared pages counted for each."""
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.0f} s of CPU, {self.peak_gb:.2f} GB"


def rezeptwerk(home: Path, *arguments: str | Path) -> Command:
    return [*REZEPTWERK, "--home", home, *arguments]


def measure(command: Command) -> Cost:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        started, cpu_before, peak = time.monotonic(), _children_cpu(), 0
        process = subprocess.Popen(command, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Cost(
            time.monotonic() - started, _children_cpu() - cpu_before, peak / 1e9, output.read().strip()
        )


def disk_use(home: Path) -> str:
    sizes = {
        name: sum(path.stat().st_size for path in (home / name).rglob("*") if path.is_file())
        for name in ("raw", "photos", "cache", "versions")
    }
    return "MB on disk: " + ", ".join(f"{name} {size / 1e6:,.1f}" for name, size in sizes.items())


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
