"""The features of a raw recipe that the metrics read, and what a sample of recipes has in common."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from rezeptwerk.common.named_lines import STEM_LETTERS, WORD, share_named

NUMBER = re.compile(r"[\d¼-¾⅐-⅞]+(?:[.,/]\d+)?")
UNIT = re.compile(
    r"(?:^|[\d\s¼-¾⅐-⅞])(?:k?g|gr|[mcd]?l|el|tl|kl|msp|pck|liter|gramm|prise|bund|dose|becher|tasse|"
    r"\w+löffel|cups?|tbsp|tsp|oz)\b",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n")
# A notice that is glued to a text is no sentence of its own, but it is how the text starts or ends.
PASSAGE_CHARS = 30


class Recipe:
    """A raw recipe as it arrived. Its `row` also says what the build made of it, if it is in the version."""

    def __init__(self, row: Mapping[str, Any], food_stems: frozenset[str]) -> None:
        self.row = row
        self.title: str = row["title"].strip()
        self.lines: tuple[str, ...] = tuple(row["ingredients"])
        self.text: str = row["instructions"].strip()
        self.listed, self.lower_text = "\n".join(self.lines).lower(), self.text.lower()
        self.body = f"{self.listed}\n{self.lower_text}"
        self.words: list[str] = WORD.findall(self.lower_text)
        self.photos = [photo["sha256"] for photo in row["photos"] or () if photo["sha256"]]
        self.labels: list[str] = row["labels"] or []
        self.times = [row[f"{kind}_minutes"] for kind in ("prep", "cook", "total")]
        self.amounts = [number[0] for number in map(NUMBER.search, self.lines) if number]
        self.units = sum(bool(UNIT.search(line)) for line in self.lines)
        self.lines_named = share_named(self.lines, self.lower_text) or 0
        self.patterns = frozenset(NUMBER.sub("0", self.listed).splitlines())
        self.title_foods, self.text_foods = (
            food_stems.intersection(word[:STEM_LETTERS] for word in words)
            for words in (WORD.findall(self.title.lower()), self.words)
        )

    @cached_property
    def sentences(self) -> list[str]:
        return [each.strip() for each in SENTENCE_END.split(NUMBER.sub("0", self.lower_text)) if each.strip()]

    @cached_property
    def passages(self) -> frozenset[str]:
        """The longer sentences, and the text's start and end."""
        passages = (*self.sentences, self.lower_text[:PASSAGE_CHARS], self.lower_text[-PASSAGE_CHARS:])
        return frozenset(passage for passage in passages if len(passage) >= PASSAGE_CHARS)


class Sample:
    """Recipes of one source. `usual` is a sample of what it has published, or else this one."""

    def __init__(self, recipes: Sequence[Recipe], usual: "Sample | None" = None) -> None:
        self.recipes, self.usual = recipes, usual or self
        self.counts = cache(self._counts)
        self.quantile = cache(self._quantile)

    def _counts(self, feature: Callable[[Recipe], Iterable[Hashable]]) -> Counter[Hashable]:
        return Counter(value for recipe in self.recipes for value in set(feature(recipe)))

    def _quantile(self, size: Callable[[Recipe], float], share: float) -> float:
        return sorted(map(size, self.recipes))[int(share * (len(self.recipes) - 1))]
