"""Computes MinHash signatures of instructions, for locality-sensitive hashing (LSH).

A signature is cut into *bands*, and similar texts are likely to share one. A *sketch* keeps one bit of each
of its values, from which the similarity of two texts is estimated quickly.
"""

from hashlib import blake2b
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rezeptwerk.schemas.splits import TEXT_KEY

# 32 bands of 4 find a pair at Jaccard 0.5 seven times in eight, and miss one in 20 million at 0.8.
BANDS, ROWS = 32, 4
# The split registry stores 16 bits of 48 values. As bands of 2 they miss one pair in 1,000 at Jaccard 0.5.
STORED_BANDS = 24
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def sql_words(text: str) -> str:
    """Return SQL for a text's words. All numbers count as one word, so a rescaled recipe stays alike."""
    masked = rf"regexp_replace(lower({text}), '\pN+(?:[.,/]\pN+)?', '0', 'g')"
    # Splitting at spaces is twice as fast as matching each word.
    return rf"[w FOR w IN string_split(regexp_replace({masked}, '[^\pL\pN ]+', ' ', 'g'), ' ') IF w != '']"


def sql_sketch_similarity(a: str, b: str) -> str:
    """Return SQL that estimates the Jaccard similarity from two sketches, with a standard error of 0.08."""
    # The bits of two sketches differ half as often as the hashes do.
    return f"(1 - (bit_count(xor({a}[1], {b}[1]))::INT + bit_count(xor({a}[2], {b}[2]))) / 64)"


def sql_minhash_similarity(a: str, b: str) -> str:
    """Return SQL for the share of equal values in two `minhash` lists. Its standard error is at most 0.07."""
    equal = f"(xor({a}[i], {b}[i]) < 65536)::INT + ({a}[i] % 65536 = {b}[i] % 65536)::INT"
    return f"(list_sum([{equal} FOR i IN range(1, len({a}) + 1)]) / {2 * STORED_BANDS})"


def compute_signatures(texts: pa.ChunkedArray) -> pa.Table:
    """Compute each text's MinHash signature, as the columns `text_key`, `bands`, `sketch` and `minhash`.

    The split registry stores `text_key` and `minhash`, so these use no hash that a library may change.
    """
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("SET enable_progress_bar = false")
        database.register("texts", pa.table({"instructions": texts}))
        tokenised = f"SELECT {TEXT_KEY} AS key, {sql_words('instructions')} AS tokens FROM texts"
        padded = f"SELECT key, list_resize(tokens, greatest(len(tokens), 3), '') FROM ({tokenised})"
        keys, words = database.sql(padded).to_arrow_table().columns
    hashes, starts = _hash_shingles(words)
    minhash = np.zeros((len(texts), STORED_BANDS), np.uint32)
    bands = np.zeros((len(texts), BANDS), np.uint64)
    sketches = np.zeros((len(texts), BANDS * ROWS // 64), np.uint64)
    # RandomState's stream is frozen, so the signatures survive an upgrade of numpy.
    permutations = np.random.RandomState(0).randint(2**32, size=(BANDS * ROWS, 2), dtype=np.uint32)
    for number, (factor, offset) in enumerate(permutations):
        least = np.minimum.reduceat(hashes * (factor | 1) + offset, starts)
        bands[:, number // ROWS] = bands[:, number // ROWS] * MULTIPLIER + least
        sketches[:, number // 64] = sketches[:, number // 64] << 1 | least >> 15 & 1
        if number < 2 * STORED_BANDS:
            minhash[:, number // 2] = minhash[:, number // 2] << 16 | least & 0xFFFF
    return pa.table(
        {
            "text_key": keys,
            "bands": _lists((bands ^ bands >> 32).astype(np.uint32)),
            "sketch": _lists(sketches),
            "minhash": _lists(minhash),
        }
    )


def _hash_shingles(words: pa.ChunkedArray) -> tuple[NDArray[np.uint32], NDArray[Any]]:
    """Return a hash for each word 3-gram of the texts, and the index of each text's first."""
    encoded = pc.list_flatten(words).combine_chunks().dictionary_encode()
    digests = b"".join(
        blake2b(word.encode(), digest_size=8).digest() for word in encoded.dictionary.to_pylist()
    )
    hashes = np.frombuffer(digests, "<u8")[encoded.indices.to_numpy()]
    shingles = ((hashes[:-2] * MULTIPLIER + hashes[1:-1]) * MULTIPLIER + hashes[2:]) * MULTIPLIER >> 32
    lengths = pc.list_value_length(words).to_numpy()
    ends = np.cumsum(lengths)[:-1]
    # Drop the two 3-grams that span each boundary between texts.
    own = np.delete(shingles, np.concatenate([ends - 2, ends - 1]))
    return own.astype(np.uint32), np.cumsum(lengths - 2) - (lengths - 2)


def _lists(matrix: NDArray[Any]) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def shared_bands(ids: NDArray[Any], bands: pa.ChunkedArray) -> pa.Table:
    """List an `id` and a `bucket` for each band that a text shares, by sorting, which beats grouping."""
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
