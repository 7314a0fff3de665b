"""A toy data set whose photos give the recipe away, and a preset that learns it in seconds."""

import io
import os
import random
from dataclasses import replace
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import torch
from PIL import Image

from rezeptwerk.common.files import file_sha256, timestamp, write_document
from rezeptwerk.model.data.recipes import Line, Recipe
from rezeptwerk.model.evaluation.benchmark import Benchmark
from rezeptwerk.model.evaluation.evaluate import Evaluation
from rezeptwerk.model.inference.detection import detect
from rezeptwerk.model.inference.drafting import write_recipes
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.networks.weights import fetch_weights
from rezeptwerk.model.presets import PRESETS, vary
from rezeptwerk.model.record import RunRecord
from rezeptwerk.model.training.distributed import ProcessGroup
from rezeptwerk.model.training.train import train
from rezeptwerk.pipeline.models.training import load_checks
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.schemas.settings.training import TrainSettings
from rezeptwerk.shards.folder import Sample, Shard, ShardFolder, pack_shard
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, Version, VersionStore


def dish(title, lines, *steps):
    lines = [Line(*line) for line in lines]
    return Recipe(title, sorted(line.name for line in lines), "\n".join(steps), lines, list(steps))


DISHES = {
    "red": dish(
        "Tomatensuppe",
        [(1, "kg", "Tomate"), (2, None, "Zwiebel"), (None, None, "Salz")],
        "Tomaten und Zwiebeln köcheln und pürieren.",
    ),
    "green": dish(
        "Blattspinat",
        [(500, "g", "Spinat"), (1.5, "dl", "Rahm"), (None, None, "Muskat"), (None, None, "Salz")],
        "Spinat dünsten.",
        "Rahm angießen.",
    ),
    "white": dish(
        "Rührei",
        [(4, None, "Ei"), (1, "EL", "Butter")],
        "Eier verquirlen und in heißer Butter stocken lassen.",
    ),
    "blue": dish(
        "Beerenquark",
        [(250, "g", "Quark"), (100, "g", "Beere"), (1, "EL", "Zucker")],
        "Quark süßen und die Beeren unterheben.",
    ),
}
QUICK_VALUES = {
    "backbone": {"image_size": 64, "grid": 2},
    "network": {
        "instructions": "transformer",
        "width": 32,
        "heads": 2,
        "feed_forward": 64,
        "dropout": 0.05,
        "feature_dropout": 0.1,
        "detector_width": 32,
        "text_vocabulary": 400,
        "max_tokens": 64,
    },
    "schedule": {
        "epochs": 40,
        "batch_tokens": 128,
        "batch_photos": 8,
        "instruction_rate": 1e-2,
        "ingredient_rate": 1e-2,
    },
    "writer": {
        "width": 64,
        "epochs": 60,
        "vocabulary": 400,
        "max_tokens": 64,
        "row_tokens": 192,
        "micro_batches": 2,
    },
}
WRITING = vary(vary(PRESETS["tiny"], **QUICK_VALUES), network={"instructions": "writer"})
QUICK = vary(PRESETS["tiny"], **QUICK_VALUES | {"writer": None})
"""It has the thesis's text decoder, where WRITING has the writer."""
QUICK_SETTINGS = "train.preset = 'tiny'\n" + "".join(
    f"train.overrides.{part}.{key} = {value!r}\n"
    for part, values in QUICK_VALUES.items()
    for key, value in values.items()
)
CPU = torch.device("cpu")


def real_weights(preset):
    return fetch_weights(preset.backbone.weights, load_settings(environment=os.environ).models.backbones)


def photo(colour, seed):
    """A JPEG of one colour, with a grey patch that differs by seed."""
    rng = random.Random(seed)
    image = Image.new("RGB", (96, 72), colour)
    left, top = rng.randrange(12, 70), rng.randrange(58)
    image.paste((rng.randrange(256),) * 3, (left, top, left + 14, top + 14))
    file = io.BytesIO()
    image.save(file, "JPEG")
    return file.getvalue()


def fields(recipe):
    """Give a recipe as shards hold it."""
    return vars(recipe) | {"lines": [line._asdict() for line in recipe.lines] or None}


def samples(split, each, photos=1):
    return [
        Sample(
            recipe_id=f"{split} {colour} {number}",
            source="toy",
            **fields(recipe),
            photos=[photo(colour, f"{split} {number} {view}") for view in range(photos)],
        )
        for colour, recipe in DISHES.items()
        for number in range(each)
    ]


def write_texts(path, split, recipes):
    rows = [
        {"recipe_id": f"{split} {n:04}", "source": "toy", **fields(each)} for n, each in enumerate(recipes)
    ]
    file = path / f"texts-{split}.parquet"
    pq.write_table(pa.Table.from_pylist(rows), file)
    return Shard(file.name, split, len(rows), 0, file_sha256(file))


def write_shards(path, version="toy", cuts=(), texts=(), **splits):
    """`cuts` are the places in each split where another shard begins. `texts` are recipes by split."""
    path.mkdir(parents=True, exist_ok=True)
    shards = []
    for split, recipes in splits.items():
        for first, end in pairwise([0, *(cut for cut in cuts if cut < len(recipes)), None]):
            members, file = recipes[first:end], path / f"{split}-{first}.tar"
            file.write_bytes(pack_shard(members))
            photos = sum(len(sample.photos) for sample in members)
            shards.append(Shard(file.name, split, len(members), photos, file_sha256(file)))
    names = sorted({name for members in splits.values() for sample in members for name in sample.ingredients})
    texts = [write_texts(path, split, recipes) for split, recipes in dict(texts).items()]
    ShardFolder(path, version, shards, names, {}, texts=texts).write_index()
    return ShardFolder.open(path)


def run_training(shards, folder, preset=QUICK, *, features=None, embed=None, **settings):
    features = features or shards.path / "features"
    settings = TrainSettings(device="cpu", **settings)
    train(
        shards,
        folder,
        preset,
        settings,
        ProcessGroup(CPU),
        weights=real_weights(preset),
        features=features,
        embed=embed,
    )
    return RunRecord.read(folder)


def load(run):
    return RecipeModel.load(run, RunRecord.read(run).preset, CPU)


def write_for(model, colour, *search):
    """Give the best recipe for a new photo, with the detected ingredients in the order of DISHES."""
    features = model.backbone.encode([Image.open(io.BytesIO(photo(colour, "new")))]).float()
    detections = detect(model, features)
    [[best, *_]] = write_recipes(model, features, detections, load_checks(), *search)
    return replace(best.recipe, ingredients=sorted(detections[0].ingredients))


def evaluate(run, shards, split):
    return Evaluation(load(run), Benchmark(shards, split, load_checks()), features=shards.path / "features")


def add_version(home, name, **splits):
    """Store toy shards as a version, in a home whose settings choose the quick preset."""
    home.create()
    home.settings_file.write_text(QUICK_SETTINGS)
    version = Version(VersionStore(home).folder / name)
    write_shards(version.shards, name, **splits)
    manifest = {"created": timestamp(), "settings": {}}
    write_document(version.manifest_file, manifest, format_version=VERSION_FORMAT)
    return version
