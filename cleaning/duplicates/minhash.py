"""MinHash signatures of instructions, cut into bands: similar texts are likely to share one."""

from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rezeptwerk.schemas.splits import TEXT_KEY

# 32 bands of 4 find a pair at Jaccard 0.5 seven times in eight, and miss one in 20 million at 0.8.
BANDS, ROWS = 32, 4

# Numbers count as one word, so that a rescaled recipe keeps its shingles. Under three words, a text is one.
# Splitting at spaces is twice as fast as matching each word.
SHINGLES_MACRO = r"""
    CREATE MACRO masked(text) AS regexp_replace(lower(text), '\pN+(?:[.,/]\pN+)?', '0', 'g');
    CREATE MACRO words(text) AS
        [w FOR w IN string_split(regexp_replace(masked(text), '[^\pL\pN ]+', ' ', 'g'), ' ') IF w != ''];
    CREATE MACRO shingles(words) AS
        [hash(words[i], words[i + 1], words[i + 2]) FOR i IN range(1, greatest(len(words) - 1, 2))];
"""
# Bits of two sketches differ half as often as the hashes do. The estimate's standard error is about 0.08.
ESTIMATE_MACRO = """
    CREATE MACRO estimate(a, b) AS 1 - (bit_count(xor(a[1], b[1]))::INT + bit_count(xor(a[2], b[2]))) / 64;
"""


def sign(texts: pa.ChunkedArray) -> pa.Table:
    """For each text its `text_key`, its `bands` and its `sketch`. The carry stores these."""
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(f"SET enable_progress_bar = false; {SHINGLES_MACRO}")
        database.register("texts", pa.table({"instructions": texts}))
        tokenised = f"SELECT {TEXT_KEY} AS key, words(instructions) AS tokens FROM texts"
        keys, shingles = (
            database.sql(f"SELECT key, shingles(tokens) FROM ({tokenised})").to_arrow_table().columns
        )
    hashes = pc.list_flatten(shingles).to_numpy().astype(np.uint32)
    lengths = pc.list_value_length(shingles).to_numpy()
    starts = np.cumsum(lengths) - lengths
    bands = np.zeros((len(texts), BANDS), np.uint64)
    sketches = np.zeros((len(texts), BANDS * ROWS // 64), np.uint64)
    # RandomState's stream is frozen, so the signatures survive an upgrade of numpy.
    permutations = np.random.RandomState(0).randint(2**32, size=(BANDS * ROWS, 2), dtype=np.uint32)
    for number, (factor, offset) in enumerate(permutations):
        least = np.minimum.reduceat(hashes * (factor | 1) + offset, starts)
        bands[:, number // ROWS] = bands[:, number // ROWS] * np.uint64(0x9E3779B97F4A7C15) + least
        sketches[:, number // 64] = sketches[:, number // 64] << 1 | least >> 15 & 1
    return pa.table(
        {
            "text_key": keys,
            "bands": _lists((bands ^ bands >> 32).astype(np.uint32)),
            "sketch": _lists(sketches),
        }
    )


def _lists(matrix: NDArray[Any]) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def shared_bands(ids: NDArray[Any], bands: pa.ChunkedArray) -> pa.Table:
    """An `id` and a `bucket` for each band that a text shares. Sorting is five times as fast as grouping."""
    matrix = pc.list_flatten(bands).to_numpy().reshape(-1, BANDS)
    found = []
    for band in range(BANDS):
        ordered = np.sort(matrix[:, band].astype(np.uint64) << 32 | ids.astype(np.uint64))
        values = ordered >> 32
        repeats = np.flatnonzero(values[1:] == values[:-1])
        shared = np.zeros(len(values), bool)
        shared[repeats] = shared[repeats + 1] = True
        found.append(
            pa.table({"id": ordered[shared].astype(np.int32), "bucket": values[shared] | band << 32})
        )
    return pa.concat_tables(found)
