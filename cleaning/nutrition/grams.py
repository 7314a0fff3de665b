"""Weighs one ingredient line: by its stated weight, its volume, its pieces, or a usual amount."""

import math
import re
from typing import Literal, NamedTuple

from rezeptwerk.cleaning.ingredients.lines.notes import own_part
from rezeptwerk.cleaning.ingredients.lines.sizes import METRIC_UNITS, Size, read_size
from rezeptwerk.cleaning.nutrition.foods import Food
from rezeptwerk.cleaning.nutrition.forms import Line

GramsFrom = Literal["stated", "volume", "piece", "usual", "absorbed", "discarded"]


class Weight(NamedTuple):
    """The grams of a line that are eaten, and how they were found. Both are None if they are unknown."""

    grams: float | None = None
    grams_from: GramsFrom | None = None


UNKNOWN = Weight()
_GRAMS = {unit: factor for unit, (factor, base) in METRIC_UNITS.items() if base == "g"}
_GRAMS |= {"oz": 28.35, "lb": 453.6}
_METRIC_VOLUMES = {unit: factor for unit, (factor, base) in METRIC_UNITS.items() if base == "ml"}
_SPOONS = {"EL": 15, "TL": 5, "Löffel": 12, "Barlöffel": 5, "Mokkalöffel": 2.5}
_HOUSEHOLD_VOLUMES: dict[str, float] = {
    **_SPOONS,
    "Tasse": 180,
    "Cup": 240,
    "Kelle": 100,
    "Schnapsglas": 20,
    "Klecks": 20,
    "Stich": 15,
    "Schuss": 20,
    "Spritzer": 3,
    "Tropfen": 0.05,
    "Prise": 0.5,
    "Msp.": 0.7,
}
# Where a food is not sold in one of these, it is a measuring vessel.
_VESSELS = {"Glas": 200, "Becher": 200, "Schale": 300, "Handvoll": 60}
# Where a food has no weight for a unit, that of a similar unit counts.
_SIMILAR_UNITS = {
    "Beutel": "Päckchen",
    "Netz": "Päckchen",
    "Rolle": "Päckchen",
    "Block": "Päckchen",
    "Kästchen": "Schale",
    "Fläschchen": "Flasche",
    "Zweig": "Stängel",
    "Stängel": "Stange",
    "Platte": "Scheibe",
    "Streifen": "Scheibe",
    "Ecke": "Scheibe",
    "Portion": "usual",
    **dict.fromkeys(("Stange", "Knolle", "Kopf", "Staude", "Wurzel", "Laib", "Kugel"), "Stück"),
}
_PIECES = {"Paar": 2, "Hälfte": 0.5}
_CANS = ("Dose", "Glas")
_PACKAGES = (*_CANS, "Päckchen", "Beutel", "Becher", "Flasche", "Tafel", "Rolle", "Tube", "Schale")
_LARGE_CAN = 820
_UNKNOWN_DENSITY = 0.8
_LARGE_PIECE = 380
_GARNISH = 20
_FLORET = 25
_BREAD_ROUND = 10
_SMALL_CUT_GRAMS = 65
_WITHOUT_BONES = 0.8
_FROZEN = re.compile(r"\btk\b|tiefgek|gefror")
_SWISS_SHEET = re.compile(r"^(?=.*ausgewallt).*(?:(?:recht|vier)eckig|[0-9] ?[x\u00d7] ?[0-9])")
# A dough that is sold in one of these ways has another weight than the usual chilled roll.
_DOUGHS = (
    ("Blätterteig", _FROZEN, 450),
    ("Blätterteig", _SWISS_SHEET, 320),
    ("Pizzateig", _SWISS_SHEET, 550),
    ("Pizzateig", re.compile(r"\brund|ø|durchmesser"), 270),
)

