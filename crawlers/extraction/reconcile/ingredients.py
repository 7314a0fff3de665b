"""Completes the markup's ingredients from the list that the page shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import GroupedLine
from rezeptwerk.crawlers.extraction.fields.ingredients import AMOUNT, is_heading
from rezeptwerk.crawlers.extraction.fields.text import squashed, words
from rezeptwerk.crawlers.extraction.shown.layout import Line, lines_from
from rezeptwerk.crawlers.extraction.shown.shown_ingredients import (
    count_amounts,
    group_of,
    is_row_like,
    is_title,
    lists_in,
    rest_of_list,
    rows_among,
    with_amounts,
)
from rezeptwerk.crawlers.extraction.shown.shown_steps import MAX_LINES, STEPS_HEADING

_MAX_EXTRA_WORDS = 6
_MAX_COMMAS = 6
_SHOP = re.compile(r"€|\b(?:CHF|EUR)\b|\bArt(?:\.|ikel)\W*N|kaufen\b|warenkorb|zum produkt", re.I)


def as_shown(ingredients: Sequence[GroupedLine], document: Document) -> Sequence[GroupedLine]:
    """Apply the page's order and groups, its amounts if the markup has none, and its rows if it has more.

    The markup stands unless the page's list has a row for each of its lines.
    """
    if not 0 < len(ingredients) < MAX_LINES:
        return ingredients
    headings = set(document.headings)
    for lines in chain(lists_in(document.flat), _unheaded_lists(ingredients, document)):
        whole = _rejoined(ingredients, lines)
        # A line that is a heading on the page may yet be a food: the recipe `Polenta` needs `Polenta`.
        foods = [row for row in whole if row.line not in headings or AMOUNT.match(row.line)]
        if pairs := _paired(whole, lines) or _paired(foods, lines):
            if len(plain := _without_product_cards(list(pairs), lines)) < len(lines) and (
                again := _paired(whole, plain) or _paired(foods, plain)
            ):
                pairs, lines = again, plain
            return _longer_list(list(pairs), lines) or _merged(list(pairs.values()))
    return ingredients


def _unheaded_lists(ingredients: Sequence[GroupedLine], document: Document) -> Iterator[list[Line]]:
    """Yield lists that no heading announces, but that start with the first stated line."""
    first = squashed(ingredients[0].line)
    for lines in map(with_amounts, lines_from(document.flat, ingredients[0].line)):
        if (line := next(lines, None)) and not line.heading and squashed(line.text).startswith(first):
            yield [line, *islice(lines, MAX_LINES)]


def _rejoined(ingredients: Sequence[GroupedLine], lines: list[Line]) -> list[GroupedLine]:
    """Join the stated lines that are one row on the page, and were split at its commas."""
    rows = {squashed(line.text): line.text for line in lines if "," in line.text}
    keys = [squashed(row.line) for row in ingredients]
    whole, start = [], 0
    while start < len(keys):
        ends = range(min(len(keys), start + _MAX_COMMAS + 1), start + 1, -1)
        end = next((end for end in ends if "".join(keys[start:end]) in rows), None)
        whole.append(
            ingredients[start]._replace(line=rows["".join(keys[start:end])]) if end else ingredients[start]
        )
        start = end or start + 1
    return whole


def _merged(pairs: list[tuple[GroupedLine, GroupedLine]]) -> list[GroupedLine]:
    lossy = 2 * count_amounts(stated for stated, _ in pairs) < count_amounts(shown for _, shown in pairs)
    return [
        GroupedLine((shown if lossy else stated).line, stated.group or shown.group) for stated, shown in pairs
    ]


def _without_product_cards(places: list[int], lines: list[Line]) -> list[Line]:
    """Reduce each row that also advertises a shop's product to its first line.

    The stated lines, at these places, show how deeply the rows are nested.
    """
    row = lines[places[0]]
    gaps = (min(line.shared_depth for line in lines[one + 1 : other + 1]) for one, other in pairwise(places))
    list_depth = max(gaps, default=row.depth - 1)
    rows: list[list[Line]] = []
    for line in lines:
        is_in_item = row.item and line.shared_depth == list_depth and not line.item
        if not rows or (line.shared_depth <= list_depth and not is_in_item):
            rows.append([])
        rows[-1].append(line)
    kept = []
    for first, *rest in rows:
        is_row = is_row_like(first, row)
        if is_row and not row.item and first.shared_depth == list_depth:
            # However deeply its text is nested, the row directly follows the one before.
            first = first._replace(shared_depth=first.depth - 1)
        kept += [first] if is_row and any(_SHOP.search(line.text) for line in rest) else [first, *rest]
    return kept


def _longer_list(places: list[int], lines: list[Line]) -> list[GroupedLine]:
    """Return all rows of the list that holds the stated lines, if the markup left some out."""
    first, last = places[0], places[-1]

    def is_left_out(line: Line) -> bool:
        # Outside a real list, a line without an amount may as well be a note on the row above.
        return is_row_like(line, lines[last]) and (line.item or bool(AMOUNT.match(line.text)))

    # Rows outside a real list each have a box of their own.
    list_depth = lines[first].depth - (not lines[first].item)
    while first and is_left_out(lines[first - 1]) and lines[first].shared_depth >= list_depth:
        first -= 1
    inner = [
        line
        for place, line in enumerate(lines[: last + 1])
        if place in places or is_title(line) or (place >= first and is_left_out(line))
    ]
    rest = rest_of_list(lines[last], lines[last + 1 :])
    rows = rows_among([*inner, *rest] if any(map(is_left_out, rest)) else inner)
    # A page may show its list once more, for small screens or for another number of portions.
    foods = [words(row.line)[-1:] for row in rows]
    rows = rows[: next((at for at in range(len(places), len(rows)) if foods[at : at + 2] == foods[:2]), None)]
    return rows if len(rows) > len(places) else []


def _paired(
    ingredients: Sequence[GroupedLine], lines: list[Line]
) -> dict[int, tuple[GroupedLine, GroupedLine]]:
    """Match each stated line to its row on the page, keyed by the row's position.

    The result is empty unless all lines match.
    """
    waiting = {index: (row.line, _significant_words(row.line)) for index, row in enumerate(ingredients)}
    pairs: dict[int, tuple[GroupedLine, GroupedLine]] = {}
    order = []
    group, skipped = None, False
    for place, line in enumerate(lines):
        if not waiting or (pairs and STEPS_HEADING.fullmatch(line.text)):
            break
        match = None if line.heading or is_heading(line.text) else _best_match(waiting, line.text)
        if match is not None:
            del waiting[match]
            order.append(match)
            pairs[place] = (ingredients[match], GroupedLine(line.text, group))
        elif is_title(line):
            group = group_of(line)
        elif not (line.item and AMOUNT.match(line.text)):
            skipped = skipped or bool(pairs)
    # Rows that lie scattered and in another order are a coincidence, not the list.
    return {} if waiting or (skipped and order != sorted(order)) else pairs


def _significant_words(line: str) -> set[str]:
    """Return a line's words without units such as `g`, which change when a page scales its amounts."""
    return {word for word in words(line) if len(word) > 2} or set(words(line))


def _best_match(waiting: dict[int, tuple[str, set[str]]], text: str) -> int | None:
    """Find the longest stated line whose words are all in the row.

    In a tie, prefer the one with the row's amount.
    """
    shown = words(text)
    forms = {word[:end] for word in shown for end in (None, -1, -2)}
    scores = {
        index: (len(stated), re.findall(r"\d+", line)[:1] == re.findall(r"\d+", text)[:1])
        for index, (line, stated) in waiting.items()
        if stated and forms.issuperset(stated) and len(shown) <= len(words(line)) + _MAX_EXTRA_WORDS
    }
    return max(scores, key=scores.__getitem__, default=None)
