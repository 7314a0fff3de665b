"""Marks the words in which a clean text differs from the raw one."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# The comparison takes quadratic time at worst, so a longer text is compared line by line.
MAX_WORDS = 3000


class Piece(NamedTuple):
    text: str
    is_changed: bool


def compare_texts(raw: str, clean: str) -> tuple[list[Piece], list[Piece]]:
    """Cut both texts into pieces. Those that are not marked differ at most in white space."""
    old, new = (re.findall(r"\w+\s*|\W\s*", text) for text in (raw, clean))
    if max(len(old), len(new)) > MAX_WORDS:
        old, new = raw.splitlines(keepends=True), clean.splitlines(keepends=True)
    matcher = SequenceMatcher(None, [word.strip() for word in old], [word.strip() for word in new])
    before: list[Piece] = []
    after: list[Piece] = []
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        for pieces, words in ((before, old[start:end]), (after, new[new_start:new_end])):
            if words:
                pieces.append(Piece("".join(words), kind != "equal"))
    return before, after