_SIZE_WORD = re.compile(
    r"(?:^|[,(] ?)(?:sehr |eher |ganz |möglichst )?"
    r"(?:(?P<large>gro(?:ß|ss)|gr\.(?! ?[sm]\b)|dick|riesig)|klein|kl\.(?! ?m\b)|dünn)"
    r"(?:e[rsnm]?|ere[rsn]?)?(?![\w-])"
    r"(?![^,]*(?:schn[ei]|hack|würfel|stück|scheib|streif|ring|hobel|rasp|zupf))"
)
_LARGE_EGG = re.compile(r"(?:größe|gr\.|klasse|kl\.) ?x?l\b")
_SMALL_EGG = re.compile(r"(?:größe|gr\.|klasse|kl\.) ?s\b")
_MINIATURE = re.compile(r"\b(?:mini(?!m)|baby)", re.IGNORECASE)
_SMALL_CUT = re.compile(r"plätzli|medaillon|schwein[es]filet", re.IGNORECASE)
_HALVES = re.compile(r"(?:^|, )(?:halbe|hälften)(?:,|$| aus)")
_FLORETS = re.compile(r"^(?!.*\bin ).*röschen", re.IGNORECASE)
_HEAPED = re.compile(r"gehäuft|\bgeh\.")
_LEVEL = re.compile(r"gestrichen|\bgestr\.|knapp")
_TRIMMED = re.compile(
    r"filet|fleisch\b|ohne (?:haut und )?(?:knochen|schale|gräten)|ausgelöst|entbeint|geschält|geputzt|"
    r"netto|gewürfelt|gewogen|gerüstet|püriert|geraspelt|gerieben|\bdose|\bglas\b"
)
_WITH_BONES = re.compile(r"\bmit (?:haut und )?(?:knochen\b|bein\b|schale)|\bam knochen")
_LENGTH = re.compile(r"(?:^|, )(?:ca\. |etwa |von )*([0-9]+)(?: ?- ?([0-9]+))? ?cm(?: lang| groß)?(?:,|$)")
_NUT_SIZES = {"haselnussgro": 5, "walnussgro": 15}
_CUT = re.compile(r"filet|steak|kotelett|medaillon")
_FOR_TIN = re.compile(r"für .*(?:form|förmchen|blech)|fetten|arbeits[fp]l|ausrollen|auswallen|bestäub")
_FOR_GARNISH = re.compile(r"garn[ie]|deko|verzier|bestreu")
_NOT_EATEN = re.compile(r"blindback|wasserbad|zum (?:räuchern|kühlen|abschrecken)")
_FOR_BOILING = re.compile(
    r"zum (?:\w*kochen|garen|blanchieren|dämpfen|einweichen|wässern|waschen|pochieren)|"
    r"für (?:die|das) (?:nudel|pasta|kartoffel|koch|salzwasser)"
)


def weigh(line: Line, food: Food) -> Weight:
    """Return the edible grams of a line. A range counts with its middle."""
    note = own_part(line.note or "").lower()
    if _is_discarded(food, note):
        return Weight(0.0, "discarded")
    amount = (line.amount + (line.amount_max or line.amount)) / 2 if line.amount else None
    size = read_size(line.note)[0] if line.note else None
    if amount and line.unit in _GRAMS:
        grams = amount * _GRAMS[line.unit]
        if size and size.net and size.unit == "g" and size.amount < grams:
            return Weight(size.amount, "stated")
        return Weight(grams * _edible_share(line, food, grams), "stated")
    if amount and line.unit in _METRIC_VOLUMES:
        return Weight(amount * _METRIC_VOLUMES[line.unit] * _density(food), "volume")
    if amount is None and line.unit not in (None, *_GRAMS, *_METRIC_VOLUMES):
        amount = 1
    estimate = _by_count(line, amount, food, note) if amount else UNKNOWN
    if size:
        return _by_stated_size(line, food, size, amount or 1, estimate.grams)
    if amount is None:
        return _usual(food, f"{note} {line.line.lower()}")
    if line.unit == "Stück" and amount == 1 and _is_large(food, "vegetables") and estimate.grams:
        return Weight(estimate.grams / 4, "piece")  # `1 Stück Sellerie` is cut from the bulb.
    return estimate


