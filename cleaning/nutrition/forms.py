"""Tells which form of its food a line means: cooked rice, stock powder, dried or canned beans."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lines.notes import own_part
from rezeptwerk.cleaning.nutrition.foods import Food, FoodTable
from rezeptwerk.cleaning.nutrition.tables import read_nutrients


class Line(NamedTuple):
    """One food of an ingredient line, with the columns of `ingredient_lines`."""

    name: str
    amount: float | None = None
    amount_max: float | None = None
    unit: str | None = None
    note: str | None = None
    optional: bool = False
    line: str = ""
    """The whole line. Its words may say more than the name does: `Brühpulver`, `Forellenfilet`."""


_WITH_FORMS = frozenset(name for name, form in read_nutrients() if form)
_STATE = re.compile(
    r"(?P<fresh>frisch(?!\w* (?:ge|zu))|kühl(?:regal|theke)|\btk\b|tiefgek|gefror|spätzli|knöpfli)|"
    r"(?P<dried>getrocknet|gerebelt|\btrockene?\b|ungekocht|\brohe?r?\b|einweich|eingeweicht)|"
    r"(?P<oil>\bin (?:\w+)?öl)|(?P<canned>\bdose|\bglas\b|konserv|abgetropft|eingemacht)|"
    r"(?P<cooked>gekocht|gegart|vortag(?!.* eing))"
)
_FORMS = {"oil": ("in oil", "canned"), "canned": ("canned", "cooked")}
_WEIGHED_RAW = re.compile(r"rohgewicht|trockengewicht|roh gewogen|(?:packung|anleitung|anweisung)\w* ge")
_BEAN_SEEDS = re.compile(r"kern|braun|schwarz|rot|wei(?:ß|ss)|sauce|gigant")
_POWDER = re.compile(r"pulver|instant|gekörnt|körnig|würfel\b|granul|paste\b|konzentr")
_LIQUID = re.compile(r"\b(?:kalt|hei(?:ß|ss)|warm|oder wasser)")
_LIGHT = re.compile(
    r"\blight|\bleichte?[rs]?\b(?! \w+[tn]\b)|fettarm|reduziert|\bmager|halbfett|\bzero|légère"
)
# Swiss and Austrian cream is sold at 25% and 35% fat, where German cream has 30%.
_HALF_FAT = re.compile(r"halbrahm|halbfett")
_FULL_FAT = re.compile(r"vollrahm|doppelrahm|(?:\b|schlag)obers\b|konditorsahne")
_FAT_SHARE = re.compile(r"([0-9]{1,2}(?:[.,][0-9])?) ?%")
_LIQUID_UNITS = frozenset({"ml", "cl", "dl", "l", "kg", "Tasse", "Cup", "Kelle", "Glas", "Schuss"})
_POWDER_UNITS = frozenset({"Würfel", "Päckchen", "Beutel"})
# Up to this amount, stock is measured as powder. The unit None counts cubes.
_MOST_POWDER = {"TL": 20, "EL": 4, "Prise": 20, "Msp.": 20, "g": 40, "Stück": 8, None: 8}
# Recipes take little of these only when they mean the preserved fruit.
_PRESERVED = {"Cranberry": "dried", "Preiselbeere": "canned"}
_MOST_PRESERVED = 200


def find_form(line: Line, table: FoodTable, *, is_soaked: bool = False) -> Food:
    """Return the line's food in the form that it means. `is_soaked` says that the steps soak something."""
    usual = table.get(line.name)
    if usual.kinds.isdisjoint(_WITH_FORMS):
        return usual
    foods = (table.get(line.name, form) for form in _likely_forms(line, usual, is_soaked))
    return next((food for food in foods if food.form), usual)


def _likely_forms(line: Line, food: Food, is_soaked: bool) -> Iterator[str]:
    # An alias such as `Thunfisch in Öl` leaves no note.
    note = f"{own_part(line.note or '')}, {own_part(line.line)}".lower()
    if _is_powder(line, food, note):
        yield "powder"
    if _HALF_FAT.search(note):
        yield "half fat"
    elif _FULL_FAT.search(note):
        yield "full fat"
    fat = _FAT_SHARE.search(note)
    if _LIGHT.search(note) or (fat and float(fat[1].replace(",", ".")) < 0.65 * (food.nutrients.fat or 0)):
        yield "light"
    states = [str(match.lastgroup) for match in _STATE.finditer(note)]
    if line.unit == "Dose" or (line.unit == "Glas" and "Linse" not in food.kinds):
        states = ["oil"] if "oil" in states else ["canned"]
    elif _WEIGHED_RAW.search(note):
        states = ["dried"]
    elif "oil" in states:
        states = ["oil"]
    if states:
        yield from _FORMS.get(states[0], states[:1])
    elif is_soaked and "legumes" in food.kinds:
        yield "dried"
    elif line.name == "Bohne" and line.unit in ("g", "kg") and not _BEAN_SEEDS.search(note):
        yield "fresh"  # Beans by weight are green ones.
    elif line.unit != "kg" and (line.amount or 0) < _MOST_PRESERVED:
        yield from (form for name, form in _PRESERVED.items() if name in food.kinds)


def _is_powder(line: Line, food: Food, note: str) -> bool:
    amount = line.amount or 0
    if line.unit in _LIQUID_UNITS or (line.unit == "g" and amount >= 100 and "stocks" in food.kinds):
        return False
    if line.unit not in _POWDER_UNITS and "flüssig" in note:
        return False
    if line.unit in _POWDER_UNITS or _POWDER.search(note):
        return True
    if line.unit == "EL" and "bouillon" in note:
        return False
    is_little = 0 < amount <= _MOST_POWDER.get(line.unit, 0)
    return is_little and not food.kinds.isdisjoint({"Brühe", "Bratensauce"}) and not _LIQUID.search(note)
