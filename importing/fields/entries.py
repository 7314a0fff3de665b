"""A row's values become a recipe."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

from rezeptwerk.crawlers.extraction.fields.authors import without_authors
from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import GroupedLine
from rezeptwerk.crawlers.extraction.fields.ingredients import is_heading, under_headings
from rezeptwerk.crawlers.extraction.fields.text import MARKED_HEADING, count_mojibake
from rezeptwerk.crawlers.extraction.markup.graph import term
from rezeptwerk.crawlers.extraction.markup.schema_org import PROPERTIES_READ, language_code, recipes_in
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.importing.fields.cells import has_value, lines_of, stated, text_of, texts_in, unpack
from rezeptwerk.importing.fields.columns import Columns
from rezeptwerk.importing.fields.ingredient_objects import IngredientObjects
from rezeptwerk.importing.fields.ingredients import ingredients_in_cell, side_by_side
from rezeptwerk.importing.fields.names import FIELD_NAMES, IN_INGREDIENT, IN_STEP, names_a_person
from rezeptwerk.importing.fields.numbers import read_numbers
from rezeptwerk.importing.fields.photos import PhotoFolder, names_photos
from rezeptwerk.importing.formats.rows import TOO_DEEP, BadRow, Entry, ImportedPhoto, Row, UnreadableError

_STEP_KEYS = ("itemlistelement", "text", *FIELD_NAMES["instructions"], "items", "description", "beschreibung")
_STEP_KEYS += ("de", "content", "inhalt", "body", "value", "name")
_LABEL_KEYS = ("de", "name", "title", "titel", "text", "label", "rendered", "value")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_LANGUAGES = dict.fromkeys(("deutsch", "german", "deu", "ger"), "de")
_LANGUAGES |= dict.fromkeys(("englisch", "english", "eng"), "en")
_NO_DISH = re.compile("avatar|logo|icon|qr|video|banner", re.IGNORECASE)
_PAGE_ADDRESS = re.compile(r"(?:https?://)?+[^/\s]*/\S")


def is_schema_org(values: Mapping[str, object]) -> bool:
    return "@type" in values or "@graph" in values


def read_row(row: Row, columns: Columns, folder: PhotoFolder) -> Iterator[Entry | BadRow]:
    """Raises an UnreadableError if the row shows that its whole file is to be refused."""
    if (refusal := columns.layout(tuple(row.values)).app.refusal) and "ingredients" not in columns.mapped:
        raise UnreadableError(refusal)
    try:
        reader = _RowReader(row, columns, folder)
        if is_schema_org(row.values) and (recipes := recipes_in(row.values)):
            yield from reader.schema_org_entries(recipes)
        elif reader.layout.is_recipe:
            yield reader.entry()
        # schema.org data also describes sites, people and breadcrumbs, which are no bad recipes.
        elif not is_schema_org(row.values):
            cause = columns.describe_missing(reader.values, _nested_names(row.values))
            yield BadRow(row.line, cause, row.values, foreign=True)
    except UnreadableError as error:
        yield BadRow(row.line, str(error), row.values)
    except RecursionError:
        yield BadRow(row.line, TOO_DEEP)


def check_complete(recipe: ExtractedRecipe) -> ExtractedRecipe:
    """Half a recipe lands, so that the build counts it and its checks notice a source that has gone bad."""
    if not recipe.title:
        raise UnreadableError("the recipe has no title")
    if not recipe.ingredients and not recipe.instructions:
        raise UnreadableError("the recipe has no ingredients and no instructions")
    return recipe


def _is_garbled(values: object) -> bool | None:
    return bool(count_mojibake(_spelled_out(values))) or None


def _spelled_out(value: object) -> str:
    if isinstance(value, list):
        return "\n".join([item if isinstance(item, str) else _spelled_out(item) for item in value])
    return json.dumps(value, ensure_ascii=False, skipkeys=True, default=str)


def _nested_names(values: Mapping[str, object]) -> Iterator[str]:
    """The columns may lie one level down: in an object, or in the rows of a wrapper's list."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from (f"{key}.{name}" for name in value)
        elif isinstance(value, list) and value and isinstance(value[0], Mapping):
            yield from map(str, value[0])


