import json
import shutil
import subprocess
import sys

import pytest

from rezeptwerk.model.presets import PRESETS
from rezeptwerk.schemas.files import timestamp, write_document
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions import VERSION_FORMAT, Version, VersionStore
from tests.model.support import QUICK, photo, samples, write_shards

SCORES = {"f1", "iou", "precision", "recall", "pooled_f1", "pooled_iou", "rouge2", "distinct"}


def add_version(home, name, **splits):
    home.create()
    version = Version(VersionStore(home).folder / name)
    write_shards(version.shards, name, **splits)
    manifest = {"created": timestamp(), "settings": {}}
    write_document(version.manifest_file, manifest, format_version=VERSION_FORMAT)
    VersionStore(home).publish(version)


@pytest.fixture
def dish(tmp_path):
    (tmp_path / "dish.jpg").write_bytes(photo("red", 0))
    return tmp_path / "dish.jpg"


@pytest.fixture
def run(cli, home, monkeypatch):
    monkeypatch.setitem(PRESETS, "quick", QUICK)
    add_version(home, "aa11", train=samples("train", 2), validation=samples("validation", 1))
    outcome = cli("train", "--preset", "quick", "--set", "train.epochs=2")
    (folder,) = home.runs.iterdir()
    assert (outcome.code, outcome.out) == (0, f"{folder.name}\n")
    return folder.name


def test_evaluate_scores_a_run_on_its_own_version(cli, home, run):
    add_version(home, "bb22", validation=samples("newer", 2), test=samples("test", 1))
    scores = json.loads(cli("evaluate", run[:4], "--format", "json").out)
    assert [scores[key] for key in ("run", "version", "split", "recipes")] == [run, "aa11", "validation", 4]
    assert set(scores["model"]) == set(scores["baselines"]["frequency"]) == SCORES
    assert json.loads((home.runs / run / "scores-validation.json").read_text()) == {"format": 1, **scores}

    first_row = cli("evaluate", run).out.splitlines()[2]
    f1_scores = [scores["model"]["f1"], scores["baselines"]["frequency"]["f1"]]
    assert [float(cell) for cell in first_row.split()[-2:]] == f1_scores

    refused = cli("evaluate", run, "--split", "test")
    assert refused.code == 2
    assert "The test split of version aa11 has no recipe" in refused.err


def test_a_run_folder_alone_suffices_to_predict(cli, home, run, dish, tmp_path, monkeypatch):
    recipe = json.loads(cli("predict", dish, "--run", run, "--format", "json").out)
    assert list(recipe) == ["run", "title", "ingredients", "instructions"]

    elsewhere = Home.open(tmp_path / "elsewhere")
    shutil.copytree(home.runs, elsewhere.runs)
    shutil.rmtree(home.root)
    monkeypatch.setenv("REZEPTWERK_MODELS_BACKBONES", str(tmp_path / "nothing"))
    assert json.loads(cli("predict", dish, "--format", "json", home=elsewhere).out) == recipe
    assert f"\n- {recipe['ingredients'][0]}\n" in cli("predict", dish, home=elsewhere).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --preset huge", "There is no preset 'huge'. Choose one of: tiny, small."),
        ("train --version aa", "Version aa11 has no recipe with a usable photo"),
        ("train --version bb", "The validation split of version bb22 has no recipe"),
        ("train --set models.backbones=.", "models.backbones: facebook/dinov2-small/model.safetensors"),
        ("evaluate 1234", "holds no run yet. Train one with `rezeptwerk train`."),
        ("predict dish.jpg", "holds no run yet"),
        ("predict home/home.json", "home/home.json is not an image"),
        ("predict absent.jpg", "absent.jpg: No such file"),
    ],
)
@pytest.mark.usefixtures("dish")
def test_bad_input_gets_one_line_without_torch(cli, home, arguments, message, tmp_path, monkeypatch):
    add_version(home, "aa11")
    add_version(home, "bb22", train=samples("train", 1))
    add_version(home, "cc33", train=samples("train", 1), validation=samples("validation", 1))
    monkeypatch.chdir(tmp_path)
    # Importing a module that is set to None fails, and every use of PyTorch begins with one of these.
    for module in ("training", "evaluation", "recipe_model"):
        monkeypatch.setitem(sys.modules, f"rezeptwerk.model.{module}", None)
    outcome = cli(*arguments.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_the_checks_import_no_torch():
    code = "import sys, rezeptwerk.app.training; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code]).returncode == 0
