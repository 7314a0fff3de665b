"""Finds where a page shows its ingredients, and where they end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice, takewhile

from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import GroupedLine
from rezeptwerk.crawlers.extraction.fields.ingredients import AMOUNT, ONLY_AMOUNT, group_name, is_heading
from rezeptwerk.crawlers.extraction.fields.text import words
from rezeptwerk.crawlers.extraction.fields.values import parse_servings
from rezeptwerk.crawlers.extraction.shown.layout import BREAK, Line, lines_in
from rezeptwerk.crawlers.extraction.shown.shown_steps import MAX_LINES, STEPS_HEADING

_LIST_START = re.compile(
    rf"{BREAK}(?:[^\w{BREAK}]{{0,200}}+(?:Die )?"
    r"(?:Zutaten|ZUTATEN|Gesamtzutaten|Ingr[eé]dients|Das brauch|Du brauchst|Man nehme|Einkaufsliste)"
    rf"|[^\w{BREAK}]{{0,200}}+[^{BREAK}]{{1,80}}?[–—|:-] (?:[Dd]ie )?Zutaten\b)"
)
_BARE_HEADING = re.compile(
    r"(?:[^.]*\W)?(?:Zutaten(?:liste|\W?über\w+)?|Ingredients)(?: \(?für .{1,40})?\W*|[^.]{1,30}:", re.I
)
_NO_GROUP = re.compile(
    r"\d|portion|person|(?:^|[–—|:-] )(?:die )?"
    r"(?:(?:gesamt)?zutaten(?:liste|\W?über\w+| im überblick| gesamt)?"
    r"|menge.*|ingr[eé]dients)(?: für)?\W*$|brauch",
    re.I,
)
_OTHER_LIST = re.compile(
    r"nährwert|kalorien|pro portion|zubehör|utensil|küchen(?:gerät|helfer)|geräte|equipment|werkzeug|material"
    r"|tipp|hinweis|kommentar|bewertung|rezept|zeit\b",
    re.I,
)
_NO_FOOD = re.compile(
    r"^(?:werbung|anzeige)$|einkaufs(?:liste|zettel)|warenkorb|drucken|bestellen|umrechnen|\bzutaten\b|\bkcal\b"
    r"|(?:zeit|dauer|schwierigkeit\w*) ?:|^(?:ca\. )?\d+ (?:min|std|stunden?|minuten)\b|[?!]$",
    re.I,
)
_PORTIONS = re.compile(r"(?:Zutaten\W*)?(?:[Ff]ür .{0,12}\d Stück|.{0,16}\d (?:Portion|Person).{0,12})\W*")
_BULLET = re.compile(r"^(?:[•·▪●]|[-–*](?= |\d)) ?")
_OVERVIEW = re.compile(r"übersicht|überblick|gesamt|einkaufsliste", re.I)
# The last columns of a bread recipe's table: the temperature, and the baker's percentage.
_PERCENT_COLUMN = re.compile(r"(?: \d+ ?°C)? \(?\d[\d.,]* ?%\)?$")
_MAX_STARTS = 12
_MAX_WORDS = 16


@lru_cache(maxsize=1)
def lists_in(flat: str) -> list[list[Line]]:
    """Return the lines from each place where an ingredient list may start."""
    starts = islice(_LIST_START.finditer(flat), _MAX_STARTS)
    return [list(islice(with_amounts(lines_in(flat, start.start())), MAX_LINES)) for start in starts]


def rows_among(lines: Iterable[Line]) -> list[GroupedLine]:
    """Return the rows of an element that holds nothing but the list."""
    rows, group = [], None
    for line in with_amounts(lines):
        if is_title(line):
            group = group_of(line)
        else:
            rows.append(GroupedLine(_BULLET.sub("", line.text), group))
    # In a single row, such as `200 g Sahne 30 %`, the percentage belongs to the food.
    if sum(bool(_PERCENT_COLUMN.search(row.line)) for row in rows) > max(2, 2 * len(rows) / 3):
        return [row._replace(line=_PERCENT_COLUMN.sub("", row.line)) for row in rows]
    return rows


def rows_under_heading(flat: str) -> list[GroupedLine]:
    """Return the list below a heading such as `Zutaten`, if it has amounts."""
    for heading, *lines in filter(None, lists_in(flat)):
        if heading.heading or heading.bold or (not heading.item and _BARE_HEADING.fullmatch(heading.text)):
            rows = rows_among([heading._replace(heading=True), *_first_list(lines)])
            if rows and 3 * count_amounts(rows) >= len(rows):
                return _before_repeats(rows) if _OVERVIEW.search(heading.text) else rows
    return []


def rest_of_list(last: Line, lines: Sequence[Line]) -> list[Line]:
    """Return the lines that continue this row's list: its further rows, and groups of such rows."""
    rest: list[Line] = []
    shared, is_new_group = last.depth, False
    for line, following in zip(lines, [*lines[1:], Line("")], strict=False):
        shared = min(shared, line.shared_depth)
        if STEPS_HEADING.fullmatch(line.text):
            break
        if _heads_group(line, following, last):
            is_new_group = True
        elif shared >= last.depth and not is_title(line) and line.depth > last.depth and not is_new_group:
            continue
        elif not is_row_like(line, last) or not (is_new_group or shared >= last.depth - (not last.item)):
            if line.item and shared >= last.depth:
                continue
            break
        else:
            shared, is_new_group = line.depth, False
        rest.append(line)
    return rest


