"""Scores of predicted recipes against true ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from rezeptwerk.model.recipes import Recipe

WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Overlap:
    """The sizes of a prediction, of the truth, and of what they share. A share of nothing is 0."""

    predicted: int
    true: int
    shared: int

    @classmethod
    def of(cls, predicted: Iterable[object], true: Iterable[object]) -> "Overlap":
        ours, theirs = Counter(predicted), Counter(true)
        return cls(ours.total(), theirs.total(), (ours & theirs).total())

    def __add__(self, other: "Overlap") -> "Overlap":
        return Overlap(self.predicted + other.predicted, self.true + other.true, self.shared + other.shared)

    @property
    def precision(self) -> float:
        return self.shared / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.shared / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.shared / max(self.predicted + self.true, 1)

    @property
    def iou(self) -> float:
        return self.shared / max(self.predicted + self.true - self.shared, 1)


def words(text: str) -> list[str]:
    """Lower-case runs of letters and digits. The usual ROUGE tokenizer would cut words at each umlaut."""
    return WORD.findall(unicodedata.normalize("NFC", text).lower())


def rouge2(predicted: str, true: str) -> float:
    return Overlap.of(pairwise(words(predicted)), pairwise(words(true))).f1


def score(predicted: Sequence[Recipe], true: Sequence[Recipe]) -> dict[str, float]:
    """Every score, in percent."""
    pairs = list(zip(predicted, true, strict=True))
    overlaps = [Overlap.of(set(ours.ingredients), set(theirs.ingredients)) for ours, theirs in pairs]
    pooled = sum(overlaps, Overlap(0, 0, 0))
    shares = {
        "f1": fmean(overlap.f1 for overlap in overlaps),
        "iou": fmean(overlap.iou for overlap in overlaps),
        "precision": fmean(overlap.precision for overlap in overlaps),
        "recall": fmean(overlap.recall for overlap in overlaps),
        "pooled_f1": pooled.f1,
        "pooled_iou": pooled.iou,
        "rouge2": fmean(rouge2(ours.instructions, theirs.instructions) for ours, theirs in pairs),
        "distinct": len({tuple(words(recipe.instructions)) for recipe in predicted}) / len(predicted),
    }
    return {name: round(100 * share, 2) for name, share in shares.items()}
