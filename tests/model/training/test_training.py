import io
import json
import shutil
from dataclasses import replace

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.model.config import Search
from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.model.data.recipes import read_split
from rezeptwerk.model.inference.detection import locate
from rezeptwerk.model.networks import recipe_model
from rezeptwerk.model.presets import vary
from rezeptwerk.model.training.batches import Batcher
from rezeptwerk.model.training.checkpoint import CHECKPOINT, Checkpoint
from rezeptwerk.model.training.distributed import ProcessGroup
from rezeptwerk.model.training.inputs import prepare_inputs
from rezeptwerk.model.training.photo_task import PhotoTask
from rezeptwerk.model.training.steps import Stepper
from tests.model.support import (
    CPU,
    DISHES,
    QUICK,
    WRITING,
    evaluate,
    load,
    photo,
    run_training,
    samples,
    write_for,
    write_shards,
)

STRANGER = {"ingredients": ["Safran"], "title": "Xyzzy Xyzzy", "instructions": "Xyzzy " * 9}
VARIANTS = {
    "decoder": {"ingredients": "decoder", "ingredient_input": "states", "attention": "independent"},
    "title decoder": {"title_decoder": True, "attention": "sequential"},
    "show and tell": {"instructions": "lstm", "instruction_layers": 1, "ingredient_input": "none"},
}


def epochs(count, **schedule):
    return vary(QUICK, schedule={"epochs": count, **schedule})


def unseen(colour):
    return read_photo(io.BytesIO(photo(colour, "new")), colour)


def assert_knows_the_dishes(model, *search):
    for colour, dish in DISHES.items():
        assert replace(write_for(model, colour, *search), lines=dish.lines) == dish


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    splits = {"train": samples("train", 6, photos=2), "validation": samples("validation", 2)}
    return write_shards(tmp_path_factory.mktemp("shards"), **splits, test=samples("test", 3))


