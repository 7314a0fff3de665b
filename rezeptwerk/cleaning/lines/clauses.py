"""Cuts the text after the quantity into clauses, at punctuation and at words such as "oder" and "für"."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.lexicon.wordlists import read_groups


class Link(Enum):
    """What ties a clause to the one before it."""

    NONE = "none"
    AND = "and"
    OR = "or"
    EXAMPLE = "example"
    WITH = "with"
    OF = "of"
    MANNER = "manner"
    ASIDE = "aside"


class Clause(NamedTuple):
    """`marker` is the linking word, and `text` what follows it."""

    link: Link
    marker: str
    text: str

    @property
    def written(self) -> str:
        return f"{self.marker} {self.text}".strip()


class Segment(NamedTuple):
    """The text between two punctuation marks. `opener` is the first of them, and `depth` counts brackets."""

    opener: str
    depth: int
    text: str
    clauses: tuple[Clause, ...]


_MARKERS = {marker: Link(group) for group, markers in read_groups("links").items() for marker in markers}
_LINKS = {re.sub("[. ]", "", marker).casefold(): link for marker, link in _MARKERS.items()}
_LINKS |= {"+": Link.AND, "&": Link.AND, "/": Link.OR}
_WORDS = "|".join(
    marker.lower().rstrip(".").replace(".", r"\.? ?").replace("ß", "(?:ß|ss)")
    for marker in sorted(_MARKERS, key=len, reverse=True)
)
_MARKER = re.compile(
    rf"((?<![\w'’])(?<!\w-(?!oder |und ))(?<!halb )(?:{_WORDS})(?![\w'’]|-\w)\.?|\+|(?<= )&(?= )|/(?![0-9]))",
    re.IGNORECASE,
)
_PUNCTUATION = re.compile(r"([()\[\];!?=]|\.\.+|…|[,:](?![0-9])|(?<![0-9])[,:])")


def split_segments(text: str) -> list[Segment]:
    segments = []
    depth, opener = 0, ""
    for position, piece in enumerate(_PUNCTUATION.split(text)):
        if position % 2 == 0:
            if piece := piece.strip():
                segments.append(Segment(opener, depth, piece, _split_clauses(piece)))
                opener = ""
        elif piece in "([":
            depth, opener = depth + 1, "("
        elif piece in ")]":
            depth, opener = max(depth - 1, 0), ")"
        else:
            opener = ":" if piece == ":" else ","
    return segments


@lru_cache(maxsize=1 << 16)
def _split_clauses(segment: str) -> tuple[Clause, ...]:
    first, *pieces = _MARKER.split(segment)
    clauses = [Clause(Link.NONE, "", first.strip())] if first else []
    for marker, text in zip(pieces[::2], pieces[1::2], strict=True):
        link = _LINKS.get(marker.replace(".", "").replace(" ", "").casefold(), Link.ASIDE)
        if clauses and not clauses[-1].text and clauses[-1].link in (Link.AND, Link.OR):
            # "oder z. B. Lachs" and "und/oder Lachs" name an alternative, "und zum Braten" does not.
            earlier = clauses.pop()
            link = Link.OR if link is Link.EXAMPLE else link
            marker = f"{earlier.marker} {marker}"
        clauses.append(Clause(link, marker, text.strip()))
    return tuple(clauses)
