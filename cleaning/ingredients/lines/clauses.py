"""Cuts the text after the quantity into clauses, at punctuation and at words such as "oder" and "für"."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.compounds import FORMS, PARTS
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, classify, split_words
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups
from rezeptwerk.cleaning.ingredients.lines.phrases import Phrase, PhraseReader


class Link(Enum):
    """The kind of word that ties a clause to the one before it."""

    NONE = "none"
    AND = "and"
    OR = "or"
    EXAMPLE = "example"
    WITH = "with"
    OF = "of"
    MANNER = "manner"
    PURPOSE = "purpose"
    ASIDE = "aside"


# What follows these links describes the food; it names no further one.
REMARKS = (Link.WITH, Link.MANNER, Link.PURPOSE, Link.ASIDE)


class Clause(NamedTuple):
    """A part of a line. `opener` is the punctuation before it, and `written` includes its link."""

    link: Link
    opener: str
    in_brackets: bool
    written: str
    text: str
    phrase: Phrase


_MARKERS = {marker: Link(group) for group, markers in read_groups("links").items() for marker in markers}
_LINKS = {re.sub("[. ]", "", marker).casefold(): link for marker, link in _MARKERS.items()}
_LINKS |= {"+": Link.AND, "&": Link.AND, "/": Link.OR}
_WORDS = "|".join(
    marker.lower().rstrip(".").replace(".", r"\.? ?").replace("ß", "(?:ß|ss)")
    for marker in sorted(_MARKERS, key=len, reverse=True)
)
_INITIALS = "".join(sorted({marker[0].lower() for marker in _MARKERS}))
_MARKER = re.compile(
    rf"(\b(?=[{_INITIALS}])(?<!['’])(?<!\w-(?!oder |und ))(?<!halb )(?!auch (?:weg|entf))(?:{_WORDS})"
    r"(?![\w'’]|-\w)\.?|\+|(?<= )&(?= )|/(?![0-9]))",
    re.IGNORECASE,
)
# After one of these, "oder" goes back to the food. After most nouns it does not: "in Öl oder Wasser".
_ENDS_OF_REMARKS = {"geschmack", "graeten", "haut", "knochen", "kohlensaeure", "schwarte", "stein", "wahl"}
_PUNCTUATION = re.compile(r"([()\[\];!?=]|\.\.+|…|[,:](?![0-9])|(?<![0-9])[,:])")


class ClauseReader:
    def __init__(self, phrases: PhraseReader) -> None:
        self._phrases = phrases
        self._segment = lru_cache(maxsize=1 << 16)(self._read_segment)

    def read(self, text: str) -> list[Clause]:
        clauses: list[Clause] = []
        depth, opener = 0, ""
        for position, piece in enumerate(_PUNCTUATION.split(text)):
            if position % 2 == 0:
                if piece := piece.strip():
                    if opener == ":" and clauses and clauses[-1].link is Link.OR and not clauses[-1].text:
                        label = clauses.pop()  # "ersatzweise: Honig"
                        piece, opener = f"{label.written} {piece}", label.opener
                    clauses += self._segment(piece, opener, depth > 0)
            elif piece in "([":
                depth, opener = depth + 1, "("
            elif piece in ")]":
                depth, opener = max(depth - 1, 0), ")"
            else:
                opener = ":" if piece == ":" else ","
        return clauses

    def _read_segment(self, segment: str, opener: str, in_brackets: bool) -> tuple[Clause, ...]:
        return tuple(
            [
                Clause(link, "" if at else opener, in_brackets, written, text, self._phrases.read(text))
                for at, (link, written, text) in enumerate(_split_at_links(segment))
            ]
        )


@lru_cache(maxsize=1 << 16)
def _split_at_links(segment: str) -> tuple[tuple[Link, str, str], ...]:
    """Split the text between two punctuation marks into each clause's link, whole text and rest."""
    first, *pieces = _MARKER.split(segment)
    found = [(Link.NONE, first, first)] if first else []
    links = [
        _LINKS.get(word.replace(".", "").replace(" ", "").casefold(), Link.ASIDE) for word in pieces[::2]
    ]
    for at, link in enumerate(links):
        marker, text = pieces[2 * at : 2 * at + 2]
        earlier, written, said = found[-1] if found else (Link.NONE, "", "")
        if earlier in (Link.AND, Link.OR) and not said.strip():
            # "oder z. B. Lachs" and "oder vom Rind" name an alternative; "und zum Braten" is a purpose.
            if Link.OR in (earlier, link):
                link = Link.ASIDE if link in (*REMARKS, Link.OF) and marker.lower() != "vom" else Link.OR
            found[-1] = (link, written + marker + text, text)
        elif earlier in REMARKS and not _ends_remark(written, link, text, links[at + 1 : at + 2]):
            found[-1] = (earlier, written + marker + text, said)
        else:
            found.append((link, marker + text, text))
    return tuple([(link, written.strip(), text.strip()) for link, written, text in found])


def _ends_remark(remark: str, link: Link, text: str, following: list[Link]) -> bool:
    """Return True in "Fett für die Form und Mehl zum Bestäuben", False in "Fisch mit Kopf und Haut"."""
    if link is Link.OR and (words := split_words(text)) and words[0].kind is Kind.NOUN:
        # "Öl zum Braten oder Butter" and "Lamm mit Knochen oder Rind", but no second verb, cut or part.
        said, key = remark.lower().split(), words[0].key
        last = classify(said[-1])
        is_whole = last.kind is Kind.ADJECTIVE or last.key in FORMS or last.key in _ENDS_OF_REMARKS
        offers_food = is_whole and not (key in FORMS or key in PARTS or key in _ENDS_OF_REMARKS)
        if not key.endswith("n") if said[0] == "zum" else offers_food:
            return True
    if link in (Link.AND, Link.OR):
        return text.lstrip()[:1].isnumeric() or following == [Link.PURPOSE]
    return link is Link.EXAMPLE
