"""Adds the buttons that lead from a task to its report, and to the history.

They need no plugin: when a task ends, in whatever state, Airflow asks each link for its address and keeps
that as an XCom, which is all that the UI reads.
"""

from typing import Any

from airflow.sdk import BaseOperatorLink, get_current_context
from airflow.sdk.execution_time.xcom import XCom

from rezeptwerk.dags.defaults import SETTINGS

REPORT_KEY = "report_url"


class ReportLink(BaseOperatorLink):
    name = "Report"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return XCom.get_value(ti_key=ti_key, key=REPORT_KEY) or ""


class HistoryLink(BaseOperatorLink):
    name = "History"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return _address("reports/")


def add_links(*tasks: Any) -> None:
    """Add the report buttons to tasks, since `@task` has no argument for them."""
    if SETTINGS.airflow.reports_url:
        for task in tasks:
            task.operator.operator_extra_links = (ReportLink(), HistoryLink())


def link_to_quality_report(version: str) -> None:
    _link_to(f"reports/{version}/report.html")


def link_to_evaluation(run: str) -> None:
    _link_to(f"runs/{run}/report-validation.html")


def _link_to(path: str) -> None:
    if SETTINGS.airflow.reports_url:
        context = get_current_context()
        context["ti"].xcom_push(REPORT_KEY, _address(path))
        # For the mail that tells of a failure.
        context[REPORT_KEY] = _address(path)  # type: ignore[literal-required]


def _address(path: str) -> str:
    return f"{str(SETTINGS.airflow.reports_url).rstrip('/')}/{path}"
