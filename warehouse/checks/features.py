"""The features of a raw recipe that the metrics read, and what a sample of recipes has in common."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from rezeptwerk.schemas.named_lines import STEM_LETTERS, WORD, has_word_of, share_named

NUMBER = re.compile(r"[\d¼-¾⅐-⅞]+(?:[.,/]\d+)?")
UNIT = re.compile(
    r"(?:^|[\d\s¼-¾⅐-⅞])(?:k?g|gr|[mcd]?l|el|tl|kl|msp|pck|liter|gramm|prise|bund|dose|becher|tasse|"
    r"\w+löffel|cups?|tbsp|tsp|oz)\b",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n")
# A notice that is glued to a text is no sentence of its own, but it is how the text starts or ends.
PASSAGE_CHARS = 30
# Fewer recipes share a thing by chance.
MIN_SHARING = 5


class Recipe:
    """A raw recipe as it arrived. Its `row` also says what the build made of it, if it is in the version."""

    def __init__(self, row: Mapping[str, Any], food_stems: frozenset[str]) -> None:
        self.row, self._food_stems = row, food_stems
        self.title: str = row["title"].strip()
        self.lines: tuple[str, ...] = tuple(row["ingredients"])
        self.text: str = row["instructions"].strip()
        self.listed, self.lower_text = "\n".join(self.lines).lower(), self.text.lower()
        self.photos = [photo["sha256"] for photo in row["photos"] or () if photo["sha256"]]
        self.times = [row[f"{kind}_minutes"] for kind in ("prep", "cook", "total")]
        self.amounts = [number[0] for number in map(NUMBER.search, self.lines) if number]
        self.units = sum(bool(UNIT.search(line)) for line in self.lines)
        self.lines_named = share_named(self.lines, self.lower_text) or 0

    @cached_property
    def patterns(self) -> frozenset[str]:
        """The lines in lower case, with every number as 0."""
        return frozenset(NUMBER.sub("0", self.listed).splitlines())

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.lower_text)

    @cached_property
    def sentences(self) -> list[str]:
        return [each.strip() for each in SENTENCE_END.split(NUMBER.sub("0", self.lower_text)) if each.strip()]

    @cached_property
    def passages(self) -> frozenset[str]:
        """The longer sentences, and the text's start and end."""
        passages = (*self.sentences, self.lower_text[:PASSAGE_CHARS], self.lower_text[-PASSAGE_CHARS:])
        return frozenset(passage for passage in passages if len(passage) >= PASSAGE_CHARS)

    @property
    def title_fits(self) -> bool:
        return has_word_of(self.title, f"{self.listed} {self.lower_text}")

    def foods_among(self, words: Iterable[str]) -> frozenset[str]:
        """Return the stems of the common foods among these words, which are in lower case."""
        return self._food_stems.intersection(word[:STEM_LETTERS] for word in words)


Feature = Callable[[Recipe], Iterable[Hashable]]
Size = Callable[[Recipe], float]


class Sample:
    def __init__(self, recipes: Sequence[Recipe]) -> None:
        self.recipes = recipes
        self.counts = cache(self._counts)
        self.quantile = cache(self._quantile)

    def shares(self, recipe: Recipe, feature: Feature, share: float) -> bool:
        """Tell whether this share of the sample has one of the recipe's values."""
        counts, least = self.counts(feature), max(MIN_SHARING, share * len(self.recipes))
        return any(counts[value] >= least for value in feature(recipe))

    def _counts(self, feature: Feature) -> Counter[Hashable]:
        return Counter(value for recipe in self.recipes for value in set(feature(recipe)))

    def _quantile(self, size: Size, share: float) -> float:
        return sorted(map(size, self.recipes))[int(share * (len(self.recipes) - 1))]