def _by_count(line: Line, count: float, food: Food, note: str) -> Weight:
    """Weigh by the unit, unless the line's words mean another piece than the usual one."""
    unit = line.unit or "Stück"
    usual = food.weights.get(unit, 0)
    if "Teig" in food.kinds and unit in ("Stück", "Päckchen", "Rolle") and count < 4:
        for kind, words, grams in _DOUGHS:
            if kind in food.kinds and words.search(line.line.lower()):
                return Weight(count * grams, "piece")
    if unit == "Stück":
        if each := _cut_piece(food, note):
            return Weight(count * each, "piece")
        if "Brot" in food.kinds and "taler" in line.line.lower():
            return Weight(count * _BREAD_ROUND, "piece")
        if count > 2 and _is_large(food, "vegetables") and _FLORETS.search(line.line):
            return Weight(count * _FLORET, "piece")
        if count >= 4 and food.kinds & {"meat", "poultry"} and _SMALL_CUT.search(line.line):
            # Four servings weigh the same, whether they are cut into four pieces or eight.
            return Weight(max(count, 8) * _SMALL_CUT_GRAMS, "piece")
        is_whole_fish = "fish" in food.kinds and "edible" in food.weights and 100 < usual < _LARGE_PIECE
        if _HALVES.search(note) or (is_whole_fish and "filet" in line.line.lower()):
            count /= 2
    is_large = unit in ("Stück", "Kugel") and usual >= 50
    if is_large and _MINIATURE.search(own_part(line.line)) and not _MINIATURE.search(line.name):
        return Weight(count * usual / 3, "piece")
    return _by_unit(count, unit, food, note)


def _cut_piece(food: Food, note: str) -> float | None:
    """Weigh a piece that is cut from a root or a stalk: `1 Stück Ingwer, ca. 2 cm`."""
    if "cm" not in food.weights:
        return None
    if length := _LENGTH.search(note):
        return (int(length[1]) + int(length[2] or length[1])) / 2 * food.weights["cm"]
    return next((grams for word, grams in _NUT_SIZES.items() if word in note), None)


def is_too_many(line: Line, food: Food, grams: float) -> bool:
    """Tell whether a count has lost its unit, as `175 Kuvertüre` has, or means far smaller pieces."""
    count = line.amount or 0
    is_large = _is_large(food, "vegetables", "bread") and grams > count * 100
    return (count >= 50 and grams > 6000) or (count >= 8 and is_large)


def _is_discarded(food: Food, note: str) -> bool:
    if _NOT_EATEN.search(note) or "Salzwasser" in food.kinds:
        return True
    return "Wasser" in food.kinds and bool(_FOR_BOILING.search(note))


def _density(food: Food) -> float:
    return food.weights.get("density", _UNKNOWN_DENSITY)


def _is_large(food: Food, *categories: str) -> bool:
    return food.weights.get("Stück", 0) >= _LARGE_PIECE and not food.kinds.isdisjoint(categories)


def _edible_share(line: Line, food: Food, grams: float) -> float:
    """Return the share without bones, shells and rind. Less than a whole piece is taken to be trimmed."""
    share = food.weights.get("edible", 1)
    is_animal = not food.kinds.isdisjoint({"meat", "poultry", "seafood"})
    if is_animal and line.note and _WITH_BONES.search(own_part(line.note).lower()):
        return min(share, _WITHOUT_BONES)
    if share == 1 or food.form or grams < 0.8 * food.weights.get("Stück", 0):
        return 1
    text = f"{line.line} {line.note}".lower()
    # Fruit and fish are trimmed before they are frozen, while birds are frozen whole.
    return 1 if _TRIMMED.search(text) or (_FROZEN.search(text) and "poultry" not in food.kinds) else share


