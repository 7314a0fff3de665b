"""Measures the new batches: against what is usual for their source, and against limits for any source."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.warehouse.checks.comparison import (
    MIN_CERTAIN,
    MIN_DAMAGED,
    Comparison,
    Scope,
    Share,
    Threshold,
)
from rezeptwerk.warehouse.checks.features import Recipe, Sample
from rezeptwerk.warehouse.checks.metrics import METRICS, Case, Metric
from rezeptwerk.warehouse.checks.sampling import MIN_USUAL, Samples, SourceBatch


def compare_batches(
    check: str, samples: Samples, settings: CheckSettings, data: DataSettings
) -> Iterator[Comparison]:
    """Compare each metric of this check, on each new batch alone and on several together."""
    for metric in (metric for metric in METRICS if metric.check == check):
        found = {key: _measure(metric, own, samples.usual.get(key[0])) for key, own in samples.new.items()}
        usual = {source: _measure(metric, own, own)[0] for source, own in samples.usual.items()}
        for scope, keys in _scopes(samples).items():
            seen = sum((found[key][0] for key in keys), Share())
            rows = [row for key in keys for row in found[key][1]]
            for threshold in _thresholds(metric, usual.get(scope.source or ""), settings, data):
                if seen.total:
                    yield Comparison(scope, f"recipes {metric.label}", seen, threshold, rows)


def _measure(metric: Metric, sample: Sample, usual: Sample | None) -> tuple[Share, list[dict[str, Any]]]:
    """The few recipes that a dump revises are no sample of its style. The check `revisions` reads those."""
    is_style = metric.cause in ("style", "harmless")
    recipes = (recipe for recipe in sample.recipes if not (is_style and recipe.row["was_published"]))
    answers = [(recipe, metric.test(Case(recipe, sample, usual))) for recipe in recipes]
    rows = [failing_row(recipe) for recipe, answer in answers if answer]
    return Share(len(rows), sum(answer is not None for _, answer in answers)), rows


def failing_row(recipe: Recipe) -> dict[str, Any]:
    row = {"recipe_id": recipe.row["recipe_id"], "batch": recipe.row["batch"]}
    return row | {"rejected_as": recipe.row["reason"]} if recipe.row["reason"] else row


def _scopes(samples: Samples) -> dict[Scope, list[SourceBatch]]:
    """Group the new samples, so that damage also shows if it is spread over small batches or sources."""
    groups: dict[tuple[str | None, int | None], list[SourceBatch]] = defaultdict(list)
    for source, batch in samples.new:
        for group in ((source, batch), (source, None), (None, batch)):
            groups[group].append((source, batch))
    scopes = {}
    for keys in groups.values():
        sources, batches = (sorted(set(each)) for each in zip(*keys, strict=True))
        scopes[Scope(None if sources[1:] else sources[0], tuple(batches))] = keys
    return scopes


def _thresholds(
    metric: Metric, usual: Share | None, settings: CheckSettings, data: DataSettings
) -> Iterator[Threshold]:
    least = settings.min_affected
    if metric.check in ("garbled_text", "empty_ingredients"):
        least = min(least, MIN_CERTAIN)
    if usual and usual.total >= MIN_USUAL:
        halfway = (settings.max_rise + settings.max_style_rise) / 2
        rises = {
            "damage": (settings.max_damage_rise, settings.max_damage_rise, min(least, MIN_DAMAGED)),
            "either": (settings.max_rise, settings.max_rise, least),
            "style": (halfway, settings.max_style_rise, least),
            "harmless": (halfway, None, least),
        }
        yield Threshold(*rises[metric.cause], usual, settings.significance)
    if metric.warn and (data.parse.lexicon or metric.check != "unknown_names"):
        is_foreign = data.text.language != "de" and metric.check in ("text_fit", "unknown_names")
        excuse = "text.language is any" if is_foreign else None
        yield Threshold(metric.warn, metric.block, least, excuse=excuse)


def compare_ingredient_mix(samples: Samples, settings: CheckSettings) -> Iterator[Comparison]:
    """Compare in each batch the ingredient whose share has moved most, up or down."""
    for (source, batch), sample in samples.new.items():
        if source not in samples.usual:
            continue
        new, old = (
            Sample([r for r in each.recipes if r.row["labels"] and not r.row["was_published"]])
            for each in (sample, samples.usual[source])
        )
        moves = {
            f"recipes have {name}": [
                Share(each.counts(_labels)[name], len(each.recipes)) for each in (new, old)
            ]
            for name in sorted(map(str, new.counts(_labels) | old.counts(_labels)))
        }
        moves |= {label.replace("have", "lack", 1): [a.rest, b.rest] for label, (a, b) in moves.items()}
        if moves:
            label, (seen, usual) = max(moves.items(), key=lambda move: move[1][0].value - move[1][1].value)
            # The largest of many moves is large by chance more often (Bonferroni).
            significance, rise = settings.significance / len(moves), settings.max_rise
            threshold = Threshold(rise, rise, settings.min_affected, usual, significance)
            yield Comparison(Scope(source, (batch,)), label, seen, threshold)


def _labels(recipe: Recipe) -> list[str]:
    return list(recipe.row["labels"])
