"""Chooses the labels: which names are frequent enough, and what the others count as."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from rezeptwerk.schemas.settings.data import FilterSettings

THESIS_MIN_COUNT, THESIS_RECIPES = 150, 921_875

# In a small corpus every name is frequent enough, and an unknown one may be a slip or no food at all.
MIN_RECIPES_OF_UNKNOWN_LABEL = 3

Ancestors = Mapping[str, Sequence[str]]


def choose_min_count(
    counts: Mapping[str, int], ancestors: Ancestors, raw_recipes: int, settings: FilterSettings
) -> int:
    if settings.min_count is not None:
        return settings.min_count
    scaled = max(1, round(raw_recipes * THESIS_MIN_COUNT / THESIS_RECIPES))
    if (limit := settings.max_vocabulary) is None:
        return scaled

    def fits(count: int) -> bool:
        return len(_frequent(counts, ancestors, count)) <= limit

    enough = scaled
    while not fits(enough):
        enough *= 2
    return scaled + bisect_left(range(scaled, enough), True, key=fits)


def unproven_names(counts: Mapping[str, int], unknown: Iterable[str], settings: FilterSettings) -> set[str]:
    """Return the unknown names that are too rare to be labels in any corpus, unless `min_count` is set."""
    if settings.min_count is not None:
        return set()
    return {name for name in unknown if counts.get(name, 0) < MIN_RECIPES_OF_UNKNOWN_LABEL}


def assign_labels(
    counts: Mapping[str, int], ancestors: Ancestors, min_count: int, unproven: Collection[str] = ()
) -> dict[str, str]:
    """Label each name with itself or its nearest frequent ancestor. A name with neither is left out."""
    frequent = _frequent(counts, ancestors, min_count, unproven)
    labels = {
        name: next((label for label in (name, *ancestors.get(name, ())) if label in frequent), None)
        for name in counts
    }
    return {name: label for name, label in labels.items() if label}


def _frequent(
    counts: Mapping[str, int], ancestors: Ancestors, min_count: int, unproven: Collection[str] = ()
) -> set[str]:
    """Find the frequent names. A rare one counts for its parent, so rare liqueurs make up a `Likör`."""
    lineage = {name: ancestors.get(name, ()) for name in counts}
    for line in list(lineage.values()):
        lineage.update({ancestor: line[step + 1 :] for step, ancestor in enumerate(line)})
    totals = Counter(counts)
    for name in sorted(lineage, key=lambda name: -len(lineage[name])):
        if (totals[name] < min_count or name in unproven) and lineage[name]:
            totals[lineage[name][0]] += totals[name]
    return {name for name, total in totals.items() if total >= min_count and name not in unproven}
