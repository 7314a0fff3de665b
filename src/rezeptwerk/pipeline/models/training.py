"""Training and evaluation in a home. Each checks its input before PyTorch loads."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import atomic_file, json_sha256
from rezeptwerk.model.data.recipes import read_split, require_splits
from rezeptwerk.model.evaluation.predictions import read_predictions, require_ids
from rezeptwerk.model.networks.weights import fetch_weights
from rezeptwerk.model.presets import choose_preset
from rezeptwerk.model.record import RunRecord
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.training import DeviceName
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.versions.store import Version, VersionStore

if TYPE_CHECKING:
    from rezeptwerk.cleaning.cookable.checks import RecipeChecks
    from rezeptwerk.model.evaluation.evaluate import Evaluation
    from rezeptwerk.model.networks.recipe_model import RecipeModel

log = logging.getLogger(__name__)


def train_version(home: Home, version: Version, settings: Settings) -> str:
    """Train a model on a version, and return the run's id."""
    return train_on_shards(home, version.shards, settings)


def train_on_shards(home: Home, path: Path, settings: Settings) -> str:
    """Train on a shard folder. A repeated call with the same data, preset and seed resumes."""
    preset = choose_preset(settings.train)
    shards = ShardFolder.open(path)
    require_splits(shards, "train", "validation")
    published = preset.backbone.weights
    weights = fetch_weights(published, settings.models.backbones) if published else None
    tokenizer = preset.dishes.tokenizer if preset.dishes.names else None
    tokenizer_file = tokenizer and fetch_weights(tokenizer, settings.models.backbones)

    from rezeptwerk.model.networks.text_tower import lazy_tower
    from rezeptwerk.model.training.distributed import join_process_group
    from rezeptwerk.model.training.train import train

    home.create()
    runs = RunStore(home)
    key = json_sha256([shards.version, preset.model_dump(), settings.train.deciding()])[:12]
    folder = runs.unfinished(shards.version, key)
    with (
        home.shared_lock("versions"),
        join_process_group(settings.train) as group,
        home.lock(f"train-{key}") if group.is_main else nullcontext(),
    ):
        train(
            shards,
            folder,
            preset,
            settings.train,
            group,
            weights=weights,
            features=home.features,
            is_sample=home.is_sample,
            embed=lazy_tower(weights, tokenizer_file, group.device) if weights and tokenizer_file else None,
        )
        return group.broadcast(runs.finish(folder).id if group.is_main else "")


def evaluate_run(
    home: Home,
    run: str,
    split: str = "validation",
    device: DeviceName = "auto",
    *,
    shards: Path | None = None,
    report_sample: int | None = None,
) -> dict[str, Any]:
    """Score a run on a split of the version that it was trained on, and keep the scores with the run.

    `shards` is a copy of that version's folder. Without a `report_sample`, no report is written.
    """
    found = RunStore(home).resolve(run)
    record = RunRecord.read(found.path)
    with home.shared_lock("versions"):
        folder = ShardFolder.open(shards or VersionStore(home).resolve(record.version, "default").shards)
        if folder.version != record.version:
            raise InputError(
                f"{folder.path} holds version {folder.version}, but run {found.id} was trained on "
                f"{record.version}. Give that version's shards."
            )
        evaluation = _evaluate(home, found, record, folder, split, device)
        scores = {"run": found.id, **evaluation.scores()}
        found.store_scores(split, scores)
        if report_sample:
            from rezeptwerk.model.evaluation.analysis import analyse
            from rezeptwerk.reports.evaluation.page import render

            page = render(scores, record, analyse(evaluation, report_sample), is_sample=is_toy(home, record))
            with atomic_file(found.report(split)) as scratch:
                scratch.write_text(page, encoding="utf-8")
            log.info("The report is in %s", found.report(split))
    return scores


def score_run(home: Home, run: Run, version: Version, split: str, device: DeviceName) -> dict[str, Any]:
    """Score a run on a split of any version."""
    record = RunRecord.read(run.path)
    with home.shared_lock("versions"):
        evaluation = _evaluate(home, run, record, ShardFolder.open(version.shards), split, device)
        return {"run": run.id, **evaluation.scores()}


def evaluate_predictions(
    home: Home, path: Path, folder: Path, split: str, settings: Settings
) -> dict[str, Any]:
    """Score another model's predictions. The nearest-photo baseline uses the backbone of `train.preset`."""
    predictions, shards = read_predictions(path), ShardFolder.open(folder)
    require_splits(shards, split, "train")
    with home.shared_lock("versions"):
        ids = [example.recipe_id for example in read_split(shards, split)]
        require_ids(path, predictions, ids, split)

        from rezeptwerk.model.data.dishes import title_nouns
        from rezeptwerk.model.device import choose_device
        from rezeptwerk.model.evaluation.benchmark import Benchmark
        from rezeptwerk.model.inference.detection import Detection
        from rezeptwerk.model.networks.backbone import Backbone

        config = choose_preset(settings.train).backbone.model_copy(update={"trained": False})
        weights = fetch_weights(config.weights, settings.models.backbones) if config.weights else None
        backbone = Backbone(config, weights, choose_device(settings.train.device))
        benchmark, recipes = Benchmark(shards, split, load_checks()), [predictions[each] for each in ids]
        detections = [Detection.certain(each.ingredients, title_nouns(each.title)[:1]) for each in recipes]
        inputs = benchmark.prepare(backbone, home.features)
        return {
            "run": None,
            **benchmark.scores(benchmark.scorer.measure(recipes), detections, backbone, inputs, {}),
        }


def compare_runs(
    home: Home, references: Sequence[str], split: str, device: DeviceName
) -> list[dict[str, Any]]:
    """Give each run's scores, preset and size. A run without scores is evaluated first."""
    runs = [RunStore(home).resolve(reference) for reference in references]
    records = [RunRecord.read(run.path) for run in runs]
    if len({record.version for record in records}) > 1:
        versions = ", ".join(f"{run.id} on {run.version}" for run in runs)
        raise InputError(f"The runs were trained on different data ({versions}). Give runs of one version.")
    compared = []
    for run, record in zip(runs, records, strict=True):
        scores = run.scores(split) or evaluate_run(home, run.id, split, device)
        scores.pop("format", None)
        compared.append(scores | {"preset": record.settings.preset, "parameters": record.parameters})
    return compared


def is_toy(home: Home, record: RunRecord) -> bool:
    """Tell whether the run has only seen the synthetic sample."""
    return record.sample or home.is_sample


def load_model(run: Run, record: RunRecord, device: DeviceName) -> "RecipeModel":
    from rezeptwerk.model.device import choose_device
    from rezeptwerk.model.networks.recipe_model import RecipeModel

    return RecipeModel.load(run.path, record.preset, choose_device(device))


def load_checks() -> "RecipeChecks":
    """Give the checks of written recipes. They ignore a home's overrides, so scores compare between homes."""
    from rezeptwerk.cleaning.cookable.checks import RecipeChecks
    from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon

    return RecipeChecks(load_lexicon())


def _evaluate(
    home: Home, run: Run, record: RunRecord, shards: ShardFolder, split: str, device: DeviceName
) -> "Evaluation":
    require_splits(shards, split, "train")

    from rezeptwerk.model.evaluation.benchmark import Benchmark
    from rezeptwerk.model.evaluation.evaluate import Evaluation

    model = load_model(run, record, device)
    return Evaluation(model, Benchmark(shards, split, load_checks()), features=home.features)
