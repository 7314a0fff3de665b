"""Runs the training loop, with checkpoints and early stopping.

A `Task` supplies the network, its data, its losses and its optimisers. Each part of the model (ingredients,
instructions) keeps the weights of its own best epoch.
"""

import logging
import math
import time
from pathlib import Path

import torch
from torch import Tensor
from torch._dynamo.exc import TorchDynamoException
from torch.utils.tensorboard import SummaryWriter

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.progress import ProgressBar, show_progress
from rezeptwerk.model.device import default_workers
from rezeptwerk.model.record import Epoch, Losses
from rezeptwerk.model.training.checkpoint import CHECKPOINT, Checkpoint, Progress
from rezeptwerk.model.training.distributed import ProcessGroup
from rezeptwerk.model.training.steps import Stepper
from rezeptwerk.model.training.task import Task
from rezeptwerk.schemas.settings.training import TrainSettings

# The steps between two log entries. Reading a loss makes the CPU wait for the GPU, so on a GPU the losses are
# read only this often, and at the end of an epoch.
LOG_EVERY = 50

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, task: Task, group: ProcessGroup, settings: TrainSettings, folder: Path) -> None:
        """Checkpoints and logs go to `folder`. If it has a checkpoint, training goes on from there."""
        self._task, self._group, self._settings, self._folder = task, group, settings, folder
        workers = settings.workers
        if workers is None:
            workers = default_workers(group.device) if task.reads_files else 0
        compiled = settings.compile
        if compiled is None:
            compiled = group.device.type == "cuda" and task.has_fixed_shapes
        self._stepper = Stepper(task, group, workers=workers, compiled=compiled)
        self._best: dict[str, Tensor] = {}
        self._saved_at = time.monotonic()
        self._logs: SummaryWriter | None = None
        self.progress = Progress()
        self.epoch_seconds: list[float] = []
        if checkpoint := group.broadcast(Checkpoint.read(folder) if group.is_main else None):
            self.progress = checkpoint.progress
            self._best = checkpoint.restore(task)
            log.info("Resuming after step %d", self.progress.steps)

    def fit(self, label: str) -> list[Epoch]:
        """Train, leave the task with its best weights, and return the losses of each epoch."""
        history = self.progress.history
        if self._group.is_main:
            # `purge_step` hides what an interrupted run logged after its last checkpoint.
            self._logs = SummaryWriter(self._folder / "logs", purge_step=self.progress.steps + 1)
        bar = show_progress(label, unit="recipes", hide=not self._logs)
        try:
            while len(history) < self._task.epochs and not self._should_stop():
                started = time.perf_counter()
                self._train_epoch(bar)
                self._end_epoch(self._stepper.validate())
                self.epoch_seconds.append(time.perf_counter() - started)
                loss = history[-1].validation.total
                bar.set_postfix_str(f"validation loss {loss:.3f} after epoch {len(history)}", refresh=False)
        except TorchDynamoException as error:
            cause = str(error).strip().partition("\n")[0]
            raise RezeptwerkError(
                f"PyTorch cannot compile the network ({cause}). Repeat it with train.compile=false."
            ) from error
        finally:
            bar.close()
            if self._logs:
                self._logs.close()
        self._task.load_state_dict(self._best)
        self._task.eval()
        return history

    def save(self) -> None:
        Checkpoint.capture(self.progress, self._task, self._best).write(self._folder)
        self._saved_at = time.monotonic()

    def _should_stop(self) -> bool:
        history, patience = self.progress.history, self._task.patience
        if not history:
            return False
        epochs_since_best = len(history) - max(self._task.best_epochs(history).values())
        return epochs_since_best >= (patience or math.inf) or history[-1].steps == self._task.max_steps

    def _train_epoch(self, bar: ProgressBar) -> None:
        progress, task, seed = self.progress, self._task, self._settings.seed
        plan = task.training_epoch(f"{seed} {len(progress.history)}")
        count, recipes = len(plan.recipes), sum(plan.recipes)
        steps = range(progress.steps_in_epoch, count)
        if task.max_steps:
            steps = steps[: task.max_steps - progress.steps]
        bar.total = task.epochs * recipes
        bar.update(len(progress.history) * recipes + sum(plan.recipes[: steps.start]) - bar.n)
        unread = []
        for step, batches in zip(steps, self._stepper.load(plan, steps), strict=True):
            # The share of the whole training that is done, from which the learning rates are set.
            share = (len(progress.history) + (step + 0.5) / count) / task.epochs
            progress.steps, progress.steps_in_epoch = progress.steps + 1, step + 1
            unread.append(self._stepper.step(batches, seed, progress.steps, share))
            bar.update(plan.recipes[step])
            if progress.steps % LOG_EVERY == 0 or step == steps[-1] or self._group.device.type == "cpu":
                self._add_losses(torch.stack(unread))
                unread.clear()
                self._save_if_due()

    def _add_losses(self, steps: Tensor) -> None:
        progress = self.progress
        ingredients, text = self._group.sum(steps.sum(0)).tolist()
        self._require_finite(ingredients + text)
        progress.loss_sums = (progress.loss_sums[0] + ingredients, progress.loss_sums[1] + text)
        if progress.steps % LOG_EVERY == 0:
            rate = max(group["lr"] for group in self._task.optimizers[0].param_groups)
            losses = {"ingredients": ingredients / len(steps), "instructions": text / len(steps)}
            self._log("step", losses | {"learning rate": rate})

    def _end_epoch(self, validation: Losses) -> None:
        progress = self.progress
        self._require_finite(validation.total)
        ingredients, instructions = (total / progress.steps_in_epoch for total in progress.loss_sums)
        train = Losses(ingredients=ingredients, instructions=instructions)
        number = len(progress.history) + 1
        progress.history.append(
            Epoch(number=number, steps=progress.steps, train=train, validation=validation)
        )
        progress.steps_in_epoch, progress.loss_sums = 0, (0, 0)
        best = self._task.best_epochs(progress.history)
        for name, value in self._task.state_dict().items():
            if best[self._task.part_of(name)] == number:
                self._best[name] = value.to("cpu", copy=True)
        self._log("train", train.model_dump())
        self._log("validation", validation.model_dump())
        self._save_if_due()

    def _require_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            if self._group.is_main:
                (self._folder / CHECKPOINT).unlink(missing_ok=True)
            epoch = len(self.progress.history) + 1
            raise RezeptwerkError(
                f"Training diverged in epoch {epoch}. Try another train.seed, or lower rates."
            )

    def _log(self, group: str, values: dict[str, float]) -> None:
        if self._logs:
            for name, value in values.items():
                self._logs.add_scalar(f"{group}/{name}", value, self.progress.steps)

    def _save_if_due(self) -> None:
        if self._logs and time.monotonic() - self._saved_at >= self._settings.checkpoint_seconds:
            self._logs.flush()
            self.save()
