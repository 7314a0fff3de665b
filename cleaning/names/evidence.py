"""Decides from co-occurrence counts whether an unknown name is another word for a known product."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.database import Relation
from rezeptwerk.cleaning.names.merging import MergeTarget
from rezeptwerk.cleaning.names.tables import COOCCURRENCES

# Two synonyms are at times in one ingredient list, such as one for the dough and one for the tin.
MAX_SHARE_TOGETHER = 0.05
MIN_FORWARD = 2
# The best product must have this many times the evidence of the second.
MIN_LEAD = 2
NO_ROWS = COOCCURRENCES.schema.empty_table()


class Threshold(NamedTuple):
    """How often recipes must list the product and write the name: a count, and a share of `unlisted`."""

    backward: int
    share: float


SIMILAR_WORDS = Threshold(3, 0.15)
ANY_WORDS = Threshold(6, 0.2)


class Cooccurrence(NamedTuple):
    """A row of the table `cooccurrences`, which explains the columns."""

    name: str
    product: str
    chance: float
    listed: int
    together: int
    unsaid: int
    forward: int
    unlisted: int
    backward: int

    @property
    def is_exclusive(self) -> bool:
        """Whether a list that has the name hardly ever has the product too."""
        return self.together <= max(1, self.listed * max(MAX_SHARE_TOGETHER, self.chance))

    @property
    def pmi(self) -> float:
        """The pointwise mutual information of the name in the instructions and the product in the list."""
        return math.log2(self.backward / self.unlisted / self.chance) if self.backward else -math.inf

    @property
    def excess(self) -> float:
        """How far `backward` exceeds chance. Its raw count would favour salt, which most recipes list."""
        return self.backward - self.chance * self.unlisted

    def reaches(self, threshold: Threshold) -> bool:
        return self.pmi > 0 and self.backward >= max(threshold.backward, threshold.share * self.unlisted)

    def target(self, reason: str, *, is_sure: bool) -> MergeTarget:
        counts = (
            f"each is listed where the instructions use the other ({self.forward} and {self.backward} times"
        )
        pmi = f", PMI {self.pmi:.1f}" if self.backward else ""
        return MergeTarget(self.product, f"{reason}; {counts}{pmi})", is_sure)


class Evidence:
    """The co-occurrences by name. There may be millions, so they become objects only when asked for."""

    def __init__(self, rows: pa.Table = NO_ROWS) -> None:
        """The `rows` are sorted by name, and then by the strength of the evidence."""
        self._rows = rows.select(Cooccurrence._fields)
        counts = rows["name"].value_counts().to_pylist()
        starts = accumulate((count["counts"] for count in counts), initial=0)
        self._spans = {
            each["values"]: (start, each["counts"]) for each, start in zip(counts, starts, strict=False)
        }
        self._by_name: dict[str, dict[str, Cooccurrence]] = {}
        self._candidates: dict[str, list[str]] = defaultdict(list)
        for row in _as_objects(self._rows.filter(pc.field("backward") >= SIMILAR_WORDS.backward)):
            if row.reaches(SIMILAR_WORDS):
                self._candidates[row.name].append(row.product)

    @classmethod
    def read(cls, cooccurrences: Relation) -> Self:
        """Read the rows that can support a merge. Most have one product in one text, which is too little."""
        rows = cooccurrences.filter(f"backward > 0 OR forward >= {MIN_FORWARD} OR together > 1")
        return cls(
            rows.order("name, backward - chance * unlisted DESC, forward DESC, product").to_arrow_table()
        )

    def of(self, name: str) -> dict[str, Cooccurrence]:
        """Return a name's co-occurrences by product, the strongest first."""
        if name in self._spans and name not in self._by_name:
            rows = self._rows.slice(*self._spans[name])
            self._by_name[name] = {row.product: row for row in _as_objects(rows)}
        return self._by_name.get(name, {})

    def best_product(
        self, name: str, fits: Callable[[str], bool], threshold: Threshold, reason: str
    ) -> Iterator[MergeTarget]:
        """Yield the best of the products that fit, if it reaches the threshold.

        It is sure only if each word stands in for the other, since a cook also calls Dinkelmehl "Mehl".
        """
        if not any(map(fits, self._candidates.get(name, ()))):
            return
        rivals = [row for row in self.of(name).values() if row.is_exclusive and fits(row.product)]
        for best in rivals[:1]:
            leads = all(best.excess >= MIN_LEAD * other.excess for other in rivals[1:])
            if best.reaches(threshold):
                yield best.target(reason, is_sure=leads and best.forward >= MIN_FORWARD)


def _as_objects(rows: pa.Table) -> Iterator[Cooccurrence]:
    return map(Cooccurrence, *(column.to_pylist() for column in rows.columns))
