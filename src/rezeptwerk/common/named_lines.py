"""Tells whether a recipe's instructions name its ingredients, for both the text stage and the checks."""

import re
from collections.abc import Sequence
from functools import lru_cache

WORD = re.compile(r"[^\W\d_]+")
# Words are compared by their start, so that `Zitronensaft` is named by `Zitrone`.
STEM_LETTERS = 5


def has_word_of(phrase: str, lower_text: str) -> bool:
    """Tell whether the text has the start or end of a noun of the phrase, as `Zucker` for `Rohrzucker`."""
    return any(map(lower_text.__contains__, _noun_ends(phrase)))


def share_named(lines: Sequence[str], lower_text: str) -> float | None:
    """Return the share of the lines of which the text has a word, or None if there are no lines."""
    return sum(has_word_of(line, lower_text) for line in lines) / len(lines) if lines else None


@lru_cache(maxsize=1 << 16)
def _noun_ends(phrase: str) -> frozenset[str]:
    words = [word for word in WORD.findall(phrase) if len(word) > 2]
    nouns = [word.lower() for word in words if word[0].isupper()] or [word.lower() for word in words]
    return frozenset(end for noun in nouns for end in (noun[:STEM_LETTERS], noun[-STEM_LETTERS:]))
