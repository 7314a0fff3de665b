"""Reads what a line says of its food's diet: `Sahne, vegan`, `Gemüsebrühe oder Hühnerbrühe`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.diets.foods import food_facts
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import PARTS
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.lines.mention import Mention
from rezeptwerk.schemas.diets import ALLERGENS, DIETS, UNKNOWN_DIET

_VEGAN = re.compile(r"\b(?:vegan|pflanzlich)(?:e[nrsm]?)?\b", re.IGNORECASE)
_VEGETARIAN = re.compile(r"\b(?:vegetarisch(?:e[nrsm]?)?|veggie|fleischlos(?:e[nrsm]?)?)\b", re.IGNORECASE)
_DARK = re.compile(r"^(?:zartbitter|edelbitter|dunkel|dunkl|schwarz)\w*\s*$", re.IGNORECASE)
_GLUTEN_FREE = re.compile(r"\bglutenfrei", re.IGNORECASE)
# From such a word on, a note offers a choice or denies it: "oder vegane", "für Veganer", "nicht vegan".
_CHOICE = re.compile(
    r"\b(?:oder|od|bzw|alternativ\w*|ersatzweise|wahlweise|optional|ggf|evtl?|eventuell|auch|gerne?|für|bei|"
    r"wenn|wer|falls|nicht|kein\w*|ersetz\w+)\b",
    re.IGNORECASE,
)
# And from such a word on, the foods that it names are not in the dish.
_ABSENT = re.compile(r"\b(?:ohne|statt|anstatt|anstelle|für|zum|zur|wie|aus dem hahn)\b", re.IGNORECASE)
_NOUN = re.compile(r"[^\W\d_]{3,}")
# `Fleisch` and `Filet` are also said of fruit, `Herz` of lettuce, and `gehackt` of nearly anything.
# The `mag` of `wer mag` is no Magen.
_ALSO_OF_PLANTS = re.compile(
    r"fleisch|filets?|herz(?:en)?|rippen?|mark|braten|schnitzel|steaks?|rinde|darm|koteletts?|"
    r"schwanz|knack|mag|(?-i:wild)|wilde\w?|"
    r"(?!(?-i:Gehacktes))ge(?:hackt|wiegt|schnetzelt)\w*|hacken|(?-i:grieben)",
    re.IGNORECASE,
)
# A note that names the plant kind of a food: `Milch (Haferdrink)`, `Käse (Reibekäsealternative)`.
_PLANT_KIND = re.compile(
    r"\bsoja(?!sau|so)|(?:hafer|mandel|reis|dinkel)-?drink|[a-z]alternative\b", re.IGNORECASE
)


def allergen_bits(allergens: Iterable[str]) -> int:
    return sum(1 << ALLERGENS.index(allergen) for allergen in allergens)


MAYBE_FISH = "maybe fish"
_FISH = DIETS.index("pescetarian")
_FROM_ANIMALS = allergen_bits(("crustaceans", "eggs", "fish", "milk", "molluscs"))


class Claim(NamedTuple):
    diet: str | None = None
    """`vegan` or `vegetarian` if the line asks for that kind; `unknown` if it also names meat that the food
    itself is not, and `MAYBE_FISH` if fish."""
    free_of: int = 0
    """The bits of the allergens that it rules out."""


def read_claim(mention: Mention, lexicon: Lexicon) -> Claim:
    return _claim(mention.name, mention.note or "", mention.alternatives, lexicon)


@lru_cache(maxsize=1 << 16)
def _claim(name: str, note: str, alternatives: tuple[str, ...], lexicon: Lexicon) -> Claim:
    demanded = _CHOICE.split(note, maxsplit=1)[0]
    free_of = allergen_bits(["gluten"]) if _GLUTEN_FREE.search(demanded) else 0
    if _VEGAN.search(demanded) or (_PLANT_KIND.search(demanded) and _has_milk(name, lexicon)):
        return Claim("vegan", free_of | _FROM_ANIMALS)
    if _DARK.search(demanded) and lexicon.is_kind_of(lexicon.find(name), "Schokolade"):
        return Claim("vegan", free_of)
    if _VEGETARIAN.search(demanded):
        return Claim("vegetarian", free_of)
    own = _diet_rank(name, lexicon)
    product = lexicon.find(name)
    imitates = product is not None and product.category == "substitutes"  # `Fleischersatz (Chicken)`
    words = _NOUN.findall(_ABSENT.split(note.removeprefix(demanded) if imitates else note, maxsplit=1)[0])
    # Beside a fish, "Rücken" and "Leber" are parts of that fish.
    words = [word for word in words if not (own == _FISH and fold(word) in PARTS)]
    others = [*alternatives, *(word for word in words if not _ALSO_OF_PLANTS.fullmatch(word))]
    widest = max((_diet_rank(other, lexicon) for other in others), default=0)
    doubt = MAYBE_FISH if widest == _FISH else UNKNOWN_DIET
    return Claim(doubt if widest >= _FISH and widest > own else None, free_of)


def _has_milk(name: str, lexicon: Lexicon) -> bool:
    product = lexicon.find(name)
    if product is None:
        return False
    facts = food_facts(lexicon)[product.name]
    return facts.diet == "vegetarian" and "milk" in (facts.allergens or ())


@lru_cache(maxsize=1 << 16)
def _diet_rank(name: str, lexicon: Lexicon) -> int:
    """Return the place of a food's diet in `DIETS`, or 0 if it is unknown."""
    filling = lexicon.matcher.compounds.modifier(name.lower().removesuffix("füllung"))
    product = lexicon.find(name) or (filling.product if filling else None)
    diet = food_facts(lexicon)[product.name].diet if product else None
    return DIETS.index(diet) if diet else 0
