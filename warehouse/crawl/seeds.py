"""Stores discovery's seeds, which are words to search for and listings to read, and its pagination state."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from rezeptwerk.warehouse.crawl.state import CrawlState

SeedKind = Literal["listing", "word", "title word", "lexicon", "pair"]


class Seed(NamedTuple):
    kind: SeedKind
    term: str
    weight: int
    """For a word or a listing, the number of pages that had it."""


class Seeds:
    """The seeds of one portal, in the table `leads`."""

    def __init__(self, state: CrawlState, round_number: int) -> None:
        self._database = state.database
        self._round = round_number
        self._counts: dict[SeedKind, Counter[str]] = defaultdict(Counter)
        self._seen: dict[SeedKind, set[str]] = defaultdict(set)

    def count(self, kind: SeedKind, words: Iterable[str]) -> None:
        """Count a recipe's words in memory until `flush`, since each recipe has dozens."""
        self._counts[kind].update(words)

    def flush(self) -> None:
        """Store the counted words, except those that only one recipe has.

        They seldom find anything, and would outlast `forget`.
        """
        for kind, counts in self._counts.items():
            seen = self._seen[kind]
            self.add(kind, {word: count for word, count in counts.items() if count > 1 or word in seen})
            seen.update(counts)
            counts.clear()

    def add(self, kind: SeedKind, weights: Mapping[str, int]) -> None:
        self._database.executemany(
            """INSERT INTO leads VALUES (?, ?, ?, 0)
            ON CONFLICT (kind, term) DO UPDATE SET weight = weight + excluded.weight""",
            ((kind, term, weight) for term, weight in weights.items()),
        )

    def replace(self, kind: SeedKind, weights: Mapping[str, int]) -> None:
        self._database.execute("UPDATE leads SET weight = 0 WHERE kind = ?", (kind,))
        self.add(kind, weights)

    def unused(self, kind: SeedKind, count: int, *, least: int = 1, below: int | None = None) -> list[Seed]:
        """Return the seeds that this round has not used: the longest unused first, then by weight."""
        return self._select(
            """kind = ? AND used_round < ? AND weight >= ? AND weight < coalesce(?, weight + 1)
            ORDER BY used_round, weight DESC, term LIMIT ?""",
            *(kind, self._round, least, below, count),
        )

    def heaviest(self, kind: SeedKind, count: int, *, least: int = 1, skip: int = 0) -> list[Seed]:
        return self._select(
            "kind = ? AND weight >= ? ORDER BY weight DESC, term LIMIT ? OFFSET ?", kind, least, count, skip
        )

    def use(self, seed: Seed) -> None:
        self._database.execute(
            "UPDATE leads SET used_round = ? WHERE kind = ? AND term = ?", (self._round, seed.kind, seed.term)
        )

    def is_used(self, seed: Seed) -> bool:
        return bool(self._select("kind = ? AND term = ? AND used_round = ?", *seed[:2], self._round))

    def forget_use(self) -> None:
        self._database.execute("UPDATE leads SET used_round = 0 WHERE used_round > 0")

    def _select(self, clause: str, *parameters: object) -> list[Seed]:
        rows = self._database.execute(f"SELECT kind, term, weight FROM leads WHERE {clause}", parameters)
        return [Seed(*row) for row in rows]


def save_pagination(state: CrawlState, path: str, pagination: Mapping[str, Any]) -> None:
    """Store a listing's pagination state under the path of its next page."""
    state.database.execute("REPLACE INTO walks VALUES (?, ?)", (path, json.dumps(pagination)))


def pop_pagination(state: CrawlState, path: str) -> dict[str, Any] | None:
    rows = state.database.execute("DELETE FROM walks WHERE path = ? RETURNING walk", (path,)).fetchall()
    return json.loads(rows[0][0]) if rows else None
