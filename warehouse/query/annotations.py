"""Counts a version's recipes by diet, allergen, flag and edit, for the report and the data card."""

from typing import Any

from rezeptwerk.warehouse.storage.database import Database, records

# Each gives a row for every recipe and value. A version without the column or table has none.
_VALUES = {
    "diets": "SELECT coalesce(diet, 'unknown') FROM recipes WHERE EXISTS (FROM foods)",
    "allergens": "SELECT unnest(allergens) FROM recipes",
    "flags": "SELECT unnest(flags) FROM recipes",
    "edits": "SELECT rule FROM edits GROUP BY recipe_id, rule",
}


def count_annotations(database: Database) -> dict[str, list[dict[str, Any]]]:
    """Count each kind of value on the views of a version, the most frequent first."""
    counted = "SELECT name, count(*) AS uses FROM ({}) found (name) GROUP BY name ORDER BY uses DESC, name"
    return {name: records(database, counted.format(values)) for name, values in _VALUES.items()}
