"""Build the real corpus in a shell, and then as the build DAG of a local Airflow.

python -m benchmarks.build_dag ../shared
"""

import argparse
import shutil
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

from benchmarks.cleaning import CORPUS
from rezeptwerk.cli.airflow.api import AirflowApi
from rezeptwerk.pipeline.airflow_names import BUILD_DAG, TRAIN_DAG
from tests.support.dag_runs import finished, tasks
from tests.support.measuring import measure, rezeptwerk


def build_in_airflow(home: Path) -> tuple[float, str]:
    """The seconds from queueing the run to its end, and the version. The watcher starts it by itself."""
    command = rezeptwerk(home, "airflow", "--port=0", "--reports-port=0", "--set=airflow.schedule=none")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url, _, password = (process.stdout.readline().split()[-1] for _ in range(3))
            api = AirflowApi(url, password)
            api.call("PATCH", f"dags/{TRAIN_DAG}", {"is_paused": True})
            run = finished(api, BUILD_DAG, 1)
            assert run["state"] == "success", run
            done = tasks(api, run)
        finally:
            process.terminate()
    print(*(f"{name} {task['duration']:.1f} s" for name, task in done.items()), sep=", ")
    seconds = datetime.fromisoformat(run["end_date"]) - datetime.fromisoformat(run["queued_at"])
    return seconds.total_seconds(), done["gate"]["rendered_map_index"].split()[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    shared = parser.parse_args().shared
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary) / "shell"
        measure(rezeptwerk(home, "import", *(shared / name for name in CORPUS)))
        scheduled = shutil.copytree(home, home.with_name("airflow"))
        shell = measure(rezeptwerk(home, "build"))
        seconds, version = build_in_airflow(scheduled)
    assert version == shell.output, (version, shell.output)
    print(f"Shell: {shell.seconds:.1f} s. DAG: {seconds:.1f} s, or {seconds - shell.seconds:.1f} s longer")


if __name__ == "__main__":
    main()
