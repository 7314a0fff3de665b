"""Renders the report on a run."""

from collections.abc import Mapping
from typing import Any

from rezeptwerk.model.data.photos import square_data_url
from rezeptwerk.model.data.recipes import Photo
from rezeptwerk.model.evaluation.analysis import Analysis
from rezeptwerk.model.record import RunRecord
from rezeptwerk.reports.evaluation.thesis import THESIS_SCORES
from rezeptwerk.reports.html.charts import LEFT, RIGHT, Axis, Plot, Point
from rezeptwerk.reports.html.rendering import environment_of
from rezeptwerk.reports.score_tables import (
    BASELINE_NAMES,
    SCORE_NAMES,
    THESIS_COLUMNS,
    figure,
    span,
    strongest_baseline,
)

THUMBNAIL_SIDE = 160


def render(scores: Mapping[str, Any], record: RunRecord, analysis: Analysis, *, is_sample: bool) -> str:
    environment = environment_of(__package__)
    environment.filters |= {
        "figure": figure,
        "span": span,
        "thumbnail": _thumbnail,
        "baseline_name": BASELINE_NAMES.__getitem__,
        "thesis_name": "thesis: {} (other data)".format,
        "column_name": lambda key: THESIS_COLUMNS.get(key, key),
    }
    return environment.get_template("evaluation.html").render(
        scores=scores,
        record=record,
        analysis=analysis,
        is_sample=is_sample,
        score_names=SCORE_NAMES,
        strongest={
            key: strongest_baseline(scores, key)
            for key in ("f1", "passed" if record.preset.writer else "rouge2")
        },
        thesis=THESIS_SCORES,
        curves={part: _curves(record, part) for part in record.best_epochs},
        names=sorted(analysis.ingredients.items(), key=lambda item: (-item[1].f1, -item[1].true)),
    )


def _curves(record: RunRecord, part: str) -> tuple[Plot, dict[str, list[Point]]]:
    history = record.writer_history if record.writer_history and part == "instructions" else record.history
    series: dict[str, list[Point]] = {
        split: [(epoch.number, getattr(getattr(epoch, split), part)) for epoch in history]
        for split in ("validation", "train")
    }
    losses = Axis.around([loss for points in series.values() for _, loss in points])
    return Plot(Axis.reaching(len(history), LEFT, RIGHT, "linear"), losses), series


def _thumbnail(photo: Photo) -> str:
    return square_data_url(photo.read(), THUMBNAIL_SIDE)
