"""Chooses how lines are read. It imports nothing heavy, since `normalize` must start at once."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import get_args

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lines.context import ParsedLine, in_context
from rezeptwerk.cleaning.ingredients.lines.quantity import split_quantity
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader, MatchStep, Mention
from rezeptwerk.cleaning.text.symbols import clean_line
from rezeptwerk.schemas.normalized import Region

# The tagger would take the unit in `Aal, netto 300 g` for a noun.
INNER_MEASURE = re.compile(
    r"(?<![\w.,/-])[\d½¼¾][\d.,/-]{0,12} ?(?:k?g|gr|[mcd]?l|cm|[et]l)\b\.?", re.IGNORECASE
)
REMEMBERED_LINES = 1 << 14
REGIONS: dict[str, Region] = {region: region for region in get_args(Region)}
_TOP_LEVEL_DOMAIN = re.compile(r"\w+://[^/?#]*\.(\w+)(?::[0-9]+)?(?:[/?#]|$)")


class QuantityReader:
    """Reads lines without a lexicon: all that follows the amount and the unit is one phrase."""

    def read(self, line: str) -> list[Mention]:
        quantity = split_quantity(line)
        phrase = clean_line(INNER_MEASURE.sub("", quantity.rest)).strip(", ")
        if not phrase:
            return []
        steps = (MatchStep("quantity", line, phrase, "amount, unit and symbols"),) if phrase != line else ()
        return [Mention(phrase, False, quantity.amount, quantity.amount_max, quantity.unit, None, (), steps)]

    def parse(self, line: str) -> ParsedLine:
        return ParsedLine(tuple(self.read(line)))


def reader_for(lexicon: Lexicon | None, region: Region = "de") -> LineReader | QuantityReader:
    return LineReader(lexicon.in_region(region)) if lexicon else QuantityReader()


class RecipeReader:
    """Reads the lines of recipes in their context, and each distinct line of a region once."""

    def __init__(self, lexicon: Lexicon | None) -> None:
        self._parser = cache(lambda region: lru_cache(REMEMBERED_LINES)(reader_for(lexicon, region).parse))

    def parse(self, line: str, region: Region) -> ParsedLine:
        """Parse one line without its context."""
        return self._parser(region)(line)

    def read(self, lines: Iterable[str], region: Region = "de") -> list[ParsedLine]:
        return in_context(map(self._parser(region), lines))


def region_of(source: str, url: str | None, regions: Mapping[str, Region]) -> Region:
    """Return the region that the settings give the source, else the country of the URL, else Germany."""
    domain = _TOP_LEVEL_DOMAIN.match(url or "")
    return regions.get(source) or REGIONS.get(domain[1].lower() if domain else "", "de")
