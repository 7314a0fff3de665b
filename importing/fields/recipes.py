"""Turns a row into a recipe by its file's layout, and checks that the result is one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

from rezeptwerk.crawlers.extraction.fields.authors import without_authors
from rezeptwerk.crawlers.extraction.fields.keys import plain_name
from rezeptwerk.crawlers.extraction.fields.text import count_mojibake
from rezeptwerk.crawlers.extraction.markup.graph import term
from rezeptwerk.crawlers.extraction.markup.schema_org import PROPERTIES_READ, language_code, recipes_in
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.importing.fields import cells, people, steps
from rezeptwerk.importing.fields.cells import has_value, stated
from rezeptwerk.importing.fields.checks import check_recipe
from rezeptwerk.importing.fields.ingredient_text import side_by_side
from rezeptwerk.importing.fields.ingredients import IngredientReader
from rezeptwerk.importing.fields.numbers import read_numbers
from rezeptwerk.importing.fields.photos import PhotoFolder, names_photos
from rezeptwerk.importing.layouts import Layout, is_schema_org
from rezeptwerk.importing.rows import BadRow, Entry, ImportedPhoto, Row, UnreadableError

_TEXTS = ("title", "ingredients", "instructions")
_NEEDED = (*_TEXTS, "id", "amount", "unit")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_LANGUAGES = dict.fromkeys(("deutsch", "german", "deu", "ger"), "de")
_LANGUAGES |= dict.fromkeys(("englisch", "english", "eng"), "en")
_NO_DISH = re.compile("avatar|logo|icon|qr|video|banner", re.IGNORECASE)
_PAGE_ADDRESS = re.compile(r"(?:https?://)?+[^/\s]*/\S")


def read_row(row: Row, layout: Layout, folder: PhotoFolder) -> Iterator[Entry | BadRow]:
    try:
        reader = RowReader(row, layout, folder)
        if (layout.is_schema_org or is_schema_org(row.values)) and (recipes := recipes_in(row.values)):
            yield from reader.schema_org_entries(recipes)
        # schema.org data also describes sites, people and breadcrumbs, which are no bad recipes.
        elif reader.columns.is_recipe or not is_schema_org(row.values):
            yield reader.entry()
    except UnreadableError as error:
        yield BadRow(row.line, str(error), row.values)
    except RecursionError:
        yield BadRow(row.line, "the row is nested too deeply")


def facts_of(recipe: ExtractedRecipe) -> dict[str, Any]:
    """Give a page's recipe in the form of `Entry.facts`."""
    facts = vars(recipe.to_raw("", None, ()))
    return {name: value for name, value in facts.items() if name not in ("source", "source_id", "photos")}


