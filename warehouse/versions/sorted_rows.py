"""Works on chunks that are sorted by recipe id, at a cost a chunk that does not grow with the corpus."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc


def among(ids: pa.ChunkedArray, wanted: pa.Array) -> pa.ChunkedArray:
    """For each of the ids, whether it is wanted. Both are sorted."""
    if len(ids):
        start = bisect_left(wanted, ids[0].as_py(), key=pa.StringScalar.as_py)
        wanted = wanted[start : _count_through(wanted, ids[-1].as_py())]
    return pc.is_in(ids, wanted)


def merge_sorted(*sides: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The rows of all sides, which share no recipe, in order. It holds one chunk of each."""
    held = [(rows, side) for side in (filter(len, each) for each in sides) if (rows := next(side, None))]
    while held:
        last_id = min(rows["recipe_id"][-1].as_py() for rows, _ in held)
        due = [rows[: _count_through(rows["recipe_id"], last_id)] for rows, _ in held]
        # The sort is stable, so a recipe's rows keep their order.
        yield pa.concat_tables(due).sort_by("recipe_id")
        held = [
            (rest, side)
            for (rows, side), taken in zip(held, due, strict=True)
            if (rest := rows[len(taken) :] or next(side, None))
        ]


def _count_through(ids: pa.Array | pa.ChunkedArray, last: str) -> int:
    return bisect_right(ids, last, key=pa.StringScalar.as_py)
