"""What tables share: a header among the first rows, and recipes that may take a row for each ingredient."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from rezeptwerk.crawlers.extraction.fields.keys import PART_NAMES, plain_name
from rezeptwerk.importing.fields.cells import has_value, stated, unpack
from rezeptwerk.importing.fields.ingredient_text import split_cell
from rezeptwerk.importing.fields.names import ONE_INGREDIENT
from rezeptwerk.importing.layouts import Columns, Layout, Options
from rezeptwerk.importing.rows import BadRow, Item, Row

MAX_ROWS_ABOVE_HEADER = 50
UNNAMED = "unnamed column"
_PARTS = {"amount": "amount", "unit": "unit", "ingredients": "name", "note": "note"}
_APART = "earlier rows have this title too. A recipe's rows must follow one another, and have one id"
_LIST_COLUMNS = ("zutat", "zutaten", "ingredient", "ingredients", *PART_NAMES["amount"], *PART_NAMES["unit"])


def column_names(cells: Sequence[str]) -> tuple[str, ...]:
    """Name the columns. A name that repeats is numbered, so `Zutat;Zutat` is read like `Zutat 1;Zutat 2`."""
    names = [cell.strip() or f"{UNNAMED} {place}" for place, cell in enumerate(cells, 1)]
    totals, seen = Counter(names), Counter[str]()
    for place, name in enumerate(names):
        seen[name] += 1
        if totals[name] > 1 and (seen[name] > 1 or name.lower() in _LIST_COLUMNS):
            names[place] = f"{name} {seen[name]}"
    return tuple(names)


def table_layout(names: Sequence[str], options: Options) -> Layout:
    return Layout(dict.fromkeys(names), options, is_table=True)


def header_rank(names: Sequence[str], line: int, options: Options) -> tuple[int, ...]:
    """Rank a row as the header: the first with the most known names wins, else the first that is full."""
    columns = table_layout(names, options).columns
    known = len(columns.single) + len(columns.numbered)
    is_full = 2 * sum(name.startswith(UNNAMED) for name in names) < len(names)
    return columns.is_recipe, known if known > 1 else 0, is_full, -line


def join_rows(rows: Iterator[Item], columns: Columns) -> Iterator[Item]:
    """Join the rows of each recipe that has a row for each ingredient."""
    food, titles = columns.single.get("ingredients", ""), set[str]()
    for group in _groups(rows, columns):
        if not isinstance(group, list):
            yield group
            continue
        row, is_rest = _merge(group, columns), False
        # Recipes with ids of their own may share a title, but then none has only one ingredient.
        if plain_name(food) in ONE_INGREDIENT and not (group[1:] and columns.of("id", "url")):
            title = _typed(row.values.get(columns.single["title"]))
            is_rest = title in titles and len(split_cell(stated(group[0].values.get(food)))) == 1
            titles.update(filter(None, [title]))
        yield BadRow(row.line, _APART, row.values) if is_rest else row


def _groups(rows: Iterator[Item], columns: Columns) -> Iterator[list[Row] | Item]:
    group: list[Row] = []
    for row in rows:
        if not isinstance(row, Row):
            yield row
        elif not group or row.continues or _continues(row, group, columns):
            group.append(row)
        else:
            yield group
            group = [row]
    if group:
        yield group


def _continues(row: Row, group: list[Row], columns: Columns) -> bool:
    """Tell whether a row has one more food, and repeats its recipe's id and title or leaves them empty."""
    first, cell, food = group[0].values.get, row.values.get, columns.single["ingredients"]
    is_same = all(_typed(cell(key)) in ("", _typed(first(key))) for key in columns.of("id", "url", "title"))
    if not (is_same and _is_one_line(first(food)) and _is_one_line(cell(food))):
        return False
    # Where the names do not tell, an untitled row with steps is a recipe that lacks its title.
    has_title, has_steps = (any(map(cell, columns.of(name))) for name in ("title", "instructions"))
    above, own = (split_cell(stated(each.values.get(food))) for each in (group[-1], row))
    is_further_food = len(above) == len(own) == 1 and above != own and (has_title or not has_steps)
    return is_further_food or "amount" in columns or plain_name(food) in ONE_INGREDIENT


def _typed(cell: object) -> str:
    """Give a cell without what people vary when they type it again."""
    return unicodedata.normalize("NFKC", stated(cell)).casefold().strip(" .")


def _is_one_line(cell: object) -> bool:
    return (cell := unpack(cell)) is None or (isinstance(cell, str) and "\n" not in cell.strip())


def _merge(group: list[Row], columns: Columns) -> Row:
    first, single = group[0], columns.single
    parts = {part: single[field] for field, part in _PARTS.items() if field in single}
    # Beside a cell that lists all `Zutaten`, a `Menge` is the yield.
    is_one_of_many = len(parts) > 1 and plain_name(parts["name"]) in ONE_INGREDIENT
    if len(group) == 1 and not (is_one_of_many and _is_one_line(first.values.get(parts["name"], []))):
        return first
    cells = {name: [row.values.get(name) for row in group] for name in first.values}
    values = {name: next(filter(has_value, each), each[0]) for name, each in cells.items()}
    for name in cells.keys() & {single.get("instructions"), single.get("images")}:
        values[name] = list({str(cell): cell for cell in cells[name]}.values())
    foods = [{part: row.values.get(name) for part, name in parts.items()} for row in group]
    return Row(first.line, values | dict.fromkeys(parts.values()) | {parts["name"]: foods})
