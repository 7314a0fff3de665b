"""Decides what an ambiguous word means from its unit or its neighbours: a teaspoon of "Paprika" is the
powder."""

from rezeptwerk.cleaning.ingredients.lexicon.index import Index
from rezeptwerk.cleaning.ingredients.lexicon.match import Match
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, same_noun, skeleton
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups

SALT, SPICE = "salt", "a spice"
_HINTS = {
    (skeleton(fold(hint.partition(" = ")[0])), clue): tuple(map(fold, hint.split(" = ")))
    for hint, clues in read_groups("unit_hints").items()
    for clue in clues
}
AMBIGUOUS = {word for word, _ in _HINTS}
"""The skeletons of the ambiguous words."""
MAYBE_SPICES = {word for word, clue in _HINTS if clue.endswith(SPICE)}


def seasoning_of(food: Match) -> str | None:
    """Return `SALT` for any salt or pepper, `SPICE` for another spice, and None for all else."""
    if food.key.endswith(("salz", "pfeffer")):
        return SALT
    return SPICE if food.category == "spices" else None


def resolve(food: Match, clues: list[tuple[str, str]], index: Index, *, is_fresh: bool) -> Match:
    """Return the product that the first listed clue makes of a food. Each clue comes with its evidence."""
    for clue, evidence in clues:
        word, key = _HINTS.get((skeleton(food.key), clue), ("", ""))
        entry = index.get(key) if key and same_noun(word, food.key) else None
        if entry and entry.product and food.steps[-1].rule != "override":
            is_denied = is_fresh and entry.product.category == "spices"
            return food if is_denied else food.to(entry, "unit", evidence) or food
    return food
