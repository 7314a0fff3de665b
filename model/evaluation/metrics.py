"""Scores of predicted recipes against true ones, with bootstrap intervals."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.evaluation.text_scores import Bleu, CiderD, coherence, rouge, words
from rezeptwerk.model.inference.drafting import Checks

RESAMPLES = 1000
NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())

Floats = NDArray[np.float64]
Scores = dict[str, float]
Intervals = dict[str, list[float]]


@dataclass(frozen=True)
class Overlap:
    """The sizes of a predicted set, the true set and their intersection. A ratio with a divisor of 0 is 0."""

    predicted: float
    true: float
    shared: float

    @classmethod
    def of(cls, predicted: Sequence[str], true: Sequence[str]) -> "Overlap":
        return cls(len(set(predicted)), len(set(true)), len(set(predicted) & set(true)))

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


@dataclass(frozen=True)
class Statistics:
    """One system's counts, a row for each recipe. The scores of a resample follow from their weighted
    sums."""

    means: dict[str, Floats]
    overlaps: Floats
    title_counts: Floats
    text_counts: Floats
    amounts: Floats
    """The summed error of the amounts that can be compared, and their number."""
    distinct: float

    def scores(self) -> Scores:
        shares = self._shares(np.ones(len(self.overlaps))) | {"distinct": self.distinct}
        return {name: round(100 * share, 2) for name, share in shares.items()}

    def resample(self) -> dict[str, Floats]:
        """Compute each score in percent on bootstrap resamples, which are the same for all systems.

        `distinct` is left out, since a resample repeats recipes.
        """
        rows = [self._shares(weights) for weights in resamples(len(self.overlaps))]
        return {name: 100 * np.array([row[name] for row in rows]) for name in rows[0]}

    def _shares(self, weights: Floats) -> Scores:
        pooled, text = Overlap(*(weights @ self.overlaps).tolist()), (weights @ self.text_counts).tolist()
        error, compared = (weights @ self.amounts).tolist()
        return {
            **({"amount_error": math.expm1(error / max(compared, 1))} if self.amounts.any() else {}),
            **{name: float(weights @ values) / len(values) for name, values in self.means.items()},
            "pooled_f1": pooled.f1,
            "pooled_iou": pooled.iou,
            "title_bleu1": Bleu.score((weights @ self.title_counts).tolist(), 1),
            **{f"bleu{order}": Bleu.score(text, order) for order in (1, 2, 4)},
        }


class Scorer:
    """Scores any system's recipes against those of a split."""

    def __init__(
        self, true: Sequence[Recipe], known: Set[int], aliases: Mapping[str, Sequence[str]], checks: Checks
    ) -> None:
        """`known` has the `text_key` of each training recipe."""
        self._true, self._known, self._aliases, self._checks = true, known, aliases, checks
        self._texts = [words(recipe.instructions) for recipe in true]
        titles = [tuple(words(recipe.title)) for recipe in true]
        self._title_bleu = Bleu(titles, titles)
        self._text_bleu = Bleu(self._texts, titles)
        self._cider = CiderD(self._texts)

    def measure(self, predicted: Sequence[Recipe]) -> Statistics:
        texts = [words(recipe.instructions) for recipe in predicted]
        pairs = list(zip(texts, self._texts, strict=True))
        overlaps = [
            Overlap.of(a.ingredients, b.ingredients) for a, b in zip(predicted, self._true, strict=True)
        ]
        means = {
            **{
                name: [getattr(each, name) for each in overlaps]
                for name in ("f1", "iou", "precision", "recall")
            },
            **{f"rouge{order}": [rouge(ours, theirs, order) for ours, theirs in pairs] for order in (2, 4)},
            "cider": [self._cider.score(index, text) for index, text in enumerate(texts)],
            "coherence": [
                coherence([line.name for line in each.lines], each.instructions, self._aliases)
                for each in predicted
            ],
            "copied": [text_key(each.steps) in self._known for each in predicted],
            "passed": [not self._checks.problems(each.title, each.lines, each.steps) for each in predicted],
        }
        titles = [self._title_bleu.counts(index, words(each.title)) for index, each in enumerate(predicted)]
        return Statistics(
            means={name: np.array(values, dtype=float) for name, values in means.items()},
            overlaps=np.array([(each.predicted, each.true, each.shared) for each in overlaps], dtype=float),
            title_counts=np.array(titles, dtype=float),
            text_counts=np.array([self._text_bleu.counts(*each) for each in enumerate(texts)], dtype=float),
            amounts=np.array(
                [self._amount_errors(*pair) for pair in zip(predicted, self._true, strict=True)]
            ),
            distinct=len(set(map(tuple, texts))) / len(texts),
        )

    def _amount_errors(self, predicted: Recipe, true: Recipe) -> tuple[float, int]:
        """Compare the weights of the foods that both have, once both recipes are scaled to one size."""
        ours, theirs = self._weights(predicted), self._weights(true)
        shared = ours.keys() & theirs.keys()
        if len(shared) < 2:
            return 0, 0
        scale = sum(theirs[name] for name in shared) / sum(ours[name] for name in shared)
        return sum(abs(math.log(scale * ours[name] / theirs[name])) for name in shared), len(shared)

    def _weights(self, recipe: Recipe) -> dict[str, float]:
        weights: dict[str, float] = {}
        for line in recipe.lines:
            if line.amount and (grams := self._checks.grams(line)):
                weights[line.name] = weights.get(line.name, 0) + grams
        return weights


def text_key(text: str | Sequence[str]) -> int:
    """Hash the ASCII letters and digits of a text or its steps, which is much faster than finding words."""
    whole = text if isinstance(text, str) else "".join(text)
    return hash(whole.encode("ascii", "ignore").translate(None, NOT_ALPHANUMERIC).lower())


def resamples(recipes: int) -> Iterator[Floats]:
    """Draw the bootstrap resamples, as the number of times that each recipe occurs in each."""
    rng = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(recipes, size=recipes), minlength=recipes).astype(float)


def intervals(resampled: Mapping[str, Floats], digits: int = 2) -> Intervals:
    """Give the central 95% of each score's resamples."""
    return {
        name: np.percentile(values, [2.5, 97.5]).round(digits).tolist() for name, values in resampled.items()
    }


def by_ingredient(predicted: Sequence[Recipe], true: Sequence[Recipe]) -> dict[str, Overlap]:
    """Count for each name in how many recipes it is predicted, true, and both."""
    pairs = [(set(a.ingredients), set(b.ingredients)) for a, b in zip(predicted, true, strict=True)]
    ours = Counter(name for names, _ in pairs for name in names)
    theirs = Counter(name for _, names in pairs for name in names)
    shared = Counter(name for a, b in pairs for name in a & b)
    return {name: Overlap(ours[name], theirs[name], shared[name]) for name in sorted(ours | theirs)}


def ranking_scores(statistics: Statistics) -> Floats:
    """Rank recipes by the thesis's equation 4.1: F1 plus BLEU-1, each scaled from worst to best."""
    bleu = np.array([Bleu.score(counts, 1) for counts in statistics.text_counts.tolist()])
    scaled = [(values - values.min()) / (np.ptp(values) or 1) for values in (statistics.means["f1"], bleu)]
    total: Floats = scaled[0] + scaled[1]
    return total
