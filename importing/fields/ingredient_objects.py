"""Ingredients that are objects, brought to the usual keys, with an account of the keys that are left."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import HEADINGS, MEMBERS
from rezeptwerk.crawlers.extraction.fields.keys import PART_NAMES, pick, plain_name
from rezeptwerk.importing.fields.cells import has_value
from rezeptwerk.importing.fields.names import FIELD_NAMES
from rezeptwerk.importing.formats.rows import UnreadableError

UNIT = re.compile(
    r"(?:k?g|gr|gramm|[mcd]?l|liter|[ekt]l|(?:ess|tee)löffel|msp|prisen?|pck|pkg|päckchen|packung|bund|stk?|stück|"
    r"becher|dosen?|zehen?|stangen?|scheiben?|tassen?|cups?|tb?sp|oz|lb)\.?",
    re.IGNORECASE,
)
_KEY_OF = {"amount": "amount", "unit": "unit", "food": "name", "note": "note", "heading": "starts_group"}
_KNOWN = {name for names in PART_NAMES.values() for name in names} | {"requiredquantity", "unitcode"}
_IS_HEADING, _HAS_NO_AMOUNT = ("isheader", "isheading"), ("noamount",)
_ALSO_READ = {*_IS_HEADING, *_HAS_NO_AMOUNT, *MEMBERS, "startsgroup"}

Object = Mapping[object, object]


@dataclass
class IngredientObjects:
    """One recipe's. `parts` names, for a key, the part that it holds, where that is not its usual one."""

    parts: Mapping[str, str]
    servings: object = None
    """As stated beside the list: `{"portions": 4, "items": […]}`."""
    unused: dict[str, object] = field(default_factory=dict)
    renamed: set[str] = field(default_factory=set)

    def usual(self, value: object) -> object:
        """The value in a shape that `ShapeReader` reads rightly."""
        if isinstance(value, list | tuple):
            return list(self._items(value))
        if not isinstance(value, Mapping):
            return value
        if rows := _zipped(self._with_usual_keys(value)):
            return self.usual(rows)
        keys = {plain_name(str(key)): key for key, item in value.items() if has_value(item)}
        if members := next(
            (keys[name] for name in MEMBERS if isinstance(value.get(keys.get(name)), list)), None
        ):
            return self._group(value, members)
        if not self._is_ingredient(value):
            return self._keyed(value)
        return next(self._items([value]), None)

    def _group(self, group: Object, members: object) -> Object:
        self.servings = self.servings or next(pick(group, FIELD_NAMES["servings"]), None)
        known = (*HEADINGS, *FIELD_NAMES["servings"], *MEMBERS)
        self.unused |= {
            str(k): item for k, item in group.items() if plain_name(str(k)) not in known and has_value(item)
        }
        headings = {key: item for key, item in group.items() if plain_name(str(key)) in HEADINGS}
        return headings | {"items": self.usual(group[members])}

    def _keyed(self, value: Object) -> object:
        """Its keys are foods or headings, but for the number of portions."""
        rest = {
            key: item for key, item in value.items() if plain_name(str(key)) not in FIELD_NAMES["servings"]
        }
        if len(rest) < len(value):
            self.servings = self.servings or next(pick(value, FIELD_NAMES["servings"]), None)
            if (
                len(rest) == 1
                and str(*rest).islower()
                and isinstance(only := next(iter(rest.values())), list)
            ):
                return self.usual(only)
        return {key: self.usual(item) if isinstance(item, list) else item for key, item in rest.items()}

    def _items(self, items: Sequence[object]) -> Iterator[object]:
        objects = [self._with_usual_keys(item) for item in items if isinstance(item, Mapping)]
        _refuse_unknown(objects)
        unit_key, heading = _unit_key(objects), None
        for item in items:
            if not isinstance(item, Mapping) or not self._is_ingredient(item):
                yield self.usual(item)
                continue
            item = {
                "unit" if key == unit_key else key: value
                for key, value in self._with_usual_keys(item).items()
            }
            if any(pick(item, _IS_HEADING)):
                heading = next(pick(item, (*PART_NAMES["note"], *PART_NAMES["name"])), None)
                continue
            heading = item.get("starts_group") or heading
            self.unused |= _left_over(item)
            yield {"group": heading} | _without_placeholder(item)

    def _is_ingredient(self, item: Object) -> bool:
        has_members = any(isinstance(members, list) for members in pick(item, MEMBERS))
        names = {plain_name(str(key)) for key in item}
        return not has_members and not (names.isdisjoint(_KNOWN) and names.isdisjoint(self.parts))

    def _with_usual_keys(self, item: Object) -> Object:
        chosen = (
            {key: name for key in item if (name := plain_name(str(key))) in self.parts} if self.parts else {}
        )
        self.renamed.update(self.parts[name] for name in chosen.values())
        moved = {_KEY_OF[self.parts[name]]: item[key] for key, name in chosen.items()}
        return {key: value for key, value in item.items() if key not in chosen} | moved if moved else item


def _zipped(value: Object) -> list[Object]:
    """`{"name": […], "amount": […]}`, as Hugging Face stores a list of objects."""
    columns = [item for item in value.values() if isinstance(item, list)]
    if len(columns) != len(value) or len(set(map(len, columns))) != 1:
        return []
    if not (any(pick(value, PART_NAMES["name"])) and any(pick(value, PART_NAMES["amount"]))):
        return []
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _refuse_unknown(objects: list[Object]) -> None:
    """Keys that every object repeats are no foods, as they are in `[{"Mehl": "200 g"}, {"Ei": 1}]`."""
    if (
        len(objects) > 1
        and len(keys := {tuple(item) for item in objects}) == 1
        and len(names := keys.pop()) > 1
    ):
        is_flat = not any(isinstance(value, list | Mapping) for value in objects[0].values())
        if is_flat and _KNOWN.isdisjoint(plain_name(str(name)) for name in names):
            raise nameless(objects[0])


def nameless(item: Object) -> UnreadableError:
    keys = ", ".join(str(key) for key in item if key != "group")
    return UnreadableError(f"an ingredient has no name (its keys: {keys}). Choose with --map food=KEY")


def _unit_key(objects: list[Object]) -> object:
    """Where no key is named like a unit, one that is left over and holds units."""
    if any(any(pick(item, PART_NAMES["unit"])) for item in objects):
        return None
    left = (pair for item in objects for pair in _left_over(item).items())
    return next(
        (key for key, value in left if isinstance(value, str) and UNIT.fullmatch(value.strip())), None
    )


def _left_over(item: Object) -> dict[str, object]:
    """Of several keys for one part, only the first is read. A whole line makes them all needless."""
    keys = {plain_name(str(key)): key for key, value in item.items() if value not in (None, "")}
    read = {next((name for name in names if name in keys), None) for names in PART_NAMES.values()}
    known = _KNOWN if read.intersection(PART_NAMES["line"]) else read
    return {str(key): item[key] for name, key in keys.items() if name not in known and name not in _ALSO_READ}


def _without_placeholder(item: dict[object, object]) -> dict[object, object]:
    """Mealie gives an unparsed line the amount 1, and Tandoor keeps an amount that it does not show."""
    is_unparsed = "note" in item and not any(pick(item, (*PART_NAMES["name"], *PART_NAMES["unit"])))
    if any(pick(item, _HAS_NO_AMOUNT)) or (is_unparsed and next(pick(item, PART_NAMES["amount"]), None) == 1):
        hidden = (*PART_NAMES["amount"], *PART_NAMES["unit"])
        return {"name": None} | {
            key: value for key, value in item.items() if plain_name(str(key)) not in hidden
        }
    return item
