"""Converts the values of a query to CSV cells and to JSON."""

import json
import math
import re
from decimal import Decimal
from typing import Any

# An apostrophe goes between the two groups of each pattern. DuckDB reads them too.
FORMULA_PLACES = (
    # A spreadsheet may end a cell early, as a German Excel does at a semicolon or a line break. There, a sign
    # counts only before a call, so that a list of steps stays as it is.
    r'([;\t\r\n])([ "]*(?:[=@]|[+-][^;\t\r\n]*(?:[A-Za-z0-9]\(|\|)))',
    r"(^)([\t\r]|[ \n\v\f\xa0]*[=+@-])",
)


def plain(value: Any) -> Any:
    """Convert a value from a query to the types that JSON has."""
    match value:
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case None | str() | int():
            return value
    return str(value)


def to_json(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False)


def csv_cell(value: Any) -> Any:
    """Convert a value to a CSV cell. Lists become JSON, and what looks like a formula gets an apostrophe."""
    if isinstance(value, dict | list | tuple):
        value = to_json(value)
    if isinstance(value, str):
        for place in FORMULA_PLACES:
            value = re.sub(place, r"\1'\2", value)
    return value
