import re
import subprocess
import sys

from rezeptwerk.cli.airflow.local import airflow_environment
from rezeptwerk.warehouse.raw.store import RawStore
from tests.crawlers.conftest import crawl_python_folder, lookups, portal
from tests.crawlers.crawling import links
from tests.support.corpus import land, recipe
from tests.support.loopback_portal import page_path

__all__ = ["crawl_python_folder", "lookups", "portal"]

# Importing Airflow reconfigures a process, so the task runs in one of its own.
RUN_TASK = """
from airflow.sdk.execution_time.context import set_current_context
from rezeptwerk.dags.crawl import crawl

with set_current_context({"params": {"limit": None}}) as context:
    crawl.function("kochbar")
print("label:", context["label"])
"""
RUN_PINS = """
from airflow.sdk.execution_time.context import set_current_context
from rezeptwerk.dags import build, train

for dag in (build, train):
    given = {"params": {"version": "nowhere", "preset": None}, "triggering_asset_events": {}}
    with set_current_context(given) as context:
        try:
            dag.pin.function()
        except Exception as error:
            print(f"{type(error).__name__}, label: {context['label']}")
"""


def run_script(script, home, tmp_path):
    return subprocess.run(
        [sys.executable, "-P", "-c", script],
        env=airflow_environment(home, tmp_path / "airflow"),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_a_failed_pin_shows_its_cause(home, tmp_path):
    land(home, [recipe()])
    RawStore(home).all_parts()[0].path.unlink()
    output = run_script(RUN_PINS, home, tmp_path).stdout
    assert re.search("RezeptwerkError, label: The raw file .* is missing", output), output
    assert re.search("AirflowFailException, label: .* has no version 'nowhere'", output), output


def test_a_crawl_that_finds_too_little_says_so_in_its_label_and_log(home, portal, tmp_path):
    portal.add_recipe(1)
    portal.put("/rezepte/alle-rezepte.html", "<h1>500 Rezepte</h1>" + links(page_path(1)))
    home.create()
    home.settings_file.write_text(
        f'[crawl]\nbase_urls.kochbar = "{portal.url}"\nsites.kochbar.skip = "search"\n'
    )

    done = run_script(RUN_TASK, home, tmp_path)

    assert done.returncode == 0, done.stdout
    assert re.search("label: WARNING, too few .* found 1 of the 500 that the site states", done.stdout)
    assert "`rezeptwerk crawl kochbar --check` tries each" in done.stdout
