"""One real Airflow, started as a user starts it. That takes a while, so a single test follows it."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from rezeptwerk.cleaning.stages import STAGE_MODULES
from rezeptwerk.cli.airflow.api import AirflowApi
from rezeptwerk.model.record import RunRecord
from rezeptwerk.pipeline.airflow_names import BUILD_DAG, CRAWL_DAG, TRAIN_DAG
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.dags.blocked_week import follow_a_blocked_week
from tests.support.corpus import land, recipe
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

SETTINGS = [
    "airflow.schedule=none",
    "airflow.retries=1",
    "airflow.retry_seconds=1",
    "airflow.watch_seconds=5",
    "airflow.notify=ops@example.org",
    "build.workers=1",
    "crawl.retries=0",
    "train.epochs=6",
]


@contextmanager
def airflow_command(home, settings, variables):
    command = [
        sys.executable,
        "-P",
        "-m",
        "rezeptwerk",
        "--home",
        home.root,
        "airflow",
        "--sample",
        "--port=0",
    ]
    command += [f"--set={setting}" for setting in settings]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            url, _, password = (process.stdout.readline().split()[-1] for _ in range(3))
            yield AirflowApi(url, password)
            family = psutil.Process(process.pid).children(recursive=True)
            assert listening_hosts(family) == {"127.0.0.1"}
        finally:
            process.terminate()
    assert process.returncode == 0
    assert [each for each in family if is_alive(each)] == []


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def dead_portal():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_build_and_training_follow_the_crawl_by_their_assets(
    cli, home, tmp_path, mailbox, dead_portal, browser
):
    smtp = {"from_email": "airflow@example.org", "disable_ssl": True, "disable_tls": True}
    connection = {"conn_type": "smtp", "host": "127.0.0.1", "port": mailbox.server_address[1], "extra": smtp}
    variables = {"AIRFLOW_CONN_SMTP_DEFAULT": json.dumps(connection), "OMP_NUM_THREADS": "1"}
    with airflow_command(home, [*SETTINGS, f"crawl.base_urls.fooby={dead_portal}"], variables) as api:
        one_dead_portal_fails_the_crawl_but_holds_nothing_back(api)
        version = the_build_announces_what_the_command_line_builds(api, cli, home, tmp_path)
        the_model_is_trained_on_that_version(api, home, version)
        an_unchanged_version_is_not_announced_again(api)
        a_bad_import_is_built_and_blocked(api, home, version)
        follow_a_blocked_week(api, cli, home, browser)
    subjects = [mail["Subject"] for mail in mailbox.mails]
    assert subjects == [f"{CRAWL_DAG}: crawl failed", f"{BUILD_DAG}: gate failed"]
    assert "blocked" in mailbox.mails[1].get_body().get_content()
    assert "Open the report" in mailbox.mails[1].get_body().get_content()


def one_dead_portal_fails_the_crawl_but_holds_nothing_back(api):
    trigger(api, CRAWL_DAG, portals=["fooby", "chefkoch", "kochbar"], limit=70)
    crawl = finished(api, CRAWL_DAG, 1)
    assert states(api, crawl) == {
        **dict.fromkeys(["portals", "chefkoch", "kochbar", "announce"], "success"),
        "fooby": "failed",
        "no_portal_failed": "upstream_failed",
    }
    assert (crawl["state"], tasks(api, crawl)["fooby"]["try_number"]) == ("failed", 2)


def the_build_announces_what_the_command_line_builds(api, cli, home, tmp_path):
    twin = Home.open(tmp_path / "twin")
    twin.create(sample=True)
    for folder in ("raw", "photos", "crawl"):
        shutil.copytree(home.root / folder, twin.root / folder)
    version = cli("build", "--workers", 1, home=twin).out.strip()

    build = finished(api, BUILD_DAG, 1)
    assert (build["run_type"], set(states(api, build).values())) == ("asset_triggered", {"success"})
    assert [event["version"] for event in events(api, "rezeptwerk_dataset")] == [version]
    labels = {name: task["rendered_map_index"] for name, task in tasks(api, build).items()}
    assert all(labels[name] for name in STAGE_MODULES)
    splits = VersionStore(twin).resolve(version, "default").manifest["stages"]["split"]
    assert f"train {splits['train']}" in labels["split"]
    return version


def the_model_is_trained_on_that_version(api, home, version):
    training = finished(api, TRAIN_DAG, 1)
    assert (training["run_type"], set(states(api, training).values())) == ("asset_triggered", {"success"})
    [run] = RunStore(home).all()
    assert RunRecord.read(run.path).version == version
    assert RunStore(home).promoted() == run
    assert events(api, "rezeptwerk_model") == [{"run": run.id, "version": version}]


def an_unchanged_version_is_not_announced_again(api):
    [build] = runs(api, BUILD_DAG)
    again = {
        "dag_run_id": build["dag_run_id"],
        "task_ids": ["announce"],
        "only_failed": False,
        "dry_run": False,
    }
    api.call("POST", f"dags/{BUILD_DAG}/clearTaskInstances", again)
    wait_for(lambda: states(api, build)["announce"] in ("skipped", "success", "failed"), "announce")
    assert states(api, build)["announce"] == "skipped"


def a_bad_import_is_built_and_blocked(api, home, version):
    land(home, [recipe(source="kochbar", ingredients=["-"]) for _ in range(200)])
    build = finished(api, BUILD_DAG, 2)
    found = tasks(api, build)
    assert (build["run_type"], build["state"]) == ("asset_triggered", "failed")
    assert [found[name]["state"] for name in ("report", "gate", "announce")] == [
        "success",
        "failed",
        "upstream_failed",
    ]
    assert found["gate"]["try_number"] == 1
    assert VersionStore(home).default("default").id == version
    assert (
        len(events(api, "rezeptwerk_dataset")) == len(runs(api, TRAIN_DAG)) == len(RunStore(home).all()) == 1
    )
