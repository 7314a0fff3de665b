"""Tells a list of foods from alternatives and compounds: "Salz / Pfeffer / Muskat", "Salz Pfeffer Curry"."""

import re

from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, classify, split_words
from rezeptwerk.cleaning.ingredients.lexicon.matcher import Matcher

SEASONINGS = {"spices", "herbs", "condiments", "fats", "sweeteners", "stocks"}
_SALT_AND_PEPPER = {"Salz", "Pfeffer"}
# Cooks name these in one breath, and neither stands in for the other.
_PAIRS = (_SALT_AND_PEPPER, {"Essig", "Öl"}, {"Salz", "Zucker"})
_MIXED_MEAT = re.compile(r"\b(?:rind(?:er)? ?/ ?schweine?|schweine? ?/ ?rind(?:er)?)\b", re.IGNORECASE)
_SALT_OR_PEPPER = re.compile(r"\b(?:salz|pfeffer)\b", re.IGNORECASE)
_BARE_WORDS = re.compile(r"[^\W\d_]{2,}(?:(?: ?- ?| )[^\W\d_]{2,})+")
_SLASH = re.compile(r"(?<![0-9])/")


def with_commas(text: str, matcher: Matcher) -> str:
    """Rewrite a list that has slashes, hyphens or only spaces between its foods."""
    if "/" in text:
        text = _MIXED_MEAT.sub("gemischt", text)
        if _is_list(pieces := _SLASH.split(text), matcher):
            text = " und ".join(pieces)
    if _SALT_OR_PEPPER.search(text):
        text = _BARE_WORDS.sub(lambda run: _separated(run[0], text, matcher), text)
    return text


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
    is_seasoned = products[0].name in _SALT_AND_PEPPER or len(names) > 2
    return is_seasoned and all(product.category in SEASONINGS for product in products)


def _split_unless_compound(word: str, matcher: Matcher) -> list[str]:
    """Split "Salz-Pfeffer-Paprika" at its hyphens, but not "Zitronen-Pfeffer"."""
    word = word.strip("-")
    is_compound = "-" in word and not _SALT_OR_PEPPER.match(word) and matcher.noun(word).product
    return [word] if is_compound else word.split("-")


def _separated(run: str, text: str, matcher: Matcher) -> str:
    """Put commas between foods in a row, if they start with salt or hold both salt and pepper."""
    words = [part for word in run.split() for part in _split_unless_compound(word, matcher) if part]
    nouns = {at: word for at, word in enumerate(map(classify, words)) if word.kind is Kind.NOUN}
    foods = {at: food.name for at, word in nouns.items() if (food := matcher.noun(word.text).product)}
    names = set(foods.values())
    opens_list = foods.get(0) in _SALT_AND_PEPPER and "salz" in text.lower()
    second = matcher.noun(words[1]).product if opens_list and 1 in foods else None
    is_pair = (
        second
        and second.category in ("spices", "herbs")
        and foods[0] not in (second.name, *matcher.lineage(second))
    )
    if not (is_pair or names >= _SALT_AND_PEPPER or (foods.get(0) in _SALT_AND_PEPPER and len(names) > 2)):
        return run
    return "".join(f"{', ' if {at - 1, at} <= foods.keys() else ' '}{word}" for at, word in enumerate(words))[
        1:
    ]
