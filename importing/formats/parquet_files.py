"""Parquet."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.importing.formats.base import FileFormat, ProbedFile
from rezeptwerk.importing.formats.rows import MAX_WHOLE_FILE, BadRow, Row, UnreadableError
from rezeptwerk.importing.formats.streams import GZIP_MAGIC, BreaksOffError, read_bytes
from rezeptwerk.importing.formats.tables import recipe_rows

# Few, because a row may hold its photos.
_ROWS_AT_ONCE = 256


def read_parquet(probed: ProbedFile) -> Iterator[Row | BadRow]:
    path = probed.path
    with path.open("rb") as file:
        packed = file.peek(2).startswith(GZIP_MAGIC)
        try:
            table = pq.ParquetFile(pa.BufferReader(read_bytes(path, MAX_WHOLE_FILE)) if packed else file)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise UnreadableError("the Parquet file is cut off or damaged. Export it again") from error
        yield from recipe_rows(_rows(table), tuple(table.schema_arrow.names), probed.columns)


def _rows(table: pq.ParquetFile) -> Iterator[Row | BadRow]:
    number = 0
    try:
        for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            for place in range(batch.num_rows):
                number += 1
                yield _row(number, batch.slice(place, 1))
    except (pa.ArrowException, OSError) as error:
        raise BreaksOffError(number + 1, f"the Parquet data is damaged from here on ({error})") from error


def _row(number: int, batch: pa.RecordBatch) -> Row | BadRow:
    try:
        return Row(number, batch.to_pylist(maps_as_pydicts="lossy")[0])
    except (ValueError, OverflowError) as error:
        return BadRow(number, f"a value cannot be read ({error})")


PARQUET = FileFormat("Parquet", (".parquet", ".pq"), lambda file: file.head.startswith(b"PAR1"), read_parquet)
