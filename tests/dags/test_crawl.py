import re
import subprocess
import sys

from rezeptwerk.cli.airflow.local import airflow_environment
from tests.crawlers.conftest import crawl_python_folder, lookups, portal
from tests.crawlers.crawling import links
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


def test_a_crawl_that_finds_too_little_says_so_in_its_label_and_log(home, portal, tmp_path):
    portal.add_recipe(1)
    portal.put("/rezepte/alle-rezepte.html", "<h1>500 Rezepte</h1>" + links(page_path(1)))
    home.create()
    home.settings_file.write_text(
        f'[crawl]\nbase_urls.kochbar = "{portal.url}"\nsites.kochbar.skip = "search"\n'
    )

    done = subprocess.run(
        [sys.executable, "-P", "-c", RUN_TASK],
        env=airflow_environment(home, tmp_path / "airflow"),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

    assert done.returncode == 0, done.stdout
    assert re.search("label: WARNING, too few .* found 1 of the 500 that the site states", done.stdout)
    assert "`rezeptwerk crawl kochbar --check` tries each way in" in done.stdout
