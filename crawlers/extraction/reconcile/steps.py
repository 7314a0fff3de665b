"""Completes the markup's steps from those that the page shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.steps import NUMBERING, unnumbered
from rezeptwerk.crawlers.extraction.fields.text import squashed
from rezeptwerk.crawlers.extraction.shown.layout import Line, lines_from, lines_in
from rezeptwerk.crawlers.extraction.shown.shown_steps import MAX_LINES, further_steps, whole_items

_LEADING_NUMBER = re.compile(rf"{NUMBERING.pattern}|\d{{1,2}} ?(?-i:(?=[A-ZÄÖÜ]))", re.I)
_MAX_LINES_BETWEEN_STEPS = 15
_SHORTEST_STEP = 6
_MAX_COVERS = 200


def completed(steps: tuple[str, ...], document: Document) -> tuple[str, ...]:
    """Return the page's steps, where the markup has only their start."""
    for lines in lines_from(document.flat, steps[0]) if steps else ():
        if shown := _longer_steps(steps, whole_items(islice(lines, MAX_LINES))):
            return tuple(shown)
    return steps


def as_shown(steps: Sequence[str], document: Document) -> tuple[str, ...]:
    if len(steps) == 1:
        steps = _split_as_shown(steps[0], document) or steps
    titles = {step for step in steps if len(step) < 60 and not step.endswith((".", "!"))}
    headings = titles.intersection(document.headings)
    # Some sites set every step in a heading tag.
    steps = [step for step in steps if step not in headings] or steps
    plain_steps = unnumbered(steps)
    return (
        plain_steps if plain_steps == tuple(steps) or not _typed_number(steps[0], document) else tuple(steps)
    )


def _longer_steps(steps: Sequence[str], lines: Iterator[Line]) -> list[str]:
    """Return the page's steps if they start with the stated ones and go on, and otherwise nothing."""
    rest = squashed("".join(steps))
    is_cut_off = not steps[-1].endswith((".", "!", ")")) or steps[-1].endswith("...")
    shown: list[Line] = []
    misses, box, has_numbers, is_longer = 0, MAX_LINES, False, False
    while rest and (line := next(lines, None)):
        box = min(box, line.shared_depth) if shown else line.depth
        for text in dict.fromkeys([line.text, _without_number(line.text)]):
            key = squashed(text)
            if len(key) >= _SHORTEST_STEP and (rest.startswith(key) or (is_cut_off and key.startswith(rest))):
                shown.append(line._replace(text=text))
                is_longer, has_numbers = len(key) > len(rest), text != line.text
                rest, misses = rest[len(key) :], 0
                break
        else:
            misses += 1
            if not shown or misses > _MAX_LINES_BETWEEN_STEPS:
                return []
    if rest or not shown:
        return []
    more = further_steps(shown[-1], box, lines)
    # A page may show all steps once more, for a cooking mode or for print.
    more = list(takewhile(lambda text: squashed(shown[0].text) not in squashed(text), more))
    if not (more or is_longer):
        return []
    known = [line.text for line in shown if not line.heading] if is_longer or len(steps) == 1 else steps
    return [*known, *(map(_without_number, more) if has_numbers else more)]


def _without_number(text: str) -> str:
    return text[number.end() :] if (number := _LEADING_NUMBER.match(text)) else text


def _split_as_shown(text: str, document: Document) -> list[str]:
    """Return the page's paragraphs that add up to the text, for markup that runs all steps together."""
    whole = squashed(text)
    # A teaser or a heading may start like the text too, so every way to cover its start is kept.
    covers: dict[int, list[str]] = {0: []}
    for line in lines_in(document.flat):
        numbering = NUMBERING.match(line.text)
        for part in (line.text, line.text[numbering.end() :]) if numbering else (line.text,):
            key = squashed(part)
            if len(key) >= _SHORTEST_STEP or (key and line.heading):
                reached = [start for start in covers if whole.startswith(key, start)]
                added = [] if line.heading else [part]
                covers = {start + len(key): covers[start] + added for start in reached} | covers
        if len(whole) in covers or len(covers) > _MAX_COVERS:
            break
    return covers.get(len(whole), [])


def _typed_number(step: str, document: Document) -> bool:
    """Return whether the author typed the step's number.

    A site would put it in a list or an element of its own.
    """
    return step[:20] in document.flat
