"""A held-out split with its baselines. It scores the recipes of a run, or those of any other model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rezeptwerk.model.data.recipes import Example, Recipe, read_split
from rezeptwerk.model.device import autocast
from rezeptwerk.model.evaluation.baselines import frequency_baseline, nearest_baseline, retrieval_baseline
from rezeptwerk.model.evaluation.metrics import Floats, Scorer, Statistics, intervals
from rezeptwerk.model.evaluation.training_recipes import TrainingRecipes
from rezeptwerk.model.inference.detection import Detection
from rezeptwerk.model.inference.drafting import Checks
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.training.inputs import FeatureCache, Inputs, prepare_inputs
from rezeptwerk.shards.folder import ShardFolder

PIXEL_BATCH = 64


class Benchmark:
    def __init__(self, shards: ShardFolder, split: str, checks: Checks) -> None:
        self.shards, self.split, self.checks = shards, split, checks
        self.examples, self._with_photo = read_split(shards, split), read_split(shards, "train")
        self.true = [example.recipe for example in self.examples]
        self.training = TrainingRecipes(shards, self._with_photo)
        self.scorer = self.scorer_of(self.true)

    def scorer_of(self, true: Sequence[Recipe]) -> Scorer:
        return Scorer(true, self.training.text_keys, self.shards.aliases, self.checks)

    def prepare(self, backbone: Backbone, features: Path) -> Inputs:
        photos = [example.photos[0] for example in (*self.examples, *self._with_photo)]
        return prepare_inputs(backbone, features, photos)

    def scores(
        self,
        ours: Statistics,
        detections: Sequence[Detection],
        backbone: Backbone,
        inputs: Inputs,
        extra: Mapping[str, tuple[float, Floats]],
    ) -> dict[str, Any]:
        """Put a model's scores beside the baselines'. `extra` has further scores, each with its resamples."""
        with_photo = [example.recipe for example in self._with_photo]
        known, asked = (_whole_vectors(backbone, inputs, each) for each in (self._with_photo, self.examples))
        answers = {
            "frequency": frequency_baseline(with_photo, len(self.true)),
            "nearest": nearest_baseline(with_photo, known, asked),
            "retrieval": retrieval_baseline(self.training, detections),
        }
        baselines = {name: self.scorer.measure(recipes) for name, recipes in answers.items()}
        own, theirs = ours.resample(), {name: each.resample() for name, each in baselines.items()}
        unmeasured = dict.fromkeys(["amount_error", "perplexity", "bits_per_byte"])
        return {
            "version": self.shards.version,
            "split": self.split,
            "recipes": len(self.true),
            "model": unmeasured | ours.scores() | {name: value for name, (value, _) in extra.items()},
            "baselines": {name: each.scores() for name, each in baselines.items()},
            "intervals": {
                "model": intervals(own)
                | intervals({name: drawn for name, (_, drawn) in extra.items()}, digits=3),
                "baselines": {name: intervals(values) for name, values in theirs.items()},
                "gains": {
                    name: intervals({key: own[key] - values[key] for key in own if key in values})
                    for name, values in theirs.items()
                },
            },
        }


@torch.no_grad()
def _whole_vectors(backbone: Backbone, inputs: Inputs, examples: Sequence[Example]) -> Tensor:
    photos = [example.photos[0] for example in examples]
    if isinstance(inputs, FeatureCache):
        return inputs.whole_vectors(photos).to(backbone.device)
    batches = (
        inputs.stack(photos[first : first + PIXEL_BATCH]) for first in range(0, len(photos), PIXEL_BATCH)
    )
    with autocast(backbone.device):
        return torch.cat([backbone(squares.to(backbone.device))[:, 0].clone() for squares in batches])
