"""The HTML that an app exports, as a row for each recipe."""

from collections.abc import Iterator

from rezeptwerk.crawlers.extraction.decoding import decode_page
from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.shown.layout import Element, lines_of
from rezeptwerk.importing.apps import APPS
from rezeptwerk.importing.formats.rows import Row

_LISTS = ("ingredients", "instructions", "images", "categories")


def app_rows(body: bytes) -> list[Row]:
    """Empty if the page is no known app's."""
    root = Document(decode_page(body, None), "").root
    return [
        Row(
            recipe.sourceline or 1,
            {name: _value(name, recipe.xpath(path)) for name, path in app.fields.items()},
        )
        for app in APPS
        if app.element
        for recipe in root.xpath(app.element)
    ]


def _value(field: str, found: list[Element | str]) -> object:
    texts = [text for item in found for text in _texts(item, mark_headings=field in _LISTS)]
    return texts if field in _LISTS else " ".join(texts)


def _texts(item: Element | str, *, mark_headings: bool) -> Iterator[str]:
    if isinstance(item, str):
        yield str(item)
        return
    for line in lines_of(item):
        is_heading = line.heading or line.bold or "header" in item.get("class", "")
        yield f"[{line.text}]" if mark_headings and is_heading and len(line.text) <= 60 else line.text
