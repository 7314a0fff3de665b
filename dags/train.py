"""### Train

Trains a model on the version that `rezeptwerk_build` announced, and scores it on the validation split.

- All tasks are **skipped** if that version has no photos, or if its run has already been through `promote`.
- `promote` makes it the model that predicts, and emits `rezeptwerk_model`. It is **skipped**, with the reason
  under *Map Index*, unless the model beats the frequency baseline and is no worse than the current one.
- `evaluate` and `promote` have the button **Report** under *Details*.
- The setting `airflow.train_queue` sends `train`, `evaluate` and `promote` to a GPU worker.
"""

import json
from typing import Any

from airflow.sdk import Param, dag, task

from rezeptwerk.dags.assets import DATASET, MODEL, chosen, emit
from rezeptwerk.dags.commands import LABEL, Refused, rezeptwerk, show, showing_errors, skipped
from rezeptwerk.dags.defaults import CONTEXT, SETTINGS, dag_arguments, preset_param
from rezeptwerk.dags.links import add_links, link_to_evaluation
from rezeptwerk.schemas.settings.root import Settings

ON_TRAIN_QUEUE: dict[str, Any] = (
    {"queue": SETTINGS.airflow.train_queue} if SETTINGS.airflow.train_queue else {}
)


def _settings() -> Settings:
    return CONTEXT.settings(flags={"train.preset": chosen("preset", DATASET)})


@task(map_index_template=LABEL)
def pin() -> str:
    """Chooses the version: the one in the run's param, else in the asset's event, else the latest."""
    from rezeptwerk.pipeline.models.promotion import why_not_train

    with showing_errors():
        settings = _settings()
        version = CONTEXT.version(chosen("version", DATASET), settings)
        reason = why_not_train(CONTEXT.home, version, settings.train)
    if reason:
        raise skipped(reason)
    show(f"version {version.id}; preset {settings.train.preset}")
    return version.id


@task(map_index_template=LABEL, **ON_TRAIN_QUEUE)
def train(version: str) -> str:
    """Trains, unless a run with these settings has finished already."""
    from rezeptwerk.pipeline.models.promotion import finished_run

    settings = _settings().train
    finished = finished_run(CONTEXT.home, version, settings)
    run = finished.id if finished else rezeptwerk("train", "--version", version, "--preset", settings.preset)
    show(f"run {run}")
    return run


@task(map_index_template=LABEL, **ON_TRAIN_QUEUE)
def evaluate(run: str) -> str:
    """Scores the run on the validation split. All scores stay in the run's folder."""
    from rezeptwerk.reports.score_tables import headline

    scores = json.loads(rezeptwerk("evaluate", run, "--format", "json"))
    link_to_evaluation(run)
    show(headline(scores))
    return run


@task(outlets=[MODEL], map_index_template=LABEL, **ON_TRAIN_QUEUE)
def promote(run: str, version: str) -> None:
    """Promotes the run if it scores well enough."""
    link_to_evaluation(run)
    try:
        rezeptwerk("promote", run)
    except Refused as refusal:
        raise skipped(str(refusal)) from None
    emit(MODEL, run=run, version=version)
    show(f"run {run} is promoted")


@dag(
    description="Trains, scores and promotes the photo-to-recipe model",
    doc_md=__doc__,
    schedule=[DATASET],
    params={
        "version": Param(
            None,
            type=["null", "string"],
            title="Version",
            description="An id, a unique prefix or a tag. Empty: the latest published version.",
        ),
        "preset": preset_param(),
    },
    **dag_arguments(),
)
def rezeptwerk_train() -> None:
    version: Any = pin()
    trained: Any = train(version)
    scored: Any = evaluate(trained)
    add_links(scored, promote(scored, version))


train_dag = rezeptwerk_train()
