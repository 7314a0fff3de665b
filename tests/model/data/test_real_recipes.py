import json

import pytest
import torch

from rezeptwerk import normalize
from rezeptwerk.model.data.recipes import Recipe, read_split
from rezeptwerk.model.data.vocabulary import IngredientVocabulary, TextVocabulary
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.presets import PRESETS, vary
from rezeptwerk.model.training.batches import Batcher
from rezeptwerk.model.training.distributed import ProcessGroup
from rezeptwerk.model.training.inputs import Pixels
from rezeptwerk.model.training.photo_task import PhotoTask
from rezeptwerk.model.training.steps import Stepper
from rezeptwerk.shards.folder import Sample
from tests.model.support import CPU, QUICK, evaluate, run_training, write_shards


@pytest.fixture(scope="module")
def shards(shared, tmp_path_factory):
    """32 real recipes with short texts, as both splits."""
    folder = shared / "data/photos/eigenmann"
    rows = map(json.loads, (folder / "recipes.jsonl").read_text(encoding="utf-8").splitlines())
    chosen = [row for row in rows if 100 <= len(row["instructions"]) <= 250 and row["ingredients"]][:32]
    recipes = [
        Sample(
            recipe_id=row["id"],
            source=row["source"],
            title=row["title"],
            ingredients=sorted(
                {f["name"] for line in normalize(row["ingredients"]) for f in line["ingredients"]}
            ),
            instructions=row["instructions"],
            photos=[(folder / row["images"][0]).read_bytes()],
        )
        for row in chosen
    ]
    return write_shards(tmp_path_factory.mktemp("real"), train=recipes, validation=recipes)


def test_a_small_model_learns_32_real_recipes_by_heart(shards, tmp_path):
    preset = vary(
        QUICK,
        network={
            "width": 64,
            "dropout": 0,
            "feature_dropout": 0,
            "text_vocabulary": 800,
            "max_tokens": 128,
            "detector_width": 128,
            "detector_dropout": 0,
        },
        schedule={
            "epochs": 60,
            "batch_tokens": 512,
            "pieces": 1,
            "instruction_rate": 6e-3,
            "ingredient_rate": 2e-3,
        },
        # True texts repeat themselves, and have words that no other has.
        decoding={"no_repeat": 0},
    )
    run_training(shards, tmp_path, preset)
    evaluation = evaluate(tmp_path, shards, "validation")
    written = [
        Recipe.without_amounts(r.title, sorted(r.ingredients), r.instructions) for r in evaluation.predicted
    ]
    assert len(written) == 32
    assert written == evaluation.benchmark.true


def test_thesis_b_takes_optimiser_steps_that_reach_every_weight(shards):
    preset, examples = PRESETS["thesis-b"], read_split(shards, "train")
    names = IngredientVocabulary(shards.vocabulary, {})
    text = TextVocabulary.fit([each.recipe.instructions for each in examples], preset.network.text_vocabulary)
    torch.manual_seed(0)
    model = RecipeModel.untrained(preset, Backbone(preset.backbone, None, CPU), names, text)
    batcher = Batcher(examples[:1], Pixels(preset.backbone.image_size), names, text, preset)
    task = PhotoTask(model, batcher, batcher)
    stepper = Stepper(task, ProcessGroup(CPU))
    before = {name: value.clone() for name, value in task.named_parameters()}
    first_loss = stepper.validate().total
    # Steps from within the warm-up: the very first ones are too small to change a weight near 1.
    for number, batches in enumerate(stepper.load(task.training_epoch(""), [0, 0]), start=100):
        stepper.step(batches, 0, number, 0)
    assert stepper.validate().total < first_loss
    assert [name for name, value in task.named_parameters() if value.equal(before[name])] == []
