"""What the trainer needs to train a network on photos: its data, its losses and its optimiser."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rezeptwerk.model.device import autocast
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.record import Epoch
from rezeptwerk.model.training import schedules
from rezeptwerk.model.training.batches import Batcher, MiniBatch, PhotoEpoch, Totals
from rezeptwerk.model.training.losses import decoder_loss, detector_loss, text_losses
from rezeptwerk.model.training.task import Task

PARTS = ("ingredients", "instructions")


class PhotoTask(Task):
    has_unused_weights = reads_files = True

    def __init__(self, model: RecipeModel, training: Batcher, validation: Batcher) -> None:
        preset, schedule = model.preset, model.preset.schedule
        super().__init__(
            epochs=schedules.count_epochs(schedule, len(training.groups("count"))),
            micro_batches=schedule.pieces,
            max_steps=schedule.max_steps,
            patience=schedule.patience,
        )
        self._model, self._training, self._validation = model, training, validation
        for name, module in model.trainable().items():
            self.add_module(name, module)
        self.optimizers = [schedules.make_optimizer(self, schedule)]
        self.loss_weights = (preset.loss.ingredients, preset.loss.instructions)
        # Such a detector shares no weight with the text, so it has its own gradient clipping and best epoch.
        self._is_detector_apart = preset.network.ingredients == "detector" and not preset.backbone.trained

    def forward(self, batch: MiniBatch) -> Tensor:
        model, totals = self._model, Totals(*batch.totals)
        config, text = model.preset.loss, batch.text if self._training.has_text else None
        with autocast(model.device):
            predicted, logits = model.network(
                model.features(batch.photos), batch.ingredients, text, batch.title
            )
        targets = batch.ingredients[:, 1:]
        if model.preset.network.ingredients == "detector":
            ingredients = detector_loss(predicted, targets, totals)
        else:
            shuffled = model.preset.schedule.shuffle_ingredients
            ingredients = decoder_loss(predicted, targets, totals, config, shuffled=shuffled)
        if not logits:
            return torch.stack([ingredients, torch.zeros_like(ingredients)])
        summed = text_losses(logits, [batch.text, batch.title], config.label_smoothing).sum()
        return torch.stack([ingredients, summed / totals.text_targets])

    def training_epoch(self, seed: str) -> PhotoEpoch:
        return PhotoEpoch(self._training, seed)

    def validation_epoch(self) -> PhotoEpoch:
        return PhotoEpoch(self._validation, "validation", is_validation=True)

    def set_rates(self, step: int, progress: float) -> None:
        schedules.set_rates(self.optimizers[0], self._model.preset.schedule, step, progress)

    def clip_gradients(self) -> None:
        if norm := self._model.preset.schedule.max_gradient_norm:
            for part in PARTS:
                weights = [weight for name, weight in self.named_parameters() if self.part_of(name) == part]
                if weights:
                    nn.utils.clip_grad_norm_(weights, norm, foreach=True)

    def part_of(self, weight: str) -> str:
        is_apart = self._is_detector_apart and weight.startswith("network.ingredients.")
        return "ingredients" if is_apart or not self._training.has_text else "instructions"

    def best_epochs(self, history: Sequence[Epoch]) -> dict[str, int]:
        def best(ingredients: float, instructions: float) -> int:
            losses = [
                ingredients * e.validation.ingredients + instructions * e.validation.instructions
                for e in history
            ]
            return history[losses.index(min(losses))].number

        if not self._training.has_text:
            return {"ingredients": best(1, 0)}
        if self._is_detector_apart:
            return {"ingredients": best(1, 0), "instructions": best(0, 1)}
        return dict.fromkeys(PARTS, best(*self.loss_weights))
