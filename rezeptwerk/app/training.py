"""Training, evaluation and prediction in a home. Each checks its input before PyTorch loads."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rezeptwerk.app.tables import format_table
from rezeptwerk.model.photos import read_photo
from rezeptwerk.model.presets import choose_preset
from rezeptwerk.model.recipes import require_splits
from rezeptwerk.model.record import RunRecord
from rezeptwerk.model.weights import fetch_weights
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.training import DeviceName
from rezeptwerk.schemas.shards import ShardFolder
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.versions import Version, VersionStore

if TYPE_CHECKING:
    from rezeptwerk.model.recipe_model import RecipeModel

SCORE_NAMES = {
    "f1": "Ingredients: F1",
    "iou": "Ingredients: IoU",
    "precision": "Ingredients: precision",
    "recall": "Ingredients: recall",
    "pooled_f1": "Ingredients: pooled F1",
    "pooled_iou": "Ingredients: pooled IoU",
    "rouge2": "Instructions: ROUGE-2",
    "distinct": "Instructions: distinct",
}


def train_version(home: Home, version: Version, settings: Settings) -> str:
    """Train a model on a version, and return the run's id."""
    preset = choose_preset(settings.train)
    shards = ShardFolder.open(version.shards)
    require_splits(shards, "train", "validation")
    weights = fetch_weights(preset.backbone.weights, settings.models.backbones)

    from rezeptwerk.model.training import train

    run = RunStore(home).new()
    train(shards, run.path, preset, settings.train, weights=weights, features=home.features)
    return run.id


def evaluate_run(
    home: Home, run: str, split: str = "validation", device: DeviceName = "auto"
) -> dict[str, Any]:
    """Score a run on a split of the version that it was trained on, and keep the scores with the run."""
    found = RunStore(home).resolve(run)
    version = VersionStore(home).resolve(RunRecord.read(found.path).version, "default")
    scores = score_run(home, found, version, split, device)
    found.store_scores(split, scores)
    return scores


def score_run(home: Home, run: Run, version: Version, split: str, device: DeviceName) -> dict[str, Any]:
    """Score a run on a split of any version."""
    record = RunRecord.read(run.path)
    shards = ShardFolder.open(version.shards)
    require_splits(shards, split)

    from rezeptwerk.model.evaluation import evaluate

    model = _load_model(run, record, device)
    return {"run": run.id, **evaluate(model, shards, split, features=home.features)}


def predict_photo(home: Home, photo: Path, run: str | None, device: DeviceName) -> dict[str, Any]:
    image = read_photo(photo, str(photo))
    found = RunStore(home).resolve(run)
    model = _load_model(found, RunRecord.read(found.path), device)
    return {"run": found.id, **asdict(model.predict(image))}


def scores_table(scores: dict[str, Any]) -> str:
    columns = {"model": scores["model"]}
    columns |= {f"{name} baseline": values for name, values in scores["baselines"].items()}
    rows = [
        [label, *(f"{column[key]:.2f}" for column in columns.values())] for key, label in SCORE_NAMES.items()
    ]
    return format_table([f"% on {scores['recipes']:,} {scores['split']} recipes", *columns], rows)


def _load_model(run: Run, record: RunRecord, device: DeviceName) -> "RecipeModel":
    from rezeptwerk.model.device import choose_device
    from rezeptwerk.model.recipe_model import RecipeModel

    return RecipeModel.load(run.path, record.preset, choose_device(device))
