"""Splits a page that holds several recipes without markup into one page for each."""

import html
import re
from collections import Counter
from itertools import takewhile

from lxml import etree

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.shown.layout import Element, lines_of

_LIST_HEADING = re.compile(r"\s*(?:Zutaten|Ingredients)(?: für [^.]{1,30})?\W*", re.I)
_HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def recipe_pages(document: Document) -> list[Document]:
    """Return a page for each list of ingredients that has a title above it.

    Empty unless there are several.
    """
    marks = [element for element in document.root.iter("*") if _LIST_HEADING.fullmatch(element.text or "")]
    if len(marks) < 2:
        return []
    marks_inside = Counter(ancestor for mark in marks for ancestor in mark.iterancestors())
    boxes = [
        [mark, *takewhile(lambda outer: marks_inside[outer] == 1, mark.iterancestors())][-1] for mark in marks
    ]
    own = set(boxes)
    starts = dict.fromkeys(start for box in boxes if (start := _start(box, own)) is not None)
    parts = [[start, *takewhile(lambda after: after not in starts, start.itersiblings())] for start in starts]
    return [_page(elements, document) for elements in parts] if len(parts) > 1 else []


def _start(box: Element, boxes: set[Element]) -> Element | None:
    """Return where a recipe starts: its box if that holds the title, else the heading before it."""
    if (lines := lines_of(box)) and not _LIST_HEADING.fullmatch(lines[0].text):
        return box
    before = takewhile(lambda element: element not in boxes, box.itersiblings(preceding=True))
    return next((element for element in before if element.tag in _HEADING_TAGS and lines_of(element)), None)


def _page(elements: list[Element], whole: Document) -> Document:
    lines = list(takewhile(lambda line: not _LIST_HEADING.fullmatch(line.text), lines_of(elements[0])))
    title = next((line.text for line in [*(line for line in lines if line.heading), *lines]), "")
    photo = next((image.get("src", "") for element in elements for image in element.iter("img")), "")
    body = "".join(etree.tostring(element, encoding="unicode", method="html") for element in elements)
    head = f'<title>{html.escape(title)}</title><meta property="og:image" content="{html.escape(photo)}">'
    language = html.escape(whole.root.get("lang", ""))
    return Document(f'<html lang="{language}"><head>{head}</head><body>{body}', whole.canonical)