@pytest.fixture(scope="module")
def run(shards, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    run_training(shards, folder)
    return folder


@pytest.mark.parametrize("search", [Search(), Search(3), Search(3, rerank=True)], ids=str)
def test_it_learns_to_write_the_recipe_of_an_unseen_photo(run, search):
    assert_knows_the_dishes(load(run), search)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_other_networks_learn_it_too(shards, tmp_path, variant):
    run_training(shards, tmp_path, vary(epochs(30), network=VARIANTS[variant]))
    assert_knows_the_dishes(load(tmp_path))


def test_the_similarity_matches_each_photo_with_its_text(run):
    model = load(run)
    texts = [model.text.encode(dish.instructions) for dish in DISHES.values()]
    features = model.network.image.standardise(model.backbone.encode([unseen(colour) for colour in DISHES]))
    assert [model.similarity(texts, vectors[:1]).argmax() for vectors in features] == [0, 1, 2, 3]


def test_each_ingredient_has_a_share_of_each_region(run):
    model = load(run)
    regions = locate(model, model.backbone.encode([unseen("green")]).float(), ["Spinat", "Haggis", "Rahm"])
    assert [(len(shares), round(sum(shares), 4)) for shares in regions] == [(4, 1)] * 3
    assert regions[0] != regions[1] == [0.25] * 4


def test_scores_stand_beside_the_baselines(run, shards):
    scores = evaluate(run, shards, "test").scores()
    assert (scores["split"], scores["recipes"]) == ("test", 12)
    assert [scores["model"][key] for key in ("f1", "rouge2", "distinct", "copied")] == [100, 100, 33.33, 100]
    assert 1 <= scores["model"]["perplexity"] < 1.1
    assert scores["baselines"]["nearest"]["f1"] == 100
    frequency = scores["baselines"]["frequency"]
    # Of the 11 names, the top nine leave out Zucker and Zwiebel: the dishes share 2, 4, 2 and 2 with them.
    assert frequency["precision"] == round(100 * 10 / 36, 2)
    low, high = scores["intervals"]["gains"]["frequency"]["f1"]
    assert low < 100 - frequency["f1"] < high


def test_the_record_and_the_logs_say_how_the_run_was_made(run):
    record = json.loads((run / "run.json").read_text())
    assert (record["format"], record["version"], record["settings"]["seed"]) == (2, "toy", 0)
    assert record["recipes"] == {"train": 24, "validation": 8, "texts": 0}
    assert torch.__version__.startswith(record["libraries"]["torch"])
    assert {path.name for path in run.iterdir()} == {"run.json", "logs", *record["checksums"]}
    logged = EventAccumulator(str(run / "logs")).Reload().Scalars("validation/instructions")
    expected = [epoch["validation"]["instructions"] for epoch in record["history"]]
    assert [event.value for event in logged] == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_a_seed_repeats_to_the_bit_whatever_the_cache_and_the_workers(shards, tmp_path):
    first = run_training(shards, tmp_path / "first", epochs(2))
    again = run_training(shards, tmp_path / "again", epochs(2), features=tmp_path / "empty", workers=2)
    other = run_training(shards, tmp_path / "other", epochs(2), seed=1)
    assert (first.checksums, first.history) == (again.checksums, again.history)
    assert first.checksums[recipe_model.NETWORK] != other.checksums[recipe_model.NETWORK]


class Interrupted(Exception):
    pass


@pytest.mark.parametrize(("trained", "checkpoints"), [(False, 1), (False, 5), (False, 10), (True, 2)])
def test_a_run_resumes_exactly_from_any_checkpoint(tmp_path, monkeypatch, trained, checkpoints):
    shards = write_shards(tmp_path / "shards", train=samples("train", 2), validation=samples("validation", 1))
    preset = vary(
        epochs(2 if trained else 4, batch_tokens=64),
        backbone={"trained": trained},
    )
    unbroken = run_training(shards, tmp_path / "unbroken", preset)
    write, written = Checkpoint.write, []

    def write_and_stop(checkpoint, folder):
        write(checkpoint, folder)
        written.append(checkpoint.progress.steps)
        if len(written) == checkpoints:
            raise Interrupted

    with monkeypatch.context() as patch, pytest.raises(Interrupted):  # noqa: PT012
        patch.setattr(Checkpoint, "write", write_and_stop)
        run_training(shards, tmp_path / "run", preset, checkpoint_seconds=0)
    step, steps = Stepper.step, []
    monkeypatch.setattr(Stepper, "step", lambda *arguments: steps.append(1) or step(*arguments))
    resumed = run_training(shards, tmp_path / "run", preset)
    assert (resumed.checksums, resumed.history) == (unbroken.checksums, unbroken.history)
    assert len(steps) == unbroken.history[-1].steps - written[-1]


def test_a_damaged_checkpoint_starts_the_run_afresh(shards, tmp_path):
    (tmp_path / CHECKPOINT).write_bytes(b"cut")
    assert len(run_training(shards, tmp_path, epochs(1)).history) == 1


def test_held_out_recipes_choose_the_epoch_and_shape_no_vocabulary(tmp_path):
    # Learning the training split makes these wrong labels ever less likely, so an early epoch is best.
    validation = [replace(sample, **STRANGER) for sample in samples("validation", 1)]
    shards = write_shards(tmp_path / "shards", train=samples("train", 6), validation=validation)
    record = run_training(shards, tmp_path / "run", epochs(30, patience=2))
    assert len(record.history) == max(record.best_epochs.values()) + 2 < 30

    model, examples = load(tmp_path / "run"), read_split(shards, "validation")
    inputs = prepare_inputs(model.backbone, tmp_path, [example.photos[0] for example in examples])
    batcher = Batcher(examples, inputs, model.names, model.text, QUICK)
    stored = Stepper(PhotoTask(model, batcher, batcher), ProcessGroup(CPU)).validate()
    for part, loss in stored:
        assert loss == pytest.approx(min(getattr(epoch.validation, part) for epoch in record.history))
    assert "Safran" not in model.names.names
    assert "zz" not in (tmp_path / "run" / recipe_model.TOKENIZER).read_text()


def test_training_that_diverges_stores_no_run(shards, tmp_path):
    with pytest.raises(RezeptwerkError, match="diverged in epoch 1"):
        run_training(shards, tmp_path, epochs(2, instruction_rate=1e30), checkpoint_seconds=0)
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]


def test_a_compiler_that_fails_gives_advice(shards, tmp_path, monkeypatch):
    def failing(*_):
        raise AssertionError("no tiling")

    real = torch.compile
    monkeypatch.setattr(torch, "compile", lambda function, **_: real(function, backend=failing))
    with pytest.raises(RezeptwerkError, match=r"cannot compile .*train\.compile=false"):
        run_training(shards, tmp_path, WRITING, compile=True)


def test_a_damaged_or_newer_run_is_refused(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy")
    (copy / recipe_model.NETWORK).write_bytes(b"")
    with pytest.raises(RezeptwerkError, match=r"network\.safetensors is missing or damaged"):
        load(copy)
    (copy / "run.json").write_text('{"format": 1}')
    with pytest.raises(RezeptwerkError, match=r"run\.json is damaged \(created"):
        load(copy)
    (copy / "run.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match="Upgrade"):
        load(copy)
