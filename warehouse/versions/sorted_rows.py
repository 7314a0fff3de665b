"""Looks up recipe ids in sorted columns, at a cost that does not grow with the size of the corpus."""

from bisect import bisect_left, bisect_right

import pyarrow as pa
import pyarrow.compute as pc


def count_through(ids: pa.Array | pa.ChunkedArray, last: str) -> int:
    """How many of the ids sort no later than `last`."""
    return bisect_right(ids, last, key=pa.StringScalar.as_py)


def among(ids: pa.ChunkedArray, wanted: pa.Array) -> pa.ChunkedArray:
    """For each of the ids, whether it is wanted."""
    if len(ids):
        start = bisect_left(wanted, ids[0].as_py(), key=pa.StringScalar.as_py)
        wanted = wanted[start : count_through(wanted, ids[-1].as_py())]
    return pc.is_in(ids, wanted)
