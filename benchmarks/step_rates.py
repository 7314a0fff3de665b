"""What does each step of a build cost in CPU time, and which share can a cluster take?

python -m benchmarks.step_rates FILE...    (whatever `rezeptwerk import` reads)
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from rezeptwerk.pipeline.building import runner
from rezeptwerk.pipeline.building.build import build_version
from rezeptwerk.reports.terminal import format_table
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.warehouse.cache.stages import CacheEntry
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import Blocked
from tests.support.measuring import disk_use, rezeptwerk


@dataclass(frozen=True)
class TimedBuild:
    home: Home
    version: Version
    seconds: Counter[tuple[str, str]]
    """Of CPU time, by the step and where it can run."""

    @property
    def summary(self) -> str:
        stages = self.version.manifest["stages"]
        photos = sum(count for name, count in stages["images"].items() if name.startswith("photos_"))
        rows = [(step, where, f"{seconds:.1f}") for (step, where), seconds in self.seconds.items()]
        for place in ("cluster", "one node"):
            rows.append(("all", place, f"{sum(s for (_, w), s in self.seconds.items() if w == place):.1f}"))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
        return (
            f"{format_table(('step', 'runs on', 'CPU seconds'), rows)}\n"
            f"{stages['text']['raw']:,} recipes, {photos:,} photos; peak memory {peak:.1f} GB\n"
            f"{disk_use(self.home.root)}"
        )


def imported(files: list[Path], root: Path) -> Home:
    subprocess.run(rezeptwerk(root, "import", *files), check=True, stdout=sys.stderr)
    return Home.open(root)


def timed_build(home: Home) -> TimedBuild:
    """In this process alone, so that its CPU time is the whole of it."""
    seconds: Counter[tuple[str, str]] = Counter()
    execute = runner.execute

    def timed(keyed_job: tuple[str, runner.Job]) -> CacheEntry:
        job, started = keyed_job[1], time.process_time()
        entry = execute(keyed_job)
        seconds[job.name, "cluster" if job.step.is_map else "one node"] += time.process_time() - started
        return entry

    started = time.process_time()
    with patch.object(runner, "execute", timed):
        try:
            version = build_version(home, load_settings(None, os.environ, ["build.workers=1"]))
        except Blocked as blocked:
            version = blocked.version
    seconds["version, checks and report", "one node"] = time.process_time() - started - seconds.total()
    return TimedBuild(home, version, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        print(timed_build(imported(parser.parse_args().files, Path(folder))).summary)