def _by_unit(amount: float, unit: str, food: Food, note: str) -> Weight:
    weights = food.weights
    if unit in _PIECES:
        amount, unit = _PIECES[unit] * amount, "Stück"
    if unit == "Stück" and _is_portion(amount, food, note):
        unit = "Portion"
    elif unit == "Stück" and amount >= 4 and "poultry" not in food.kinds:
        # `4 Kalbshaxen` are slices, and `10 Blätterteig` are sheets.
        unit = "Teil" if weights.get("Teil", math.inf) < weights.get("Stück", 0) else unit
    if unit in _HOUSEHOLD_VOLUMES or (unit in _VESSELS and unit not in weights):
        each = weights.get(unit, (_HOUSEHOLD_VOLUMES | _VESSELS)[unit] * _density(food))
        if unit in _SPOONS:
            each *= 1.6 if _HEAPED.search(note) else 0.85 if _LEVEL.search(note) else 1
        else:
            each *= _size_factor(unit, each, food, note)
        return Weight(amount * each, "volume")
    while unit not in weights:
        if unit not in _SIMILAR_UNITS:
            return UNKNOWN
        unit = _SIMILAR_UNITS[unit]
    return Weight(amount * weights[unit] * _size_factor(unit, weights[unit], food, note), "piece")


def _is_portion(count: float, food: Food, note: str) -> bool:
    """Tell whether pieces are cut from a large one. `4 Schweinefilets` are medallions."""
    if not _is_large(food, "meat", "poultry", "fish"):
        return False
    return bool(_CUT.search(note.partition("z.")[0])) or (count >= 4 and "edible" not in food.weights)


def _size_factor(unit: str, grams: float, food: Food, note: str) -> float:
    word = _SIZE_WORD.search(note)
    if "eggs" in food.kinds:
        if _LARGE_EGG.search(note) or (word and word["large"]):
            return 1.15
        return 0.87 if word or _SMALL_EGG.search(note) else 1
    if unit == "Scheibe" and "dünn" in note:
        return 0.65
    if not word:
        return 1
    if not word["large"]:
        # The small can of tomatoes is the usual one.
        return 1 if unit == "Dose" and not food.kinds.isdisjoint({"Dosentomaten", "Tomatenmark"}) else 0.65
    if unit in _CANS and grams:
        return max(1, min(2, _LARGE_CAN * food.weights.get("drained", 1) / grams))
    return 2 if unit in _PACKAGES else 1.45


def _by_stated_size(line: Line, food: Food, size: Size, count: float, estimate: float | None) -> Weight:
    """Weigh a line such as `2 Dosen Mais (400 g)`. If it does not say `je`, the likelier reading counts."""
    grams = size.amount * (_density(food) if size.unit == "ml" and line.unit not in _CANS else 1)
    is_each = size.each
    if is_each is None and estimate and grams:
        is_each = abs(math.log(grams * count / estimate)) < abs(math.log(grams / estimate))
    elif is_each is None:
        is_each = line.unit in _PACKAGES
    grams *= count if is_each else 1
    if line.unit in _CANS and not (size.net and "gewicht" in line.line.lower()):
        # People copy either weight from the label, and may add `abgetropft` to both.
        if estimate and grams > 1.2 * estimate:
            grams = max(grams * food.weights.get("drained", 1), estimate)
        elif size.unit == "ml" or 400 <= size.amount <= 425:  # No small can holds as much when drained.
            grams *= food.weights.get("drained", 1)
    elif not size.net:
        grams *= _edible_share(line, food, grams)
    return Weight(grams, "stated" if size.unit == "g" else "volume")


def _usual(food: Food, text: str) -> Weight:
    """Weigh a line without an amount. Meat, pasta and other staples have no usual amount."""
    grams = food.weights.get("usual")
    if food.kinds and _FOR_TIN.search(text):
        grams = min(grams or 10, 10)
    elif food.kinds and _FOR_GARNISH.search(text):
        grams = min(grams or _GARNISH, _GARNISH)
    elif grams and grams >= 10 and "wenig " in text:
        grams /= 2
    return UNKNOWN if grams is None else Weight(grams, "usual")


def is_for_boiling(line: Line) -> bool:
    """Tell whether a line goes into water that is poured off."""
    return bool(_FOR_BOILING.search((line.note or "").lower()))
