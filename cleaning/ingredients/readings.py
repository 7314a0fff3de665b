"""Turns parsed lines into rows of `mentions`, called readings, and caches them across partitions."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from sys import intern
from typing import Any

import pyarrow as pa

from rezeptwerk.cleaning.ingredients.amounts import is_implausible
from rezeptwerk.cleaning.ingredients.diets.claims import Claim, read_claim
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lines.context import ParsedLine
from rezeptwerk.cleaning.ingredients.lines.mention import Mention
from rezeptwerk.cleaning.ingredients.readers import RecipeReader
from rezeptwerk.cleaning.ingredients.tables import MENTIONS
from rezeptwerk.schemas.normalized import Region

# The reader's rules that put one name in place of another; the rest only take words away.
MERGING_RULES = frozenset({"inflection", "alias", "typo", "compound", "form", "override"})
# About 250 MB. In the thesis's number of recipes, a worker then parses hardly a line twice.
REMEMBERED_READINGS = 1 << 19

Readings = tuple[tuple[Any, ...], ...]
"""For each food of a line, the columns of `mentions` that depend on the parsed line alone."""
READING = pa.struct(list(MENTIONS.schema)[MENTIONS.schema.get_field_index("slot") :])
NO_FOOD = Mention("", False, None, None, None, None, (), ())


class ReadingCache:
    """Caches the readings of each line, which take a fraction of the memory of the parsed line."""

    def __init__(self, lexicon: Lexicon | None) -> None:
        self._lexicon, self._reader = lexicon, RecipeReader(lexicon)
        self._alone = cache(lambda region: lru_cache(REMEMBERED_READINGS)(partial(self._read_alone, region)))

    def read(
        self, lines: Sequence[str], headings: Sequence[str | None], region: Region
    ) -> tuple[list[Readings], Sequence[str | None]]:
        """Return the readings of a recipe's lines and their headings. A heading among the lines wins."""
        if all(found := list(map(self._alone(region), lines))):
            return found, headings
        parsed = self._reader.read(lines, region)
        above = [line.heading or given for line, given in zip(parsed, headings, strict=True)]
        return list(map(self._readings, parsed)), above

    def describe(self, text: str, region: Region) -> object:
        """Return a value that is equal for two lexicons if they read a line alike, in any recipe."""
        line = self._reader.parse(text, region)
        return self._readings(line), replace(line, mentions=())

    def _read_alone(self, region: Region, text: str) -> Readings:
        """Read a line without its neighbours, or return nothing if it affects them or depends on them."""
        line = self._reader.parse(text, region)
        needs_context = line.heading or line.starts_with_or or line.ends_with_or or line.by_seasoning
        return () if needs_context else self._readings(line)

    def _readings(self, line: ParsedLine) -> Readings:
        foods = enumerate(line.mentions or [NO_FOOD])
        return tuple([(slot, len(line.mentions), *_columns(food, self._lexicon)) for slot, food in foods])


reading_cache = lru_cache(maxsize=2)(ReadingCache)


def _columns(mention: Mention, lexicon: Lexicon | None) -> tuple[Any, ...]:
    changes = [
        (step.before, step.after, f"{step.rule}: {step.evidence}")
        for step in mention.steps
        if step.rule in MERGING_RULES and step.before != step.after
    ]
    note = mention.note and intern(mention.note)
    quantity = mention.amount, mention.amount_max, mention.unit, note, mention.alternatives
    assessed = (
        (mention.optional, is_implausible(mention, lexicon), *read_claim(mention, lexicon))
        if lexicon
        else (None, False, *Claim())
    )
    return mention.name or None, mention.known, *quantity, *assessed, _as_json(*changes)


@lru_cache(maxsize=1 << 14)
def _as_json(*changes: tuple[str, str, str]) -> str:
    return json.dumps(changes)
