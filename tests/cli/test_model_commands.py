import json
import shutil
import subprocess
import sys

import pytest

from rezeptwerk.reports.score_tables import SCORE_NAMES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from tests.model.conftest import _one_thread  # noqa: F401
from tests.model.support import DISHES, QUICK_SETTINGS, add_version, photo, samples


@pytest.fixture
def dish(tmp_path):
    (tmp_path / "dish.jpg").write_bytes(photo("red", 0))
    return tmp_path / "dish.jpg"


def test_evaluate_scores_a_run_on_its_own_version(cli, home, run):
    add_version(home, "bb22bb22bb22", validation=samples("newer", 2), test=samples("test", 1))
    scores = json.loads(cli("evaluate", run[:4], "--no-report", "--format", "json").out)
    assert [scores[key] for key in ("run", "version", "split", "recipes")] == [
        run,
        "aa11aa11aa11",
        "validation",
        4,
    ]
    assert set(scores["model"]) == set(SCORE_NAMES)
    assert set(scores["baselines"]["frequency"]) == set(SCORE_NAMES) - {
        "perplexity",
        "bits_per_byte",
        "amount_error",
    }
    assert RunStore(home).resolve(run).scores("validation") == {"format": 1, **scores}

    first_row = cli("evaluate", run, "--no-report").out.splitlines()[2].split()
    frequency = f"{scores['baselines']['frequency']['f1']:.2f}"
    assert first_row == ["Ingredients:", "F1", "100.00", frequency, *["100.00"] * 3, "to", "100.00"]

    assert not RunStore(home).resolve(run).report("validation").exists()

    refused = cli("evaluate", run, "--split", "test")
    assert refused.code == 2
    assert "The test split of version aa11aa11aa11 has no recipe" in refused.err


@pytest.mark.usefixtures("run")
def test_another_models_predictions_are_scored_beside_the_same_baselines(cli, home, learnt, tmp_path):
    own = json.loads(cli("evaluate", learnt[1], "--no-report", "--format", "json").out)
    shutil.rmtree(home.runs)
    rows = [
        {"recipe_id": each.recipe_id, "ingredients": each.ingredients} for each in samples("validation", 1)
    ]

    def score(*lines):
        (tmp_path / "other.jsonl").write_text("\n".join(line and json.dumps(line) for line in lines))
        return cli(
            "evaluate", "--predictions", tmp_path / "other.jsonl", "--version", "aa", "--format", "json"
        )

    scores = json.loads(score(*rows[1:], "", rows[0] | {"ingredients": ["Safran"]}).out)
    assert (scores.keys(), scores["model"].keys()) == (own.keys(), own["model"].keys())
    assert [scores["model"][key] for key in ("f1", "rouge2", "bits_per_byte")] == [75, 0, None]
    for name in ("frequency", "nearest"):
        assert scores["intervals"]["baselines"][name] == own["intervals"]["baselines"][name]

    refusals = {
        "1 missing: validation red 0; 1 unknown: x": score(*rows[1:], {"recipe_id": "x", "ingredients": []}),
        "line 5: validation red 0 is predicted twice": score(*rows, rows[0]),
        "line 1: ingredients: Input should be a valid array": score({"recipe_id": "x", "ingredients": "Ei"}),
    }
    for message, outcome in refusals.items():
        assert (outcome.code, outcome.out) == (2, "")
        assert message in outcome.err


def test_runs_of_one_version_are_compared_as_in_the_thesis(cli, home, run):
    other = cli("train", "--version", "aa", "--set", "train.max_steps=1").out.strip()
    header, _, baseline, first, second = cli("compare", run, other).out.splitlines()
    assert header.split()[5:9] == ["IoU", "Precision", "Recall", "F1"]
    assert baseline.startswith("frequency baseline")
    assert first.split()[:3] == [run, "tiny", "100.00"]
    assert second.split()[0] == other
    assert float(second.split()[2]) < 100

    add_version(home, "bb22bb22bb22", train=samples("train", 1), validation=samples("validation", 1))
    stranger = cli("train", "--version", "bb", "--set", "train.max_steps=1").out.strip()
    refused = cli("compare", run, stranger)
    assert refused.code == 2
    assert "trained on different data" in refused.err


