"""Finds the photos that are other photos less a margin.

Each photo's thumbnail is cut to some usual crops, and each crop gets a 64-bit perceptual hash. A crop is
looked up among the hashes of the whole photos, and the few that are near it are then compared pixel by pixel.
All sums are of integers, so that every CPU gives the same result.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from PIL import Image

from rezeptwerk.cleaning.database import Database, Relation

Pixels = NDArray[np.float64]
Crop = tuple[tuple[int, int], tuple[int, int]]

# In pixels: a thumbnail's brightness, a cut from that, and its two colour channels.
SIDE, CUT_SIDE, COLOUR_SIDE = 24, 16, 8
MIDDLE = slice(3, 13)
WEIGHT = 64
COSINES = np.round(WEIGHT * np.cos(np.outer(np.arange(8), np.arange(CUT_SIDE) + 0.5) * np.pi / CUT_SIDE))
# The percentages that are cut off the two ends of an axis.
WHOLE = (0, 0)
MARGINS = [(3, 3), (6, 6), (10, 10), (6, 0), (0, 6), (12, 0), (0, 12)]
# The last four make a square of a photo of 4:3 or 3:2.
CROPS: list[Crop] = [
    (WHOLE, WHOLE),
    *((m, m) for m in [*MARGINS, (8, 8)]),
    *(crop for m in [*MARGINS, (13, 13), (17, 17)] for crop in ((m, WHOLE), (WHOLE, m))),
    *(((8, 0), (0, 8)), ((0, 8), (8, 0))),
]
# The hashes are sorted by each of their quarters, and a crop meets its two neighbours in each order.
ROTATIONS = (0, 16, 32, 48)
MAX_DIFFERING_BITS = 10
# Each margin is then tried this many points wider and narrower.
NUDGES = (-2, 0, 2)
MIN_CORRELATION = 0.85
# Of 255, as the mean over the cut. Two drinks in one glass differ in nothing else.
MAX_COLOUR_DIFFERENCE = 4
PHOTOS_PER_CHUNK = 5000


def make_thumbnail(picture: Image.Image) -> bytes:
    channels = zip(picture.convert("YCbCr").split(), (SIDE, COLOUR_SIDE, COLOUR_SIDE), strict=True)
    return b"".join(each.resize((side, side), Image.Resampling.HAMMING).tobytes() for each, side in channels)


def find_crops(database: Database, photos: Relation) -> Iterator[tuple[str, str]]:
    """Yield the checksums of photos and of their crops. A photo has an `id`, `sha256` and `thumbnail`."""
    ids, hashes = [np.zeros(0, np.int32)], [np.zeros(0, np.uint64)]
    for numbers, thumbnails in _thumbnails(photos):
        ids.append(numbers)
        hashes.append(_hash(thumbnails, (WHOLE, WHOLE)))
    suspects = database.query(
        """
        WITH suspects AS (SELECT a, b, arg_min(crop, (bits, crop)) AS crop FROM near GROUP BY ALL)
        SELECT one.sha256 AS whole, other.sha256 AS part, crop, one.thumbnail,
            other.thumbnail AS other_thumbnail
        FROM suspects JOIN photos one ON one.id = a JOIN photos other ON other.id = b
        """,
        near=_near_pairs(photos, np.concatenate(ids), np.concatenate(hashes)),
        photos=photos,
    )
    for rows in suspects.to_arrow_reader(PHOTOS_PER_CHUNK):
        for row in rows.to_pylist():
            pair, crop = [row["thumbnail"], row["other_thumbnail"]], CROPS[row["crop"]]
            if (
                _colour_difference(pair, crop) <= MAX_COLOUR_DIFFERENCE
                and _correlation(pair, crop) >= MIN_CORRELATION
            ):
                yield row["whole"], row["part"]


def _near_pairs(photos: Relation, ids: NDArray[Any], hashes: NDArray[np.uint64]) -> pa.Table:
    """List each photo `a` whose `crop` has nearly the hash of the photo `b`."""
    orders = [np.lexsort((ids, _rotated(hashes, bits))) for bits in ROTATIONS]
    keys = [_rotated(hashes, bits)[order] for bits, order in zip(ROTATIONS, orders, strict=True)]
    found = [np.zeros((0, 4), np.int32)]
    for numbers, thumbnails in _thumbnails(photos):
        for index, crop in enumerate(CROPS):
            own = _hash(thumbnails, crop)
            for bits, order, sorted_keys in zip(ROTATIONS, orders, keys, strict=True):
                places = np.searchsorted(sorted_keys, _rotated(own, bits))
                # The nearest may be the photo itself.
                others = order[np.clip(places[:, None] + np.arange(-2, 2), 0, len(order) - 1)]
                differing = np.bitwise_count(hashes[others] ^ own[:, None])
                row, column = np.nonzero(
                    (differing <= MAX_DIFFERING_BITS) & (ids[others] != numbers[:, None])
                )
                columns = (
                    numbers[row],
                    ids[others[row, column]],
                    np.full(len(row), index),
                    differing[row, column],
                )
                found.append(np.stack(columns, 1, dtype=np.int32))
    return pa.table(dict(zip(("a", "b", "crop", "bits"), np.concatenate(found).T.copy(), strict=True)))


def _colour_difference(pair: list[bytes], crop: Crop) -> float:
    whole, part = (
        np.frombuffer(each[SIDE**2 :], np.uint8).reshape(2, COLOUR_SIDE, COLOUR_SIDE) for each in pair
    )
    across, down, uncut = (_cut(margins, COLOUR_SIDE, COLOUR_SIDE // 2) for margins in (*crop, WHOLE))
    return float(np.mean(abs(down @ whole @ across.T - uncut @ part @ uncut.T))) / WEIGHT**2


def _correlation(pair: list[bytes], crop: Crop) -> float:
    """Correlate the edges of the second thumbnail with those of the first, at the best cut near `crop`.

    Edges, since any two light plates on dark tables correlate in their brightness. And in the middle
    alone too, since two dishes on the same plate share its rim.
    """
    (whole, part), (across, down) = _pixels(pair), map(_nudged_cuts, crop)
    cuts = (down @ whole)[:, None] @ across.transpose(0, 2, 1)
    pictures = np.vstack([[_cut(WHOLE) @ part @ _cut(WHOLE).T], cuts.reshape(-1, CUT_SIDE, CUT_SIDE)])
    # Without most of the weights' factor, so that sums of squares stay exact.
    levels = np.floor(pictures / WEIGHT**2 * 4)
    return float(np.max(np.minimum(_correlate_edges(levels), _correlate_edges(levels[:, MIDDLE, MIDDLE]))))


def _correlate_edges(pictures: Pixels) -> Pixels:
    """Correlate the edges of the first picture with those of each other one."""
    edges = np.hstack([np.diff(pictures, axis=axis).reshape(len(pictures), -1) for axis in (1, 2)])
    squares = (edges**2).sum(1)
    return np.asarray(edges[1:] @ edges[0] / np.maximum(np.sqrt(squares[1:] * squares[0]), 1))


def _hash(thumbnails: Pixels, crop: Crop) -> NDArray[np.uint64]:
    """Return the signs of the 8 × 8 lowest frequencies."""
    across, down = (COSINES @ _cut(margins) for margins in crop)
    signs = (down @ (thumbnails.reshape(-1, SIDE) @ across.T).reshape(-1, SIDE, 8)).reshape(-1, 64) > 0
    return np.packbits(signs, axis=1).view(">u8").ravel().astype(np.uint64)


@cache
def _cut(margins: tuple[int, int], side: int = SIDE, cut_side: int = CUT_SIDE) -> Pixels:
    """Return the matrix that cuts the margins off an axis and scales the rest. Its rows sum to `WEIGHT`."""
    start, step = margins[0] / 100 * side, (1 - sum(margins) / 100) * side / cut_side
    centres = start + (np.arange(cut_side) + 0.5) * step
    weights = np.maximum(0, 1 - abs(np.arange(side) + 0.5 - centres[:, None]) / step)
    running = np.cumsum(weights, axis=1)
    return np.asarray(np.diff(np.round(running / running[:, -1:] * WEIGHT), axis=1, prepend=0))


@cache
def _nudged_cuts(margins: tuple[int, int]) -> Pixels:
    start, end = margins
    return np.stack([_cut((max(0, start + a), max(0, end + b))) for a, b in product(NUDGES, repeat=2)])


def _rotated(hashes: NDArray[np.uint64], bits: int) -> NDArray[np.uint64]:
    return hashes << np.uint64(bits) | hashes >> np.uint64(64 - bits) if bits else hashes


def _thumbnails(photos: Relation) -> Iterator[tuple[NDArray[Any], Pixels]]:
    """Yield ids and thumbnails in chunks, since millions do not fit into memory."""
    for rows in photos.select("id, thumbnail").to_arrow_reader(PHOTOS_PER_CHUNK):
        yield rows["id"].to_numpy(), _pixels(rows["thumbnail"].to_pylist())


def _pixels(thumbnails: list[bytes]) -> Pixels:
    brightness = b"".join(thumbnail[: SIDE**2] for thumbnail in thumbnails)
    return np.frombuffer(brightness, np.uint8).reshape(-1, SIDE, SIDE).astype(np.float64)
