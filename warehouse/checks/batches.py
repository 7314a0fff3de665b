"""Compares each metric of the new batches with its source's usual share, and with fixed thresholds."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.warehouse.checks.comparison import MIN_DAMAGED, Comparison, Scope, Share, Threshold
from rezeptwerk.warehouse.checks.features import Recipe, Sample
from rezeptwerk.warehouse.checks.metrics import METRICS, Metric
from rezeptwerk.warehouse.checks.sampling import MIN_USUAL, Samples, SourceBatch

LABELS = attrgetter("labels")


def compare_batches(
    check: str, samples: Samples, settings: CheckSettings, data: DataSettings
) -> Iterator[Comparison]:
    """Compare each metric of this check, on each new batch alone and on several together."""
    published = {source: each.usual for (source, _), each in samples.new.items() if each.usual is not each}
    for metric in METRICS[check]:
        found = {key: _measure(metric, sample) for key, sample in samples.new.items()}
        usual = {source: _measure(metric, sample)[0] for source, sample in published.items()}
        for scope, keys in _scopes(samples).items():
            seen = sum((found[key][0] for key in keys), Share())
            rows = [row for key in keys for row in found[key][1]]
            thresholds = _thresholds(check, metric, usual.get(scope.source or ""), settings, data)
            yield from (
                Comparison(scope, f"recipes {metric.label}", seen, t, rows) for t in thresholds if seen.total
            )


def _measure(metric: Metric, sample: Sample) -> tuple[Share, list[dict[str, Any]]]:
    """Return the share of the recipes that the metric flags, and a row for each of them.

    Metrics of style skip revisions: the few recipes that a dump revises are no sample of its style.
    """
    is_style = metric.cause in ("style", "harmless")
    recipes = (recipe for recipe in sample.recipes if not (is_style and recipe.row["was_published"]))
    asked = [recipe for recipe in recipes if metric.among(recipe, sample)]
    rows = [failing_row(recipe) for recipe in asked if metric.test(recipe, sample)]
    return Share(len(rows), len(asked)), rows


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
    check: str, metric: Metric, usual: Share | None, settings: CheckSettings, data: DataSettings
) -> Iterator[Threshold]:
    """Yield the threshold on the rise above the usual share, and the fixed one, as far as they apply."""
    least = min(settings.min_affected, metric.min_affected or settings.min_affected)
    if usual and usual.total >= MIN_USUAL:
        halfway = (settings.max_rise + settings.max_style_rise) / 2
        rises = {
            "damage": (settings.max_damage_rise, settings.max_damage_rise, min(least, MIN_DAMAGED)),
            "either": (settings.max_rise, settings.max_rise, least),
            "style": (halfway, settings.max_style_rise, least),
            "harmless": (halfway, None, least),
        }
        yield Threshold(*rises[metric.cause], usual, settings.significance)
    if metric.warn and (data.parse.lexicon or check != "unknown_names"):
        is_foreign = data.text.language != "de" and check in ("text_fit", "unknown_names")
        explanation = "text.language is any" if is_foreign else None
        yield Threshold(metric.warn, metric.block, least, explanation=explanation)


def compare_ingredient_mix(samples: Samples, settings: CheckSettings) -> Iterator[Comparison]:
    """Compare in each batch the ingredient whose share has moved most, up or down."""
    for (source, batch), sample in samples.new.items():
        new, old = (
            Sample([r for r in each.recipes if r.labels and not r.row["was_published"]])
            for each in (sample, sample.usual)
        )
        moves = []
        for name in sorted(map(str, new.counts(LABELS) | old.counts(LABELS))):
            seen, usual = (Share(each.counts(LABELS)[name], len(each.recipes)) for each in (new, old))
            moves += [(f"recipes have {name}", seen, usual), (f"recipes lack {name}", seen.rest, usual.rest)]
        if moves and sample.usual is not sample:
            label, seen, usual = max(moves, key=lambda move: move[1].value - move[2].value)
            # The largest of many moves is large by chance more often (Bonferroni).
            significance, rise = settings.significance / len(moves), settings.max_rise
            threshold = Threshold(rise, rise, settings.min_affected, usual, significance)
            yield Comparison(Scope(source, (batch,)), label, seen, threshold)
