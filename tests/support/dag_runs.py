"""Starts and follows DAG runs through the REST API."""

import time
from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote

import psutil

from rezeptwerk.cli.airflow.api import AirflowApi

Json = dict[str, Any]

PATIENCE_SECONDS = 900


def wait_for(find: Callable[[], Any], what: str, seconds: float = PATIENCE_SECONDS) -> Any:
    deadline = time.monotonic() + seconds
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(4)
    return found


def trigger(api: AirflowApi, dag: str, **params: object) -> None:
    api.call("POST", f"dags/{dag}/dagRuns", {"logical_date": None, "conf": params})


def runs(api: AirflowApi, dag: str) -> list[Json]:
    return api.call("GET", f"dags/{dag}/dagRuns?order_by=id")["dag_runs"]


def finished(api: AirflowApi, dag: str, number: int) -> Json:
    """The DAG's first, second, ... run, once it has ended."""

    def find() -> list[Json]:
        return [run for run in runs(api, dag)[number - 1 : number] if run["state"] in ("success", "failed")]

    return wait_for(find, f"run {number} of {dag}")[0]


def path_of(run: Json) -> str:
    return f"dags/{run['dag_id']}/dagRuns/{quote(run['dag_run_id'])}"


def tasks(api: AirflowApi, run: Json) -> dict[str, Json]:
    """By id, and a mapped one by its portal."""
    found = api.call("GET", f"{path_of(run)}/taskInstances")["task_instances"]
    return {
        task["task_id"] if task["map_index"] < 0 else task["rendered_map_index"].partition(":")[0]: task
        for task in found
    }


def states(api: AirflowApi, run: Json) -> dict[str, str]:
    return {name: task["state"] for name, task in tasks(api, run).items()}


def events(api: AirflowApi, asset: str) -> list[Json]:
    """The `extra` of each event, oldest first."""

    def ask() -> Json | None:
        try:
            return api.call("GET", "assets/events?order_by=timestamp")
        except HTTPError as error:
            # Airflow 3.3 cannot list an event while the run that it started is queued (apache/airflow#71360).
            if error.code != HTTPStatus.INTERNAL_SERVER_ERROR:
                raise

    found = wait_for(ask, "the asset events", seconds=120)["asset_events"]
    return [event["extra"] for event in found if event["name"] == asset]


def listening_hosts(processes: Iterable[psutil.Process]) -> set[str]:
    hosts = set()
    for process in processes:
        try:
            hosts |= {
                each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN
            }
        except psutil.NoSuchProcess:
            continue
    return hosts
