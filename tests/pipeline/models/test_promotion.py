import json
import os
import shutil
from dataclasses import replace

import pytest

from rezeptwerk.pipeline.models.promotion import finished_run, why_not_train
from rezeptwerk.pipeline.models.training import train_version
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.schemas.settings.training import TrainSettings
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from tests.model.conftest import _one_thread  # noqa: F401
from tests.model.support import QUICK_VALUES, add_version, samples, write_shards

TRAIN = TrainSettings(preset="tiny", overrides=QUICK_VALUES)


def renamed(recipes, dishes):
    """Some dishes get ingredients that no model of the plain recipes knows."""
    return [
        replace(each, ingredients=[f"Bio-{name}" for name in each.ingredients])
        if each.recipe_id.split()[1] in dishes
        else each
        for each in recipes
    ]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A home with a run on each of three versions, and the runs by version."""
    home = Home.open(tmp_path_factory.mktemp("trained"))
    train, validation = samples("train", 3), samples("validation", 1)
    versions = {
        "a1": (train, validation),
        # Trained on what its validation split calls otherwise, so that a1's model is better there.
        "b2": (renamed(train, {"red"}), validation),
        # a1's model scores higher on its own version than this one does, but lower on this version.
        "c3": (renamed(train, {"red", "green"}), renamed(validation, {"red", "green", "blue"})),
    }
    runs = {}
    for name, splits in versions.items():
        version = add_version(home, name * 6, train=splits[0], validation=splits[1])
        runs[name] = train_version(home, version, load_settings(home.settings_file, os.environ))
    return home, runs


@pytest.fixture
def runs(trained, home):
    shutil.copytree(trained[0].root, home.root)
    return trained[1]


def awaits_training(home, name):
    return why_not_train(home, Version(VersionStore(home).folder / (name * 6)), TRAIN) is None


def decision(home, run):
    return json.loads((home.runs / run / "promotion.json").read_text())


def test_the_promoted_run_is_the_default_until_a_better_one_comes(cli, home, runs):
    assert RunStore(home).resolve(None).id == runs["c3"]
    assert cli("promote", runs["a1"]).out == f"{runs['a1']}\n"
    assert RunStore(home).resolve(None).id == runs["a1"]

    worse = cli("promote", runs["b2"])
    f1 = decision(home, runs["b2"])["f1"]
    assert (worse.code, worse.out) == (3, "")
    assert f"is below the {f1['current']:.2f} of run {runs['a1']}" in worse.err
    assert f1["baseline"] < f1["model"] < f1["current"]
    assert RunStore(home).promoted().id == runs["a1"]

    assert cli("promote", runs["b2"], "--force").code == 0
    assert RunStore(home).promoted().id == runs["b2"]
    assert decision(home, runs["b2"])["forced"]


def test_both_runs_are_scored_on_the_newcomers_validation_split(cli, home, runs):
    cli("promote", runs["a1"])
    assert cli("promote", runs["c3"]).code == 0
    f1 = decision(home, runs["c3"])["f1"]
    own_scores = RunStore(home).resolve(runs["a1"]).scores("validation")
    assert own_scores["version"] == "a1" * 6
    assert f1["current"] < f1["model"] < own_scores["model"]["f1"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("schedule.instruction_rate=1e-5", "bits per byte, against"),
        ("loss.instructions=0", "it has learnt no text"),
    ],
)
def test_a_run_that_finds_the_ingredients_but_writes_worse_is_turned_down(cli, runs, setting, message):
    cli("promote", runs["a1"])
    outcome = cli(
        "promote", cli("train", "--version", "a1", "--set", f"train.overrides.{setting}").out.strip()
    )
    assert outcome.code == 3
    assert f"it writes worse than run {runs['a1']}" in outcome.err
    assert message in outcome.err


def test_a_run_whose_recipes_fail_the_checks_does_not_replace_one_whose_recipes_pass(cli, runs):
    writer = cli(
        "train", "--version", "a1", "--set", "train.overrides.network.instructions=writer"
    ).out.strip()
    assert cli("promote", writer).code == 0
    assert "0% of its recipes pass the checks, against 100%" in cli("promote", runs["a1"]).err


def test_a_run_that_only_ties_with_the_baseline_is_turned_down(cli, home, runs):
    tie = {"model": {"f1": 30.0, "passed": 0}, "baselines": {"frequency": {"f1": 30.0}}}
    RunStore(home).resolve(runs["a1"]).store_scores("validation", tie)
    outcome = cli("promote", runs["a1"])
    assert outcome.code == 3
    assert "does not beat the frequency baseline's 30.00" in outcome.err
    assert RunStore(home).promoted() is None


def test_a_run_of_another_profile_is_turned_down(cli, runs):
    outcome = cli("--set", "profile=thesis", "promote", runs["a1"])
    assert outcome.code == 3
    assert "the profile default, and the home thesis" in outcome.err


def test_a_version_awaits_training_until_a_sound_run_has_its_decision(cli, home, runs):
    assert finished_run(home, "a1" * 6, TRAIN.model_copy(update={"device": "cpu"})).id == runs["a1"]
    assert finished_run(home, "a1" * 6, TRAIN.model_copy(update={"seed": 1})) is None
    assert awaits_training(home, "a1")
    cli("--set", "profile=thesis", "promote", runs["a1"])
    assert not awaits_training(home, "a1")
    assert awaits_training(home, "b2")
    (home.runs / runs["a1"] / "network.safetensors").write_bytes(b"")
    assert awaits_training(home, "a1")


def test_a_version_without_photos_awaits_no_training(home):
    write_shards(Version(VersionStore(home).folder / ("d4" * 6)).shards, "d4" * 6)
    assert not awaits_training(home, "d4")


def test_a_deleted_promoted_run_gives_way_to_the_newest(cli, home, runs):
    cli("promote", runs["a1"], "--force")
    shutil.rmtree(home.runs / runs["a1"])
    assert RunStore(home).resolve(None).id == runs["c3"]
