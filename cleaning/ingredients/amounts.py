"""Detects an amount that no household means: `500 Liter Brühe`, `250 Butter`, `1 g Kartoffeln`."""

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lines.mention import Mention

MOST = {
    "g": 20_000,
    "ml": 20_000,
    "kg": 25,
    "l": 30,
    "dl": 50,
    "cl": 300,
    **dict.fromkeys(("EL", "TL", "Prise", "Msp.", "Tasse", "Schuss"), 45),
    **dict.fromkeys(("Päckchen", "Dose", "Glas", "Becher", "Flasche", "Bund"), 30),
}
# From this number on, a food without a unit has lost it. Sweets, nuts and berries do come by the hundred.
MOST_PIECES = 199
MOST_PIECES_OF_BULK = 49
BULK_CATEGORIES = frozenset(
    {
        "alcohol",
        "cheese",
        "dairy",
        "drinks",
        "eggs",
        "fats",
        "grains",
        "meat",
        "poultry",
        "stocks",
        "sweeteners",
    }
)
# Nobody weighs out two grams of these, so the unit is a mistake for kg or l.
LEAST_OF_STAPLES = 2.5
STAPLES = frozenset(
    {"Fleisch", "Geflügel", "Fisch", "Kartoffel", "Milch", "Sahne", "Wasser", "Wein", "Nudeln"}
)


def is_implausible(mention: Mention, lexicon: Lexicon) -> bool:
    amount, unit = mention.amount, mention.unit
    if amount is None:
        return False
    if unit is None and amount > MOST_PIECES_OF_BULK:
        product = lexicon.find(mention.name)
        return amount > MOST_PIECES or (product is not None and product.category in BULK_CATEGORIES)
    if unit in ("g", "ml") and amount < LEAST_OF_STAPLES:
        return mention.known and not STAPLES.isdisjoint([mention.name, *lexicon.ancestors(mention.name)])
    return unit in MOST and amount > MOST[unit]
