"""Weighs the lines of a recipe together, and adds up its nutrients."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.amounts import is_implausible
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lines.mention import Mention
from rezeptwerk.cleaning.nutrition.foods import Food, FoodTable
from rezeptwerk.cleaning.nutrition.forms import Line, find_form
from rezeptwerk.cleaning.nutrition.grams import UNKNOWN, Weight, is_for_boiling, is_too_many, weigh
from rezeptwerk.cleaning.nutrition.tables import Nutrients

MAX_LINE_GRAMS = 50_000
MAX_USUAL_SHARE = 0.5
"""A recipe is incomplete if more of its energy than this comes from lines without an amount."""
_LITTLE_KCAL = 100
_LITTLE_GRAMS = 10
_SOAKING = re.compile(r"einweich|eingeweicht|einzuweich|über nacht|quellen")
_DEEP_FRYING = re.compile(r"frit+ier|frit+euse|aus(?:ge|zu)?backen|schwimmend")
_SALT_REMOVED = re.compile(r"salz(?:kruste|mantel|teig|bett|wasser)|lake\b|beize|pökel")
_FAT_LEFT_OVER = re.compile(
    rf"{_DEEP_FRYING.pattern}|küchen(?:papier|krepp)|i[mn]s? heiße[mn]? (?:fett|öl|\w*schmalz)|[kc]onfier"
)
_FRYING = re.compile(rf"{_DEEP_FRYING.pattern}|braten")
# The grams of frying fat, and of salt from brine or a crust, that a gram of food takes up.
_FAT_UPTAKE = 0.07
_SALT_UPTAKE = 0.01
# From these amounts on, fat and salt may be a bath for the food.
_FAT_BATH = 180
_SALT_BATH = 40


class Estimate(NamedTuple):
    """A recipe's row of `nutrition`, and the weight of each of its lines."""

    weights: list[Weight]
    grams: float | None
    nutrients: Nutrients
    complete: bool
    foods: list[Food]
    """The food of each line, in the form that the line means."""


class Weighed(NamedTuple):
    food: Food
    weight: Weight


class Estimator:
    """Estimates recipes. It remembers the lines that it has weighed, so keep one for many recipes."""

    def __init__(self, lexicon: Lexicon, bls: Mapping[str, Nutrients] | None = None) -> None:
        self.foods = FoodTable(lexicon, bls)
        self._weigh = lru_cache(maxsize=1 << 17)(self._weigh_line)

    def weigh(self, lines: Sequence[Line], instructions: str = "") -> list[Weighed]:
        """Return the food and the weight of each line.

        The instructions only tell whether pulses are soaked, food is deep-fried or salt is taken off.
        """
        weighed = list(map(self._weigh, lines))
        for place, (food, _) in enumerate(weighed):
            if "legumes" in food.kinds and _SOAKING.search(instructions.lower()):
                weighed[place] = self._weigh(lines[place], is_soaked=True)
        return _with_uptake(lines, weighed, instructions)

    def estimate(self, lines: Sequence[Line], instructions: str = "") -> Estimate:
        """Weigh the lines and add up those that are not optional."""
        weighed = self.weigh(lines, instructions)
        needed = [each for line, each in zip(lines, weighed, strict=True) if not line.optional]
        grams, nutrients = _add_up(needed)
        weights, foods = [each.weight for each in weighed], [each.food for each in weighed]
        return Estimate(weights, grams, nutrients, _is_complete(needed, nutrients), foods)

    def _weigh_line(self, line: Line, *, is_soaked: bool = False) -> Weighed:
        food = find_form(line, self.foods, is_soaked=is_soaked)
        grams, grams_from = weigh(line, food)
        mention = Mention(line.name, bool(food.kinds), line.amount, line.amount_max, line.unit, None, (), ())
        if grams is None or not 0 <= grams <= MAX_LINE_GRAMS or is_implausible(mention, self.foods.lexicon):
            return Weighed(food, UNKNOWN)
        if grams_from == "piece" and line.unit is None and is_too_many(line, food, grams):
            return Weighed(food, UNKNOWN)
        return Weighed(food, Weight(round(float(grams), 2), grams_from))


def _with_uptake(lines: Sequence[Line], weighed: list[Weighed], instructions: str) -> list[Weighed]:
    """Count of frying fat and of brine only what the recipe's other food takes up."""
    uptakes = [_uptake(line, each, instructions) for line, each in zip(lines, weighed, strict=True)]
    if not any(uptakes):
        return weighed
    solids = sum(
        weight.grams or 0
        for (food, weight), uptake in zip(weighed, uptakes, strict=True)
        if not uptake and food.kinds.isdisjoint({"drinks", "stocks"})
    )
    result = []
    for (food, weight), uptake in zip(weighed, uptakes, strict=True):
        grams = round(solids * uptake / uptakes.count(uptake), 2)
        is_limit = grams and (weight.grams_from in ("usual", None) or grams < (weight.grams or 0))
        result.append(Weighed(food, Weight(grams, "absorbed") if is_limit else weight))
    return result


def _uptake(line: Line, weighed: Weighed, instructions: str) -> float:
    kinds, grams = weighed.food.kinds, weighed.weight.grams or 0
    if "fats" in kinds and "Margarine" not in kinds:
        note = (line.note or "").lower()
        if _DEEP_FRYING.search(note) or "Frittierfett" in kinds or "Frittieröl" in kinds:
            return _FAT_UPTAKE
        if grams >= _FAT_BATH and (_FRYING.search(note) or _FAT_LEFT_OVER.search(instructions.lower())):
            return _FAT_UPTAKE
    elif "Salz" in kinds and line.amount:
        is_brine = grams >= _SALT_BATH and _SALT_REMOVED.search(instructions.lower())
        if is_brine or is_for_boiling(line):
            return _SALT_UPTAKE
    return 0


def _add_up(weighed: Sequence[Weighed]) -> tuple[float | None, Nutrients]:
    """Sum the lines with a weight. A total to which no line contributes is None, not zero."""
    known = [(weight.grams, food.nutrients) for food, weight in weighed if weight.grams is not None]
    if not known:
        return None, Nutrients()
    grams, rows = zip(*known, strict=True)
    totals = []
    for values in zip(*rows, strict=True):
        parts = [each * value for each, value in zip(grams, values, strict=True) if value is not None]
        totals.append(round(sum(parts) / 100, 1) if parts else None)
    return round(sum(grams), 1), Nutrients(*totals)


def _is_complete(weighed: Sequence[Weighed], totals: Nutrients) -> bool:
    if totals.kcal is None or any(map(_is_missing, weighed)):
        return False
    usual = [(food, weight) for food, weight in weighed if weight.grams_from == "usual"]
    guessed = sum((weight.grams or 0) * (food.nutrients.kcal or 0) for food, weight in usual) / 100
    return len(usual) < len(weighed) and guessed <= max(_LITTLE_KCAL, MAX_USUAL_SHARE * totals.kcal)


def _is_missing(weighed: Weighed) -> bool:
    """Tell whether a line lacks its weight or nutrients, and is more than a seasoning."""
    food, weight = weighed
    if weight.grams is None:
        return food.kinds.isdisjoint({"spices", "herbs"})
    return None in food.nutrients and weight.grams > _LITTLE_GRAMS
