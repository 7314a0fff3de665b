"""### Build

This DAG cleans the raw recipes into a new version of the data set, with one task for each cleaning stage. It
runs after each crawl, and after an `import` or a `retract` from the command line. In the table of a run's
tasks, Airflow's column *Map Index* shows each stage's counts.

- `pin` records which raw files to build from, so recipes that arrive later wait for the next run.
- `report` stores the version with its quality report. `gate` publishes it, or **fails** if a check blocks,
  with the reason under *Map Index*. Both have the button **Report** under *Details*.
- `announce` updates the asset `rezeptwerk_dataset`, which starts `rezeptwerk_train`. It is **skipped** when
  the version is the one announced last and needs no training.
- `push` copies the published version to the setting `remote.url`. Without that setting there is no such task.
"""

import json
from typing import Any

from airflow.sdk import chain, dag, get_current_context, task

from rezeptwerk.cleaning.stages import STAGE_MODULES, load_stage
from rezeptwerk.common.messages import printable
from rezeptwerk.dags.assets import DATASET, RAW, chosen, emit
from rezeptwerk.dags.commands import LABEL, Refused, rezeptwerk, show, showing_errors, skipped
from rezeptwerk.dags.defaults import CONTEXT, SETTINGS, dag_arguments, preset_param, profile_param
from rezeptwerk.dags.links import add_links, link_to_quality_report
from rezeptwerk.dags.watcher import PINNED, raw_state


def _build(*arguments: str) -> str:
    # Read from XCom, since an argument would draw an edge from `pin` to every task in the graph.
    return rezeptwerk("build", *get_current_context()["ti"].xcom_pull("pin"), *arguments)


@task(inlets=[RAW], map_index_template=LABEL)
def pin() -> list[str]:
    """Records this run's raw files and profile, as options that each later task gives to `build`."""
    from rezeptwerk.warehouse.raw.store import RawStore

    with showing_errors():
        # In this order, data that arrives between the two lines is built twice rather than never.
        state = raw_state(CONTEXT.home)
        snapshot = RawStore(CONTEXT.home).snapshot()
    if state is None:
        raise skipped(f"{CONTEXT.home.root} holds no recipes. Crawl or import some.")
    get_current_context()["asset_state_store"][RAW].set(PINNED, state)
    profile = chosen("profile", RAW) or SETTINGS.profile
    show(f"snapshot {snapshot}; profile {profile}")
    return ["--snapshot", str(snapshot), "--profile", profile]


@task(map_index_template=LABEL)
def stage(name: str) -> None:
    """Runs one stage. Its results go into the home's cache, so a retry repeats only unfinished partitions."""
    show(load_stage(name).describe(json.loads(_build("--until", name))))


@task(map_index_template=LABEL)
def report() -> str:
    """Stores the version, checks it, and writes its quality report."""
    from rezeptwerk.warehouse.versions.verdicts import VerdictStore

    try:
        version = _build("--no-publish")
    except Refused as blocked:
        version = blocked.output
    link_to_quality_report(version)
    verdicts = VerdictStore(CONTEXT.home)
    show(f"{verdicts.state(version)}; {verdicts.report_file(version)}")
    return version


@task(map_index_template=LABEL)
def gate(version: str) -> str:
    """Publishes the version, unless a check blocks it."""
    link_to_quality_report(version)
    try:
        rezeptwerk("publish", version)
    except Refused:
        show(_why_blocked(version))
        raise
    show(f"version {version}")
    return version


def _why_blocked(version: str) -> str:
    """Return the findings that block the version, as a task label. Airflow cuts off a long label's end."""
    from rezeptwerk.warehouse.versions.verdicts import VerdictStore

    verdict = VerdictStore(CONTEXT.home).read(version)
    findings = verdict.having("blocked") if verdict else []
    return "Blocked. " + " ".join(printable(f"{each.check}: {each.summary}") for each in findings)


@task(outlets=[DATASET], map_index_template=LABEL)
def announce(version: str) -> None:
    """Emits an asset event if the version is new, or if it still needs training."""
    from rezeptwerk.pipeline.models.promotion import why_not_train

    preset = chosen("preset", RAW)
    settings = CONTEXT.settings(flags={"train.preset": preset})
    with showing_errors():
        published = CONTEXT.version(version, settings)
    profile, announced = published.settings.profile, get_current_context()["asset_state_store"][DATASET]
    if announced.get(profile) == version and (
        reason := why_not_train(CONTEXT.home, published, settings.train)
    ):
        raise skipped(f"Nothing is new. {reason}")
    announced.set(profile, version)
    emit(
        DATASET,
        version=version,
        profile=profile,
        recipes=published.manifest["counts"]["recipes"],
        preset=preset,
    )
    show(f"version {version}")


@task(map_index_template=LABEL)
def push(version: str) -> None:
    """Copies the version to the remote. A retry uploads only what is still missing."""
    rezeptwerk("push", "--version", version)
    show(f"version {version}; {SETTINGS.remote.url}")


@dag(
    description="Cleans the raw recipes into a checked version",
    doc_md=__doc__,
    schedule=[RAW],
    params={"profile": profile_param(), "preset": preset_param()},
    **dag_arguments(),
)
def rezeptwerk_build() -> None:
    pinned: Any = pin()
    stages = [stage.override(task_id=name)(name) for name in STAGE_MODULES]
    stored: Any = report()
    published: Any = gate(stored)
    chain(pinned, *stages, stored)
    announce(published)
    if SETTINGS.remote.url:
        push(published)
    add_links(stored, published)


build_dag = rezeptwerk_build()
