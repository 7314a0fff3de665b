"""Reads what the checks know about foods and dishes, from `words/cooking.txt` of the lexicon."""

from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups
from rezeptwerk.cleaning.ingredients.step_links import Noun

GROUPS = {group: frozenset(names) for group, names in read_groups("cooking").items()}


def is_in(food: Noun, group: str) -> bool:
    """Tell whether a group has the food, a wider one or its category."""
    kinds = food.kinds
    return not kinds.isdisjoint(GROUPS[group]) and kinds.isdisjoint(GROUPS.get(f"not {group}", ()))


def title_has(title: str, group: str) -> bool:
    return any(word.lower() in title.lower() for word in GROUPS[group])
