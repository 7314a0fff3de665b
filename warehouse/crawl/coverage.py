"""Counts the recipes found on each portal, against the number that it has."""

from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa

from rezeptwerk.schemas.fetches import COVERAGE
from rezeptwerk.warehouse.crawl.queue import IS_PAID
from rezeptwerk.warehouse.crawl.state import CrawlState, read_states
from rezeptwerk.warehouse.home import Home

ExpectedFrom = Literal["stated total", "sitemaps", "known size", "unknown"]
NOTE = "coverage"
BASES = {"stated total": "that the site states", "sitemaps": "in its sitemaps", "known size": "it once had"}


@dataclass(frozen=True, kw_only=True)
class Expectation:
    """What the latest crawl has learnt of the portal's size."""

    expected: int | None = None
    expected_from: ExpectedFrom = "unknown"
    finished: bool = False
    warning: str | None = None


@dataclass(frozen=True, kw_only=True)
class Coverage(Expectation):
    """A row of the table `coverage`, where the fields are documented."""

    source: str
    landed: int
    paid: int
    pending: int
    found: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "found", self.landed + self.paid)

    @property
    def share(self) -> float | None:
        return self.found / self.expected if self.expected else None

    @property
    def summary(self) -> str:
        rest = f", {self.paid:,} of them paid" if self.paid else ""
        rest += f", {self.pending:,} more known and pending" if self.pending else ""
        so_far = "" if self.finished else " so far"
        if self.share is None:
            return f"found {self.found:,}{so_far} of an unknown total{rest}"
        # Rounded down, so that 100% means all.
        percent = f"{self.found * 1000 // (self.expected or 1) / 10:g}%"
        basis = BASES[self.expected_from]
        return f"found {self.found:,}{so_far} of the {self.expected:,} {basis} ({percent}){rest}"


def save_expectation(state: CrawlState, expectation: Expectation) -> None:
    state.set_note(NOTE, vars(expectation))


def load_expectation(state: CrawlState) -> Expectation:
    return Expectation(**state.note(NOTE, {}))


def coverage_in(state: CrawlState, source: str, expectation: Expectation | None = None) -> Coverage:
    """Count a portal's coverage at this moment, even while a crawl runs."""
    landed, paid, pending = state.database.execute(
        f"""
        SELECT count(*) FILTER (WHERE status = 'ok' OR (status = 'failed' AND recipe_hash NOTNULL)),
            count(*) FILTER (WHERE {IS_PAID}), count(*) FILTER (WHERE status = 'pending')
        FROM fetches WHERE kind = 'page'
        """
    ).fetchone()
    known = vars(expectation or load_expectation(state))
    return Coverage(source=source, landed=landed, paid=paid, pending=pending, **known)


def read_coverage(home: Home) -> list[Coverage]:
    return [coverage_in(state, source) for source, state in read_states(home)]


def coverage_table(home: Home) -> pa.Table:
    return pa.Table.from_pylist([vars(row) for row in read_coverage(home)], COVERAGE.schema)
