"""The writer's training data: tokenised recipes, each with a prompt, packed into rows of one length.

An epoch follows from its seed alone, so any process can make its part of any step, and training can resume.
"""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.config import MAX_PROMPT_TOKENS
from rezeptwerk.model.data.dishes import title_nouns
from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.data.vocabulary import FIRST_NAME, PAD, IngredientVocabulary
from rezeptwerk.model.writer.tokens import EXACT, HINT, RecipeTokenizer

# A hint imitates the detector: it keeps some of the true names, and adds some from similar recipes.
EXACT_SHARE, KEPT_SHARE, ADDED_SHARE, SIMILAR_RECIPES = 0.5, 0.6, 0.35, 2
OPEN_ROWS = 16
RECIPES_PER_CHUNK = 10_000


class PackedBatch(NamedTuple):
    ids: Tensor
    positions: Tensor
    """Each token's place in its recipe."""
    targets: Tensor
    """The next token, or PAD where there is no loss: in the prompt and the padding."""
    total: Tensor
    """The number of targets that the summed loss is divided by."""


class Corpus:
    """Recipes as tokens. One that is longer than `max_tokens` is left out, since a cut one has no end."""

    def __init__(
        self,
        recipes: Sequence[Recipe],
        tokenizer: RecipeTokenizer,
        names: IngredientVocabulary,
        max_tokens: int,
    ) -> None:
        self.bodies: list[NDArray[np.int32]] = []
        kept = []
        with show_progress("Tokenising", total=len(recipes), unit="recipes") as bar:
            for first in range(0, len(recipes), RECIPES_PER_CHUNK):
                chunk = recipes[first : first + RECIPES_PER_CHUNK]
                for recipe, ids in zip(chunk, tokenizer.encode(chunk), strict=True):
                    if len(ids) <= max_tokens:
                        kept.append(recipe)
                        self.bodies.append(np.array(ids, np.int32))
                bar.update(len(chunk))
        self.too_long = len(recipes) - len(kept)
        self.lengths = np.array([len(body) for body in self.bodies], np.int64)
        self.name_tokens: list[list[int]] = [[]] * FIRST_NAME + tokenizer.text.encode_all(names.names)
        self._lists = names.matrix([recipe.ingredients for recipe in kept])
        self._dishes = _dish_numbers(kept)

    def __len__(self) -> int:
        return len(self.bodies)

    def draw_prompts(self, rng: np.random.Generator) -> tuple[NDArray[np.bool_], sparse.csr_array]:
        """Draw whether each recipe's prompt is exact, and its names as a row of a matrix."""
        by_dish, sizes = self._dishes.argsort(kind="stable"), np.bincount(self._dishes)
        firsts = (sizes.cumsum() - sizes)[self._dishes]
        similar = sum(
            self._lists[by_dish[firsts + rng.integers(sizes[self._dishes])]] for _ in range(SIMILAR_RECIPES)
        )
        is_exact = rng.random(len(self)) < EXACT_SHARE
        kept = _sample(self._lists, np.where(is_exact, 1, KEPT_SHARE), rng)
        added = _sample((similar > 0) > self._lists, np.where(is_exact, 0, ADDED_SHARE), rng)
        return is_exact, kept + added


class PackedEpoch:
    """The steps of one epoch. Each has the same number of rows, so the network is compiled once."""

    def __init__(
        self, corpus: Corpus, seed: str, rows_per_step: int, row_tokens: int, *, is_validation: bool = False
    ) -> None:
        self._corpus, self._seed, self._shape = corpus, seed, (rows_per_step, row_tokens)
        rng = np.random.default_rng(list(seed.encode()))
        self._is_exact, self._prompts = corpus.draw_prompts(rng)
        name_lengths = np.array([len(tokens) for tokens in corpus.name_tokens])
        lengths = corpus.lengths + np.minimum(1 + self._prompts @ name_lengths, MAX_PROMPT_TOKENS)
        rows = pack(rng.permutation(len(corpus)).tolist(), lengths.tolist(), row_tokens)
        self._steps = [rows[first : first + rows_per_step] for first in range(0, len(rows), rows_per_step)]
        # All steps divide by the same number, so that a short last step counts for less.
        self._total = (corpus.lengths - 1).sum() / (1 if is_validation else max(len(self._steps), 1))
        self.recipes = [sum(map(len, step)) for step in self._steps]

    def micro_batch(self, step: int, part: int, parts: int) -> PackedBatch:
        rows, length = -(-self._shape[0] // parts), self._shape[1]
        ids, targets = np.full((2, rows, length), PAD)
        positions = np.zeros((rows, length), np.int64)
        # Padding counts as a recipe of its own.
        positions[:] = np.arange(length)
        for row, recipes in enumerate(self._steps[step][part::parts]):
            start = 0
            for recipe in recipes:
                prompt, body = self._prompt(recipe), self._corpus.bodies[recipe]
                middle, end = start + len(prompt), start + len(prompt) + len(body)
                ids[row, start:middle], ids[row, middle:end] = prompt, body
                targets[row, middle : end - 1] = body[1:]
                positions[row, end:] = np.arange(length - end)
                start = end
        total = torch.tensor(self._total, dtype=torch.float32)
        return PackedBatch(
            torch.from_numpy(ids), torch.from_numpy(positions), torch.from_numpy(targets), total
        )

    def _prompt(self, recipe: int) -> list[int]:
        first, end = self._prompts.indptr[recipe : recipe + 2]
        names = self._prompts.indices[first:end].tolist()
        random.Random(f"{self._seed} {recipe}").shuffle(names)
        tokens = chain.from_iterable(self._corpus.name_tokens[name] for name in names)
        return [EXACT if self._is_exact[recipe] else HINT, *tokens][:MAX_PROMPT_TOKENS]


def pack(order: Sequence[int], lengths: Sequence[int], row_tokens: int) -> list[list[int]]:
    """Put each item into the fullest open row that has room for it."""
    rows: list[list[int]] = []
    room: dict[int, int] = {}
    for item in order:
        fitting = [(free, row) for row, free in room.items() if free >= lengths[item]]
        if not fitting:
            if len(room) == OPEN_ROWS:
                del room[min(room, key=room.__getitem__)]
            fitting = [(row_tokens, len(rows))]
            rows.append([])
        free, row = min(fitting)
        rows[row].append(item)
        room[row] = free - lengths[item]
    return rows


def _sample(
    lists: sparse.csr_array, shares: NDArray[np.float64], rng: np.random.Generator
) -> sparse.csr_array:
    """Keep each entry with the chance that `shares` gives its row."""
    drawn = lists.copy()
    drawn.data = rng.random(lists.nnz) < shares.repeat(np.diff(lists.indptr))
    drawn.eliminate_zeros()
    return drawn


def _dish_numbers(recipes: Sequence[Recipe]) -> NDArray[np.int64]:
    """Number the recipes by dish: the rarest noun of the title that several other titles have too."""
    nouns = [title_nouns(recipe.title) for recipe in recipes]
    counts = Counter(chain.from_iterable(nouns))
    numbers: dict[str, int] = {}
    dishes = (min((n for n in each if counts[n] > 10), key=counts.__getitem__, default="") for each in nouns)
    return np.array([numbers.setdefault(dish, len(numbers)) for dish in dishes], np.int64)
