"""A run's scores on a held-out split, beside the baselines'."""

from pathlib import Path
from typing import Any

from tqdm import tqdm

from rezeptwerk.model.baselines import frequency_baseline
from rezeptwerk.model.batches import load_examples
from rezeptwerk.model.features import FeatureCache
from rezeptwerk.model.metrics import score
from rezeptwerk.model.recipe_model import RecipeModel
from rezeptwerk.model.recipes import Recipe, read_split
from rezeptwerk.schemas.shards import ShardFolder

DECODING_BATCH = 64


def evaluate(model: RecipeModel, shards: ShardFolder, split: str, *, features: Path) -> dict[str, Any]:
    cache = FeatureCache(features, model.backbone)
    examples = load_examples(shards, split, cache)
    predicted: list[Recipe] = []
    with tqdm(desc="Writing recipes", total=len(examples), unit="recipe", leave=False) as bar:
        for first in range(0, len(examples), DECODING_BATCH):
            keys = [example.photos[0] for example in examples[first : first + DECODING_BATCH]]
            predicted += model.generate(cache.load(keys))
            bar.update(len(keys))
    true = [example.recipe for example in examples]
    training = [Recipe.of(sample) for sample in read_split(shards, "train")]
    return {
        "version": shards.version,
        "split": split,
        "recipes": len(true),
        "model": score(predicted, true),
        "baselines": {"frequency": score(frequency_baseline(training, len(true)), true)},
    }
