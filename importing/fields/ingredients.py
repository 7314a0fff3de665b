"""Reads a recipe's ingredient lines and their groups, and refuses objects whose keys are unknown."""

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import HEADINGS, MEMBERS, GroupedLine
from rezeptwerk.crawlers.extraction.fields.ingredients import is_heading, under_headings
from rezeptwerk.crawlers.extraction.fields.keys import PART_NAMES, pick, plain_name
from rezeptwerk.importing.fields import cells
from rezeptwerk.importing.fields.ingredient_text import SHAPES, UNIT, split_cell
from rezeptwerk.importing.fields.names import FIELD_NAMES, IDENTIFIER, IN_INGREDIENT
from rezeptwerk.importing.fields.numbers import as_number
from rezeptwerk.importing.layouts import Layout
from rezeptwerk.importing.rows import Entry, UnreadableError

_FOOD = (*PART_NAMES["line"], *PART_NAMES["name"], *PART_NAMES["note"])
_MEASURE = (*PART_NAMES["amount"], *PART_NAMES["unit"], "requiredquantity", "unitcode")
_KNOWN = {*_FOOD, *_MEASURE, *PART_NAMES["group"]}
_USUAL_KEYS = {"food": "name", "heading": "starts_group"}
_RUNNING_NUMBER = re.compile(r"(?i)(?:zutat|ingredient)?[ _]?\d+")
_UNIT_KEY = re.compile(r"(?i)mengen(?:art|typ)|(?:food|ingredient|zutat)\.(?:unit|einheit)")
_SWITCHES = ("isheader", "isheading", "noamount")
_AMOUNT = re.compile(rf"(?i)[\d¼½¾]|(?:{UNIT.pattern})$|etwas|nach |n\. ?b|wenig|viel|eine? |handvoll|schuss")

Object = dict[Any, Any]


