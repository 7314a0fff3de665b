"""Checks that what was read from a row or a page is a recipe."""

import re
from collections.abc import Sequence

from rezeptwerk.crawlers.extraction.fields.ingredients import ONLY_AMOUNT
from rezeptwerk.importing.fields.ingredient_text import UNIT
from rezeptwerk.importing.rows import BadRow, Entry, UnreadableError

FORMULA_ERROR = re.compile(
    r"#(?:N/A|NV)\b|#(?:DIV/0|REF|BEZUG|VALUE|WERT|NUM|ZAHL|NULL|SPILL|ERROR)!|#NAME\?|Err:5\d\d"
)
_LETTER = re.compile(r"[^\W\d_¼½¾⅓⅔⅛]")
_SENTENCE = re.compile(r"[A-ZÄÖÜ]\S*(?: \S+){3,} [a-zäöüß]{4,}[.!]")
_ID = r"\S*\d|[0-9a-f-]{12,}|(?:https?:/)?/\S+"
_NO_FOOD = re.compile(rf"(?=\d)(?i:{ONLY_AMOUNT.pattern})|[kmcd]?[gl]|[ET]L|{_ID}|{_SENTENCE.pattern}")
_AMOUNT = re.compile(rf"[\d¼½¾][\d,./ ]*+(?i:{UNIT.pattern})")
_WEIGHED_FOOD = re.compile(rf"[\d¼½¾] ?(?i:{UNIT.pattern}) [A-ZÄÖÜ]")
_ASIDE = re.compile(r"\([^()]*\)|\b(?:oder|or|und|and)\b.*")
_TIME = re.compile(r"(?i)(?:ca\. ?)?(?:\d[\d,–-]* ?(?:min|std|stunde|h)\w*\.? ?)+")
_MAX_AMOUNT_CHARS, _MAX_TIME_CHARS = 9, 30
_PRINTED_OBJECT = re.compile(r"\[object Object\]|^\{['\"]\w+['\"]: ", re.MULTILINE)


def check_recipe(entry: Entry) -> Entry:
    """Leave out the lines without a letter, and raise an UnreadableError if this is no recipe.

    Half a recipe lands, so that the build counts it and its checks notice a source that has gone bad.
    """
    facts, lines, steps = entry.facts, entry.facts["ingredients"], entry.facts.get("instructions", "")
    if not facts["title"] or (not steps and _SENTENCE.fullmatch(facts["title"])):
        raise UnreadableError("the recipe has no title" + ", but a step in its place" * bool(facts["title"]))
    text = "\n".join((facts["title"], *lines, steps))
    if ("#" in text or "Err:" in text) and (error := FORMULA_ERROR.search(text)):
        raise UnreadableError(f"the recipe holds the formula error {error[0]}")
    if ("{" in text or "[o" in text) and _PRINTED_OBJECT.search(text):
        raise UnreadableError("the recipe holds an object that a program printed as text")
    _check_lines(lines)
    if len(steps) < _MAX_TIME_CHARS and _TIME.fullmatch(steps):
        raise UnreadableError(f"the instructions are the time {steps!r}", mapping={"instructions": "COLUMN"})
    letterless = [line for line in lines if not line[-1].isalpha() and not _LETTER.search(line)]
    if any(map(str.isalnum, "".join(letterless))):
        entry.warnings.append("an ingredient is only a number, and was left out")
    for name in ("ingredient_groups", "ingredients") if letterless else ():
        facts[name] = tuple(item for place, item in enumerate(facts[name]) if lines[place] not in letterless)
    if not facts["ingredients"]:
        if not steps:
            raise UnreadableError("the recipe has no ingredients and no instructions")
        entry.warnings.append("the recipe has no ingredients. It lands, and a build rejects it")
    return entry


def _check_lines(lines: Sequence[str]) -> None:
    """Refuse ingredients that were not split into a line for each food."""
    odd = [*filter(_NO_FOOD.fullmatch, lines)] if any(map(_NO_FOOD.fullmatch, lines[:2])) else []
    if odd and 2 * len(odd) >= len(lines):
        raise UnreadableError(f"the ingredients are only numbers, ids, amounts or steps, as {odd[0][:40]!r}")
    amounts = [line for line in lines if len(line) < _MAX_AMOUNT_CHARS and _AMOUNT.fullmatch(line)]
    if len(amounts) > max(1, len(lines) // 5):
        raise UnreadableError(f"amounts stand apart from their foods, as {amounts[0]!r}")
    if len(lines) == 1 and len(_WEIGHED_FOOD.findall(_ASIDE.sub("", lines[0]))) > 1:
        raise UnreadableError("the ingredients are one line. Put a line break or a bar between them")


def checked(entry: Entry) -> Entry | BadRow:
    try:
        return check_recipe(entry)
    except UnreadableError as error:
        return BadRow(entry.line, str(error), entry.facts)
