"""Parquet. `line` counts its rows."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.layouts import Layout
from rezeptwerk.importing.rows import BadRow, NoLayoutError, Row, UnreadableError
from rezeptwerk.importing.streams import CHUNK

_STREAMED_AND_CHECKED = {"buffer_size": CHUNK, "pre_buffer": False, "page_checksum_verification": True}
# Few, because a row may hold its photos.
_ROWS_AT_ONCE = 256


def read_parquet(file: InputFile) -> Iterator[Row | BadRow]:
    number = 1
    with file.path.open("rb") as stream:
        if not stream.peek(4).startswith(b"PAR1"):
            raise UnreadableError("it is Parquet that was compressed once more. Unpack it first")
        try:
            table = pq.ParquetFile(stream, **_STREAMED_AND_CHECKED)
            for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                for place in range(batch.num_rows):
                    try:
                        values = batch.slice(place, 1).to_pylist(maps_as_pydicts="lossy")[0]
                    except (ValueError, OverflowError) as error:
                        yield BadRow(number, f"a value cannot be read ({error})")
                    else:
                        if number == 1 and not Layout(values, file.options).fits:
                            raise NoLayoutError(values)
                        yield Row(number, values)
                    number += 1
        except (pa.ArrowException, OSError, ValueError) as error:
            raise UnreadableError("the Parquet file is cut off or damaged", line=number) from error
