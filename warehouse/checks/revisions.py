"""Compares each revision with its predecessor. If many recipes change alike, that suggests a fault."""

import re
from collections.abc import Callable, Iterator

from rezeptwerk.common.named_lines import WORD, has_word_of
from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.warehouse.checks.batches import failing_row
from rezeptwerk.warehouse.checks.comparison import MIN_DAMAGED, Comparison, Scope, Share, Threshold
from rezeptwerk.warehouse.checks.features import NUMBER, Recipe, Sample
from rezeptwerk.warehouse.checks.metrics import METRICS
from rezeptwerk.warehouse.checks.sampling import Revisions, Samples

# A change is widespread from this share of the known recipes that a batch delivered, changed or not.
WIDESPREAD = 0.1
# It is uniform from this share of the recipes that changed.
UNIFORM = 0.6
FULL_STOP = re.compile(r"(?<!\.)[.!?)\"“”]$")

Change = Callable[[Recipe, Recipe], object]
"""A question about a predecessor and its revision."""


def _is_cut(old: Recipe, new: Recipe) -> bool:
    """Tell whether the text lost several sentences, or now stops within one. An author deletes just one."""
    is_part = len(new.words) <= 0.85 * len(old.words) and " ".join(new.words[:-1]) in " ".join(old.words)
    is_open = bool(FULL_STOP.search(old.text)) and not FULL_STOP.search(new.text)
    return is_part and (is_open or len(old.sentences) - len(new.sentences) > 1)


def _lost_numbers(old: Recipe, new: Recipe) -> set[str]:
    return set(NUMBER.findall(old.text)) - set(NUMBER.findall(new.text))


def _changed_amounts(old: Recipe, new: Recipe) -> list[tuple[str, str]]:
    """Pair the amounts line by line. Those of a list that gains or loses lines cannot be paired."""
    pairs = zip(old.amounts, new.amounts + [""] * len(old.amounts), strict=False)
    return [(was, now) for was, now in pairs if was != now] if len(old.lines) == len(new.lines) else []


def _has_other_amounts(old: Recipe, new: Recipe) -> bool:
    """Tell whether most amounts changed, and not by one factor, as when an author scales a recipe."""
    changed = _changed_amounts(old, new)
    factors = {
        float(now) / float(was) for was, now in changed if (was + now).isdecimal() and now and float(was)
    }
    return len(changed) > max(2, len(old.amounts) / 2) and len(factors) != 1


def _unnamed_lines_gained(old: Recipe, new: Recipe) -> int:
    gained = (line for line in new.lines if line not in old.lines)
    return min(len(new.lines) - len(old.lines), sum(not has_word_of(line, new.lower_text) for line in gained))


def _share_lost(old: str, new: str) -> float:
    """Return the share of the old text's words that the new one lacks."""
    words = set(WORD.findall(old.lower()))
    return len(words.difference(WORD.findall(new.lower()))) / max(len(words), 1)


def _loses_details(old: Recipe, new: Recipe) -> bool:
    details = ([recipe.row["servings"], *recipe.times] for recipe in (old, new))
    return bool(old.photos and not new.photos) or any(a and a != b for a, b in zip(*details, strict=True))


# No author does these, so they fail if they are widespread or uniform.
HARMS: dict[str, Change] = {
    "lose a part of their text": _is_cut,
    "name far less of their list in their text": lambda old, new: old.lines_named - new.lines_named >= 0.3,
    "lose several numbers of their text, and nothing else": lambda old, new: (
        old.words == new.words and len(_lost_numbers(old, new)) > 1
    ),
    "get other amounts in most lines": _has_other_amounts,
    "lose several lines": lambda old, new: len(old.lines) - len(new.lines) > 2,
    "gain several lines that their text does not name": lambda old, new: _unnamed_lines_gained(old, new) > 2,
}
# Authors do these too, but each in their own way. So they fail if they are both widespread and uniform.
EDITS: dict[str, Change] = {
    "lose words of their title": lambda old, new: _share_lost(old.title, new.title),
    "gain words in their title": lambda old, new: _share_lost(new.title, old.title),
    "lose words of their text": lambda old, new: _share_lost(old.text, new.text) >= 0.03,
    "lose numbers of their text": _lost_numbers,
    "gain text that names no more of their list": lambda old, new: (
        len(new.words) >= len(old.words) + 5 and new.lines_named <= old.lines_named
    ),
    "lose half of their sentences": lambda old, new: len(new.sentences) < len(old.sentences) / 2,
    "have their text in another order": lambda old, new: (
        old.words != new.words and sorted(old.words) == sorted(new.words)
    ),
    "lose words of their list": lambda old, new: _share_lost(old.listed, new.listed),
    "gain words in every line": lambda old, new: (
        len(old.lines) == len(new.lines)
        and _share_lost(new.listed, old.listed)
        and not old.patterns & new.patterns
    ),
    "gain lines that their text does not name": lambda old, new: _unnamed_lines_gained(old, new) > 0,
    "get other amounts": _changed_amounts,
    "lose their photos, servings or times": _loses_details,
}


def compare_revisions(samples: Samples, settings: CheckSettings) -> Iterator[Comparison]:
    for (source, batch), revisions in samples.revised.items():
        pairs = list(zip(revisions.before.recipes, revisions.after.recipes, strict=True))
        changed = [(old, new) for old, new in pairs if _has_changed(old, new)]
        if not changed:
            continue
        widespread = WIDESPREAD * len(pairs) / revisions.share_revised / len(changed)
        explanation = "they look like repairs" if _are_repairs(revisions, len(changed)) else None
        for changes, limit, least in (
            (HARMS, min(widespread, UNIFORM), min(MIN_DAMAGED, settings.min_affected)),
            (EDITS, max(widespread, UNIFORM), settings.min_affected),
        ):
            threshold = Threshold(limit, limit, least, explanation=explanation)
            for label, change in changes.items():
                rows = [failing_row(new) for old, new in changed if change(old, new)]
                seen = Share(len(rows), len(changed))
                yield Comparison(Scope(source, (batch,)), f"revised recipes {label}", seen, threshold, rows)


def _has_changed(old: Recipe, new: Recipe) -> bool:
    """Tell whether the text changed or a detail was lost. A new rating or a further photo does not count."""
    return (old.title, old.lines, old.text) != (new.title, new.lines, new.text) or _loses_details(old, new)


def _are_repairs(revisions: Revisions, changed: int) -> bool:
    """Tell whether the revisions remove damage from many of the recipes, and bring it to few."""
    pairs = list(zip(_count_damage(revisions.before), _count_damage(revisions.after), strict=True))
    better, worse = sum(old > new for old, new in pairs), sum(old < new for old, new in pairs)
    return better - worse >= changed / 4


def _count_damage(sample: Sample) -> list[int]:
    metrics = [metric for own in METRICS.values() for metric in own if metric.cause == "damage"]
    return [sum(bool(m.among(r, sample) and m.test(r, sample)) for m in metrics) for r in sample.recipes]
