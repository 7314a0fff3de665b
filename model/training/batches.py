"""Cuts a split into batches of similar length. Texts are held in memory, and photos read when needed.

An epoch's steps follow from the seed alone. So any process or worker can make its part of any step, and
training can resume at any step.
"""

import math
import random
from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rezeptwerk.model.config import Preset
from rezeptwerk.model.data.recipes import Example
from rezeptwerk.model.data.vocabulary import (
    END,
    END_OF_TITLE,
    MAX_TITLE_TOKENS,
    PAD,
    START,
    IngredientVocabulary,
    TextVocabulary,
)
from rezeptwerk.model.training.inputs import Inputs

# Lengths are blurred by this share before sorting, so that batches differ between epochs.
LENGTH_NOISE = 0.1
# An epoch draws on this many shards at a time, so that their reads stay in the page cache.
SHARD_WINDOW = 32


class Totals(NamedTuple):
    """The counts that a step's losses are divided by, however its recipes are spread over micro-batches."""

    recipes: float
    ingredient_targets: float
    text_targets: float


class MiniBatch(NamedTuple):
    """The tensors of one micro-batch. The sequences begin with START and are padded at their end."""

    photos: Tensor
    ingredients: Tensor
    text: Tensor
    title: Tensor
    """Only a title decoder has more than START here; else the title is part of the text."""
    totals: Tensor


def bucket(lengths: Sequence[int], tokens: int, rng: random.Random) -> list[list[int]]:
    """Group indices by length and shuffle the groups. Each has at most `tokens`, padding included."""
    blurred = [length * (1 + rng.uniform(-LENGTH_NOISE, LENGTH_NOISE)) for length in lengths]
    groups: list[list[int]] = []
    longest = 0
    for index in sorted(range(len(lengths)), key=blurred.__getitem__):
        longest = max(longest, lengths[index])
        if not groups or longest * (len(groups[-1]) + 1) > tokens:
            groups.append([])
            longest = lengths[index]
        groups[-1].append(index)
    rng.shuffle(groups)
    return groups


def pad(sequences: Sequence[Sequence[int]]) -> Tensor:
    return pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=PAD)


class Batcher:
    def __init__(
        self,
        examples: Sequence[Example],
        inputs: Inputs,
        names: IngredientVocabulary,
        text: TextVocabulary,
        preset: Preset,
    ) -> None:
        self._photos = [example.photos for example in examples]
        self._inputs = inputs
        self._schedule = preset.schedule
        self._ingredients = [names.encode(example.recipe.ingredients) for example in examples]
        self.has_text = not preset.writer and preset.loss.instructions > 0
        self._titles: list[Sequence[int]] = [[START]] * len(examples)
        self._texts: list[Sequence[int]] = [[START]] * len(examples)
        self.cut_texts = 0
        for index, example in enumerate(examples if self.has_text else ()):
            title = [START, *text.encode(example.recipe.title)[:MAX_TITLE_TOKENS]]
            instructions = [*text.encode(example.recipe.instructions), END]
            is_apart = preset.network.title_decoder
            ids = [START, *instructions] if is_apart else [*title, END_OF_TITLE, *instructions]
            self._titles[index] = [*title, END] if is_apart else [START]
            # A text that is cut loses its END too: the model should not learn to stop in mid-sentence.
            self._texts[index] = array("i", ids[: preset.network.max_tokens])
            self.cut_texts += len(ids) > preset.network.max_tokens

    def __len__(self) -> int:
        return len(self._photos)

    def groups(self, seed: str) -> list[list[int]]:
        """List the recipes of each step of an epoch."""
        rng = random.Random(seed)
        by_shard = defaultdict(list)
        for index, photos in enumerate(self._photos):
            by_shard[photos[0].shard].append(index)
        shards = rng.sample(list(by_shard.values()), len(by_shard))
        size = self._schedule.batch_tokens if self.has_text else self._schedule.batch_photos
        groups = []
        for first in range(0, len(shards), SHARD_WINDOW):
            window = [index for shard in shards[first : first + SHARD_WINDOW] for index in shard]
            lengths = [len(self._texts[index]) for index in window]
            for group in bucket(lengths, size, rng):
                groups.append([window[place] for place in group])
        return groups

    def totals(self, group: Sequence[int]) -> Totals:
        return Totals(
            len(group),
            sum(len(self._ingredients[index]) + 1 for index in group),
            sum(len(self._texts[index]) + len(self._titles[index]) - 2 for index in group),
        )

    def batch(self, group: Sequence[int], seed: str, totals: Totals, *, augment: bool) -> MiniBatch:
        """Make a batch with one photo for each recipe. Its random draws do not depend on the other
        recipes."""
        photos, lists = [], []
        for index in group:
            rng = random.Random(f"{seed} {index}")
            photos.append(self._inputs.read(rng.choice(self._photos[index]), rng if augment else None))
            ids = self._ingredients[index]
            lists.append(
                [START, *(rng.sample(ids, len(ids)) if self._schedule.shuffle_ingredients else ids), END]
            )
        texts, titles = ([ids[index] for index in group] for ids in (self._texts, self._titles))
        divisors = torch.tensor(totals, dtype=torch.float32)
        return MiniBatch(torch.stack(photos), pad(lists), pad(texts), pad(titles), divisors)


class PhotoEpoch:
    """The steps of one epoch over recipes with photos."""

    def __init__(self, batcher: Batcher, seed: str, *, is_validation: bool = False) -> None:
        self._batcher, self._seed = batcher, seed
        self._groups = batcher.groups(seed)
        self._split_totals = batcher.totals(range(len(batcher))) if is_validation else None
        self.recipes = [len(group) for group in self._groups]

    def micro_batch(self, step: int, part: int, parts: int) -> MiniBatch:
        group = self._groups[step]
        totals = self._split_totals or self._batcher.totals(group)
        if not (members := group[part::parts]):
            # Every process must take part in each step, so this one gets a recipe that counts for nothing.
            members, totals = group[:1], Totals(math.inf, math.inf, math.inf)
        return self._batcher.batch(members, self._seed, totals, augment=not self._split_totals)
