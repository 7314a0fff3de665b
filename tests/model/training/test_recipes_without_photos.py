"""What recipes without a photo teach. A stand-in for the text encoder knows each dish's colour."""

import io
from dataclasses import replace

import pytest
import torch
from torch.nn import functional

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.model.data.recipes import read_texts
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.presets import vary
from rezeptwerk.model.training.checkpoint import CHECKPOINT, Checkpoint
from rezeptwerk.shards.folder import Sample
from tests.model.support import (
    CPU,
    DISHES,
    WRITING,
    dish,
    evaluate,
    fields,
    load,
    photo,
    real_weights,
    run_training,
    samples,
    write_for,
    write_shards,
)

PUMPKIN = dish(
    "Kürbissuppe", [(1, "kg", "Kürbis"), (10, "g", "Ingwer")], "Kürbis mit Ingwer kochen und mixen."
)
STRANGER = dish("Xyzzy Xyzzy", [(1, "Prise", "Safran")], "Xyzzy " * 9)
COLOURS = {"orange": PUMPKIN, **DISHES}
TEXTS = list(COLOURS.values()) * 40
WITH_DISHES = vary(
    WRITING,
    schedule={"epochs": 4},
    writer={"epochs": 8},
    dishes={"names": 10, "titles": 1000, "min_cosine": -1, "tokenizer": {"repository": "none"}},
)
SHORT = vary(WITH_DISHES, schedule={"epochs": 2}, writer={"epochs": 1, "dropout": 0.1})


@pytest.fixture(scope="module")
def embed():
    backbone, vectors = Backbone(WRITING.backbone, real_weights(WRITING), CPU), {}
    for colour, recipe in COLOURS.items():
        pictures = [read_photo(io.BytesIO(photo(colour, seed)), colour) for seed in range(8)]
        vectors[recipe.title] = backbone.encode(pictures)[:, 0].float().mean(0)
    return lambda captions: functional.normalize(torch.stack([vectors[each.split()[3]] for each in captions]))


def write(path, train=None, **splits):
    pumpkins = [Sample(f"p{n}", "toy", **fields(PUMPKIN), photos=[photo("orange", n)]) for n in range(2)]
    defaults = {
        "validation": samples("validation", 2) + pumpkins,
        "test": samples("test", 1),
        "texts": {"train": TEXTS},
    }
    return write_shards(path, train=train or samples("train", 4), **defaults | splits)


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    return write(tmp_path_factory.mktemp("shards"))


@pytest.fixture(scope="module")
def run(shards, embed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    record = run_training(shards, folder, WITH_DISHES, embed=embed)
    assert (record.recipes["texts"], len(record.writer_history)) == (len(TEXTS), 8)
    return folder


def test_it_writes_a_dish_with_its_amounts_of_which_no_training_recipe_has_a_photo(run):
    assert write_for(load(run), "orange") == PUMPKIN


def test_the_retrieval_baseline_sees_the_recipes_without_a_photo(run, shards):
    scores = evaluate(run, shards, "validation").scores()
    nearest, retrieval = (scores["baselines"][name] for name in ("nearest", "retrieval"))
    assert nearest["f1"] <= 80 < retrieval["f1"]
    assert nearest["copied"] == retrieval["copied"] == 100
    assert [scores["model"][key] for key in ("passed", "amount_error")] == [100, 0]
    assert 0 < scores["model"]["bits_per_byte"] < 0.1


def test_no_held_out_text_and_no_test_photo_changes_a_bit_of_the_run(shards, embed, tmp_path):
    strangers = [replace(sample, **fields(STRANGER)) for sample in samples("other", 2)]
    texts = {"train": TEXTS, "validation": [STRANGER] * 9, "test": [STRANGER] * 9}
    other = write(tmp_path / "shards", texts=texts, test=strangers)
    records = [
        run_training(each, tmp_path / name, SHORT, embed=embed)
        for name, each in [("a", shards), ("b", other)]
    ]
    assert records[0].checksums == records[1].checksums
    assert {"dishes.json", "writer.safetensors", "tokenizer.json"} < records[0].checksums.keys()


@pytest.mark.parametrize("phase", ["writer", "run"])
def test_a_run_that_is_killed_in_either_phase_ends_with_the_same_weights(
    shards, embed, tmp_path, monkeypatch, phase
):
    whole = run_training(shards, tmp_path / "whole", SHORT, embed=embed)
    write_checkpoint = Checkpoint.write

    def write_and_die(checkpoint, folder):
        write_checkpoint(checkpoint, folder)
        if folder.name == phase and checkpoint.progress.steps == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "write", write_and_die)
        with pytest.raises(KeyboardInterrupt):
            run_training(shards, tmp_path / "run", SHORT, embed=embed, checkpoint_seconds=0)
    resumed = run_training(shards, tmp_path / "run", SHORT, embed=embed)
    assert (resumed.checksums, resumed.writer_history) == (whole.checksums, whole.writer_history)
    assert not any((tmp_path / "run").rglob(CHECKPOINT))


def test_photos_of_another_dish_are_left_out_and_a_source_of_them_stops_the_run(embed, tmp_path):
    titles = [recipe.title for recipe in COLOURS.values()]
    # Each of these is at right angles to the photos of all other dishes.
    apart = functional.normalize(embed([f"ein foto von {title}" for title in titles]).pinverse().T)

    def embed(captions):
        return apart[[titles.index(caption.split()[3]) for caption in captions]]

    right = samples("train", 4)
    wrong = [
        replace(each, recipe_id=f"wrong {n}", photos=right[n - 4].photos) for n, each in enumerate(right)
    ]
    strict = vary(SHORT, dishes={"min_cosine": 0.18})
    record = run_training(write(tmp_path / "few", right + wrong[:3]), tmp_path / "run", strict, embed=embed)
    assert (record.left_out["photos"], record.recipes["train"]) == (3, len(right))
    shifted = write(tmp_path / "many", right + [replace(each, source="dump") for each in wrong])
    with pytest.raises(
        InputError, match="of the 16 training photos of the source dump do not show their recipe"
    ):
        run_training(shifted, tmp_path / "other", strict, embed=embed)


def test_a_sample_of_the_texts_is_fixed_by_the_seed_and_a_damaged_file_is_refused(tmp_path):
    texts = [replace(PUMPKIN, title=f"Suppe {number}") for number in range(50)]
    shards = write_shards(tmp_path, texts={"train": texts})
    assert read_texts(shards, 10, 0) == read_texts(shards, 10, 0) != read_texts(shards, 10, 1)
    assert len({recipe.title for recipe in read_texts(shards, 99, 0)}) == 50
    (tmp_path / "texts-train.parquet").write_bytes(b"x")
    with pytest.raises(RezeptwerkError, match="does not match its checksum"):
        read_texts(shards, 10, 0)