class RowReader:
    """Reads a row's fields, and notes what it leaves."""

    def __init__(self, row: Row, layout: Layout, folder: PhotoFolder) -> None:
        self._row, self._layout, self._folder = row, layout, folder
        self._values, self.columns = layout.match(layout.app.as_shown(row.values))
        self._column_of = self.columns.chosen(self._values)
        self._fields = {name: self._values[column] for name, column in self._column_of.items()}
        for name, items in self.columns.numbered.items():
            self._fields[name] = [
                {part: self._values[column] for part, column in each.items()} for each in items
            ]
        self._used = set(self.columns.of(*self.columns.numbered)) if self.columns.numbered else set()
        self._entry = Entry(row.line, {}, is_whole_file=row.is_whole_file)

    def entry(self) -> Entry:
        if not self.columns.is_recipe:
            missing = " and ".join(name for name in _TEXTS[:2] if name not in self.columns)
            raise UnreadableError(f"the row has no column for {missing}")
        entry, fields = self._entry, self._fields
        self._read_fields()
        facts = entry.facts
        facts["garbled"] = _is_garbled([fields.get(name) for name in _TEXTS])
        if self.columns.people:
            texts = {"title": facts["title"], "categories": facts.get("categories", ())}
            signed = ExtractedRecipe(**texts, instructions=tuple(facts.get("instructions", "").splitlines()))
            unsigned = without_authors(signed, self._authors())
            facts |= {"title": unsigned.title, "categories": unsigned.categories}
            facts["instructions"] = "\n".join(unsigned.instructions)
        if not has_value(fields.get("images")):
            self._find_photo_column()
        entry.photos = self._photos_beside() or self._folder.photos_in(fields.get("images"))
        self._note_unused()
        return check_recipe(entry)

    def schema_org_entries(self, recipes: list[ExtractedRecipe]) -> Iterator[Entry | BadRow]:
        """Yield the recipes as the markup states them. Only `--map` and a row's id and source add to it."""
        own, values, is_one = self._entry, self._row.values, len(recipes) == 1
        wanted = {"id", "source", *self._layout.options.mapped} if is_one else {"source"}
        self._fields = {name: value for name, value in self._fields.items() if name in wanted}
        self._column_of = {name: column for name, column in self._column_of.items() if name in wanted}
        self._read_fields()
        if "url" not in self._fields:
            del own.facts["url"]
        self._used = {*self._used, *(key for key in values if term(key) in PROPERTIES_READ)}
        self._note_unused()
        photos = self._folder.photos_in(self._fields.get("images")) or (
            self._photos_beside() if is_one else ()
        )
        for recipe in recipes:
            facts = facts_of(recipe) | own.facts | {"garbled": _is_garbled(values)}
            found = photos or self._folder.saved_photos(recipe)
            try:
                yield check_recipe(replace(own, facts=facts, photos=found, warnings=[*own.warnings]))
            except UnreadableError as error:
                yield BadRow(own.line, str(error), vars(recipe))

    def _read_fields(self) -> None:
        entry, fields = self._entry, self._fields
        for name, value in fields.items():
            if type(value) is str and value[:1] in "#E" and cells.FORMULA_ERROR.fullmatch(value):
                if name in _NEEDED:
                    raise UnreadableError(f"{self._column_of[name]} holds the formula error {value}")
                fields[name] = None
                entry.warnings.append(f"{name} is the formula error {value}, and was left empty")
        if "ingredients" in fields:
            self._read_ingredients()
        if "instructions" in fields:
            entry.facts["instructions"] = "\n".join(steps.read_steps(fields["instructions"]))
            entry.unused.update(steps.unused_step_keys(fields["instructions"]))
        entry.facts |= {name: read(fields[name]) for name, read in _TEXT_READERS.items() if name in fields}
        numbers = read_numbers(fields, self._column_of, entry.warnings)
        for name in numbers.keys() & self._column_of.keys():
            # Such as an object of nutrients that has none of ours.
            if numbers[name] is None and isinstance(fields[name], list | Mapping):
                del self._column_of[name]
        entry.facts |= numbers
        entry.source, entry.facts["url"] = _source_and_url(fields)
        entry.own_id = _own_id(fields.get("id"))
        if self._layout.options.keep:
            self._keep()

    def _read_ingredients(self) -> None:
        fields, layout = self._fields, self._layout
        cell = fields["ingredients"]
        if parts := {
            part: fields[part] for part in ("amount", "unit", "note") if has_value(fields.get(part))
        }:
            cell, fitting = side_by_side(cell, parts)
            for part in parts.keys() - fitting:
                del self._column_of[part]
        reader = IngredientReader(self._entry, layout.parts, layout.options.seen)
        reader.read(
            cell, self._values.get("ingredient_groups"), has_colon_headings=layout.app.has_colon_headings
        )
        if reader.servings and not has_value(fields.get("servings")):
            fields["servings"] = reader.servings

    def _keep(self) -> None:
        names, kept = {plain_name(name): name for name in self._values}, {}
        for path in self._layout.options.keep:
            column = path if path in self._values else names.get(plain_name(path), path)
            if (value := cells.value_at(self._values, column)) is not None or column in self._values:
                self._layout.options.seen.add(f"keep {path}")
                self._used.add(column)
                kept[path] = value
        self._entry.facts["extra"] = people.as_extra(kept, self._authors(), self._entry.warnings)

    def _authors(self) -> list[str]:
        names = cells.texts_in([self._values[column] for column in self.columns.people], ("name", "username"))
        return list(filter(None, map(stated, names)))

    def _find_photo_column(self) -> None:
        used = self._column_of.values()
        for column, value in self._values.items():
            if (
                column not in used
                and names_photos(value)
                and not (people.names_a_person(column) or _NO_DISH.search(column))
            ):
                self._column_of["images"], self._fields["images"] = column, value
                return

    def _photos_beside(self) -> tuple[ImportedPhoto, ...]:
        if not self._layout.app.photos or "images" in self._layout.options.mapped:
            return ()
        return self._folder.beside(self._layout.app, self._values, alone=self._row.is_whole_file)

    def _note_unused(self) -> None:
        """Note the columns that went into no field. An object is named by its keys, as `--map` reaches
        them."""
        used, unused = self._used.union(self._column_of.values(), ["ingredient_groups"]), self._entry.unused
        if not unused and used.issuperset(self._row.values):
            return
        paths = {path for column in used for path in (column, *column.split("+"))}
        reached = {path.partition(".")[0] for path in paths}
        for column, value in self._row.values.items():
            if column not in paths and isinstance(value, Mapping) and not people.names_a_person(column):
                unused |= {f"{column}.{key}": item for key, item in value.items()}
            elif column not in reached:
                unused[column] = value
        self._entry.unused = {
            name: item for name, item in unused.items() if name not in paths and has_value(item)
        }


def _is_garbled(value: object) -> bool | None:
    return bool(count_mojibake(_all_text(value))) or None


def _all_text(value: object) -> str:
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    if not isinstance(value, list):
        return ""
    return "\n".join([item if isinstance(item, str) else _all_text(item) for item in value])


def _own_id(value: object) -> str | None:
    if isinstance(value, str) and value.isdigit() and value.isascii():
        return value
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


def _source_and_url(fields: Mapping[str, object]) -> tuple[str | None, str | None]:
    source, url = stated(fields.get("source")), stated(fields.get("url"))
    # A column named `source` often holds the page's address.
    if source.startswith(("http://", "https://")):
        source, url = "", url or source
    # A home page or a remark such as `keine` would give many recipes one id.
    return source or None, url if _PAGE_ADDRESS.match(url) else None


def _language(value: object) -> str | None:
    name = stated(value).lower()
    return language_code(name) or _LANGUAGES.get(name, name) or None


_TEXT_READERS = {"title": cells.label_of, "categories": cells.labels_in, "language": _language}
