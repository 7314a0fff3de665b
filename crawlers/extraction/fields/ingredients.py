"""Reads ingredient lines and their groups, from whatever `recipeIngredient` holds."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import GroupedLine, ShapeReader
from rezeptwerk.crawlers.extraction.fields.text import MARKED_HEADING, one_line, plain, tidy
from rezeptwerk.crawlers.extraction.markup.graph import Graph
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe

AMOUNT = re.compile(r"(?:ca\. ?)?[\d¼½¾⅓⅔⅛]")
ONLY_AMOUNT = re.compile(
    r"(?:[\d¼½¾⅓⅔⅛][\d¼½¾⅓⅔⅛ .,/–-]{0,15}|etwas|einige|n\. ?B\.)"
    r"(?: ?(?:k?g|gr|[mcd]?l|liter|[et]l|msp|prisen?|pck|päckchen|bund|st(?:k|ück)?|becher|dosen?)\.?)?",
    re.I,
)
# `Puderzucker oder:` is a food that leads to its alternative.
_HEADING = re.compile(
    r"(?!.*[\d¼½¾⅓⅔⅛]|.+ (?i:oder|und|alternativ) ?:$)"
    r"(?:[^:]{2,60}:|Für (?:den|die|das)(?: [a-zäöüß]+)? [^ ,:]{2,40}|([-=*#]{2,}) ?.{2,60}?\1)"
)
_SEPARATOR = re.compile(r"(?:[;|]|,(?!\d)|(?<!\d),)(?![^()]{0,200}\))")
_STARTS_ITEM = re.compile(r"[^a-zäöüß]|etwas |einige |evtl|ca\. ?\d|\w+e[mnrs]? [A-ZÄÖÜ]")
_WHOLE_PART = re.compile(r"(?:ca\. ?)?(?:[\d,]+ ?[-–] ?)?\d+")
_NOTE = re.compile(r"[a-zäöüß ]+|in [\w ]+")
_BULLET = re.compile(r"^(?:[•·▪●]|[-–*](?= )) ?")
_ZERO_DECIMALS = re.compile(r"^(\d+)(?:[.,]00?|([.,][1-9])0)(?= )")
_NO_AMOUNT = re.compile(r"^(?:(?:0|null|undefined|NaN) )+(?!%)")


def with_ingredients(recipe: ExtractedRecipe, ingredients: Iterable[GroupedLine]) -> ExtractedRecipe:
    rows = list(ingredients)
    groups = tuple(row.group for row in rows)
    return replace(
        recipe, ingredients=tuple(row.line for row in rows), ingredient_groups=groups if any(groups) else ()
    )


def is_heading(line: str) -> bool:
    return bool(_HEADING.fullmatch(line) or MARKED_HEADING.fullmatch(line))


def group_name(heading: str) -> str | None:
    return heading.strip(" :-=*#[]") or None


def under_headings(
    rows: Iterable[GroupedLine], heads: Callable[[str], object] = is_heading
) -> Iterator[GroupedLine]:
    """Drop the lines that are headings, and make each the group of the lines below it."""
    heading = None
    for row in rows:
        if heads(row.line):
            heading = group_name(row.line)
        else:
            yield row if row.group or row.group == heading else GroupedLine(row.line, heading)


def read_ingredients(graph: Graph, value: object) -> list[GroupedLine]:
    """Return the lines in order, without headings."""
    value = graph.resolved(value)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        value = value[0]
    shaped = [GroupedLine(line) for line in _lines(value)] if isinstance(value, str) else _SHAPES.read(value)
    rows = [GroupedLine(tidy(line), group and group_name(group)) for line, group in shaped if line]
    if len(rows) == 1 and sum(bool(AMOUNT.match(part)) for part in _comma_parts(rows[0].line)) > 1:
        rows = [GroupedLine(part, rows[0].group) for part in _comma_parts(rows[0].line)]
    grouped = under_headings(_rejoined(rows))
    return [GroupedLine(line, row.group) for row in grouped if (line := _plain_amount(row.line))]


def _rejoined(rows: list[GroupedLine]) -> list[GroupedLine]:
    """Undo a split at every comma, where it has torn a number or a bracket: `1` and `5 TL Senf`."""
    joints = [_joint(first.line, second.line) for first, second in pairwise(rows)]
    if not any(joints):
        return rows
    joined = rows[:1]
    for row, joint in zip(rows[1:], joints, strict=True):
        last = joined[-1]
        if joint := joint or _joint(last.line, row.line) or (", " if _NOTE.fullmatch(row.line) else ""):
            joined[-1] = last._replace(line=last.line + joint + row.line)
        else:
            joined.append(row)
    return joined


def _joint(first: str, second: str) -> str:
    is_open = first.count("(") > first.count(")")
    if first[-1:].isdigit() and second[:1].isdigit() and (is_open or _WHOLE_PART.fullmatch(first)):
        return ","
    return ", " if is_open and second.count(")") > second.count("(") else ""


def _text(value: object) -> str:
    if isinstance(value, list):
        return next(filter(None, map(_text, value)), "")
    return one_line(str(value)) if isinstance(value, str | int | float) else ""


def _lines(text: str) -> list[str]:
    return list(_unwrapped(filter(None, map(tidy, plain(text).split("\n")))))


def _entry_lines(text: str) -> list[str]:
    """Return the lines of one list entry. It counts as one food, unless it plainly holds more."""
    lines = _lines(text)
    return [" ".join(lines)] if lines and not _is_list(lines) else lines


def _list_lines(text: str) -> list[str]:
    lines = _lines(text)
    return _comma_parts(lines[0]) if len(lines) == 1 else lines


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Join what a template's line breaks tore apart: an amount and its food, a food and its note."""
    held = ""
    for line in lines:
        if held and not (ONLY_AMOUNT.fullmatch(held) or line.startswith((",", "("))):
            yield held
            held = ""
        held += line if not held or line.startswith(",") else f" {line}"
    if held:
        yield held


def _is_list(lines: list[str]) -> bool:
    return is_heading(lines[0]) or any(AMOUNT.match(line) for line in lines[1:])


def _comma_parts(line: str) -> list[str]:
    """Split at commas, but not in a number or brackets, nor before a note such as `gehackt`."""
    parts: list[list[str]] = []
    for part in filter(None, map(str.strip, _SEPARATOR.split(line))):
        if not parts or _STARTS_ITEM.match(part):
            parts.append([])
        parts[-1].append(part)
    return [", ".join(pieces) for pieces in parts]


def _plain_amount(line: str) -> str:
    """Drop a bullet, needless decimals as in `600,00 g`, and a `0` that stands for no amount."""
    return _NO_AMOUNT.sub("", _ZERO_DECIMALS.sub(r"\1\2", _BULLET.sub("", line)))


_SHAPES = ShapeReader(
    text=_text,
    entry_lines=_entry_lines,
    list_lines=_list_lines,
    names_foods=lambda text: not ONLY_AMOUNT.fullmatch(one_line(text)),
    amount=ONLY_AMOUNT,
    nameless=lambda _, amount: amount,
)
