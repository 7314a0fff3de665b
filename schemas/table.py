"""How a table is declared, and the check that every write passes."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rezeptwerk.common.errors import InputError, RezeptwerkError

FORMAT_KEY = b"rezeptwerk.format"
ROWS_PER_GROUP = 20_000


class SchemaError(RezeptwerkError):
    """Rows do not fit their table."""


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    doc: str
    nullable: bool = False
    allowed: tuple[str, ...] = ()

    def conform(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        values = values.cast(self.type)
        if values.null_count and not self.nullable:
            raise ValueError("a value is missing")
        if self.allowed and (strays := set(pc.unique(values).to_pylist()) - {*self.allowed, None}):
            raise ValueError(f"{min(strays)!r} is none of {', '.join(self.allowed)}")
        return values


@dataclass(frozen=True)
class Table:
    name: str
    doc: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    """The columns that are unique together within a file. Only a user's own table has none."""
    partition_by: str | None = None
    """A stage stores one file for each value of this column, and later stages map over those files."""
    traced_by: str | None = None
    """The column that tells `forget` whether a cached file holds anything of a recipe: `recipe_id`, `part`,
    or the `sha256` of a photo or shard. Without one, `forget` deletes the file, unless a map step made it
    from a raw file that lacks the recipe."""
    format: int = 1
    """Raised when an older file needs more than nulls in the columns that it lacks."""

    @cached_property
    def schema(self) -> pa.Schema:
        fields = [pa.field(c.name, c.type, c.nullable, {"doc": c.doc}) for c in self.columns]
        return pa.schema(fields, {"rezeptwerk.table": self.name, FORMAT_KEY: str(self.format)})

    def without_docs(self) -> "Table":
        """Return the table without descriptions, so that rewording one changes no file's checksum."""
        return replace(self, columns=tuple(replace(column, doc="") for column in self.columns))

    def with_columns(self, names: Container[str]) -> "Table":
        """Return the table with only those of its columns that are named."""
        return replace(self, columns=tuple(column for column in self.columns if column.name in names))

    def read(self, path: Path) -> pa.Table:
        """Read a file. A column that the table has gained since it was written reads as null."""
        rows = pq.ParquetFile(path).read(self.schema.names)
        return pa.table(
            {
                column.name: rows[column.name]
                if column.name in rows.column_names
                else pa.nulls(len(rows), column.type)
                for column in self.columns
            }
        )

    def format_of(self, path: Path) -> int:
        """Return the format of a stored file, and refuse a newer one."""
        stored = int(pq.read_schema(path).metadata[FORMAT_KEY])
        if stored > self.format:
            raise InputError(
                f"{path} has format {stored}, and this Rezeptwerk reads up to format {self.format}. "
                "Upgrade Rezeptwerk."
            )
        return stored

    def from_rows(self, rows: Iterable[dict[str, Any]]) -> pa.Table:
        """Make an Arrow table of dictionaries, in which a date is ISO text."""
        given = pa.schema(f.with_type(pa.string()) if pa.types.is_date(f.type) else f for f in self.schema)
        return self.conform(pa.Table.from_pylist(list(rows), given))

    def conform(self, rows: pa.Table) -> pa.Table:
        """Cast the rows to this table's schema, or raise a SchemaError that names the column."""
        if odd := set(rows.column_names) ^ set(self.schema.names):
            raise SchemaError(f"Table {self.name}: missing or unknown columns {', '.join(sorted(odd))}.")
        arrays = []
        for column in self.columns:
            try:
                arrays.append(column.conform(rows[column.name]))
            except (ValueError, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
                raise SchemaError(f"Table {self.name}, column {column.name}: {error}.") from error
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def write(self, path: Path, chunks: Iterable[pa.Table]) -> int:
        """Check the rows, write them as Parquet and return how many there are."""
        count, is_ascending, last_key = 0, True, self.schema.empty_table().select(self.key)
        # The least and greatest text of a row group lets no query skip it, and is slow to find.
        ranged = [c.name for c in self.columns if c.name in self.key or pa.types.is_primitive(c.type)]
        with pq.ParquetWriter(path, self.schema, compression="zstd", write_statistics=ranged) as writer:
            for chunk in map(self.conform, chunks):
                writer.write_table(chunk, row_group_size=ROWS_PER_GROUP)
                count += chunk.num_rows
                keys = pa.concat_tables([last_key, chunk.select(self.key)])
                is_ascending, last_key = is_ascending and _ascends(keys), keys[-1:]
        # Ascending keys are unique, so a sorted table is checked without holding its keys.
        if not is_ascending:
            keys = pq.ParquetFile(path).read(columns=list(self.key))
            if keys.group_by(list(self.key)).aggregate([]).num_rows < count:
                raise SchemaError(f"Table {self.name}: two rows share their {', '.join(self.key)}.")
        return count


def _ascends(keys: pa.Table) -> bool:
    if keys.num_rows < 2 or not keys.num_columns:
        return True
    rises = False
    for column in reversed(keys.columns):
        before, after = column[:-1], column[1:]
        rises = pc.or_(pc.less(before, after), pc.and_(pc.equal(before, after), rises))
    return bool(pc.all(rises, skip_nulls=False).as_py())
