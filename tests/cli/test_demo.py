import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from rezeptwerk.cli.demo import demo_home
from rezeptwerk.common.errors import InputError
from rezeptwerk.sample.recipes import sample_recipes
from rezeptwerk.warehouse.home import Home
from tests.support.corpus import land, recipe

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a command line with the package from a wheel, in a folder with a user's own modules."""
    site, folder = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("project")
    [wheel] = WheelBuilder(str(CHECKOUT)).build(directory=str(site), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    for name in ("model", "schemas", "scrapy"):
        (folder / f"{name}.py").write_text("raise SystemExit('a module of the user was imported')")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PYTHONPATH": str(site), "PATH": path}

    def run(line):
        done = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    locate = "import rezeptwerk; print(rezeptwerk.__file__)"
    assert run(f"python -P -c {shlex.quote(locate)}").startswith(str(site))
    return run


@pytest.fixture(scope="module")
def printed(shell):
    return shell("rezeptwerk demo")


def test_the_demo_prints_the_funnel_and_a_model_that_beats_the_baseline(printed):
    assert re.search(rf"raw recipes +{len(sample_recipes())}\n", printed)
    model, baseline = map(float, re.search(r"Ingredients: F1 +(\S+) +(\S+)", printed).groups())
    assert model > baseline + 5
    assert "synthetic" in printed


def test_the_demo_crawls_five_portals_into_a_home_of_its_own(printed, shell):
    query = "rezeptwerk --home rezeptwerk-data/demo sql 'SELECT DISTINCT source FROM recipes' --format json"
    assert len(json.loads(shell(query))) == 5
    assert shell("rezeptwerk versions") == ""


def test_the_history_keeps_the_coverage_of_each_portal(printed, shell):
    home = "rezeptwerk --home rezeptwerk-data/demo"
    rows = json.loads(shell(f"{home} sql 'FROM coverage' --format json"))
    sources = json.loads(shell(f"{home} history --format json"))[0]["sources"]
    assert {name: (each["found"], each["expected"]) for name, each in sources.items()} == {
        row["source"]: (row["found"], row["expected"]) for row in rows
    }


def test_the_demos_run_is_marked_as_a_toy(printed, shell):
    assert json.loads(shell("cat rezeptwerk-data/demo/runs/*/run.json"))["sample"] is True


def test_the_commands_that_the_demo_suggests_work(printed, shell):
    block = printed.partition("Try next:\n")[2].partition("\n\n")[0]
    suggested = [line for line in block.splitlines() if "YOUR_" not in line]
    assert len(suggested) >= 4
    for line in suggested:
        assert shell(line).strip()


def test_the_demo_ends_by_saying_how_to_open_the_browser(printed):
    assert printed.splitlines()[-1].split() == ["rezeptwerk", "--home", "rezeptwerk-data/demo", "serve"]


def test_the_demo_credits_no_portal_with_its_recipes(printed, shell):
    [line] = [line for line in printed.splitlines() if " predict " in line]
    similar = json.loads(shell(f"{line} --format json"))["similar"]
    assert {(each["source"], each["url"]) for each in similar} == {("synthetic sample", None)}
    assert len({each["title"] for each in similar}) == len(similar)


def test_sample_and_real_data_never_share_a_home(home, cli, tmp_path):
    land(home, [recipe()])
    sample = demo_home(home, is_chosen=True)
    assert sample.root == home.root / "demo"
    assert demo_home(sample, is_chosen=True) == sample
    (tmp_path / "mine.jsonl").write_text(
        '{"title": "Brot", "ingredients": ["Mehl"], "instructions": "Backen."}'
    )
    refused = cli("import", tmp_path / "mine.jsonl", home=sample)
    assert refused.code == 2
    assert "synthetic sample" in refused.err
    land(Home(tmp_path / "other" / "demo"), [recipe()])
    with pytest.raises(InputError, match="holds real data"):
        demo_home(Home(tmp_path / "other"), is_chosen=False)