def test_a_shard_folder_alone_suffices_to_train_and_evaluate(cli, learnt, home, tmp_path):
    shards = shutil.copytree(learnt[0].root / "versions/aa11aa11aa11/shards", tmp_path / "copied")
    home.root.mkdir()
    home.settings_file.write_text(QUICK_SETTINGS)
    trained = cli("train", "--shards", shards, "--set", "train.max_steps=1")
    (folder,) = home.runs.iterdir()
    assert (trained.code, trained.out) == (0, f"{folder.name}\n")
    scores = json.loads(cli("evaluate", folder.name, "--shards", shards, "--format", "json").out)
    assert scores["version"] == "aa11aa11aa11"


def test_a_run_folder_alone_suffices_to_predict(cli, home, run, dish, tmp_path, monkeypatch):
    recipe = json.loads(cli("predict", dish, "--run", run, "--format", "json").out)
    assert (recipe["title"], recipe["steps"]) == (DISHES["red"].title, DISHES["red"].steps)
    assert (recipe["origin"], recipe["problems"]) == ("written", ["Most lines have no amount."])

    elsewhere = Home.open(tmp_path / "elsewhere")
    shutil.copytree(home.runs, elsewhere.runs)
    shutil.rmtree(home.root)
    monkeypatch.setenv("REZEPTWERK_MODELS_BACKBONES", str(tmp_path / "nothing"))
    assert json.loads(cli("predict", dish, "--format", "json", home=elsewhere).out) == recipe
    assert f"\n- {recipe['ingredients'][0]}\n" in cli("predict", dish, home=elsewhere).out


@pytest.mark.usefixtures("run")
def test_predict_takes_many_photos_and_a_bad_one_stops_no_other(cli, dish, tmp_path):
    (tmp_path / "green.jpg").write_bytes(photo("green", 0))
    outcome = cli("predict", dish, tmp_path / "absent.jpg", tmp_path / "green.jpg", "--format", "json")
    assert [(each["photo"], each["title"]) for each in map(json.loads, outcome.out.splitlines())] == [
        (str(dish), DISHES["red"].title),
        (str(tmp_path / "green.jpg"), DISHES["green"].title),
    ]
    assert outcome.code == 2
    assert "absent.jpg: No such file" in outcome.err
    assert cli("predict", dish, dish).out.count(f"# {dish}\n{DISHES['red'].title}\n") == 2


@pytest.mark.usefixtures("run")
def test_predict_writes_for_the_users_ingredients(cli, dish):
    outcome = cli("predict", dish, "--ingredient", "ei", "--ingredient", "Butter", "--beam", 2, "--rerank")
    assert "\n\n- Ei\n- Butter\n\n" in outcome.out
    refused = cli("predict", dish, "--ingredient", "Buter")
    assert refused.code == 2
    assert "knows no ingredient 'Buter'. Did you mean Butter" in refused.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "train --version cc --preset huge",
            "There is no preset 'huge'. Choose one of: tiny, small, medium, default",
        ),
        ("train --version aa", "Version aa11aa11aa11 has no recipe with a usable photo"),
        ("train --version bb", "The validation split of version bb22bb22bb22 has no recipe"),
        (
            "train --version cc --set models.backbones=.",
            "models.backbones: timm/resnet18.a1_in1k/model.safetensors",
        ),
        ("train --version cc --set train.overrides.loss.iou=1", "(tiny.loss.iou): there is no such value"),
        ("train --shards absent", "absent has no index.json"),
        ("evaluate 1234", "holds no run yet. Train one with `rezeptwerk train --home"),
        ("predict dish.jpg", "holds no run yet"),
        ("predict dish.jpg --beam 9", "Choose one from 1 to 8"),
        ("predict dish.jpg --rerank", "Choose a beam size above 1"),
        ("predict home/home.json", "home/home.json is not an image"),
        ("predict absent.jpg", "absent.jpg: No such file"),
    ],
)
@pytest.mark.usefixtures("dish")
def test_bad_input_gets_one_line_without_torch(cli, home, arguments, message, tmp_path, monkeypatch):
    add_version(home, "aa11aa11aa11")
    add_version(home, "bb22bb22bb22", train=samples("train", 1))
    add_version(home, "cc33cc33cc33", train=samples("train", 1), validation=samples("validation", 1))
    monkeypatch.chdir(tmp_path)
    # Importing a module that is set to None fails, and every use of PyTorch begins with one of these.
    for module in ("training.train", "evaluation.evaluate", "networks.recipe_model"):
        monkeypatch.setitem(sys.modules, f"rezeptwerk.model.{module}", None)
    outcome = cli(*arguments.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_the_checks_import_no_torch():
    code = "import sys, rezeptwerk.pipeline.models.prediction; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code]).returncode == 0
