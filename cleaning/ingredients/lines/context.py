"""Reads a recipe's lines together: a heading holds for those below it, and "oder" ties two into one food."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from rezeptwerk.cleaning.ingredients.lines.mention import Mention
from rezeptwerk.cleaning.ingredients.lines.notes import join_notes

_OR = r"(?:und ?/ ?oder|oder|od\.|bzw\.?|alternativ|ersatzweise|wahlweise)"
_OPEN_END = re.compile(rf"(?:^|[ ,;(]+)(?:(?:{_OR}[ ,]*)+|(und))[ :.,…]*$", re.IGNORECASE)
_OPEN_START = re.compile(r"[^\w(]*(?:oder|od\.|bzw\.?|ersatzweise|alternativ)[ :,]+", re.IGNORECASE)
_MAY_LINK = re.compile(r"od[e.]|bzw|alternativ|weise|und[ :.,…]*$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ParsedLine:
    mentions: tuple[Mention, ...]
    heading: str | None = None
    """Read alone, a line has one only if it is one."""
    starts_with_or: bool = False
    ends_with_or: bool = False
    ends_with_and: bool = False
    seasoning: str | None = None
    """`salt` for a line of salt or pepper, and `a spice` for one of another spice."""
    by_seasoning: tuple[tuple[str, Mention], ...] = ()
    """The food that the line means next to each such line: a bare "Paprika" by salt is the powder."""


_UNLINKED = ParsedLine(())


def split_links(text: str) -> tuple[str, ParsedLine]:
    """Remove the words that tie a line to its neighbour, and return those ties as an empty line."""
    if not _MAY_LINK.search(text):
        return text, _UNLINKED
    if end := _OPEN_END.search(text):
        text = text[: end.start()]
    if start := _OPEN_START.match(text):
        text = text[start.end() :]
    return text, ParsedLine((), None, bool(start), bool(end and not end[1]), bool(end and end[1]))


def in_context(lines: Iterable[ParsedLine]) -> list[ParsedLine]:
    """Give each line its heading, and move a food after "oder" to the alternatives of the one before."""
    found: list[ParsedLine] = []
    heading: str | None = None
    chosen: int | None = None  # the line that an alternative would stand in for
    is_offered = False
    for line in _among_seasonings(list(lines)):
        if line.heading:
            heading, chosen = line.heading, None
        elif heading:
            line = replace(line, heading=heading)
        if line.mentions and chosen is not None and (is_offered or line.starts_with_or):
            found[chosen] = _with_alternatives(found[chosen], line)
            line, is_offered = replace(line, mentions=()), line.ends_with_or or line.ends_with_and
        else:
            chosen, is_offered = len(found) if line.mentions else chosen, line.ends_with_or
        found.append(line)
    return found


def _among_seasonings(lines: list[ParsedLine]) -> Iterator[ParsedLine]:
    for at, line in enumerate(lines):
        around = [other.seasoning for other in lines[max(at - 1, 0) : at + 2]] if line.by_seasoning else []
        meant = [food for seasoning, food in line.by_seasoning if seasoning in around]
        yield replace(line, mentions=(meant[0],)) if meant else line


def _with_alternatives(line: ParsedLine, offer: ParsedLine) -> ParsedLine:
    *others, last = line.mentions
    offered = (name for mention in offer.mentions for name in (mention.name, *mention.alternatives))
    names = dict.fromkeys(name for name in (*last.alternatives, *offered) if name != last.name)
    notes = [last.note, *(_describe(mention) for mention in offer.mentions)]
    return replace(line, mentions=(*others, replace(last, alternatives=tuple(names), note=join_notes(notes))))


def _describe(offer: Mention) -> str | None:
    """Describe an alternative for the note, if it has more than its name: `oder 1 EL Honig (flüssig)`."""
    if offer.amount is None and not offer.unit and not offer.note:
        return None
    amount = "-".join(f"{end:g}".replace(".", ",") for end in (offer.amount, offer.amount_max) if end)
    return " ".join(filter(None, ("oder", amount, offer.unit, offer.name, offer.note and f"({offer.note})")))
