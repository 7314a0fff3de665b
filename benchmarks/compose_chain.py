"""Does the topology of docker-compose.yml run the chain, and survive a worker that is killed mid-stage?

python -m benchmarks.compose_chain [--folder DIR]

It needs docker-compose, PostgreSQL's and Redis's programs on the PATH, but no Docker engine.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.support.compose_services import LOOPBACK, Compose
from rezeptwerk.cli.airflow.api import USER, AirflowApi
from rezeptwerk.cli.airflow.local import sample_variables
from rezeptwerk.pipeline.airflow_names import BUILD_DAG, CRAWL_DAG, DAG_IDS, TRAIN_DAG
from rezeptwerk.schemas.settings.root import ModelSettings
from tests.support.dag_runs import (
    events,
    finished,
    listening_hosts,
    runs,
    states,
    tasks,
    trigger,
    wait_for,
)
from tests.support.measuring import REZEPTWERK

SETTINGS = {"REZEPTWERK_AIRFLOW_SCHEDULE": "none", "REZEPTWERK_AIRFLOW_TRAIN_QUEUE": "gpu"}
PROGRAMS = ("docker-compose", "initdb", "postgres", "createdb", "pg_isready", "redis-server", "redis-cli")
KILLED_STAGE = "images"


def check(claim: str, holds: object) -> None:
    print(f"{'ok' if holds else 'FAILED':<7}{claim}")
    if not holds:
        sys.exit(1)


def kill_the_worker_of(compose: Compose, api: AirflowApi, stage: str) -> str:
    """Once the stage's first step is in the cache, and its command is at the second."""
    begun = compose.folder / "data" / "home" / "cache" / "stages"
    wait_for(lambda: runs(api, BUILD_DAG), "the build")
    while not any(begun.glob(f"{stage}.*/[!.]*")):
        time.sleep(0.05)
    for name in ("airflow-worker.1", "airflow-worker.2"):
        for process in compose.family(name):
            with suppress(psutil.NoSuchProcess):
                if process.cmdline()[-2:] == ["--until", stage]:
                    compose.kill(name)
                    return name
    sys.exit(f"The stage {stage} ended before its worker could be killed.")


def first_week(compose: Compose, api: AirflowApi) -> None:
    trigger(api, CRAWL_DAG)
    check("the crawl of five portals succeeds", finished(api, CRAWL_DAG, 1)["state"] == "success")
    killed = kill_the_worker_of(compose, api, KILLED_STAGE)
    home, twin = compose.folder / "data" / "home", compose.folder / "twin"
    shutil.copytree(home, twin, ignore=shutil.ignore_patterns("cache", "scratch"))
    expected = subprocess.check_output([*REZEPTWERK, "--home", twin, "build"], text=True).strip()

    build = finished(api, BUILD_DAG, 1)
    tries = tasks(api, build)[KILLED_STAGE]["try_number"]
    check(
        f"{killed} is killed in {KILLED_STAGE}, which succeeds at try {tries}",
        build["state"] == "success" and tries == 2,
    )
    announced = [event["version"] for event in events(api, "rezeptwerk_dataset")]
    check(f"the announced {announced} is the command line's {expected}", announced == [expected])

    [training] = wait_for(lambda: runs(api, TRAIN_DAG), "the training")
    wait_for(lambda: states(api, training).get("train") in ("queued", "running", "failed"), "the train task")
    time.sleep(20)
    check("the ordinary worker leaves the training in its queue", states(api, training)["train"] == "queued")
    compose.start("airflow-worker-gpu")
    done = tasks(api, finished(api, TRAIN_DAG, 1))
    scores = done["evaluate"]["rendered_map_index"]
    check(
        f"the worker of the queue gpu trains ({scores}) and promotes", done["promote"]["state"] == "success"
    )
    with urllib.request.urlopen(f"http://{LOOPBACK}:{compose.ports['8000']}/health") as answer:
        health = answer.read().decode()
    check(f"the app has taken up that run: {health}", events(api, "rezeptwerk_model")[0]["run"] in health)


def unchanged_week(api: AirflowApi) -> None:
    trigger(api, CRAWL_DAG)
    build = finished(api, BUILD_DAG, 2)
    is_quiet = states(api, build)["announce"] == "skipped" and len(runs(api, TRAIN_DAG)) == 1
    check("an unchanged week trains nothing", build["state"] == "success" and is_quiet)


def an_import(compose: Compose, api: AirflowApi) -> None:
    recipe = {
        "title": "Zwiebelsuppe",
        "ingredients": ["4 Zwiebeln", "1 l Brühe", "2 EL Butter", "Salz"],
        "instructions": "Die Zwiebeln in Ringe schneiden und in der Butter langsam bräunen. Mit der Brühe "
        "ablöschen, eine halbe Stunde köcheln lassen und mit Salz abschmecken.",
    }
    (path := compose.folder / "recipe.json").write_text(json.dumps(recipe))
    subprocess.run(
        [*REZEPTWERK, "import", path], env=compose.environment("app"), check=True, stdout=sys.stderr
    )
    finished(api, BUILD_DAG, 3)
    versions = {event["version"] for event in events(api, "rezeptwerk_dataset")}
    check("an import from the command line leads to a new version", len(versions) == 2)


def prove(folder: Path) -> None:
    with sample_variables(ModelSettings()) as sample, closing(Compose(folder, sample | SETTINGS)) as compose:
        compose.up()
        password = json.loads((folder / "secrets" / "login.json").read_text())[USER]
        api = AirflowApi(f"http://{LOOPBACK}:{compose.ports['8080']}", password)
        wait_for(lambda: api.call("GET", "dags")["total_entries"] == len(DAG_IDS), "the DAGs")
        for dag in DAG_IDS:
            api.call("PATCH", f"dags/{dag}", {"is_paused": False})
        everyone = [process for name in compose.processes for process in compose.family(name)]
        check("all services are healthy, on loopback", listening_hosts(everyone) == {LOOPBACK})
        first_week(compose, api)
        unchanged_week(api)
        an_import(compose, api)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="A new folder that keeps the logs and the data.")
    kept = parser.parse_args().folder
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        sys.exit(f"Not on the PATH: {', '.join(missing)}")
    if kept:
        kept.mkdir()
        prove(kept.absolute())
    else:
        with tempfile.TemporaryDirectory() as temporary:
            prove(Path(temporary))
