"""Turns a row into a recipe by its file's layout, and notes what it leaves."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from uuid import UUID

from rezeptwerk.crawlers.extraction.fields.authors import without_authors
from rezeptwerk.crawlers.extraction.fields.keys import plain_name
from rezeptwerk.crawlers.extraction.fields.text import count_mojibake
from rezeptwerk.crawlers.extraction.markup.graph import term
from rezeptwerk.crawlers.extraction.markup.schema_org import PROPERTIES_READ, language_code, recipes_in
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.importing.fields import cells, checks, ingredient_text, ingredients, numbers, people, steps
from rezeptwerk.importing.fields.cells import has_value, stated
from rezeptwerk.importing.fields.photos import PhotoFolder, names_photos
from rezeptwerk.importing.layouts import Layout, is_schema_org
from rezeptwerk.importing.rows import TOO_DEEP, BadRow, Entry, Row, UnreadableError

_TEXTS = ("title", "ingredients", "instructions")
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
        yield BadRow(row.line, TOO_DEEP)


class RowReader:
    def __init__(self, row: Row, layout: Layout, folder: PhotoFolder) -> None:
        self._row, self._layout, self._folder = row, layout, folder
        self._entry, self._used = Entry(row.line, {}, is_whole_file=row.is_whole_file), {"ingredient_groups"}
        self._values, self.columns = layout.match(layout.app.as_shown(row.values))
        self._column_of = self.columns.chosen(values := self._values)
        self._fields = {name: values[column] for name, column in self._column_of.items()}
        for name, items in self.columns.numbered.items():
            self._fields[name] = [{part: values[column] for part, column in each.items()} for each in items]
            self._used.update(self.columns.of(name))

    def entry(self) -> Entry:
        if not self.columns.is_recipe:
            raise UnreadableError(f"the row has no column for {' and '.join(self.columns.missing)}")
        entry, facts, fields, column_of = self._entry, self._entry.facts, self._fields, self._column_of
        self._read_fields()
        facts["garbled"] = _is_garbled([fields.get(name) for name in _TEXTS])
        if self.columns.people:
            signed = {name: facts[name] for name in ("title", "categories") if name in facts}
            lines = tuple(facts.get("instructions", "").splitlines())
            recipe = without_authors(ExtractedRecipe(**signed, instructions=lines), self._authors())
            facts |= {name: getattr(recipe, name) for name in signed}
            facts["instructions"] = "\n".join(recipe.instructions)
        used = set(column_of.values())
        for column in [name for name in self._values if name not in used]:
            is_wanted = not (has_value(fields.get("images")) or people.names_a_person(column))
            if is_wanted and not _NO_DISH.search(column) and names_photos(self._values[column]):
                column_of["images"], fields["images"] = column, self._values[column]
        self._find_photos(may_lie_beside=True)
        self._note_unused()
        return checks.check_recipe(entry)

    def schema_org_entries(self, recipes: list[ExtractedRecipe]) -> Iterator[Entry | BadRow]:
        """Yield the recipes as the markup states them. Only `--map` and a row's id and source add to it."""
        own, values, is_one = self._entry, self._row.values, len(recipes) == 1
        wanted = {"id", "source", *self._layout.options.mapped} if is_one else {"source"}
        self._fields = {name: value for name, value in self._fields.items() if name in wanted}
        self._column_of = {name: column for name, column in self._column_of.items() if name in wanted}
        self._used.update(key for key in values if term(key) in PROPERTIES_READ)
        self._read_fields()
        self._find_photos(may_lie_beside=is_one)
        self._note_unused()
        if "url" not in self._fields:
            del own.facts["url"]
        for recipe in recipes:
            facts = vars(recipe.to_raw("", None, ())) | own.facts | {"garbled": _is_garbled(values)}
            photos = own.photos or self._folder.saved_photos(recipe)
            yield checks.checked(replace(own, facts=facts, photos=photos, warnings=[*own.warnings]))

    def _read_fields(self) -> None:
        entry, facts, fields = self._entry, self._entry.facts, self._fields
        for name, value in fields.items():
            if type(value) is str and value[:1] in "#E" and checks.FORMULA_ERROR.fullmatch(value):
                if name in (*_TEXTS, "id", "amount", "unit"):
                    raise UnreadableError(f"{self._column_of[name]} holds the formula error {value}")
                fields[name] = None
                entry.warnings.append(f"{name} is the formula error {value}, and was left empty")
        if "ingredients" in fields:
            self._read_ingredients()
        if "instructions" in fields:
            facts["instructions"] = "\n".join(steps.read_steps(fields["instructions"], entry.unused))
        facts |= {name: read(fields[name]) for name, read in _TEXT_READERS.items() if name in fields}
        for name, number in numbers.read_numbers(fields, self._column_of, entry.warnings).items():
            facts[name] = number
            # Such as an object of nutrients that has none of ours.
            if number is None and isinstance(fields.get(name), list | dict):
                self._column_of.pop(name, None)
        source, url = stated(fields.get("source")), stated(fields.get("url"))
        # A column named `source` often holds the page's address.
        if source.startswith(("http://", "https://")):
            source, url = "", url or source
        # A home page or a remark such as `keine` would give many recipes one id.
        facts["url"] = url if _PAGE_ADDRESS.match(url) else None
        entry.source, entry.own_id = source or None, _own_id(fields.get("id"))
        if self._layout.options.keep:
            self._keep()

    def _read_ingredients(self) -> None:
        fields, cell = self._fields, self._fields["ingredients"]
        if parts := {p: fields[p] for p in ("amount", "unit", "note") if has_value(fields.get(p))}:
            cell, fitting = ingredient_text.side_by_side(cell, parts)
            for part in parts.keys() - fitting:
                del self._column_of[part]
        reader = ingredients.IngredientReader(self._entry, self._layout)
        reader.read(cell, self._values.get("ingredient_groups"))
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

    def _find_photos(self, *, may_lie_beside: bool) -> None:
        entry, app = self._entry, self._layout.app
        if may_lie_beside and app.photos and "images" not in self._layout.options.mapped:
            entry.photos = self._folder.beside(app, self._values, alone=entry.is_whole_file)
        entry.photos = entry.photos or self._folder.photos_in(self._fields.get("images"))

    def _note_unused(self) -> None:
        """Note the columns that went into no field. An object is named by its keys."""
        used, unused = self._used.union(self._column_of.values()), self._entry.unused
        if not unused and used.issuperset(self._row.values):
            return
        paths = {path for column in used for path in (column, *column.split("+"))}
        reached = {path.partition(".")[0] for path in paths}
        for column, value in self._row.values.items():
            if column not in paths and isinstance(value, dict) and not people.names_a_person(column):
                unused |= {f"{column}.{key}": item for key, item in value.items()}
            elif column not in reached:
                unused[column] = value
        self._entry.unused = {name: v for name, v in unused.items() if name not in paths and has_value(v)}


def _is_garbled(value: object) -> bool | None:
    return bool(count_mojibake(cells.all_text(value))) or None


def _own_id(value: object) -> str | None:
    if isinstance(value, str) and value.isdigit() and value.isascii():
        return value
    if isinstance(value, date):
        raise UnreadableError(f"the id has become the date {value}. Save its column as text")
    value = value.get("$oid") if isinstance(value, dict) else value
    # `stated` would round a long number, and drop what is neither text nor number.
    text = stated(str(value) if isinstance(value, float | Decimal | UUID) else value)
    if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d+", text) or (isinstance(value, float) and value >= 2**53):
        raise UnreadableError(f"the id {text} has lost digits. Save its column as text")
    return re.sub(r"^(\d+)\.0$", r"\1", text) or None


def _language(value: object) -> str | None:
    return language_code(name := stated(value).lower()) or _LANGUAGES.get(name, name) or None


_TEXT_READERS = {"title": cells.label_of, "categories": cells.labels_in, "language": _language}
