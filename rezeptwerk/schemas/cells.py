"""Values as CSV cells and JSON."""

import json
import math
from decimal import Decimal
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@")


def plain(value: Any) -> Any:
    """A value from a query, in the types that JSON has."""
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
    """Lists become JSON. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(value, dict | list | tuple):
        return to_json(value)
    if isinstance(value, str) and (
        value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r"))
    ):
        return f"'{value}"
    return value