def is_row_like(line: Line, row: Line) -> bool:
    """Return whether the line is laid out like the row, and may name a food."""
    return (line.item, line.depth) == (row.item, row.depth) and _may_be_food(line)


def shown_servings(flat: str) -> float | None:
    top_lines = (line.text for lines in lists_in(flat) for line in lines[:3])
    return parse_servings(next(filter(_PORTIONS.fullmatch, top_lines), None))


def count_amounts(rows: Iterable[GroupedLine]) -> int:
    return sum(bool(AMOUNT.match(row.line)) for row in rows)


def with_amounts(lines: Iterable[Line]) -> Iterator[Line]:
    """Join an amount that has a box of its own to the food after it."""
    amount = None
    for line in lines:
        if amount and not (line.heading or line.item):
            line = amount._replace(text=f"{amount.text} {line.text}", heading=False, bold=False)
        amount = line if ONLY_AMOUNT.fullmatch(line.text) else None
        if not amount:
            yield line


def is_title(line: Line) -> bool:
    return line.heading or is_heading(line.text) or (line.bold and not AMOUNT.match(line.text))


def group_of(title: Line) -> str | None:
    return None if _NO_GROUP.search(title.text) or len(title.text) > 60 else group_name(title.text)


def _before_repeats(rows: list[GroupedLine]) -> list[GroupedLine]:
    """Cut off the lists of the single stages, which repeat the foods of the overview above them."""
    seen: set[str] = set()
    kept: list[GroupedLine] = []
    for _, members in groupby(rows, lambda row: row.group):
        group = list(members)
        foods = {word for row in group for word in words(row.line) if len(word) > 3}
        if 2 * len(foods & seen) >= len(foods) > 0:
            break
        seen |= foods
        kept += group
    return kept


def _first_list(lines: Sequence[Line]) -> list[Line]:
    """Return the first list, which starts at the first item or at the first run of lines with an amount."""
    lines = list(takewhile(lambda line: not STEPS_HEADING.fullmatch(line.text), lines))
    foods = [place for place, line in enumerate(lines) if _may_be_food(line)]
    start = next(
        (at for at in foods if lines[at].item or AMOUNT.match(_BULLET.sub("", lines[at].text))), None
    )
    if start is None:
        return []
    while start - 1 in foods and is_row_like(lines[start - 1], lines[start]) and not lines[start].item:
        start -= 1
    titles = [line for line in lines[:start][-1:] if is_title(line)]
    return [*titles, lines[start], *rest_of_list(lines[start], lines[start + 1 :])]


def _heads_group(title: Line, following: Line, row: Line) -> bool:
    if not is_title(title) or _OTHER_LIST.search(title.text) or not is_row_like(following, row):
        return False
    is_named = is_heading(title.text) or title.text.startswith(
        ("Außerdem", "Ausserdem", "Für ", "Zum ", "Zur ")
    )
    return is_named or bool(AMOUNT.match(following.text))


def _may_be_food(line: Line) -> bool:
    if is_title(line) or _NO_FOOD.search(line.text) or _PORTIONS.fullmatch(line.text):
        return False
    is_sentence = line.text.count(" ") >= _MAX_WORDS or re.search(r" .*[a-zäöüß]{5}\.$", line.text)
    return not is_sentence or (line.item and bool(AMOUNT.match(line.text)) and not line.numbered)
