"""A saved page, or the HTML that an app exports."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rezeptwerk.crawlers.extraction.decoding import decode_page
from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipes
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.extraction.shown.layout import Element, lines_of
from rezeptwerk.importing.apps import APPS
from rezeptwerk.importing.fields.checks import check_recipe
from rezeptwerk.importing.fields.recipes import facts_of
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.rows import BadRow, Entry, ImportedPhoto, Reason, Row, UnreadableError
from rezeptwerk.importing.streams import byte_chunks
from rezeptwerk.schemas.settings.crawl import MAX_PAGE_BYTES

_SAVED_FROM = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)"
)
_LISTS = ("ingredients", "instructions", "images", "categories")


def read_page(file: InputFile) -> Iterator[Row | Entry | BadRow]:
    body = b"".join(byte_chunks(file.path, MAX_PAGE_BYTES))
    if file.options.encoding:
        body = "".join(file.text.chunks()).encode("utf-8-sig", errors="replace")
    root = Document(decode_page(body, None), "").root
    for app in APPS:
        if recipes := app.element and root.xpath(app.element):
            file.notes.append(f"an export of {app.name}")
            for recipe in recipes:
                values = {name: _value(name, recipe.xpath(path)) for name, path in app.fields.items()}
                yield Row(recipe.sourceline or 1, values)
            return
    saved_from = _SAVED_FROM.search(body[:4096].replace(b"\0", b""))
    try:
        found = extract_recipes(body, saved_from[1].decode(errors="replace") if saved_from else "")
    except NoRecipeError as error:
        raise UnreadableError(error.cause, Reason.NO_RECIPES) from error
    stem = Path(file.path.name.removesuffix(".gz")).stem
    folders = [f"{stem}_files", f"{stem}-Dateien"]
    yield from page_entries(found, None, lambda recipe: file.photos.saved_photos(recipe, folders))


def page_entries(
    recipes: Iterable[ExtractedRecipe | NoRecipeError],
    line: int | None,
    photos_of: Callable[[ExtractedRecipe], tuple[ImportedPhoto, ...]],
) -> Iterator[Entry | BadRow]:
    for recipe in recipes:
        if isinstance(recipe, NoRecipeError):
            yield BadRow(line, recipe.cause, recipe.url or None)
            continue
        try:
            yield check_recipe(Entry(line, facts_of(recipe), photos_of(recipe)))
        except UnreadableError as error:
            yield BadRow(line, str(error), vars(recipe))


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
