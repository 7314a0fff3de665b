"""Tells a list of foods from alternatives and compounds: "Salz / Pfeffer / Muskat", "Salz Pfeffer Curry"."""

import re
from itertools import pairwise

from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, classify, split_words
from rezeptwerk.cleaning.ingredients.lexicon.matcher import Matcher
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_keys

SEASONINGS = {"spices", "herbs", "condiments", "fats", "sweeteners", "stocks"}
_SALT_AND_PEPPER = {"Salz", "Pfeffer"}
# Cooks name these in one breath, and neither stands in for the other.
_PAIRS = (_SALT_AND_PEPPER, {"Essig", "Öl"}, {"Salz", "Zucker"})
_HALF = r"(?: ?/ ?(?:halb )?|,? (?:und )?halb )"
_MIXED_MEAT = re.compile(
    rf"\b(?:halb )?(?:rind(?:er)?{_HALF}schweine?|schweine?{_HALF}rind(?:er)?)\b", re.IGNORECASE
)
_SALT_OR_PEPPER = re.compile(r"\b(?:salz|pfeffer)\b", re.IGNORECASE)
_BARE_WORDS = re.compile(r"[^\W\d_]{2,}(?:(?: ?-+ ?| )[^\W\d_]{2,})+")
_FULL_STOP = re.compile(r"([^\W\d_]{4,})\. ?(?=([^\W\d_]{3,}))")
_INFLECTED = re.compile(r"e[nrs]?$|^(?:etwas|evtl)$", re.IGNORECASE)
_SALT = re.compile(r"\bsalz\b", re.IGNORECASE)
_LINK_WORDS = frozenset().union(*read_keys("links").values())
_SLASH = re.compile(r"(?<![0-9])/")


def with_commas(text: str, matcher: Matcher) -> str:
    """Rewrite a list that has slashes, hyphens or only spaces between its foods."""
    if "/" in text or "halb " in text:
        text = _MIXED_MEAT.sub("gemischt", text)
    if "/" in text and _is_list(pieces := _SLASH.split(text), matcher):
        text = " und ".join(pieces)
    if "." in text:
        text = _FULL_STOP.sub(lambda stop: f"{stop[1]}, " if _are_foods(stop, matcher) else stop[0], text)
    if _SALT_OR_PEPPER.search(text):
        text = _BARE_WORDS.sub(lambda run: _separated(run[0], text, matcher), text)
    return text


def _are_foods(stop: re.Match[str], matcher: Matcher) -> bool:
    """Return whether a full stop stands between two foods, and so ends no abbreviation."""
    words = [classify(word) for word in stop.groups()]
    entries = [matcher.index.get(word.key) if word.kind is Kind.NOUN else None for word in words]
    return all(entry and entry.product for entry in entries)


def _is_list(pieces: list[str], matcher: Matcher) -> bool:
    """Return whether slashes mean "and", as after salt or pepper. "Oregano / Majoran" is a choice."""
    foods = []
    for piece in pieces:
        nouns = (matcher.noun(word.text) for word in split_words(piece) if word.kind is Kind.NOUN)
        foods.append(next((noun.product for noun in nouns if noun.product), None))
    products = [food for food in foods if food]
    names = {product.name for product in products}
    if len(names) < max(2, len(foods) - 1) or any(product.parent in names for product in products):
        return False
    if any(pair <= names for pair in _PAIRS):
        return True
    categories = {product.category for product in products}
    is_seasoned = products[0].name in _SALT_AND_PEPPER or (
        len(names) > 2 and categories & {"spices", "herbs"}
    )
    return bool(is_seasoned) and categories <= SEASONINGS


def _split_unless_compound(word: str, matcher: Matcher) -> list[str]:
    """Split "Salz-Pfeffer-Paprika" at its hyphens, but not "Zitronen-Pfeffer"."""
    word = word.strip("-")
    is_compound = "-" in word and not _SALT_OR_PEPPER.match(word) and matcher.noun(word).product
    return [word] if is_compound else word.split("-")


def _separated(run: str, text: str, matcher: Matcher) -> str:
    """Put commas between foods in a row, in a list that starts with salt or holds both salt and pepper."""
    words = [part for word in run.split() for part in _split_unless_compound(word, matcher) if part]
    tagged = list(map(classify, words))
    nouns = {at: matcher.noun(word.text) for at, word in enumerate(tagged) if word.kind is Kind.NOUN}
    foods = {at: noun.product for at, noun in nouns.items() if noun.product}
    names = {food.name for food in foods.values()}
    is_list = names >= _SALT_AND_PEPPER or (
        0 in foods and foods[0].name in _SALT_AND_PEPPER and len(names) > 2
    )
    if not (is_list or _SALT.match(text) or _SALT.match(run) or ("Salz" in names and len(names) > 2)):
        return run
    commas = set()
    for (at, food), (later, other) in pairwise(foods.items()):
        between = tagged[at + 1 : later]
        is_gloss = food.name in (other.name, *matcher.lineage(other))
        is_compound = not between and matcher.index.get(tagged[at].key + tagged[later].key)
        if is_gloss or (is_compound and {food.name, other.name} != _SALT_AND_PEPPER and not is_list):
            continue
        if all(word.kind is not Kind.NOUN and word.key not in _LINK_WORDS for word in between) and (
            is_list or other.category in SEASONINGS
        ):
            # An adjective with an ending describes the next food, and one without it the last.
            commas.add(next((n for n in range(at + 1, later) if _INFLECTED.search(words[n])), later))
    spelt = [f"{word}," if at + 1 in commas else word for at, word in enumerate(words)]
    return " ".join(spelt) if commas else run
