import io
from dataclasses import replace
from statistics import fmean

import pytest
import torch

from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.model.evaluation.text_scores import rouge, words
from rezeptwerk.model.inference.decoding import sample_text
from rezeptwerk.model.inference.detection import ingredient_ids
from rezeptwerk.model.inference.generate import instructions_of
from rezeptwerk.model.presets import vary
from rezeptwerk.model.training import self_critical
from tests.model.support import DISHES, QUICK, load, photo, run_training, samples, write_shards


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    return write_shards(
        tmp_path_factory.mktemp("shards"), train=samples("train", 6), validation=samples("validation", 1)
    )


def test_it_is_kept_only_if_validation_gains(shards, tmp_path, monkeypatch):
    short = vary(QUICK, schedule={"epochs": 3})
    plain = run_training(shards, tmp_path / "plain", short)
    preset, validate = vary(short, self_critical={"steps": 2, "rate": 1e-3}), self_critical._validate
    for name, shifts in {"better": [0, 9], "worse": [9, 0]}.items():
        monkeypatch.setattr(
            self_critical, "_validate", lambda *given, shifts=shifts: validate(*given) + shifts.pop(0)
        )
        record = run_training(shards, tmp_path / name, preset)
        assert (record.checksums != plain.checksums) == (name == "better")


def test_it_makes_sampled_texts_earn_more(shards, tmp_path):
    run_training(shards, tmp_path)
    model = load(tmp_path)
    model = replace(model, preset=vary(model.preset, self_critical={"samples": 8}))
    network, dishes = model.network, list(DISHES.values())
    features = model.backbone.encode([read_photo(io.BytesIO(photo(c, "new")), c) for c in DISHES]).float()

    def reward():
        torch.manual_seed(1)
        with torch.no_grad():
            lists = ingredient_ids(model, [dish.ingredients for dish in dishes])
            ids = sample_text(network, network.context(network.image(features), lists).repeat(32)).tolist()
        true = [words(dish.instructions) for dish in dishes for _ in range(32)]
        return fmean(
            rouge(words(instructions_of(model, row)), t, 2) for row, t in zip(ids, true, strict=True)
        )

    with torch.no_grad():
        network.instructions.decoder.norm.weight.mul_(0.6)
    before, optimizer = reward(), torch.optim.Adam(network.instructions.parameters(), 3e-3)
    for _ in range(15):
        optimizer.zero_grad()
        self_critical.policy_loss(model, dishes, features).backward()
        optimizer.step()
    assert reward() > before + 0.03
