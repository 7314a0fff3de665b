"""Tells a list of ingredients that belongs to another text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, repeat

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import VAGUE
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.common.named_lines import has_word_of

MIN_LINES = 3
MIN_STRANGE_FOODS = 3
# Salt, onions and butter are in any two recipes.
MAX_SHARE_IN_COMMON = 0.4
# Later on, a text also names what may be added or served with the dish.
OPENING_CHARS = 400
_RESULTS = ("bread", "prepared", "drinks", "sweets")
_NOUN = re.compile(r"[A-ZÄÖÜ][a-zäöüßéè]+")
_SERVING = re.compile(
    r"\b(?:Dazu (?:pass|schmeck|reich|gibt)|[pP]ass(?:t|en) |Schmeckt|Verwendung|Anmerkung|Tipp|Variante|"
    r"Beilage)"
)


def misfits(lines: Sequence[str], text: str, lexicon: Lexicon) -> bool:
    """Tell whether the text names few of the listed foods, and cooks with others. `Alles mischen` fits."""
    named = accumulate(map(has_word_of, lines, repeat(text.lower())), initial=0)
    if len(lines) < MIN_LINES or any(count / len(lines) > MAX_SHARE_IN_COMMON for count in named):
        return False
    listed = " ".join(lines).lower()
    nouns = set(_NOUN.findall(_SERVING.split(text[:OPENING_CHARS], maxsplit=1)[0]))
    foods = [noun for noun in nouns if _is_food(noun, lexicon)]
    strange = sum(not has_word_of(food, listed) for food in foods)
    least = MIN_STRANGE_FOODS * (2 if "Zutaten" in text else 1)
    return strange >= least and 1 - strange / len(foods) <= MAX_SHARE_IN_COMMON


@lru_cache(maxsize=1 << 16)
def _is_food(noun: str, lexicon: Lexicon) -> bool:
    """Tell whether a noun names a food that is bought, unlike `Gemüse` or `Kuchen`."""
    product = lexicon.find(noun)
    return product is not None and fold(noun) not in VAGUE and product.category not in _RESULTS
