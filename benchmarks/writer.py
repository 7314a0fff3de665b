"""Trains a preset's writer from a shard folder alone, and prints its speed, its scores and some recipes.

python -m benchmarks.writer HOME/versions/ID/shards [--preset default] [--read 40]

It downloads nothing, since the hints are drawn from the test recipes' own lists, as in training. `default`
takes three minutes on an H100. The peer is the same training without the compiler, for two epochs.
"""

import argparse
import math
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch

from rezeptwerk.cleaning.cookable.checks import RecipeChecks
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.model.config import WriterConfig
from rezeptwerk.model.data.dishes import title_nouns
from rezeptwerk.model.data.recipes import Recipe, read_split, read_texts
from rezeptwerk.model.data.vocabulary import IngredientVocabulary, names_by_frequency
from rezeptwerk.model.device import native_dtype
from rezeptwerk.model.inference.detection import Detection
from rezeptwerk.model.inference.drafting import sample_recipes
from rezeptwerk.model.presets import PRESETS
from rezeptwerk.model.training.distributed import ProcessGroup, join_process_group
from rezeptwerk.model.writer.packing import KEPT_SHARE
from rezeptwerk.model.writer.tokens import RecipeTokenizer
from rezeptwerk.model.writer.training import train_writer
from rezeptwerk.model.writer.writer import Writer
from rezeptwerk.schemas.settings.training import TrainSettings
from rezeptwerk.shards.folder import ShardFolder


def trained(
    config: WriterConfig,
    training: list[Recipe],
    validation: list[Recipe],
    group: ProcessGroup,
    *,
    compiled: bool | None,
) -> tuple[Writer, float]:
    """Give the writer, and the recipes a second of its median epoch after the first, which compiles."""
    torch.manual_seed(0)
    writer = Writer.untrained(config, RecipeTokenizer.fit(training, config.vocabulary), group.device)
    names, settings = IngredientVocabulary(names_by_frequency(training), {}), TrainSettings(compile=compiled)
    with tempfile.TemporaryDirectory() as folder:
        rates = train_writer(
            writer, names, training, validation, group, settings, Path(folder)
        ).recipes_per_second
    print("Recipes a second in each epoch:", *(f"{rate:,.0f}" for rate in rates), file=sys.stderr)
    return replace(writer, network=writer.network.to(native_dtype(group.device))), median(rates[1:] or rates)


def hints(recipe: Recipe, rng: np.random.Generator) -> Detection:
    kept = [name for name in recipe.ingredients if rng.random() < KEPT_SHARE]
    return Detection.certain(kept or recipe.ingredients, title_nouns(recipe.title)[:1])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.writer", description=__doc__.splitlines()[0])
    parser.add_argument("shards", type=Path)
    parser.add_argument(
        "--preset", default="default", choices=[name for name, p in PRESETS.items() if p.writer]
    )
    parser.add_argument("--read", type=int, default=40, help="how many recipes to print")
    parser.add_argument("--save", type=Path, help="a folder for the writer's weights and tokenizer")
    arguments = parser.parse_args()
    shards, preset = ShardFolder.open(arguments.shards), PRESETS[arguments.preset]
    training, validation, test = (
        [e.recipe for e in read_split(shards, s)] for s in ("train", "validation", "test")
    )
    training += read_texts(shards, preset.pretraining.recipes, 0)
    config = preset.writer.sized(len(training))
    with join_process_group(TrainSettings(preset=arguments.preset)) as group:
        writer, speed = trained(config, training, validation, group, compiled=None)
        if group.device.type == "cuda":
            peer = trained(
                config.model_copy(update={"epochs": 2}), training, validation, group, compiled=False
            )[1]
            print(
                f"{torch.cuda.get_device_name()}: {speed / peer:.1f} times the {peer:,.0f} without the "
                "compiler"
            )
    if not group.is_main:
        return
    if arguments.save:
        writer.save(arguments.save)
        writer.tokenizer.text.save(arguments.save / "tokenizer.json")
    rng = np.random.default_rng(0)
    asked = [hints(test[row], rng) for row in rng.permutation(len(test))[: arguments.read]]
    chosen = [drafts[0] for drafts in sample_recipes(writer, asked, RecipeChecks(load_lexicon()))]
    for each in chosen:
        print(f"\n{each.recipe.title}\n{', '.join(map(str, each.recipe.lines))}\n{each.recipe.instructions}")
    loss = sum(writer.steps_loss(recipe)[0] for recipe in validation)
    size = sum(len("\n".join(recipe.steps).encode()) for recipe in validation)
    print(
        f"\n{config.layers} layers of {config.width} on {len(training):,} recipes: {speed:,.0f} recipes "
        "a second, "
        f"{loss / size / math.log(2):.3f} bits per byte, "
        f"{fmean(not each.problems for each in chosen):.0%} pass the checks"
    )


if __name__ == "__main__":
    main()
