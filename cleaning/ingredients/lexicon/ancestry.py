"""Finds the product that an unlisted name is a kind of. In doubt it finds none."""

from rezeptwerk.cleaning.ingredients.lexicon.compounds import FLAVOURED, PARTS
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, classify, split_words
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.matcher import Matcher
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups, read_keys

_MAX_WORDS = 8
_MAX_LETTERS = 60
# A shorter last part may be chance: the Rum of Serum, the Ale of Kathedrale.
_MIN_HEAD_AFTER_UNKNOWN_WORD = 4
_GROUPS = read_groups("imitations")
PLANT_WORDS = tuple(read_keys("imitations")["plant"])
_SUBSTITUTES = {category: groups[0] for category, groups in _GROUPS.items() if category != "plant"}
_FLESH = ({"meat", "poultry", "sausages"}, {"fish", "seafood"})
_ANIMAL = {"meat", "poultry", "sausages", "fish", "seafood", "eggs", "dairy", "cheese"}
_SEASONINGS = {"herbs", "spices", "alcohol", "condiments"}
_SWEET = {"sweets", "baking", "sweeteners"}
_STAPLES = {"grains", "legumes", "nuts", "substitutes"}
_PRODUCE = {"fruit", "vegetables", "legumes", "mushrooms", "herbs", "nuts"}


def wider_product(name: str, matcher: Matcher) -> Product | None:
    """Return Likör for "Yuzulikör", vegane Wurst for "vegane Salami", and None for "Zuckerherz"."""
    if not (found := split_head(name, matcher)):
        return None
    modifiers, head = found
    if any(key.startswith(PLANT_WORDS) for key in modifiers) and matcher.is_from_animals(head):
        return _substitute(head, matcher)
    return head if _is_kind(modifiers[-1] if modifiers else "", head, matcher) else None


def split_head(name: str, matcher: Matcher) -> tuple[list[str], Product] | None:
    """Return the keys before the longest listed end of a name, and the product of that end."""
    words = split_words(name.replace("-", " "))[-_MAX_WORDS:]
    for start in range(1, len(words)):
        if (entry := matcher.index.find(words[start:])) and entry.product:
            return [word.key for word in words[:start]], entry.product
    nouns = [at for at, word in enumerate(words) if word.kind is Kind.NOUN]
    if not nouns:
        return None
    front, key = [word.key for word in words[: nouns[-1]]], words[nouns[-1]].key[-_MAX_LETTERS:]
    if len(words) > 1 and (entry := matcher.index.get(key)):
        return (front, entry.product) if entry.product else None
    splits = [
        (modifier, head, entry.product)
        for modifier, head in matcher.compounds.splits(key)
        if (entry := matcher.index.get(head)) and entry.product
    ]
    # Blätter-eis and Blätte-reis: of cuts that lie so close, one that leaves a known word wins, or none.
    rivals = [split for split in splits if len(splits[0][1]) - len(split[1]) <= 2]
    sure = [split for split in rivals if _is_word(split[0], matcher)] or [
        split for split in rivals if len(split[1]) >= _MIN_HEAD_AFTER_UNKNOWN_WORD or split[1] in FLAVOURED
    ]
    return ([*front, sure[0][0]], sure[0][2]) if len({split[2] for split in sure}) == 1 else None


def _is_word(key: str, matcher: Matcher) -> bool:
    is_listed = key in matcher.index.entries or key in PARTS or classify(key).kind is Kind.ADJECTIVE
    return is_listed or matcher.compounds.modifier(key) is not None


def _substitute(head: Product, matcher: Matcher) -> Product | None:
    for name in (head.name, *matcher.lineage(head)):
        if (entry := matcher.index.find(split_words(f"vegan {name}"))) and entry.product:
            return entry.product
    entry = matcher.index.find(split_words(_SUBSTITUTES.get(head.category, "")))
    return entry.product if entry else None


def _is_kind(modifier: str, head: Product, matcher: Matcher) -> bool:
    """Return False if the first part names what an imitation is made of, as in "Marzipanmöhre"."""
    entry = matcher.compounds.modifier(modifier) if modifier else None
    if not entry or not entry.product or classify(modifier).kind is Kind.ADJECTIVE:
        is_cut = head.category == "meat" and head.name.lower() in PARTS  # "Dekoherz"
        return not is_cut or not modifier or classify(modifier).kind is Kind.ADJECTIVE
    first = entry.product.category
    if first in _SWEET:
        return head.category not in _PRODUCE | _ANIMAL - {"dairy"}
    if head.category == "sweets":
        return first not in {"vegetables", *_ANIMAL} - {"dairy", "eggs"}
    for flesh in _FLESH:
        if head.category in flesh:
            extras = {"vegetables", "cheese", "mushrooms"} if head.category == "sausages" else set()
            return first in flesh | _SEASONINGS | extras
    return not (matcher.is_from_animals(head) and first in _STAPLES)
