"""Does a build on a two-worker Dask cluster give the local build's id, also when a worker is killed?

python -m benchmarks.dask_build ../shared/data/corpus/chefkoch.jsonl.gz
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from distributed import Client

from benchmarks.step_rates import imported, timed_build
from tests.support.dask_cluster import dask_cluster
from tests.support.measuring import REZEPTWERK


def cluster_build(raw: Path, folder: Path, *, kill: bool) -> str:
    """From an empty cache, on a new cluster. The worker dies while it parses lines."""
    home = shutil.copytree(raw, folder / "home")
    with dask_cluster(folder) as cluster, Client(cluster.address) as client:
        command = [*REZEPTWERK, "--home", home, "build", f"--set=build.dask_scheduler={cluster.address}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as build:
            if kill:
                while not (
                    any(home.glob("cache/stages/parse.read_lines/[!.]*")) and is_busy(client, "worker-0")
                ):
                    if build.poll() is not None:
                        sys.exit("The build ended before a worker could be killed. Give it more recipes.")
                    time.sleep(0.1)
                cluster.workers[0].kill()
            version = build.communicate()[0].strip()
        jobs = client.run(
            lambda dask_worker: f"{dask_worker.name} did {dask_worker.state.executed_count} jobs"
        )
        label = "one worker killed" if kill else "two workers"
        print(f"{label:<18} {version}  {', '.join(sorted(jobs.values()))}")
    return version


def is_busy(client: Client, name: str) -> bool:
    running = client.run(lambda dask_worker: dask_worker.state.executing_count and dask_worker.name)
    return name in running.values()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        home = imported(parser.parse_args().files, folder / "local")
        raw = shutil.copytree(home.root, folder / "raw")
        local = timed_build(home)
        print(f"{local.summary}\n\n{'local':<18} {local.version.id}")
        ids = {cluster_build(raw, folder / f"kill-{kill}", kill=kill) for kill in (True, False)}
    sys.exit(None if ids == {local.version.id} else "The ids differ.")


if __name__ == "__main__":
    main()
