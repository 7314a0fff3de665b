"""### Rezeptwerk

Crawls the configured portals, runs each cleaning stage as a task, then trains and evaluates a model.
The home is `REZEPTWERK_HOME`; all other settings come from its `rezeptwerk.toml`.
"""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import chain, dag, task
from airflow.sdk.exceptions import AirflowSkipException

from rezeptwerk.app.context import Context
from rezeptwerk.app.stages import STAGES


def rezeptwerk(*arguments: str) -> str:
    """Run a command in a process of its own, which may start workers, and return what it prints."""
    command = [sys.executable, "-P", "-m", "rezeptwerk", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.strip()


@task
def portals() -> list[str]:
    context = Context.from_environment()
    context.home.prepare_for_real_data()
    return list(context.settings().crawl.portals)


@task(map_index_template="{{ task.op_kwargs['portal'] }}")
def crawl(portal: str) -> str:
    from rezeptwerk.crawlers.crawl import PermissionNeeded, crawl_portal

    context = Context.from_environment()
    try:
        return crawl_portal(context.home, portal, context.settings().crawl).summary
    except PermissionNeeded as error:
        raise AirflowSkipException(str(error)) from error


@task(trigger_rule="none_failed")
def snapshot() -> int:
    """Pin the raw data, so that all stages see the same even if an import lands meanwhile."""
    from rezeptwerk.warehouse.raw import RawStore

    return RawStore(Context.from_environment().home).snapshot()


@task
def stage(name: str, snapshot: int) -> None:
    rezeptwerk("build", "--snapshot", str(snapshot), "--until", name)


@task
def publish(snapshot: int) -> str:
    return rezeptwerk("build", "--snapshot", str(snapshot))


@task
def train(version: str) -> str:
    return rezeptwerk("train", "--version", version)


@task
def evaluate(run: str) -> Any:
    return json.loads(rezeptwerk("evaluate", run, "--format", "json"))


@dag(
    dag_id="rezeptwerk",
    schedule="@weekly",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
    doc_md=__doc__,
)
def pipeline() -> None:
    pinned: Any = snapshot()
    stages = [stage.override(task_id=each.name)(each.name, pinned) for each in STAGES]
    version: Any = publish(pinned)
    run: Any = train(version)
    chain(crawl.expand(portal=portals()), pinned, *stages, version, run, evaluate(run))


pipeline()