class IngredientReader:
    def __init__(self, entry: Entry, layout: Layout) -> None:
        self._entry, self._layout = entry, layout
        self.servings: object = None  # As stated beside the list: `{"portions": 4, "items": […]}`.

    def read(self, cell: object, stored_groups: object) -> None:
        """Add the lines to the entry. `stored_groups` is the column that `raw_recipes` has for groups."""
        value, lines, groups = cells.unpack_list(cell, "ingredients"), None, list[str | None]()
        if isinstance(value := value.get("de", value) if isinstance(value, dict) else value, str):
            if (lines := split_cell(value))[1:] and not re.search(r"[\n|;<]|\\n", value.strip()):
                self._entry.warnings.append("the ingredients were split at commas, which a name may hold too")
        elif isinstance(value, list) and set(map(type, value)) == {str}:
            lines = cells.texts_of(value) if value[1:] else cells.lines_of(value[0])
        elif not isinstance(value, list | tuple | dict) and (SHAPES.text(value) or isinstance(value, bool)):
            raise UnreadableError(f"the ingredients are neither text nor a list, but {value}")
        has_colons = self._layout.app.has_colon_headings
        if lines is None or has_colons or [line for line in lines if line[0] in "[#"]:
            rows = (row for row in (map(GroupedLine, lines) if lines else self._lines(value, None)) if row[0])
            grouped = list(under_headings(rows, is_heading if has_colons else cells.HEADING.fullmatch))
            lines, groups = [row.line for row in grouped], [row.group for row in grouped]
        if not any(groups) and isinstance(stored := cells.unpack(stored_groups), list):
            groups = [cells.text_of(group) or None for group in stored] if len(stored) == len(lines) else []
        self._entry.facts |= {"ingredients": tuple(lines), "ingredient_groups": tuple(groups) * any(groups)}

    def _lines(self, value: object, group: str | None) -> Iterator[GroupedLine]:
        if not isinstance(value, dict | list | tuple):
            yield from SHAPES.read(value, group)
            return
        items = [self._renamed(each) for each in ([value] if isinstance(value, dict) else value)]
        # Keys that the objects repeat are no foods, as they are in `[{"Mehl": "200 g"}, {"Ei": 1}]`.
        unknown = [each for each in items if isinstance(each, dict) and not _is_known(each)]
        if unknown[1:] and len(unknown[0].keys() & unknown[1].keys()) > 1:
            _refuse_nameless(unknown[0])
        for item in items:
            if not isinstance(item, dict):
                is_nested = isinstance(item, list) and any(isinstance(each, dict | list) for each in item)
                yield from self._lines(item, group) if is_nested else SHAPES.read([item], group)
            elif rows := _zipped(item):
                yield from self._lines(rows, group)
            elif (key := _members_key(item)) is not None:
                self.servings = self.servings or next(pick(item, FIELD_NAMES["servings"]), None)
                self._leave(item, {*HEADINGS, *FIELD_NAMES["servings"], plain_name(str(key))})
                yield from self._lines(item[key], _label(item, HEADINGS) or group)
            elif not _is_known(item):
                yield from self._keyed(item, group)
            elif any(pick(item, _SWITCHES[:2])) or item.get("type") in ("heading", "header", "section"):
                group = _label(item, (*PART_NAMES["note"], *PART_NAMES["name"])) or None
            else:
                own = "" if _label(item, _FOOD) else _label(item, PART_NAMES["group"])
                group = cells.label_of(item.pop("starts_group", own)) or group
                yield from self._ingredient(item, group)

    def _renamed(self, item: object) -> object:
        """Give an object the usual keys, and of several languages German."""
        if not isinstance(item, dict):
            return item
        keys, renamed = {plain_name(str(key)): key for key in item}, dict(item)
        for part, path in self._layout.parts.items():
            if (key := keys.get(plain_name(path))) is not None or cells.value_at(item, path) is not None:
                renamed.pop(path.partition(".")[0] if key is None else key, None)
                renamed[_USUAL_KEYS.get(part, part)] = cells.value_at(item, path if key is None else key)
                self._layout.options.seen.add(part)
        return {key: v.get("de", v) if isinstance(v, dict) else v for key, v in renamed.items()}

    def _keyed(self, item: Object, group: str | None) -> Iterator[GroupedLine]:
        """Read an object whose keys are foods, headings or running numbers."""
        self.servings = self.servings or next(pick(item, FIELD_NAMES["servings"]), None)
        rest = {str(k): each for k, each in item.items() if plain_name(str(k)) not in FIELD_NAMES["servings"]}
        is_wrapper = len(item) > len(rest) == 1 and str(*rest).islower()
        for key, value in ({"1": rest["de"]} if "de" in rest else rest).items():
            text = cells.text_of(value)
            # A food's value is its amount. A word there, or a key like `food_id`, shows a record's keys.
            is_word = key[:1].islower() and text[:1].isupper() and "," not in text and not _AMOUNT.match(text)
            is_setting = key.islower() and (value is True or (len(key) == 2 and isinstance(value, list)))
            if _RUNNING_NUMBER.fullmatch(key) and not re.fullmatch(r"[\d.,/ ]+\w{0,2}", text):
                yield from self._lines([value], group)
            elif is_word or is_setting or key.isdigit() or IDENTIFIER.search(key):
                _refuse_nameless(item)
            elif isinstance(value, dict) and not _label(value, PART_NAMES["name"]) and _has(value, _MEASURE):
                yield from self._lines({**value, "name": key}, group)
            elif isinstance(value, list) and len(value) == 2 and isinstance(value[0], int | float):
                yield from SHAPES.read([[*value, key]], group)
            elif isinstance(value, dict | list):
                yield from self._lines(value, group if is_wrapper else cells.text_of(key))
            else:
                yield from SHAPES.read({key: value}, group)

    def _ingredient(self, item: Object, group: str | None) -> Iterator[GroupedLine]:
        # Mealie gives an unparsed line the amount 1, and Tandoor keeps an amount that it does not show.
        is_unparsed = "note" in item and not any(pick(item, (*PART_NAMES["name"], *PART_NAMES["unit"])))
        if any(pick(item, ["noamount"])) or (is_unparsed and next(pick(item, _MEASURE), None) == 1):
            item = {key: value for key, value in item.items() if plain_name(str(key)) not in _MEASURE}
        # Of several keys for one part the first is read, and a whole line makes them all needless.
        filled = {plain_name(str(key)) for key, value in item.items() if value not in (None, "")}
        read = {next((name for name in names if name in filled), "") for names in PART_NAMES.values()}
        left = self._leave(item, _KNOWN if filled & {*PART_NAMES["line"]} else read)
        item = self._with_unit(item, left)
        amount = next(pick(item, PART_NAMES["amount"]), None)
        if amount and isinstance(amount, list | dict) and not _has(dict(cells.leaves(amount)), _MEASURE):
            raise UnreadableError(f"an ingredient's amount is neither a number nor text, but {amount!r:.40}")
        numbers = [key for key in left if type(item[key]) in (int, float) and not IDENTIFIER.search(str(key))]
        if numbers and _label(item, PART_NAMES["unit"]) and not _has(item, PART_NAMES["amount"]):
            raise UnreadableError("an ingredient has a unit, but no amount", mapping={"amount": numbers[0]})
        if _label(item, PART_NAMES["unit"]).strip("0").isdigit() and any(pick(item, PART_NAMES["amount"])):
            raise UnreadableError("an ingredient's unit is only a number")
        food, measures = _label(item, _FOOD), [SHAPES.text(each) for each in pick(item, _MEASURE)]
        if any(each.count(" ") > 4 and each.endswith(".") for each in measures):
            raise UnreadableError("an amount or a unit is a sentence, so the cells seem to have shifted")
        is_unknown = left and not _has(item, _FOOD)
        if food and not food.isdigit():
            amounts = (k for k in item if plain_name(str(k)) in _MEASURE and isinstance(item[k], str))
            yield from SHAPES.read(item | {key: as_number(item[key]) for key in amounts}, group)
        # Anything else is a blank row, whose other keys are an app's ids and settings.
        elif "".join(measures).strip("0.,") or any(map(cells.has_value, pick(item, _FOOD))) or is_unknown:
            _refuse_nameless(item)

    def _with_unit(self, item: Object, left: list[Any]) -> Object:
        """Take a unit from an unknown key, from within the food's object, or from a key such as `gramm`."""
        for path, value in cells.leaves(item) if not _label(item, PART_NAMES["unit"]) else ():
            is_free = path in left or path.startswith(("unit.", "einheit."))
            is_unit = _UNIT_KEY.fullmatch(path) or (is_free and UNIT.fullmatch(str(value)))
            is_amount = path in left and UNIT.fullmatch(path) and not _has(item, _MEASURE)
            if is_amount or (is_unit and isinstance(value, str) and value):
                self._entry.unused.pop(IN_INGREDIENT + path, None)
                return item | ({"amount": value, "unit": path} if is_amount else {"unit": value})
        return item

    def _leave(self, item: Object, read: set[str]) -> list[Any]:
        keys = [k for k in item if plain_name(str(k)) not in (*read, *_SWITCHES) and cells.has_value(item[k])]
        self._entry.unused |= {f"{IN_INGREDIENT}{key}": item[key] for key in keys}
        return keys


