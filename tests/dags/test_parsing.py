import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from rezeptwerk.cleaning.stages import STAGE_MODULES
from rezeptwerk.cli.airflow.local import DAGS_FOLDER, airflow_environment
from rezeptwerk.pipeline.airflow_names import BUILD_DAG, CRAWL_DAG, CRAWL_POOL, DAG_IDS, TRAIN_DAG
from rezeptwerk.warehouse.home import Home

SETTINGS = """
[airflow]
train_queue = "gpu"
reports_url = "http://localhost:8081"
notify = ["ops@example.org"]
[remote]
url = "/srv/remote"
[crawl.sites.blog]
url = "http://127.0.0.1:1"
"""
GOOD = {
    "portals": [["fooby"], ["blog", "kochbar"]],
    "limit": [None, 1],
    "profile": [None, "thesis"],
    "preset": [None, "tiny"],
    "version": [None, "ab12"],
}
BAD = {
    "portals": ["fooby", ["fooby", "fooby"], ["../x"]],
    "limit": [0, "3", 1.5],
    "profile": ["best"],
    "preset": ["--help"],
    "version": [12],
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    """The package's folder as a DAG folder, and the one file that the docs give to an existing Airflow."""
    folder = tmp_path_factory.mktemp("parsing")
    home = Home.open(folder)
    home.settings_file.write_text(SETTINGS)
    trials = json.dumps({name: GOOD[name] + BAD[name] for name in GOOD})
    script, output = Path(__file__).with_name("describe.py"), folder / "parsed.json"
    command = [sys.executable, "-P", script, output, trials, DAGS_FOLDER, DAGS_FOLDER.parent / "docker"]
    subprocess.run(command, env=airflow_environment(home, folder / "airflow"), check=True)
    return json.loads(output.read_text())


@pytest.fixture
def dags(parsed):
    return parsed["folders"][0]["dags"]


def all_tasks(dags):
    return {(name, task_id): task for name, dag in dags.items() for task_id, task in dag["tasks"].items()}


def test_both_ways_to_load_give_the_three_dags(parsed):
    package, one_file = parsed["folders"]
    assert package["errors"] == one_file["errors"] == {}
    assert package["files"] == ["build.py", "crawl.py", "train.py"]
    assert set(package["dags"]) == set(DAG_IDS)
    assert one_file["dags"] == package["dags"]


def test_parsing_loads_no_heavy_library(parsed):
    assert not {"torch", "spacy", "scrapy", "gensim", "duckdb", "distributed"} & set(parsed["modules"])


def test_assets_join_the_dags(dags):
    assert [dags[name]["schedule"] for name in DAG_IDS] == [
        "0 0 * * 0",
        ["rezeptwerk_raw"],
        ["rezeptwerk_dataset"],
    ]
    assert {key: task["outlets"] for key, task in all_tasks(dags).items() if task["outlets"]} == {
        (CRAWL_DAG, "announce"): ["rezeptwerk_raw"],
        (BUILD_DAG, "announce"): ["rezeptwerk_dataset"],
        (TRAIN_DAG, "promote"): ["rezeptwerk_model"],
    }


def test_the_build_is_one_line_from_the_pin_through_each_stage_to_the_gate(dags):
    line = ["pin", *STAGE_MODULES, "report", "gate", "announce"]
    upstream = {name: task["upstream"] for name, task in dags[BUILD_DAG]["tasks"].items()}
    assert upstream == {
        "pin": [],
        "push": ["gate"],
        **{later: [earlier] for earlier, later in pairwise(line)},
    }


def test_every_task_retries_times_out_and_notifies(dags):
    for key, task in all_tasks(dags).items():
        found = [task[name] for name in ("retries", "backoff", "timeout", "notifiers")]
        assert found == [3, 2, 36 * 3600, ["SmtpNotifier"]], key
    for dag in dags.values():
        assert (dag["doc"][:4], dag["max_active_runs"], dag["catchup"]) == ("### ", 1, False)


def test_unpausing_on_a_sunday_starts_no_crawl_and_backfills_are_refused(dags):
    assert dags[CRAWL_DAG]["first_runs"] == {
        "2026-12-26T23:00Z": "2026-12-27",
        "2026-12-27T00:01Z": "2026-12-27",
        "2026-12-27T00:30Z": "2027-01-03",
        "2026-12-27T14:00Z": "2027-01-03",
    }
    assert {"backfill", "manual", "operator_triggered"} - set(dags[CRAWL_DAG]["run_types"]) == {"backfill"}


def test_the_tasks_that_have_a_report_link_to_it(dags):
    linked = [(BUILD_DAG, "report"), (BUILD_DAG, "gate"), (TRAIN_DAG, "evaluate"), (TRAIN_DAG, "promote")]
    links = {key: task["links"] for key, task in all_tasks(dags).items() if task["links"]}
    assert links == {key: ["Report", "History"] for key in linked}


def test_only_crawls_take_the_pool_and_only_the_model_the_queue(dags):
    tasks = all_tasks(dags)
    assert [key for key, task in tasks.items() if task["pool"] == CRAWL_POOL] == [(CRAWL_DAG, "crawl")]
    on_gpu = {key for key, task in tasks.items() if task["queue"] == "gpu"}
    assert on_gpu == {(TRAIN_DAG, name) for name in ("train", "evaluate", "promote")}


@pytest.mark.parametrize(
    ("dag", "names"),
    [
        (CRAWL_DAG, "portals limit profile preset"),
        (BUILD_DAG, "profile preset"),
        (TRAIN_DAG, "version preset"),
    ],
)
def test_params_take_good_values_only(dags, dag, names):
    assert dags[dag]["params"] == {name: GOOD[name] for name in names.split()}
