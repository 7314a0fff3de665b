"""Finds the real recipes that fit a photo best: by their ingredients, and by the dish in their title."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from rezeptwerk.model.inference.detection import Detection

# Added to the expected F1 for the likeliest dish, and less for each next one.
DISH_BONUS = 0.15


class Retriever:
    def __init__(self, recipes: pa.Table) -> None:
        """`recipes` has the columns `title` and `ingredients`."""
        lists = recipes["ingredients"].combine_chunks()
        names = lists.flatten().dictionary_encode()
        self._columns = {name: column for column, name in enumerate(names.dictionary.to_pylist())}
        self._sizes = lists.value_lengths().to_numpy()
        starts = np.concatenate([[0], self._sizes.cumsum()])
        entries = (np.ones(len(names), np.float32), names.indices.to_numpy(), starts)
        self._lists = sparse.csr_array(entries, shape=(len(lists), len(self._columns))).tocsc()
        self._titles = pc.utf8_lower(recipes["title"])
        self._with_dish = lru_cache(maxsize=10_000)(self._find_dish)

    def best(self, detection: Detection, count: int) -> list[int]:
        """Give the rows of the best recipes, best first. One that has nothing in common is left out."""
        known = {
            self._columns[name]: chance for name, chance in detection.chances.items() if name in self._columns
        }
        shared = self._lists[:, list(known)] @ np.array(list(known.values()), np.float32)
        scores = 2 * shared / np.maximum(self._sizes + sum(detection.chances.values()), 1)
        for rank, dish in enumerate(detection.dishes, 1):
            scores[self._with_dish(dish)] += DISH_BONUS / rank**2
        least = np.partition(scores, -count)[-count] if count < len(scores) else 0
        rows = np.flatnonzero((scores >= least) & (scores > 0))
        best: list[int] = rows[np.argsort(-scores[rows], kind="stable")][:count].tolist()
        return best

    def _find_dish(self, dish: str) -> NDArray[np.int64]:
        return np.flatnonzero(pc.match_substring(self._titles, dish.lower()))