class _RowReader:
    """Reads a row's fields, and notes what it leaves."""

    def __init__(self, row: Row, columns: Columns, folder: PhotoFolder) -> None:
        self._row, self._columns, self._folder = row, columns, folder
        self.values = columns.with_nested(row.values)
        self.layout = columns.layout(tuple(self.values))
        self._column_of = self.layout.columns(self.values)
        self._fields = self.layout.fields(self.values)
        self._unused_keys: dict[str, object] = {}
        self._unread: tuple[str, ...] = ()

    def entry(self) -> Entry:
        if not has_value(self._fields.get("images")):
            self._find_photo_column()
        source, url = _source_and_url(self._fields)
        texts = [self._fields.get(name) for name in ("title", "ingredients", "instructions")]
        recipe = ExtractedRecipe(**self._facts(), url=url, garbled=_is_garbled(texts))
        if self.layout.people:
            people = texts_in([self.values[column] for column in self.layout.people], ("name", "username"))
            recipe = without_authors(recipe, list(filter(None, map(stated, people))))
        photos = self._photos_beside() or self._folder.photos_in(self._fields.get("images"))
        numbered = [
            column for items in self.layout.numbered.values() for item in items for column in item.values()
        ]
        unused = self._unused({*self._column_of.values(), *numbered, "ingredient_groups"})
        own_id = _own_id(self._fields.get("id"))
        return Entry(
            self._row.line,
            check_complete(recipe),
            photos,
            source,
            own_id,
            self._row.alone,
            self._unread,
            unused,
        )

    def schema_org_entries(self, recipes: list[ExtractedRecipe]) -> Iterator[Entry | BadRow]:
        """The markup says what each property is, so only `--map` and a row's own id and source add to it."""
        row, is_one = self._row, len(recipes) == 1
        source = _source_and_url(self._fields)[0]
        own_id = _own_id(self._fields.get("id")) if is_one else None
        wanted = {"id", "source", *(self._columns.mapped if is_one else ())}
        self._fields = {field: value for field, value in self._fields.items() if field in wanted}
        facts = self._facts()
        if "url" in self._fields:
            facts["url"] = _source_and_url(self._fields)[1]
        used = {self._column_of[field] for field in self._fields.keys() & self._column_of.keys()}
        unused = self._unused(used | {key for key in row.values if term(key) in PROPERTIES_READ})
        photos = self._folder.photos_in(self._fields.get("images")) or (
            self._photos_beside() if is_one else ()
        )
        for stated_recipe in recipes:
            try:
                recipe = check_complete(replace(stated_recipe, **facts, garbled=_is_garbled(row.values)))
            except UnreadableError as error:
                yield BadRow(row.line, str(error), vars(stated_recipe))
            else:
                own = photos or self._folder.saved_photos(recipe)
                yield Entry(row.line, recipe, own, source, own_id, row.alone, self._unread, unused)

    def _facts(self) -> dict[str, Any]:
        """The recipe's attributes, as far as the row has fields for them."""
        fields = self._fields
        facts: dict[str, Any] = self._ingredients() if "ingredients" in fields else {}
        facts |= {field: read(fields[field]) for field, read in _TEXT_READERS.items() if field in fields}
        self._unused_keys |= _unused_step_keys(fields.get("instructions"))
        numbers, self._unread = read_numbers(fields, self._column_of)
        for field in numbers.keys() & self._column_of.keys():
            # Such as a list of nutrients that has no calories.
            if numbers[field] is None and isinstance(fields[field], list | Mapping):
                del self._column_of[field]
        return facts | numbers

    def _ingredients(self) -> dict[str, object]:
        fields, objects = self._fields, IngredientObjects(self.layout.parts)
        parts = {part: fields[part] for part in ("amount", "unit", "note") if has_value(fields.get(part))}
        cell, fitting = (
            side_by_side(fields["ingredients"], parts) if parts else (fields["ingredients"], set())
        )
        for part in parts.keys() - fitting:
            del self._column_of[part]
        heads = is_heading if self.layout.app.has_colon_headings else MARKED_HEADING.fullmatch
        lines = list(under_headings(ingredients_in_cell(cell, objects), heads))
        self._columns.note_seen(objects.renamed)
        self._unused_keys |= {IN_INGREDIENT + key: value for key, value in objects.unused.items()}
        if objects.servings and not has_value(fields.get("servings")):
            fields["servings"] = objects.servings
        groups = _groups(lines, self.values.get("ingredient_groups"))
        return {"ingredients": tuple(line for line, _ in lines), "ingredient_groups": groups}

    def _find_photo_column(self) -> None:
        for column, value in self.values.items():
            if column in self._column_of.values() or names_a_person(column) or _NO_DISH.search(column):
                continue
            if names_photos(value):
                self._column_of["images"], self._fields["images"] = column, value
                return

    def _photos_beside(self) -> tuple[ImportedPhoto, ...]:
        if "images" in self._columns.mapped or not self.layout.app.photos:
            return ()
        return self._folder.beside(self.layout.app, self.values, alone=self._row.alone)

    def _unused(self, used: set[str]) -> dict[str, object]:
        """An object is named by its keys, as `--map` reaches them."""
        paths = {path for column in used for path in (column, *column.split("+"))}
        reached = {path.partition(".")[0] for path in paths}
        unused: dict[str, object] = {}
        for column, value in self._row.values.items():
            if column not in paths and isinstance(value, Mapping) and not names_a_person(column):
                unused |= {f"{column}.{key}": item for key, item in value.items()}
            elif column not in reached:
                unused[column] = value
        unused |= self._unused_keys
        return {name: value for name, value in unused.items() if name not in paths and has_value(value)}