def _has(item: Object, names: Any) -> bool:
    return any(plain_name(str(key)) in names for key in item)


def _is_known(item: Object) -> bool:
    return _has(item, _KNOWN) or _members_key(item) is not None


def _label(item: Object, names: tuple[str, ...]) -> str:
    values = (each.get("name") if isinstance(each, dict) else each for each in pick(item, names))
    return next(filter(None, map(SHAPES.text, values)), "")


def _members_key(item: Object) -> object:
    """Find the key of a group's ingredients: a known one, or that of the only list, if it has amounts."""
    keys, has_amount = {plain_name(str(key)): key for key in item}, any(pick(item, _MEASURE))
    for name, key in ((name, keys[name]) for name in MEMBERS if name in keys):
        is_text = name in ("ingredients", "zutaten", "items") and isinstance(item[key], str | dict)
        if (isinstance(item[key], list) and item[key]) or (not has_amount and (is_text or item[key] == [])):
            return key
    key, *others = [key for key, value in item.items() if isinstance(value, list)] or [None]
    if key is None or others or has_amount or not _label(item, HEADINGS):
        return None
    amounts = (_has(v, _MEASURE) if isinstance(v, dict) else re.match(r"\d.* ", str(v)) for v in item[key])
    return key if any(amounts) else None


def _zipped(item: Object) -> list[Object]:
    """Read `{"name": […], "amount": […]}`, as Hugging Face stores a list of objects."""
    lengths = {len(value) if isinstance(value, list) else 0 for value in item.values()}
    if len(lengths) != 1 or 0 in lengths or not (_has(item, PART_NAMES["name"]) and _has(item, _MEASURE)):
        return []
    return [dict(zip(item, row, strict=True)) for row in zip(*item.values(), strict=True)]


def _refuse_nameless(item: Object) -> NoReturn:
    """Refuse an ingredient that has no name under a known key, and propose keys for its parts."""
    found: dict[str, str] = {}
    for path, text in ((path, cells.text_of(value)) for path, value in cells.leaves(item)):
        part = "unit" if UNIT.fullmatch(text) else "amount" if _AMOUNT.match(text) else "food"
        if text and plain_name(path) not in _KNOWN and not IDENTIFIER.search(path):
            found.setdefault(part, path)
    keys = ", ".join(map(str, item))
    if "food" not in found:
        raise UnreadableError(f"an ingredient has no name, only numbers or ids (its keys: {keys})")
    raise UnreadableError(f"an ingredient has no name (its keys: {keys})", mapping=found)
