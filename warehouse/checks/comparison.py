"""Compares a share of recipes or pages with a threshold, and sums up many comparisons as one finding."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rezeptwerk.common.messages import counted, percent
from rezeptwerk.warehouse.versions.verdicts import STATUS_WORDS, Finding, Status

COMPARISONS_SHOWN = 40
ROWS_SHOWN = 20
# This many damaged recipes are not chance. The minimum keeps one bad record from blocking a weekly build.
MIN_DAMAGED = 5


@dataclass(frozen=True)
class Share:
    affected: int = 0
    total: int = 0

    def __add__(self, other: "Share") -> "Share":
        return Share(self.affected + other.affected, self.total + other.total)

    @property
    def value(self) -> float:
        return self.affected / self.total if self.total else 0

    @property
    def rest(self) -> "Share":
        return Share(self.total - self.affected, self.total)


def p_value_of_rise(seen: Share, usual: Share) -> float:
    """Run Fisher's exact test, one-sided."""
    from scipy.stats import fisher_exact

    table = [[share.affected, share.rest.affected] for share in (seen, usual)]
    return float(fisher_exact(table, alternative="greater").pvalue)


@dataclass(frozen=True)
class Scope:
    """The recipes that are measured together. No source means all sources, and no batches the totals."""

    source: str | None
    batches: tuple[int, ...] = ()

    def __str__(self) -> str:
        numbers = ", ".join(map(str, self.batches)) if len(self.batches) <= 5 else f"from {self.batches[0]}"
        batches = f"batch{'es' * (len(self.batches) > 1)} {numbers}" if self.batches else "in total"
        return f"{self.source or 'all sources'}, {batches}"


@dataclass(frozen=True)
class Threshold:
    """The shares from which a metric warns and blocks. With a `usual` share, they are rises above that."""

    warn: float
    block: float | None = None
    min_affected: int = 3
    usual: Share | None = None
    significance: float = 1
    explanation: str | None = None
    """An innocent explanation, if there is one. The metric then warns instead of blocking."""

    def status(self, seen: Share) -> Status:
        """Compare a share with the threshold. It is `not_measured` if so few rows could never reach it."""
        if self._is_reached(seen, self.warn):
            blocks = self.block is not None and not self.explanation and self._is_reached(seen, self.block)
            return "blocked" if blocks else "warned"
        worst = Share(seen.total, seen.total)
        return "passed" if self._is_reached(worst, min(self.warn, 1)) else "not_measured"

    def _is_reached(self, seen: Share, level: float) -> bool:
        return (
            seen.affected >= self.min_affected
            and seen.value - (self.usual or Share()).value >= level
            and (self.usual is None or p_value_of_rise(seen, self.usual) < self.significance)
        )


class Comparison:
    """A share against a threshold. `label` completes `3 of 80 …`, and `rows` name what is affected."""

    def __init__(
        self, scope: Scope, label: str, seen: Share, threshold: Threshold, rows: Sequence[dict[str, Any]] = ()
    ) -> None:
        self.scope, self.label, self.seen, self.threshold, self.rows = scope, label, seen, threshold, rows
        self.status = threshold.status(seen)
        self.failed = self.status in ("blocked", "warned")
        limit = threshold.block if self.status == "blocked" and threshold.block else threshold.warn
        self.expected = threshold.usual.value if threshold.usual else min(limit, 1)

    def __str__(self) -> str:
        against = f"{'usually' if self.threshold.usual else 'the limit is'} {percent(self.expected)}"
        explanation = f"; {self.threshold.explanation}" if self.failed and self.threshold.explanation else ""
        counts = f"{self.seen.affected:,} of {self.seen.total:,}"
        return f"{self.scope}: {counts} {self.label} ({percent(self.seen.value)}, {against}{explanation})."

    def as_row(self) -> dict[str, Any]:
        return {
            "source": self.scope.source,
            "batches": list(self.scope.batches),
            "measure": self.label,
            "affected": self.seen.affected,
            "total": self.seen.total,
            "share": self.seen.value,
            "usual": self.expected,
            "is_limit": self.threshold.usual is None,
            "outcome": self.status,
        }


def conclude(comparisons: Iterable[Comparison]) -> Finding:
    """Report the worst comparison. A single batch comes before several, since a user can retract it alone."""
    ranked = sorted(
        comparisons,
        key=lambda each: (
            list(STATUS_WORDS).index(each.status),
            len(each.scope.batches) != 1,
            round(each.expected - each.seen.value, 2),
            -each.seen.total,
        ),
    )
    shown = [each.as_row() for each in ranked[:COMPARISONS_SHOWN]]
    if not ranked or ranked[0].status == "not_measured":
        return Finding("Too few recipes or pages are new to tell.", "not_measured", comparisons=shown)
    worst = ranked[0]
    if not worst.failed:
        measured = counted(sum(each.status == "passed" for each in ranked), "comparison")
        return Finding(f"No problem in {measured}. The most notable: {worst}", comparisons=shown)
    batches = worst.scope.batches if worst.status == "blocked" else ()
    command = " && ".join(f"rezeptwerk retract {batch} --reason 'failed the checks'" for batch in batches)
    return Finding(str(worst), worst.status, list(worst.rows[:ROWS_SHOWN]), shown, command)
