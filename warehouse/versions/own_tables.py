"""Describes the tables that the setting `rules.tables` has added to a version."""

import re

import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.settings.data import TableRule
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COUNT, FLAG, NUMBER, TEXT
from rezeptwerk.warehouse.versions.store import Version

# Names go into SQL, YAML and Markdown as they are.
COLUMN_NAME = re.compile(r"[a-z][a-z0-9_]*", re.IGNORECASE | re.ASCII)


def own_tables(version: Version) -> list[Table]:
    tables = []
    for name, rule in sorted(version.settings.rules.tables.items()):
        path = version.path / f"{name}.parquet"
        try:
            tables.append(declare_table(name, rule, pq.read_schema(path)))
        except (OSError, ValueError) as error:
            raise RezeptwerkError(f"{path} cannot be read ({error}). Run `rezeptwerk verify`.") from error
    return tables


def declare_table(name: str, rule: TableRule, schema: pa.Schema) -> Table:
    """Declare a query's result as a table, in types that every export can hold, or raise a ValueError."""
    columns = []
    for field in schema:
        if not COLUMN_NAME.fullmatch(field.name):
            raise ValueError(
                f"the column {field.name!r} needs a name of letters, digits and _; give it one with AS"
            )
        is_list = pa.types.is_list(field.type)
        stored = _stored_type(field.type.value_type if is_list else field.type)
        if stored is None or (field.name == "recipe_id" and field.type != TEXT):
            raise ValueError(
                f"the column {field.name} cannot have the type {field.type}; cast it, as with ::TEXT"
            )
        columns.append(Column(field.name, pa.list_(stored) if is_list else stored, "", nullable=True))
    return Table(name, rule.description or "A table of the builder's own.", tuple(columns), key=())


def _stored_type(given: pa.DataType) -> pa.DataType | None:
    # DuckDB gives a sum of integers as a decimal without places.
    if pa.types.is_integer(given) or (pa.types.is_decimal(given) and given.scale == 0):
        return COUNT
    if pa.types.is_floating(given) or pa.types.is_decimal(given):
        return NUMBER
    return given if given in (TEXT, FLAG, pa.date32()) else None
