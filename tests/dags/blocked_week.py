"""A red run in Chromium: from Airflow to the report, the retraction and the history."""

import shlex
from urllib.parse import quote

from playwright.sync_api import expect

from rezeptwerk.cli.airflow.api import USER
from rezeptwerk.pipeline.airflow_names import BUILD_DAG, TRAIN_DAG
from rezeptwerk.warehouse.raw.batches import BatchLog
from rezeptwerk.warehouse.runs import RunStore
from tests.support.dag_runs import path_of, runs, tasks, wait_for
from tests.support.pages import LAPTOP, PHONE, assert_readable

PATIENCE_MS = 180_000


def follow_a_blocked_week(api, cli, home, browser):
    """The build's last run is blocked by the last batch, and the training's first has promoted its model."""
    build, [training] = runs(api, BUILD_DAG)[-1], runs(api, TRAIN_DAG)
    batch = BatchLog(home).numbers()[-1]
    # The retraction would start a third build, which takes minutes and shows nothing new.
    api.call("PATCH", f"dags/{BUILD_DAG}", {"is_paused": True})
    links = {name: links_of(api, build, name) for name in ("report", "gate")}
    assert links["report"] == links["gate"]
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        airflow = log_in(context, api)
        for size in (LAPTOP, PHONE):
            airflow.set_viewport_size(size)
            airflow.goto(page_of(api, build))
            expect(airflow.get_by_text("Blocked. ").first).to_contain_text(
                "empty_ingredients", timeout=PATIENCE_MS
            )
            report = open_report(airflow, api, build, "gate")
            assert (report.url, report.inner_text("#verdict h2")) == (links["gate"]["Report"], "Blocked")
            assert report.locator("#empty_ingredients .arrived .lines").first.inner_text() == "-"
            retract(cli, report, batch)
            the_history_shows_the_week(report, batch)
            cli("retract", batch, "--undo")
        a_skipped_promotion_says_why(api, home, training)
        assert open_report(airflow, api, training, "evaluate").inner_text("h1").startswith("Evaluation")


def links_of(api, run, task):
    return api.call("GET", f"{path_of(run)}/taskInstances/{task}/links")["extra_links"]


def page_of(api, run):
    return f"{api.url}/dags/{run['dag_id']}/runs/{quote(run['dag_run_id'])}"


def log_in(context, api):
    page = context.new_page()
    page.goto(api.url)
    page.fill("input[name=username]", USER)
    page.fill("input[name=password]", api.password)
    page.click("button[type=submit]")
    page.wait_for_url(lambda url: "/auth" not in url)
    return page


def open_report(airflow, api, run, task):
    airflow.goto(f"{page_of(api, run)}/tasks/{task}/details")
    with airflow.context.expect_page() as opened:
        airflow.get_by_role("link", name="Report", exact=True).click()
    report = opened.value
    report.set_viewport_size(airflow.viewport_size)
    report.wait_for_selector("footer")
    assert_readable(report)
    return report


def retract(cli, report, batch):
    """With the command that the report gives."""
    words = shlex.split(report.locator("#verdict .next code").first.inner_text())
    assert words[:3] == ["rezeptwerk", "retract", str(batch)]
    assert cli(*words[1:]).code == 0


def the_history_shows_the_week(page, batch):
    blocked = page.inner_text("h1 code")
    page.click("nav >> text=History")
    page.wait_for_selector("#events")
    assert_readable(page)
    events = page.locator(".event .status").all_inner_texts()
    assert events[0] == "retracted"
    assert events[events.index("blocked") :][:3] == ["blocked", "import", "promoted"]
    assert f"Batch {batch} " in page.locator(".event").first.inner_text()
    assert page.locator("#default-score-1 circle").count() == 4
    page.click(f"#version-{blocked} a")
    page.wait_for_selector("#verdict.blocked")


def a_skipped_promotion_says_why(api, home, training):
    [run] = RunStore(home).all()
    scores = run.scores("validation")
    run.store_scores("validation", scores | {"model": scores["model"] | {"f1": 0.0}})
    (home.runs / "promoted.json").unlink()
    again = {
        "dag_run_id": training["dag_run_id"],
        "task_ids": ["promote"],
        "only_failed": False,
        "dry_run": False,
    }
    api.call("POST", f"dags/{TRAIN_DAG}/clearTaskInstances", again)
    wait_for(lambda: tasks(api, training)["promote"]["state"] in ("skipped", "success", "failed"), "promote")
    found = tasks(api, training)
    assert found["promote"]["state"] == "skipped"
    assert "does not beat the frequency baseline" in found["promote"]["rendered_map_index"]
    assert "against the nearest-photo baseline" in found["evaluate"]["rendered_map_index"]
    wait_for(
        lambda: links_of(api, training, "promote") == links_of(api, training, "evaluate"), "its links", 120
    )
