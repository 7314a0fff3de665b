"""Which column of a row holds which field of a recipe."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from rezeptwerk.common.errors import InputError
from rezeptwerk.crawlers.extraction.fields.calories import is_per_portion
from rezeptwerk.crawlers.extraction.fields.keys import INGREDIENT_LISTS, PART_NAMES, pick, plain_name
from rezeptwerk.importing.apps import App, app_with
from rezeptwerk.importing.fields.cells import has_value
from rezeptwerk.importing.fields.names import FIELD_NAMES, IN_INGREDIENT, IN_STEP, names_a_person
from rezeptwerk.importing.fields.paths import value_at
from rezeptwerk.importing.fields.photos import names_photos

REQUIRED = ("title", "ingredients")
_NAMES = {**FIELD_NAMES, "amount": PART_NAMES["amount"], "unit": PART_NAMES["unit"]}
_MAPPABLE = {**_NAMES, "food": ("food",), "note": ("note",)}
_PARTS = ("amount", "unit", "food", "note")
# Of these, a row may fill another column than the one that is named best. Its identity must not waver so.
_FIRST_FILLED = ("ingredients", "instructions", "images", "published", "kcal_per_serving")
_FROM_STEPS = "ingredients of the steps"
_NUMBERED = re.compile(r"([a-z]+)(\d{1,3})([a-z]*)")
_PART_OF = {name: part for part, names in PART_NAMES.items() for name in names}
_MAX_NAMES_SHOWN = 30

Values = Mapping[str, object]


@dataclass(frozen=True)
class Layout:
    single: Mapping[str, str]
    further: Mapping[str, list[str]]
    """The columns that a field falls back on in a row where its own is empty."""
    numbered: Mapping[str, list[dict[str, str]]]
    """For `Menge 1`, `Zutat 1`, `Zutat 2`…: the columns of each item of a list, by their part."""
    people: tuple[str, ...]
    app: App
    parts: Mapping[str, str]
    """For a key of an ingredient, the part that the user or the app has there."""

    def __contains__(self, field: str) -> bool:
        return field in self.single or field in self.numbered

    @property
    def is_recipe(self) -> bool:
        return "title" in self and "ingredients" in self

    def columns(self, values: Values) -> dict[str, str]:
        """The column of each field in this row, apart from the numbered ones."""
        chosen = dict(self.single)
        for field, further in self.further.items():
            # `published` may also be a switch.
            filled = (c for c in (chosen[field], *further) if has_value(values[c]) and values[c] is not True)
            chosen[field] = next(filled, chosen[field])
        return chosen

    def fields(self, values: Values) -> dict[str, object]:
        found = {field: values[column] for field, column in self.columns(values).items()}
        for field, items in self.numbered.items():
            found[field] = [{part: values[column] for part, column in item.items()} for item in items]
        return found


class Columns:
    """The usual names, before them those of the row's app, and before all the user's own."""

    def __init__(self, assignments: Iterable[str] = ()) -> None:
        self.mapped = dict(map(_parse_assignment, assignments))
        self._unseen = dict(self.mapped)
        # Most files repeat one set of names in every row.
        self.layout = lru_cache(maxsize=1024)(self._match)

    def with_nested(self, values: Values) -> Values:
        """The row, with what lies deeper in it as columns of their own, as for `--map title=recipe.name`."""
        layout = self.layout(tuple(values))
        steps = values.get(layout.single.get("instructions", ""))
        nested = {}
        for path in (*self.mapped.values(), *" ".join(layout.app.fields.values()).split()):
            root = {IN_STEP.rstrip("."): steps} if path.startswith(IN_STEP) else values
            if path not in values and (value := value_at(root, path)) is not None:
                nested[path] = value
        # Another program's `file_name` is no photo.
        for path in layout.app.fields.get("images", "").split():
            if path in nested and not names_photos(nested[path]):
                del nested[path]
        if "ingredients" not in layout and (groups := _ingredients_of(steps)):
            nested[_FROM_STEPS] = groups
        return {**values, **nested} if nested else values

    def note_seen(self, fields: Iterable[str]) -> None:
        for field in fields:
            self._unseen.pop(field, None)

    def check_all_seen(self) -> None:
        """A misspelt column would else land every row without that field."""
        for field, column in self._unseen.items():
            raise InputError(f"--map {field}={column}: no file has such a column. Nothing was imported.")

    def describe_missing(self, names: Iterable[str], nested: Iterable[str] = ()) -> str:
        names = tuple(names)
        missing = [field for field in REQUIRED if field not in self.layout(names)]
        shown = ", ".join(repr(name[:40]) for name in [*names, *nested][:_MAX_NAMES_SHOWN] if name)
        flags = " ".join(f"--map {field}=COLUMN" for field in missing)
        return f"no column for {' and '.join(missing)} among {shown}. Choose with {flags}"

    def _match(self, names: tuple[str, ...]) -> Layout:
        # Of `Zutaten (Anzahl)` and `Zutaten`, the shorter stays.
        free = {plain_name(name): name for name in sorted(names, key=len)[::-1]}
        single = {}
        for field, wanted in self.mapped.items():
            if column := wanted if wanted in names else free.get(plain_name(wanted)):
                single[field] = column
        self.note_seen(single)
        free = {plain: name for plain, name in free.items() if name not in single.values()}
        numbered = {field: items for field, items in _numbered(free).items() if field not in single}
        app, further = app_with(names), {}
        for field, spellings in _NAMES.items():
            own = [path for path in app.fields.get(field, "").split() if path in names]
            found = [*own, *(free[name] for name in spellings if name in free)]
            found = [name for name in found if field != "kcal_per_serving" or is_per_portion(name)]
            found += [_FROM_STEPS] if field == "ingredients" and _FROM_STEPS in names else []
            if found and field not in single:
                single[field] = found[0]
                if found[1:] and (own or field in _FIRST_FILLED):
                    further[field] = found[1:]
                if field in numbered:
                    # `Bild` beside `Bild 2` is the first of the list.
                    numbered[field].insert(0, {"text": found[0]})
        if "ingredients" in single:
            numbered.pop("ingredients", None)
        keys = {**app.parts, **{part: self.mapped[part] for part in _PARTS if part in self.mapped}}
        parts = {plain_name(key.removeprefix(IN_INGREDIENT)): part for part, key in keys.items()}
        return Layout(single, further, numbered, tuple(filter(names_a_person, names)), app, parts)


def _ingredients_of(steps: object) -> list[object]:
    """Tandoor and others list them with each step. A step's name is their heading."""
    objects = [step for step in steps if isinstance(step, Mapping)] if isinstance(steps, list) else []
    return [
        {"name": step.get("name"), "items": items}
        for step in objects
        if isinstance(items := next(pick(step, INGREDIENT_LISTS), None), list)
    ]


def _parse_assignment(assignment: str) -> tuple[str, str]:
    name, _, column = assignment.partition("=")
    field = next((field for field, names in _MAPPABLE.items() if plain_name(name) in names), None)
    if not field or not column.strip():
        raise InputError(
            f"--map {assignment}: write FIELD=COLUMN, where FIELD is one of {', '.join(_MAPPABLE)}."
        )
    return field, column.strip()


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
        for field in ("instructions", "images", "categories"):
            if stem in FIELD_NAMES[field] and suffix in ("", "text", "url"):
                lists[field][number]["text"] = column
    return {field: [items[number] for number in sorted(items)] for field, items in lists.items()}
