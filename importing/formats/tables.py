"""What CSV, workbooks and Parquet share: all rows have the same columns, and a recipe may take several."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rezeptwerk.crawlers.extraction.fields.keys import PART_NAMES, plain_name
from rezeptwerk.importing.fields.cells import has_value, stated, unpack
from rezeptwerk.importing.fields.columns import Columns, Layout
from rezeptwerk.importing.fields.names import DESCRIPTIONS, ONE_INGREDIENT
from rezeptwerk.importing.formats.rows import BadRow, Row

MAX_ROWS_ABOVE_HEADER = 50
_PARTS = {"amount": "amount", "unit": "unit", "ingredients": "name", "note": "note"}
_LIST_COLUMNS = ("zutat", "zutaten", "ingredient", "ingredients", *PART_NAMES["amount"], *PART_NAMES["unit"])
_UNNAMED = "unnamed column"


def column_names(cells: list[str]) -> tuple[str, ...]:
    """A name that repeats is numbered, so `Zutat;Zutat` is read like `Zutat 1;Zutat 2`."""
    names = [cell.strip() or f"{_UNNAMED} {place}" for place, cell in enumerate(cells, 1)]
    if len(set(names)) == len(names):
        return tuple(names)
    totals, seen = Counter(names), Counter[str]()
    for place, name in enumerate(names):
        seen[name] += 1
        if totals[name] > 1 and (seen[name] > 1 or name.lower() in _LIST_COLUMNS):
            names[place] = f"{name} {seen[name]}"
    return tuple(names)


def header_rank(names: tuple[str, ...], line: int, columns: Columns) -> tuple[int, ...]:
    """The header is the first row with the most known names, else the first that is mostly filled."""
    layout = columns.layout(names)
    known = len(layout.single) + len(layout.numbered)
    is_full = 2 * sum(name.startswith(_UNNAMED) for name in names) < len(names)
    return layout.is_recipe, known if known > 1 else 0, is_full, -line


def recipe_rows(
    rows: Iterable[Row | BadRow], names: tuple[str, ...], columns: Columns, *, is_spread: bool = False
) -> Iterator[Row | BadRow]:
    """`is_spread` says that there is a row for each ingredient, even if the names do not show it."""
    layout = columns.layout(names)
    description = next((name for name in names if plain_name(name) in DESCRIPTIONS), None)
    if description and "instructions" not in layout and description not in layout.single.values():
        layout = columns.layout((*names, "instructions"))
        rows = (_with_steps(row, description) for row in rows)
    food = layout.single.get("ingredients")
    if food and (is_spread or "amount" in layout or plain_name(food) in ONE_INGREDIENT):
        rows = _gather(rows, layout)
    return iter(rows)


def _with_steps(row: Row | BadRow, column: str) -> Row | BadRow:
    if isinstance(row, BadRow):
        return row
    return replace(
        row, values={"instructions" if name == column else name: cell for name, cell in row.values.items()}
    )


def _gather(rows: Iterable[Row | BadRow], layout: Layout) -> Iterator[Row | BadRow]:
    group: list[Row] = []
    for row in rows:
        if isinstance(row, BadRow):
            yield row
        elif not group or _continues(row, group[0], layout):
            group.append(row)
        else:
            yield _merge(group, layout)
            group = [row]
    if group:
        yield _merge(group, layout)


def _continues(row: Row, first: Row, layout: Layout) -> bool:
    """The rows of a recipe's further ingredients repeat its id and title, or leave them empty."""
    identity = (layout.single[field] for field in ("id", "url", "title") if field in layout.single)
    is_same = all(stated(row.values[name]) in ("", stated(first.values[name])) for name in identity)
    return is_same and _has_one_food(first, layout) and _has_one_food(row, layout)


def _has_one_food(row: Row, layout: Layout) -> bool:
    cell = unpack(row.values[layout.single["ingredients"]])
    return cell is None or (isinstance(cell, str) and "\n" not in cell.strip())


def _merge(group: list[Row], layout: Layout) -> Row:
    parts = {part: layout.single[field] for field, part in _PARTS.items() if field in layout.single}
    # Beside a cell that lists all `Zutaten`, a `Menge` is the yield.
    is_one_of_many = len(parts) > 1 and plain_name(parts["name"]) in ONE_INGREDIENT
    if len(group) == 1 and not (is_one_of_many and _has_one_food(group[0], layout)):
        return group[0]
    values = {
        name: next(filter(has_value, (row.values[name] for row in group)), first)
        for name, first in group[0].values.items()
    } | dict.fromkeys(parts.values())
    values[parts["name"]] = [{part: row.values[name] for part, name in parts.items()} for row in group]
    for field in ("instructions", "images"):
        if name := layout.single.get(field):
            cells = [row.values[name] for row in group]
            values[name] = [cell for place, cell in enumerate(cells) if cell not in cells[:place]]
    return Row(group[0].line, values)
