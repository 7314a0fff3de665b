"""Trains a model on a shard folder, and writes the run's folder."""

import logging
import platform
import random
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import torch

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import file_sha256, timestamp
from rezeptwerk.common.messages import percent
from rezeptwerk.model.config import Preset
from rezeptwerk.model.data.dishes import MIN_RECIPES, dish_names
from rezeptwerk.model.data.recipes import Example, Recipe, read_split, read_texts
from rezeptwerk.model.data.vocabulary import IngredientVocabulary, TextVocabulary, names_by_frequency
from rezeptwerk.model.device import one_thread
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.networks.text_tower import EmbedTexts
from rezeptwerk.model.presets import vary
from rezeptwerk.model.record import RunRecord
from rezeptwerk.model.training.batches import Batcher
from rezeptwerk.model.training.calibration import calibrate, fit_similarity, tune_lists
from rezeptwerk.model.training.checkpoint import CHECKPOINT
from rezeptwerk.model.training.dishes import fit_dish_memory
from rezeptwerk.model.training.distributed import ProcessGroup
from rezeptwerk.model.training.inputs import FeatureCache, Inputs, prepare_inputs
from rezeptwerk.model.training.photo_fit import with_fitting_photos
from rezeptwerk.model.training.photo_task import PhotoTask
from rezeptwerk.model.training.self_critical import train_self_critically
from rezeptwerk.model.training.trainer import Trainer
from rezeptwerk.model.writer.tokens import RecipeTokenizer
from rezeptwerk.model.writer.training import train_writer
from rezeptwerk.model.writer.writer import Writer
from rezeptwerk.schemas.settings.training import TrainSettings
from rezeptwerk.shards.folder import ShardFolder

WRITER_FOLDER = "writer"
# Networks up to this width, as in `tiny`, train quickest on one core.
SMALL_WIDTH = 96
LIBRARIES = ("rezeptwerk", "torch", "timm", "tokenizers", "safetensors", "pillow", "numpy")

log = logging.getLogger(__name__)


