"""Judges from `usage` whether an unknown name is a known product, for each stage's own candidates."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.names.merging import MergeTarget
from rezeptwerk.cleaning.step import Database
from rezeptwerk.schemas.intermediate import USAGE

# Synonyms do share a list at times, as one for the dough and one for the tin.
MAX_SHARE_TOGETHER = 0.05
MIN_FORWARD = 2
MIN_LEAD = 2
NO_USAGES = USAGE.schema.empty_table()


class Bar(NamedTuple):
    """How often cooks must list the product and write the name: in recipes, and as a share of `unlisted`."""

    backward: int
    share: float


SIMILAR_WORDS = Bar(3, 0.15)
ANY_WORDS = Bar(6, 0.2)


class Usage(NamedTuple):
    """A row of the table `usage`, which explains the columns."""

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
        return self.together <= max(1, self.listed * max(MAX_SHARE_TOGETHER, self.chance))

    @property
    def pmi(self) -> float:
        """Of the name in a recipe's instructions and the product in its list, in bits."""
        return math.log2(self.backward / self.unlisted / self.chance) if self.backward else -math.inf

    @property
    def excess(self) -> float:
        """`backward` beyond chance. Salt is listed and unsaid beside any word."""
        return self.backward - self.chance * self.unlisted

    def clears(self, bar: Bar) -> bool:
        return self.pmi > 0 and self.backward >= max(bar.backward, bar.share * self.unlisted)

    def target(self, reason: str, *, is_sure: bool) -> MergeTarget:
        swaps = (
            f"each is listed where the instructions use the other ({self.forward} and {self.backward} times"
        )
        pmi = f", PMI {self.pmi:.1f}" if self.backward else ""
        return MergeTarget(self.product, f"{reason}; {swaps}{pmi})", is_sure)


class Witness:
    """A large corpus has millions of usages, so those of a name become objects only when it is asked for."""

    def __init__(self, rows: pa.Table = NO_USAGES) -> None:
        """The `rows` are sorted by name, and then as `usages` gives them."""
        self._rows = rows.select(Usage._fields)
        counts = rows["name"].value_counts().to_pylist()
        starts = accumulate((count["counts"] for count in counts), initial=0)
        self._spans = {
            each["values"]: (start, each["counts"]) for each, start in zip(counts, starts, strict=False)
        }
        self._by_name: dict[str, dict[str, Usage]] = {}
        self._swapped: dict[str, list[str]] = defaultdict(list)
        for usage in _usages(self._rows.filter(pc.field("backward") >= SIMILAR_WORDS.backward)):
            if usage.clears(SIMILAR_WORDS):
                self._swapped[usage.name].append(usage.product)

    @classmethod
    def read(cls, database: Database) -> Self:
        """Most rows are one product in one recipe's text, which only tells of a typo."""
        telling = database.sql(f"""
            FROM usage WHERE backward > 0 OR forward >= {MIN_FORWARD} OR together > 1
            ORDER BY name, backward - chance * unlisted DESC, forward DESC, product
        """)
        return cls(telling.to_arrow_table())

    def usages(self, name: str) -> dict[str, Usage]:
        """By product, first those that cooks most often list where they write the name."""
        if name in self._spans and name not in self._by_name:
            rows = self._rows.slice(*self._spans[name])
            self._by_name[name] = {usage.product: usage for usage in _usages(rows)}
        return self._by_name.get(name, {})

    def judge(self, name: str, fits: Callable[[str], bool], bar: Bar, reason: str) -> Iterator[MergeTarget]:
        """The best of the products that fit. One way alone is no proof: a cook calls Dinkelmehl "Mehl"."""
        if not any(map(fits, self._swapped.get(name, ()))):
            return  # none clears even the lowest bar
        rivals = [usage for usage in self.usages(name).values() if usage.is_exclusive and fits(usage.product)]
        for best in rivals[:1]:
            leads = all(best.excess >= MIN_LEAD * other.excess for other in rivals[1:])
            if best.clears(bar):
                yield best.target(reason, is_sure=leads and best.forward >= MIN_FORWARD)


def _usages(rows: pa.Table) -> Iterator[Usage]:
    return map(Usage, *(column.to_pylist() for column in rows.columns))
