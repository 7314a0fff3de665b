"""Holds what all DAGs share: the home, its settings, the params and the arguments of every task."""

from datetime import timedelta
from typing import Any

from airflow.providers.smtp.notifications.smtp import SmtpNotifier
from airflow.sdk import Param

from rezeptwerk.model.presets import PRESETS
from rezeptwerk.pipeline.context import Context
from rezeptwerk.schemas.settings.data import PROFILES

# Airflow parses a DAG's file again for each task, so a changed setting applies from the next task on.
CONTEXT = Context.from_environment()
SETTINGS = CONTEXT.settings()

# Every type except backfills, which ignore `max_active_runs`, and a portal shows only what it has today.
RUN_TYPES = ["scheduled", "manual", "operator_triggered", "asset_triggered", "asset_materialization"]

FAILURE_MAIL = """
<p><a href="{{ ti.log_url | e }}">{{ ti.task_id | e }}</a> failed in the run {{ ti.run_id | e }}.</p>
<p>{{ exception | default("Its worker was lost.", true) | e }}</p>
{% if report_url is defined %}<p><a href="{{ report_url | e }}">Open the report</a></p>{% endif %}
"""


def dag_arguments() -> dict[str, Any]:
    settings = SETTINGS.airflow
    default_args: dict[str, Any] = {
        "owner": "rezeptwerk",
        "retries": settings.retries,
        "retry_delay": timedelta(seconds=settings.retry_seconds),
        "retry_exponential_backoff": 2,
        "execution_timeout": timedelta(hours=settings.timeout_hours),
    }
    if settings.notify:
        mail = SmtpNotifier(
            to=list(settings.notify),
            subject="{{ ti.dag_id }}: {{ ti.task_id }} failed",
            html_content=FAILURE_MAIL,
        )
        default_args["on_failure_callback"] = [mail]
    return {
        "default_args": default_args,
        "catchup": False,
        "max_active_runs": 1,
        "allowed_run_types": RUN_TYPES,
        "tags": ["rezeptwerk"],
    }


def profile_param() -> Param:
    return _choice(list(PROFILES), "Profile", "How the build cleans.", "profile")


def preset_param() -> Param:
    return _choice(list(PRESETS), "Preset", "The model to train.", "train.preset")


def _choice(values: list[str], title: str, text: str, setting: str) -> Param:
    return Param(
        None,
        type=["null", "string"],
        enum=[None, *values],
        values_display={"null": f"As the setting {setting} says", **{value: value for value in values}},
        title=title,
        description=text,
    )
