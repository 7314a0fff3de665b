"""A checksum of rows that does not depend on how they are cut into chunks, nor on Arrow's padding."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.common.files import json_sha256


class RowDigest:
    """Hashes each column as two streams: its lengths or nulls, and its values."""

    def __init__(self) -> None:
        self._streams: dict[str, Any] = defaultdict(hashlib.sha256)

    def add(self, rows: pa.Table) -> pa.Table:
        for name, column in zip(rows.column_names, rows.columns, strict=True):
            for values in column.chunks:
                self._add(name, values)
        return rows

    def hexdigest(self) -> str:
        return json_sha256({name: stream.hexdigest() for name, stream in self._streams.items()})

    def _add(self, name: str, values: pa.Array) -> None:
        if not len(values):
            return
        if pa.types.is_list(values.type):
            self._write(f"{name} lengths", pc.list_value_length(values).fill_null(-1))
            self._add(f"{name} items", values.flatten())
        elif pa.types.is_string(values.type):
            self._write(f"{name} lengths", pc.binary_length(values).fill_null(-1))
            present = values.drop_null()
            _, offsets, text = present.buffers()
            ends = np.frombuffer(offsets, np.int32, len(present) + 1, present.offset * 4)
            self._streams[name].update(memoryview(text or b"")[ends[0] : ends[-1]])
        else:
            self._write(f"{name} gaps", values.is_null())
            self._write(name, values.drop_null())

    def _write(self, name: str, values: pa.Array) -> None:
        self._streams[name].update(values.to_numpy(zero_copy_only=False).tobytes())
