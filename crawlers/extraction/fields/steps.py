"""Reads the steps, from whatever `recipeInstructions` holds."""

import re
from collections.abc import Iterator, Sequence

from rezeptwerk.crawlers.extraction.fields.text import MARKED_HEADING, plain, tidy
from rezeptwerk.crawlers.extraction.fields.values import parse_number
from rezeptwerk.crawlers.extraction.markup.graph import Graph, Object, is_a
from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH

NUMBERING = re.compile(
    r"(?:(?:Schritt|Step|Étape) (\d{1,2})\b[.:)]?|(\d{1,2})(?:\. Schritt\b:?|[.)](?!\d))) ?", re.I
)
_LABEL = re.compile(
    r"(?:(?:Schritt|Step|Étape) ?)?\d{1,2}(?: ?(?:von|/) ?\d{1,2}|\. Schritt)?[.:)]?"
    rf"|Zubereitung|[^\d.:]{{2,40}}:|\W*|{MARKED_HEADING.pattern}",
    re.I,
)
_NUMBER_LINE = re.compile(r"\s*(\d{1,2})[.)]?[^\S\n]*\n")
_HEADING_TAG = re.compile(r"<(h[1-6])\b[^<>]{0,500}>.{0,100}?</\1>(?=\s*\S)", re.I | re.S)
# JavaScript prints a list with bare commas. A short word before the full stop may be an abbreviation.
_JOINED = re.compile(r"(?<=[a-zäöüß]{4}[.!]),(?=[A-ZÄÖÜ])")
_INLINE_NUMBER = re.compile(r"(?<=[.!:)]) ?(?=(?:\d{1,2}[.)]|Schritt \d{1,2}:?) [A-ZÄÖÜ])")


def read_steps(graph: Graph, value: object) -> list[str]:
    """Return the steps. Each item of a list is one step, and a single text is split into its paragraphs."""
    texts = [plain(_HEADING_TAG.sub("\n\n", text)) for text in _texts(graph, value, set(), 0)]
    texts = [text for text in texts if is_step(tidy(text))]
    # A number on a line of its own may also be an amount, unless it is the step's position.
    texts = [
        text[number.end() :] if (number := _NUMBER_LINE.match(text)) and int(number[1]) == position else text
        for position, text in enumerate(texts, 1)
    ]
    steps = _paragraphs(texts[0]) if len(texts) == 1 else map(tidy, texts)
    return [step for step in steps if is_step(step)]


def is_step(line: str) -> bool:
    """Return False for a line that is only a step's number or heading."""
    return not _LABEL.fullmatch(line)


def unnumbered(steps: Sequence[str]) -> tuple[str, ...]:
    """Return the steps without their numbers, if all have one and they count up from 1, or from 1 again."""
    previous = 0
    for step in steps:
        match = NUMBERING.match(step)
        number = int(match[1] or match[2]) if match else None
        if number is None or number not in (1, previous + 1):
            return tuple(steps)
        previous = number
    return tuple(filter(None, (NUMBERING.sub("", step, count=1) for step in steps)))


def _texts(graph: Graph, value: object, seen: set[int], depth: int) -> Iterator[str]:
    for item in _by_position(list(graph.items(value, seen))) if depth < MAX_DEPTH else ():
        if isinstance(item, str):
            yield item
        elif isinstance(item, Object) and not is_a(item, "howtotip", "imageobject", "videoobject"):
            yield from _node_texts(graph, item, seen, depth + 1)


def _node_texts(graph: Graph, node: Object, seen: set[int], depth: int) -> list[str]:
    members = graph.first(node, "itemlistelement", "steps", "step", "item", "recipeinstructions")
    texts = list(_texts(graph, members, seen, depth))
    if (
        texts
        and is_a(node, "howtostep")
        and all(
            isinstance(item, Object) and is_a(item, "howtodirection", "howtotip")
            for item in graph.items(members)
        )
    ):
        return ["\n".join(texts)]
    keys = (
        ("text", "description") if is_a(node, "howtosection", "itemlist") else ("text", "description", "name")
    )
    for key in keys:
        texts = texts or [text for text in _texts(graph, node.get(key), seen, depth) if text.strip()]
    if not node.keys() & {"type", "id", *keys}:
        # Its keys are headings.
        texts = texts or list(_texts(graph, list(node.values()), seen, depth))
    return texts


def _by_position(items: list[object]) -> list[object]:
    positions = [parse_number(item.get("position")) if isinstance(item, Object) else None for item in items]
    if None in positions or len(set(positions)) < len(items):
        return items
    return [items[index] for index in sorted(range(len(items)), key=lambda index: positions[index] or 0)]


def _paragraphs(text: str) -> list[str]:
    """Split at blank lines, else at line breaks that start a sentence, else at running numbers."""
    for separator in (r"\n[^\S\n]*\n", r"(?<![,\s])[^\S\n]*+\n[^\S\n]*+(?![a-zäöü])|(?<=[.!:])[^\S\n]*\n"):
        parts = list(filter(None, map(tidy, re.split(separator, text))))
        if len(parts) > 1:
            return parts
    if len(parts := _JOINED.split(tidy(text))) > 1:
        return parts
    parts = _INLINE_NUMBER.split(tidy(text))
    return parts if unnumbered(parts) != tuple(parts) else [tidy(text)]
