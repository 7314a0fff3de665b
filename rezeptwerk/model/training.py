"""From a shard folder to a run folder."""

import logging
import platform
import random
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import torch

from rezeptwerk.model.backbone import Backbone
from rezeptwerk.model.batches import Batcher, Example, load_examples
from rezeptwerk.model.config import Preset
from rezeptwerk.model.device import choose_device
from rezeptwerk.model.features import FeatureCache
from rezeptwerk.model.recipe_model import RecipeModel
from rezeptwerk.model.record import RunRecord
from rezeptwerk.model.trainer import Trainer, best_epoch
from rezeptwerk.model.vocabulary import IngredientVocabulary, TextVocabulary, names_by_frequency
from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.files import atomic_folder, file_sha256, timestamp
from rezeptwerk.schemas.settings.training import TrainSettings
from rezeptwerk.schemas.shards import ShardFolder

LIBRARIES = ("rezeptwerk", "torch", "timm", "tokenizers", "safetensors", "pillow", "numpy")
CALIBRATION_PHOTOS = 512

log = logging.getLogger(__name__)


def train(
    shards: ShardFolder, run: Path, preset: Preset, settings: TrainSettings, *, weights: Path, features: Path
) -> RunRecord:
    """Train a model and write it to `run`. `weights` is the backbone's file, `features` the cache."""
    device = choose_device(settings.device)
    log.info("Training the preset %s on version %s (%s)", settings.preset, shards.version, device)
    cache = FeatureCache(features, Backbone(preset.backbone, weights, device))
    splits = {split: load_examples(shards, split, cache) for split in ("train", "validation")}
    model = _new_model(preset, splits["train"], cache, settings.seed)
    batchers = [
        Batcher(examples, cache, model.names, model.text, preset.network.max_tokens)
        for examples in splits.values()
    ]
    history = Trainer(model.network, preset, settings.seed).fit(*batchers)
    with atomic_folder(run) as folder:
        model.save(folder)
        record = RunRecord(
            created=timestamp(),
            version=shards.version,
            recipes={split: len(examples) for split, examples in splits.items()},
            settings=settings,
            preset=preset,
            device=str(device),
            threads=torch.get_num_threads(),
            libraries={"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES},
            best_epoch=best_epoch(history).number,
            history=history,
            checksums={path.name: file_sha256(path) for path in sorted(folder.iterdir())},
        )
        record.write(folder)
    return record


def _new_model(preset: Preset, examples: Sequence[Example], cache: FeatureCache, seed: int) -> RecipeModel:
    recipes = [example.recipe for example in examples]
    # A name that no training recipe has cannot be learnt, so it gets no output.
    names = IngredientVocabulary(names_by_frequency(recipes))
    if not names.names:
        raise InputError("No training recipe has an ingredient. Lower filters.min_count and build again.")
    text = TextVocabulary.fit(recipes, preset.network.text_vocabulary)
    torch.manual_seed(seed)
    model = RecipeModel.untrained(preset, cache.backbone, names, text)
    drawn = random.Random(seed).sample(examples, min(len(examples), CALIBRATION_PHOTOS))
    model.network.image.calibrate(cache.load([example.photos[0] for example in drawn]))
    model.network.ingredients.calibrate([names.encode(recipe.ingredients) for recipe in recipes])
    return model