def _unused_step_keys(steps: object) -> dict[str, object]:
    """Texts only, since numbers there count the steps."""
    unused: dict[str, object] = {}
    for step in steps if isinstance(steps, list) else ():
        if isinstance(step, Mapping):
            read = next(texts_in(step, _STEP_KEYS), None)
            texts = {
                key: item for key, item in step.items() if isinstance(item, str) and item not in (read, "")
            }
            unused |= {f"{IN_STEP}{key}": text for key, text in texts.items()}
    return unused


def _title(value: object) -> str:
    return stated(next(texts_in(value, _LABEL_KEYS), value))


def _own_id(value: object) -> str | None:
    if isinstance(value, date):
        raise UnreadableError(f"the id has become the date {value}. Save its column as text")
    if isinstance(value, Mapping):
        value = value.get("$oid")
    # `stated` would round a long number, and drop what is neither text nor number.
    text = str(value) if isinstance(value, float | Decimal | UUID) else value
    text = re.sub(r"^(\d+)\.0$", r"\1", stated(text))
    if _ROUNDED_ID.fullmatch(text) or (isinstance(value, float) and value >= 2**53):
        raise UnreadableError(f"the id {text} has lost digits. Save its column as text")
    return text or None


def _source_and_url(fields: Mapping[str, object]) -> tuple[str | None, str]:
    """A column named `source` often holds the page's address."""
    source, url = stated(fields.get("source")), stated(fields.get("url"))
    if source.startswith(("http://", "https://")):
        source, url = "", url or source
    # A home page or a remark such as `keine` would give many recipes one id.
    return source or None, url if _PAGE_ADDRESS.match(url) else ""


def _groups(lines: list[GroupedLine], own_column: object) -> tuple[str | None, ...]:
    """The headings within the ingredients, else those of the column that `raw_recipes` has for them."""
    groups = [group for _, group in lines]
    if isinstance(listed := unpack(own_column), list) and len(listed) == len(lines) and not any(groups):
        groups = [text_of(group) or None for group in listed]
    return tuple(groups) if any(groups) else ()


def _steps(value: object) -> tuple[str, ...]:
    value = unpack(value)
    steps = [step for text in texts_in(value, _STEP_KEYS) for step in lines_of(text)]
    if not steps and isinstance(value, Mapping):
        return _steps(list(value.values()))
    first = value[0] if isinstance(value, list) and value else None
    if not steps and isinstance(first, Mapping):
        unknown = (key for key, text in first.items() if isinstance(text, str) and " " in text.strip())
        if keys := ", ".join(map(str, unknown)):
            raise UnreadableError(f"a step has no `text`, only {keys}")
    if len(steps) == 1:
        steps = list(filter(None, map(stated, steps[0].split(" | "))))
    # The build tells other headings from steps.
    return tuple(step for step in steps if not (step[0] == "[" and MARKED_HEADING.fullmatch(step)))


def _categories(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    value = unpack(value)
    names = re.split(r"[,;|\n]", value) if isinstance(value, str) else texts_in(value, _LABEL_KEYS)
    return tuple(dict.fromkeys(filter(None, map(stated, names))))


def _language(value: object) -> str | None:
    name = stated(value).lower()
    return language_code(name) or _LANGUAGES.get(name, name) or None


_TEXT_READERS = {"title": _title, "instructions": _steps, "categories": _categories, "language": _language}
