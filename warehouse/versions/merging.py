"""Merges a change set into an earlier version's tables. Both are sorted by recipe, so nothing is joined."""

from collections.abc import Iterator
from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import file_sha256, is_intact
from rezeptwerk.schemas.table import ROWS_PER_GROUP, Table
from rezeptwerk.schemas.tables import EDITS, INGREDIENT_LINES, RECIPES
from rezeptwerk.warehouse.versions.sorted_rows import among, merge_sorted
from rezeptwerk.warehouse.versions.store import Version

MERGED_TABLES = (RECIPES, INGREDIENT_LINES, EDITS)
# With a week's new rows, a chunk still fits into one row group.
EARLIER_ROWS_PER_CHUNK = ROWS_PER_GROUP * 9 // 10


class AuditError(RezeptwerkError):
    """A recipe outside the change set has other rows than in the earlier version."""


def can_merge_into(version: Version) -> bool:
    """Damage in its tables would else pass into the next version, under new checksums."""
    if version.is_withdrawn or not version.manifest_file.exists() or not is_intact(version.manifest_file):
        return False
    return all(
        (path := version.table_file(table)).is_file()
        and file_sha256(path) == version.manifest["checksums"].get(path.name)
        and pq.read_schema(path).names == table.schema.names
        for table in MERGED_TABLES
    )


@dataclass(frozen=True)
class ChangeSet:
    earlier: Version
    recipe_ids: pa.Array
    """Sorted. Their earlier rows are dropped."""
    audited: pa.Array
    """Those of them whose rows must stay as they were."""

    @classmethod
    def of(cls, earlier: Version, rows: duckdb.DuckDBPyRelation) -> "ChangeSet":
        changes = rows.to_arrow_table()
        ids = changes["recipe_id"].combine_chunks()
        return cls(earlier, ids, ids.filter(pc.equal(changes["kind"].combine_chunks(), "audited")))

    def merge(self, table: Table, joined: Iterator[pa.Table]) -> Iterator[pa.Table]:
        """The whole table, given the rows that the change set's recipes have now."""
        file = pq.ParquetFile(self.earlier.table_file(table), pre_buffer=False)
        batches = file.iter_batches(EARLIER_ROWS_PER_CHUNK, use_threads=False)
        before, after = [table.schema.empty_table()], [table.schema.empty_table()]
        earlier = self._audit((table.conform(pa.Table.from_batches([batch])) for batch in batches), before)
        staying = (rows.filter(pc.invert(among(rows["recipe_id"], self.recipe_ids))) for rows in earlier)
        yield from merge_sorted(staying, self._audit(map(table.conform, joined), after))
        if not pa.concat_tables(before).equals(pa.concat_tables(after)):
            raise AuditError(f"Unchanged recipes have other {table.name} than in version {self.earlier.id}.")

    def _audit(self, chunks: Iterator[pa.Table], found: list[pa.Table]) -> Iterator[pa.Table]:
        """Passes the chunks on, and notes their rows of the audited recipes."""
        for rows in chunks:
            found.append(rows.filter(among(rows["recipe_id"], self.audited)))
            yield rows
