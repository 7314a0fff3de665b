"""Checks that what was read from a row or a page is a recipe."""

import re

from rezeptwerk.crawlers.extraction.fields.ingredients import ONLY_AMOUNT
from rezeptwerk.importing.fields.cells import FORMULA_ERROR
from rezeptwerk.importing.rows import Entry, UnreadableError

_NO_FOOD = re.compile(rf"(?=.*\d)(?:{ONLY_AMOUNT.pattern})|\S*\d|[0-9a-f-]{{12,}}|(?:https?:/)?/\S+", re.I)
_PRINTED_OBJECT = re.compile(r"\[object Object\]|^\{['\"]\w+['\"]: ", re.MULTILINE)


def check_recipe(entry: Entry) -> Entry:
    """Leave out the lines that name no food, and raise an UnreadableError if this is no recipe.

    Half a recipe lands, so that the build counts it and its checks notice a source that has gone bad.
    """
    facts = entry.facts
    if not facts["title"]:
        raise UnreadableError("the recipe has no title")
    lines, steps = facts["ingredients"], facts.get("instructions", "")
    text = "\n".join((facts["title"], *lines, steps))
    if ("#" in text or "Err:" in text) and (error := FORMULA_ERROR.search(text)):
        raise UnreadableError(f"the recipe holds the formula error {error[0]}")
    if ("{" in text or "[o" in text) and _PRINTED_OBJECT.search(text):
        raise UnreadableError("the recipe holds an object that a program printed as text")
    _check_lines(entry)
    if not facts["ingredients"]:
        if not steps:
            raise UnreadableError("the recipe has no ingredients and no instructions")
        entry.warnings.append("the recipe has no ingredients. It lands, and a build rejects it")
    return entry


def _check_lines(entry: Entry) -> None:
    lines = entry.facts["ingredients"]
    # Nearly every line ends in a letter. Among foods, one such as `E330` is a food too.
    foodless = [line for line in lines if not line[-1].isalpha() and not any(map(str.isalpha, line))]
    numbers = [line for line in foodless if any(map(str.isalnum, line))]
    if lines and (
        2 * len(numbers) >= len(lines) or (lines[0] not in foodless and all(map(_NO_FOOD.fullmatch, lines)))
    ):
        raise UnreadableError(
            f"the ingredients are only numbers, ids or amounts, such as {(numbers or lines)[0][:40]!r}"
        )
    if numbers:
        entry.warnings.append("an ingredient is only a number, and was left out")
    for name in ("ingredient_groups", "ingredients") if foodless else ():
        pairs = zip(entry.facts[name], lines, strict=False)
        entry.facts[name] = tuple(item for item, line in pairs if line not in foodless)