def train(
    shards: ShardFolder,
    folder: Path,
    preset: Preset,
    settings: TrainSettings,
    group: ProcessGroup,
    *,
    weights: Path | None,
    features: Path,
    is_sample: bool = False,
    embed: EmbedTexts | None = None,
) -> None:
    """Train a model in `folder`, going on from its checkpoint if it has one. `run.json` is written last.

    `weights` is the backbone's file, `features` the cache, and `embed` the text encoder for a dish memory.
    """
    if not group.broadcast((folder / "run.json").exists()):
        log.info("Training the preset %s on version %s (%s)", settings.preset, shards.version, group.device)
        if weights is None:
            log.warning("The backbone starts from random weights")
        else:
            preset = vary(preset, backbone={"weights": {"sha256": file_sha256(weights)}})
        backbone = Backbone(preset.backbone, weights, group.device)
        data = _read(shards, preset, backbone, features, embed, group, settings.seed)
        model = _new_model(preset, backbone, shards, data, embed, settings.seed)
        with one_thread(when=preset.network.width <= SMALL_WIDTH and not preset.backbone.trained):
            outcome = _fit(model, data, group, settings, folder)
        if group.is_main:
            RunRecord(
                created=timestamp(),
                version=shards.version,
                sample=is_sample,
                recipes={
                    "train": len(data.training),
                    "validation": len(data.validation),
                    "texts": len(data.recipes) - len(data.training),
                },
                settings=settings,
                preset=model.preset,
                parameters=model.count_parameters(),
                device=group.device.type,
                processes=group.size,
                threads=torch.get_num_threads(),
                libraries={"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES},
                checksums={path.name: file_sha256(path) for path in model.save(folder)},
                **outcome,
            ).write(folder)
    if group.is_main:
        for leftover in [*folder.rglob(CHECKPOINT), *folder.rglob(".*")]:
            leftover.unlink(missing_ok=True)


class _Data(NamedTuple):
    recipes: list[Recipe]
    """All training recipes, with or without a photo."""
    training: list[Example]
    validation: list[Example]
    inputs: Inputs
    photos_left_out: int


def _read(
    shards: ShardFolder,
    preset: Preset,
    backbone: Backbone,
    features: Path,
    embed: EmbedTexts | None,
    group: ProcessGroup,
    seed: int,
) -> _Data:
    training, validation = read_split(shards, "train", all_photos=True), read_split(shards, "validation")
    texts = read_texts(
        shards, preset.pretraining.recipes if preset.writer or preset.dishes.names else 0, seed
    )
    recipes = [*(example.recipe for example in training), *texts]
    if preset.writer and not any(line.amount for recipe in recipes for line in recipe.lines):
        log.warning(
            "These shards have no amounts, so the writer learns none. If an earlier release made them, "
            "build a "
            "new version."
        )
    photos = [photo for example in training for photo in example.photos]
    inputs = prepare_inputs(backbone, features, [*photos, *(each.photos[0] for each in validation)], group)
    if embed and isinstance(inputs, FeatureCache):
        checked = with_fitting_photos(training, inputs, embed, preset.dishes.min_cosine)
        training = [example for example in checked if example.photos]
    return _Data(recipes, training, validation, inputs, len(photos) - sum(len(e.photos) for e in training))


def _new_model(
    preset: Preset, backbone: Backbone, shards: ShardFolder, data: _Data, embed: EmbedTexts | None, seed: int
) -> RecipeModel:
    # A name that no training recipe has cannot be learnt, so it gets no output.
    names = IngredientVocabulary(names_by_frequency(data.recipes), shards.aliases)
    if not names.names:
        raise InputError("No training recipe has an ingredient. Lower filters.min_count and build again.")
    dishes = dish_names(data.recipes, preset.dishes.names)
    if preset.dishes.names and not dishes:
        log.warning("No title word is in %d training recipes, so the run has no dish memory", MIN_RECIPES)
        preset = vary(preset, dishes={"names": 0})
    torch.manual_seed(seed)
    writer = None
    if preset.writer:
        tokenizer = RecipeTokenizer.fit(data.recipes, preset.writer.vocabulary)
        writer = Writer.untrained(preset.writer.sized(len(data.recipes)), tokenizer, backbone.device)
        preset, text = vary(preset, writer=writer.config.model_dump()), tokenizer.text
    else:
        texts = (part for each in data.training for part in (each.recipe.title, each.recipe.instructions))
        text = TextVocabulary.fit(texts, preset.network.text_vocabulary)
    model = replace(RecipeModel.untrained(preset, backbone, names, text), writer=writer)
    if not dishes:
        return model
    assert embed is not None
    assert isinstance(data.inputs, FeatureCache)
    return replace(
        model, dishes=fit_dish_memory(model, dishes, data.recipes, data.training, data.inputs, embed)
    )


def _fit(
    model: RecipeModel, data: _Data, group: ProcessGroup, settings: TrainSettings, folder: Path
) -> dict[str, Any]:
    """Run all phases of training, and give what the record says of them."""
    outcome: dict[str, Any] = {"left_out": {"photos": data.photos_left_out}, "best_epochs": {}}
    if model.writer:
        held_out = [example.recipe for example in data.validation]
        written = train_writer(
            model.writer, model.names, data.recipes, held_out, group, settings, folder / WRITER_FOLDER
        )
        outcome["writer_history"], outcome["left_out"]["texts"] = written.history, written.too_long
        outcome["best_epochs"] = {
            "instructions": min(written.history, key=lambda e: e.validation.total).number
        }
    batcher = partial(Batcher, inputs=data.inputs, names=model.names, text=model.text, preset=model.preset)
    training = batcher(data.training)
    _warn_of_cut_texts(model.preset, training)
    drawn = random.Random(settings.seed).sample(data.training, len(data.training))
    calibrate(model, data.inputs, drawn)
    task = PhotoTask(model, training, batcher(data.validation))
    outcome["history"] = Trainer(task, group, settings, folder).fit("Training on photos")
    outcome["best_epochs"] = task.best_epochs(outcome["history"]) | outcome["best_epochs"]
    if group.is_main:
        tune_lists(model, data.inputs, data.validation)
        fit_similarity(model, data.inputs, drawn)
        if model.preset.self_critical.steps:
            outcome["self_critical"] = train_self_critically(
                model, data.inputs, data.training, data.validation, settings.seed
            )
    return outcome


def _warn_of_cut_texts(preset: Preset, training: Batcher) -> None:
    if training.cut_texts:
        log.warning(
            "%s of the %s training texts (%s) are cut at %d tokens, so the model learns no end for them. "
            "train.overrides.network.max_tokens raises that limit.",
            f"{training.cut_texts:,}",
            f"{len(training):,}",
            percent(training.cut_texts / len(training)),
            preset.network.max_tokens,
        )
