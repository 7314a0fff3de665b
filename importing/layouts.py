"""A file's layout: which of its columns holds which field of a recipe."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.crawlers.extraction.fields.calories import is_per_portion
from rezeptwerk.crawlers.extraction.fields.keys import INGREDIENT_LISTS, PART_NAMES, pick, plain_name
from rezeptwerk.crawlers.extraction.markup.schema_org import recipes_in
from rezeptwerk.importing.apps import App, app_with
from rezeptwerk.importing.fields.cells import has_value, value_at
from rezeptwerk.importing.fields.names import DESCRIPTIONS, FIELD_NAMES, IN_INGREDIENT, IN_STEP, NUTRIENTS
from rezeptwerk.importing.fields.people import is_personal, names_a_person
from rezeptwerk.importing.fields.photos import names_photos
from rezeptwerk.importing.rows import Reason, UnreadableError, Values

Names = tuple[str, ...]

_NAMES = {**FIELD_NAMES, "amount": PART_NAMES["amount"], "unit": PART_NAMES["unit"]}
_MAPPABLE = {**_NAMES, "food": ("food",), "note": ("note",), "recipes": ("recipes",)}
_PARTS = ("amount", "unit", "food", "note")
# If a row leaves the best column for one of these fields empty, the next filled one is used. Fields that
# identify a recipe are not listed, since they must always come from the same column.
_FIRST_FILLED = ("ingredients", "instructions", "images", "published", *NUTRIENTS)
_FROM_STEPS = "ingredients of the steps"
_NUMBERED = re.compile(r"([a-z]+)(\d{1,3})([a-z]*)")
_PART_OF = {name: part for part, names in PART_NAMES.items() for name in names}


@dataclass(frozen=True, eq=False)
class Options:
    """What the user says about the files."""

    source: str | None = None
    mapping: Sequence[str] = ()
    encoding: str | None = None
    photo_folders: Sequence[Path] = ()
    keep: Sequence[str] = ()
    mapped: dict[str, str] = field(default_factory=dict, init=False)
    seen: set[str] = field(default_factory=set, init=False)
    """The mapped fields and the kept columns that some file has had."""

    def __post_init__(self) -> None:
        if self.source is not None and not self.source.strip():
            raise InputError("--source is empty. Give a name, or leave the option out.")
        try:
            "a".encode(self.encoding or "ascii")
        except (LookupError, ValueError):
            raise InputError(f"Unknown --encoding {self.encoding}. Try utf-8, cp1252 or utf-16.") from None
        for column in filter(is_personal, self.keep):
            raise InputError(f"--keep {column}: names and contact details of people are never stored.")
        for assignment in self.mapping:
            given, _, column = assignment.partition("=")
            name = next((name for name, others in _MAPPABLE.items() if plain_name(given) in others), None)
            if not name or not column.strip():
                fields = ", ".join(_MAPPABLE)
                raise InputError(f"--map {assignment}: write FIELD=COLUMN, where FIELD is one of {fields}.")
            self.mapped[name] = column.strip()

    def check_all_seen(self) -> None:
        """Refuse a misspelt column, with which every row would land without that field."""
        flags = {name: f"--map {name}={column}" for name, column in self.mapped.items()}
        for name, flag in (flags | {f"keep {column}": f"--keep {column}" for column in self.keep}).items():
            if name not in self.seen:
                raise InputError(f"{flag}: no file has such a column. Nothing was imported.")


@dataclass(frozen=True)
class Columns:
    """Where the fields are, among one set of column names."""

    single: dict[str, str]
    further: Mapping[str, list[str]]
    """The columns that a field falls back on in a row where its own is empty."""
    numbered: Mapping[str, list[dict[str, str]]]
    """For `Menge 1`, `Zutat 1`, `Zutat 2`…: the columns of each item of a list, by their part."""
    people: tuple[str, ...]

    def __contains__(self, name: str) -> bool:
        return name in self.single or name in self.numbered

    @cached_property
    def missing(self) -> list[str]:
        return [name for name in ("title", "ingredients") if name not in self]

    @property
    def is_recipe(self) -> bool:
        return not self.missing

    def of(self, *names: str) -> list[str]:
        """List all columns of these fields."""
        lists = (column for name in names for item in self.numbered.get(name, ()) for column in item.values())
        return [*(self.single[name] for name in names if name in self.single), *lists]

    def chosen(self, values: Values) -> dict[str, str]:
        """Give the column of each field in this row, apart from the numbered ones."""
        chosen = dict(self.single)
        for name, further in self.further.items():
            # `published` may also be a switch.
            filled = (c for c in (chosen[name], *further) if has_value(values[c]) and values[c] is not True)
            chosen[name] = next(filled, chosen[name])
        return chosen


class Layout:
    """How a whole file is read, as told from one record: by the user's names, an app's, or the usual ones.

    It raises an UnreadableError for the export of an app that is refused.
    """

    def __init__(self, record: Values, options: Options, *, is_table: bool = False) -> None:
        self.options, self._is_table = options, is_table
        self.app = app_with(record)
        if self.app.refusal and "ingredients" not in options.mapped:
            raise UnreadableError(self.app.refusal, Reason.NOT_READ)
        self.is_schema_org = is_schema_org(record) and bool(recipes_in(record))
        own = {name: to.removeprefix(IN_INGREDIENT) for name, to in options.mapped.items() if name in _PARTS}
        self.parts = {**self.app.parts, **own}
        self._paths = (*options.mapped.values(), *" ".join(self.app.fields.values()).split())
        self._not_titles: tuple[str, ...] = ()
        values, self.columns = self.match(record)
        self.fits = self.is_schema_org or self.columns.is_recipe
        # Beside a `title`, a `name` is something else, also in a row that lacks the title.
        others = (name for name in values if name != self.columns.single.get("title"))
        self._not_titles = tuple(name for name in others if plain_name(name) in FIELD_NAMES["title"])

    def __str__(self) -> str:
        if self.is_schema_org:
            return "schema.org"
        names = self.app.name or ("--map" if self.options.mapped else "the usual names")
        fields = (name for name in ("title", "ingredients", "instructions") if name in self.columns)
        found = {name: self.columns.of(name) for name in fields}
        shown = (f"{name}={first}{' …' * bool(more)}" for name, (first, *more) in found.items())
        return f"{names} ({', '.join(shown)})"

    def match(self, values: Values) -> tuple[Values, Columns]:
        """Find a row's columns. Values that lie deeper in it, such as `recipe.name`, become columns too."""
        columns = self._columns(values)
        if not self._paths and columns.is_recipe:
            return values, columns
        steps = values.get(columns.single.get("instructions", ""))
        nested = dict[str, Any]()
        for path in self._paths:
            root = {IN_STEP.rstrip("."): steps} if path.startswith(IN_STEP) else values
            if path not in values and (value := value_at(root, path)) is not None:
                nested[path] = value
        # Another program's `file_name` is no photo.
        for path in self.app.fields.get("images", "").split():
            if path in nested and not names_photos(nested[path]):
                del nested[path]
        # Tandoor and others list the ingredients with each step, whose name is their heading.
        for step in steps if "ingredients" not in columns and isinstance(steps, list) else ():
            if isinstance(step, dict) and isinstance(items := next(pick(step, INGREDIENT_LISTS), None), list):
                nested.setdefault(_FROM_STEPS, []).append({"name": step.get("name"), "items": items})
        return (values := {**values, **nested}), self._columns(values)

    def _columns(self, values: Values) -> Columns:
        return _match(tuple(values), self.options, self.app, self._is_table, self._not_titles)


