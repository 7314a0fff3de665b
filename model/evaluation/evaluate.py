"""Scores a run's own drafts on a held-out split, without the fallback to a real recipe."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.config import GREEDY, Search
from rezeptwerk.model.data.recipes import Example, Recipe
from rezeptwerk.model.device import autocast
from rezeptwerk.model.evaluation.benchmark import Benchmark
from rezeptwerk.model.evaluation.metrics import Floats, resamples
from rezeptwerk.model.inference.detection import Detection, detect
from rezeptwerk.model.inference.drafting import write_recipes
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.training.batches import Batcher
from rezeptwerk.model.training.calibration import read_features
from rezeptwerk.model.training.losses import text_losses

# Texts that are written at once. Each draft and each place of a beam counts.
ROWS = {"cpu": 128, "cuda": 1024}


class Evaluation:
    def __init__(self, model: RecipeModel, benchmark: Benchmark, *, features: Path) -> None:
        self.model, self.benchmark = model, benchmark
        self._inputs = benchmark.prepare(model.backbone, features)
        self._detections, self.predicted = self._write(benchmark.examples, GREEDY, None)
        self.statistics = benchmark.scorer.measure(self.predicted)

    def write(
        self,
        examples: Sequence[Example],
        search: Search = GREEDY,
        lists: Sequence[Sequence[str]] | None = None,
    ) -> list[Recipe]:
        """Write a recipe for each example's photo. `lists` take the place of the detected ingredients."""
        return self._write(examples, search, lists)[1]

    def scores(self) -> dict[str, Any]:
        rows = self._text_losses()
        drawn: dict[str, tuple[float, Floats]] = {}
        if len(rows):
            losses, tokens, size = np.array([rows.sum(0), *(each @ rows for each in resamples(len(rows)))]).T
            scores = {"perplexity": np.exp(losses / tokens), "bits_per_byte": losses / size / math.log(2)}
            drawn = {name: (round(float(values[0]), 3), values[1:]) for name, values in scores.items()}
        return self.benchmark.scores(
            self.statistics, self._detections, self.model.backbone, self._inputs, drawn
        )

    def _write(
        self, examples: Sequence[Example], search: Search, lists: Sequence[Sequence[str]] | None
    ) -> tuple[list[Detection], list[Recipe]]:
        model, checks = self.model, self.benchmark.checks
        texts_per_photo = search.beam * (model.writer.config.drafts if model.writer else 1)
        size = max(1, ROWS[model.device.type] // texts_per_photo)
        detections: list[Detection] = []
        recipes: list[Recipe] = []
        with show_progress("Writing recipes", total=len(examples), unit="recipes") as bar:
            for batch, features in read_features(model, self._inputs, examples, size):
                found = detect(model, features, search.beam)
                if lists is not None:
                    given = lists[len(recipes) : len(recipes) + len(batch)]
                    found = [
                        Detection.certain(names, d.dishes) for names, d in zip(given, found, strict=True)
                    ]
                drafts = write_recipes(model, features, found, checks, search, is_exact=lists is not None)
                for detection, (best, *_) in zip(found, drafts, strict=True):
                    recipes.append(replace(best.recipe, ingredients=detection.ingredients))
                detections += found
                bar.update(len(batch))
        return detections, recipes

    @torch.no_grad()
    def _text_losses(self) -> Floats:
        """Give for each true text, given its true ingredients, its negative log-likelihood, tokens and
        bytes."""
        model = self.model
        if writer := model.writer:
            recipes = show_progress("Scoring true recipes", self.benchmark.true, unit="recipes")
            return np.array([(*writer.steps_loss(r), len("\n".join(r.steps).encode())) for r in recipes])
        batcher = Batcher(self.benchmark.examples, self._inputs, model.names, model.text, model.preset)
        rows = np.zeros((len(batcher) if batcher.has_text else 0, 3))
        for group in batcher.groups("validation") if batcher.has_text else ():
            batch = batcher.batch(group, "validation", batcher.totals(group), augment=False)
            photos, ingredients, text, title, _ = (each.to(model.device) for each in batch)
            with autocast(model.device):
                _, logits = model.network(model.features(photos), ingredients, text, title)
            rows[group, 0] = text_losses(logits, [text, title], smoothing=0).tolist()
            rows[group, 1] = [batcher.totals([index]).text_targets for index in group]
            rows[group, 2] = [
                len(model.text.decode(ids).encode()) for ids in torch.cat([title, text], 1).tolist()
            ]
        return rows
