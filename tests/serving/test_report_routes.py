import subprocess
import sys

import httpx
import pytest

from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.serving.support import serving
from tests.support.history import contents, fake_run
from tests.support.quality import published, published_original  # noqa: F401


@pytest.fixture
def version(home, published):  # noqa: F811
    return VersionStore(home).resolve(published, "default")


def test_the_pages_lead_to_each_other(home, version, page):
    run = RunStore(home).resolve(fake_run(home, version).name)
    run.report("validation").write_text("<body><h1>Evaluation</h1>")
    baselines = {"frequency": {"f1": 30.0, "rouge2": 2.0}, "nearest": {"f1": 41.0, "rouge2": 4.0}}
    run.store_scores("validation", {"model": {"f1": 40.0, "rouge2": 5.0}, "baselines": baselines})
    before = contents(home)
    with serving(home, reports=True) as app:
        page.goto(str(app.base_url))
        page.click("#site >> text=History")
        assert "F1 40.00: -1.00 against the nearest-photo baseline, +10.00" in page.inner_text(
            f"#run-{run.id}"
        )
        scores = page.locator("#default-score-1 circle title").all_text_contents()
        assert scores == ["model: 40", "frequency baseline: 30", "nearest-photo baseline: 41"]
        for link in ("Quality report", "Evaluation"):
            page.click(f"a:has-text('{link}')")
            assert page.inner_text("h1").startswith(link)
            page.click("#site >> text=History")
            assert page.inner_text("h1") == "History"
    assert contents(home) == before


def test_nothing_else_is_served(home, version):
    run = fake_run(home, version).name
    for folder in (home.root, home.reports / "mine", home.runs / "mine"):
        folder.mkdir(exist_ok=True)
        for name in ("report.html", "report-validation.html"):
            (folder / name).write_text("private")
    paths = [f"/reports/{version.id}/{name}" for name in ("verdict.json", "report.html/x")]
    paths += [
        f"/reports/{name}/report.html" for name in ("%2E%2E", "..%2F", "mine", "0" * 12, "%00", "x" * 999)
    ]
    paths += [f"/runs/{name}/report-validation.html" for name in ("%2E%2E", "mine", run[:4])]
    paths += [f"/runs/{run}/{name}" for name in ("run.json", "report-test.html", "report-%00.html")]
    with serving(home, reports=True) as app:
        assert {path: app.get(path).status_code for path in paths} == dict.fromkeys(paths, 404)
        assert (
            app.post("/reports/").status_code
            == app.delete(f"/reports/{version.id}/report.html").status_code
            == 405
        )
        assert app.get("/reports/", headers={"host": "recipes.example"}).status_code == 421
        (home.root / "latest" / "default.json").write_text("{")
        answer = app.get("/reports/")
        assert (answer.status_code, str(home.root) in answer.text) == (503, False)
    with serving(home) as app:
        assert (
            app.get("/reports/").status_code
            == app.get(f"/reports/{version.id}/report.html").status_code
            == 404
        )
        assert "reports/" not in app.get("/").text


def test_the_command_needs_no_model_and_loads_no_pytorch(home, version, tmp_path):
    command = [
        sys.executable,
        "-P",
        "-X",
        "importtime",
        "-m",
        "rezeptwerk",
        "--home",
        home.root,
        "serve",
        "--port=0",
    ]
    log = tmp_path / "imports.log"
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file, text=True) as server,
    ):
        try:
            with httpx.Client(
                base_url=server.stdout.readline().strip(), trust_env=False, timeout=120, follow_redirects=True
            ) as app:
                for path in ("/history", "/recipes", "/review", "/foods/Salz", "/reports/latest/report.json"):
                    assert version.id in app.get(path).text
                assert "Browse the data" in app.get("/").text
                assert app.get(f"/reports/{version.id}/report.html").status_code == 200
        finally:
            server.terminate()
    modules = {line.rpartition("|")[2].strip() for line in log.read_text().splitlines()}
    assert ("jinja2" in modules, "torch" in modules) == (True, False)