def is_schema_org(values: Values) -> bool:
    return "@type" in values or "@graph" in values


@lru_cache(maxsize=1024)
def _match(names: Names, options: Options, app: App, is_table: bool, not_titles: Names) -> Columns:
    # Of `Zutaten (Anzahl)` and `Zutaten`, the shorter stays.
    free = {plain_name(name): name for name in sorted(names, key=len)[::-1]}
    single, further = {}, {}
    for name, wanted in options.mapped.items():
        if name != "recipes" and (column := wanted if wanted in names else free.get(plain_name(wanted))):
            single[name] = column
    options.seen.update(single)
    free = {plain: name for plain, name in free.items() if name not in (*single.values(), *not_titles)}
    numbered = {name: items for name, items in _numbered(free).items() if name not in single}
    for name, spellings in _NAMES.items():
        own = [path for path in app.fields.get(name, "").split() if path in names]
        found = [*own, *(free[spelling] for spelling in spellings if spelling in free)]
        found = [column for column in found if name not in NUTRIENTS or is_per_portion(column)]
        found += [_FROM_STEPS] if name == "ingredients" and _FROM_STEPS in names else []
        if found and name not in single:
            single[name] = found[0]
            if found[1:] and (own or name in _FIRST_FILLED):
                further[name] = found[1:]
            if name in numbered:
                # `Bild` beside `Bild 2` is the first of the list.
                numbered[name].insert(0, {"text": found[0]})
    if "ingredients" in single:
        numbered.pop("ingredients", None)
    descriptions = [name for name in names if plain_name(name) in DESCRIPTIONS and name in free.values()]
    if is_table and descriptions and "instructions" not in (*single, *numbered):
        single["instructions"] = descriptions[0]
    return Columns(single, further, numbered, tuple(filter(names_a_person, names)))


def _numbered(columns: Mapping[str, str]) -> dict[str, list[dict[str, str]]]:
    lists: dict[str, dict[int, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for plain, column in columns.items():
        if not (match := _NUMBERED.fullmatch(plain)):
            continue
        stem, number, suffix = match[1], int(match[2]), match[3]
        is_ingredient = stem in (*FIELD_NAMES["ingredients"], "stringredient")
        if is_ingredient and (part := _PART_OF.get(suffix or "name")):
            lists["ingredients"][number][part] = column
        elif _PART_OF.get(stem) in ("amount", "unit") and not suffix:
            lists["ingredients"][number][_PART_OF[stem]] = column
        for name in ("instructions", "images", "categories"):
            if stem in FIELD_NAMES[name] and suffix in ("", "text", "url"):
                lists[name][number]["text"] = column
    return {name: [items[number] for number in sorted(items)] for name, items in lists.items()}
