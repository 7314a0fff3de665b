import io
import json
import shutil
from dataclasses import replace

import pytest
import torch
from rezeptwerk.model.features import FeatureCache

from rezeptwerk.model import recipe_model
from rezeptwerk.model.batches import Batcher, load_examples
from rezeptwerk.model.evaluation import evaluate
from rezeptwerk.model.photos import read_photo
from rezeptwerk.model.recipe_model import RecipeModel
from rezeptwerk.model.record import RunRecord
from rezeptwerk.model.trainer import Trainer
from rezeptwerk.model.training import train
from rezeptwerk.schemas.errors import InputError, RezeptwerkError
from rezeptwerk.schemas.settings.training import TrainSettings
from tests.model.support import DISHES, QUICK, photo, real_weights, samples, write_shards

STRANGER = {"ingredients": ["Safran"], "title": "Xyzzy Xyzzy", "instructions": "Xyzzy " * 9}


def run_training(shards, folder, *, seed=0, features=None, **schedule):
    preset = QUICK.model_copy(update={"schedule": QUICK.schedule.model_copy(update=schedule)})
    settings = TrainSettings(preset="quick", seed=seed, device="cpu")
    features = features or shards.path / "features"
    return train(shards, folder, preset, settings, weights=real_weights(preset), features=features)


def load(run):
    return RecipeModel.load(run, RunRecord.read(run).preset, torch.device("cpu"))


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    splits = {"train": samples("train", 6, photos=2), "validation": samples("validation", 2)}
    return write_shards(tmp_path_factory.mktemp("shards"), **splits, test=samples("test", 3))


@pytest.fixture(scope="module")
def run(shards, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    run_training(shards, folder)
    return folder


def test_it_learns_to_write_the_recipe_of_an_unseen_photo(run):
    model = load(run)
    for colour, dish in DISHES.items():
        recipe = model.predict(read_photo(io.BytesIO(photo(colour, "new")), colour))
        assert replace(recipe, ingredients=sorted(recipe.ingredients)) == dish


def test_scores_stand_beside_the_baseline(run, shards):
    scores = evaluate(load(run), shards, "test", features=shards.path / "features")
    assert (scores["split"], scores["recipes"]) == ("test", 12)
    assert (scores["model"]["f1"], scores["model"]["rouge2"], scores["model"]["distinct"]) == (
        100,
        100,
        33.33,
    )
    # Of the 11 names, the top nine leave out Zucker and Zwiebel: the dishes share 2, 4, 2 and 2 with them.
    assert scores["baselines"]["frequency"]["precision"] == round(100 * 10 / 36, 2)


def test_the_record_says_how_the_run_was_made(run):
    record = json.loads((run / "run.json").read_text())
    assert (record["format"], record["version"], record["settings"]["seed"]) == (1, "toy", 0)
    assert record["recipes"] == {"train": 24, "validation": 8}
    assert torch.__version__.startswith(record["libraries"]["torch"])
    assert len(record["history"]) == record["preset"]["schedule"]["epochs"]
    assert {path.name for path in run.iterdir()} == {"run.json", *record["checksums"]}


def test_a_seed_repeats_to_the_bit_whether_or_not_the_features_were_cached(run, shards, tmp_path):
    first = run_training(shards, tmp_path / "first", epochs=2)
    again = run_training(shards, tmp_path / "again", epochs=2, features=tmp_path / "empty")
    other = run_training(shards, tmp_path / "other", epochs=2, seed=1)
    assert (first.checksums, first.history) == (again.checksums, again.history)
    assert first.checksums[recipe_model.NETWORK] != other.checksums[recipe_model.NETWORK]


def test_held_out_recipes_choose_the_epoch_and_shape_no_vocabulary(tmp_path):
    # Learning the training split makes these wrong labels ever less likely, so an early epoch is best.
    validation = [replace(sample, **STRANGER) for sample in samples("validation", 1)]
    shards = write_shards(tmp_path / "shards", train=samples("train", 6), validation=validation)
    record = run_training(shards, tmp_path / "run", epochs=5)
    model = load(tmp_path / "run")
    cache = FeatureCache(tmp_path / "features", model.backbone)
    batcher = Batcher(load_examples(shards, "validation", cache), cache, model.names, model.text, 64)
    stored = Trainer(model.network, record.preset, 0).validate(batcher)
    assert stored.total == min(epoch.validation.total for epoch in record.history)
    assert stored.total < record.history[-1].validation.total
    assert "Safran" not in model.names.names
    assert "zz" not in (tmp_path / "run" / recipe_model.TOKENIZER).read_text()


def test_a_run_that_fails_while_saving_leaves_no_folder(shards, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(RunRecord, "write", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        run_training(shards, tmp_path / "runs" / "run", epochs=1)
    assert list((tmp_path / "runs").iterdir()) == []


def test_training_that_diverges_stores_no_run(shards, tmp_path):
    with pytest.raises(RezeptwerkError, match="diverged in epoch 1"):
        run_training(shards, tmp_path / "run", instruction_rate=1e30)
    assert not (tmp_path / "run").exists()


def test_a_damaged_or_newer_run_is_refused(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy")
    (copy / recipe_model.NETWORK).write_bytes(b"")
    with pytest.raises(RezeptwerkError, match=r"network\.safetensors is missing or damaged"):
        load(copy)
    (copy / "run.json").write_text('{"format": 1}')
    with pytest.raises(RezeptwerkError, match=r"run\.json is damaged \(created"):
        load(copy)
    (copy / "run.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        load(copy)
