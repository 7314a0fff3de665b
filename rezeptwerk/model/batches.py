"""From a split to batches of similar length. Texts are held in memory; features stay on disk."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rezeptwerk.model.features import FeatureCache, photo_key
from rezeptwerk.model.recipes import Recipe, read_split
from rezeptwerk.model.vocabulary import END, PAD, START, IngredientVocabulary, TextVocabulary
from rezeptwerk.schemas.shards import ShardFolder

# Lengths are blurred by this share before sorting, so that batches differ between epochs.
LENGTH_NOISE = 0.1


@dataclass(frozen=True)
class Example:
    recipe: Recipe
    photos: list[str]
    """Keys of the feature cache."""


@dataclass(frozen=True)
class Batch:
    """Both sequences begin with START and are padded at their end."""

    features: Tensor
    ingredients: Tensor
    text: Tensor


def load_examples(shards: ShardFolder, split: str, cache: FeatureCache) -> list[Example]:
    """Read a split and cache its features. A held-out recipe is always judged by its first photo."""
    examples = []

    def photos() -> Iterator[bytes]:
        for sample in read_split(shards, split):
            used = sample.photos if split == "train" else sample.photos[:1]
            examples.append(Example(Recipe.of(sample), [photo_key(photo) for photo in used]))
            yield from used

    cache.add(photos())
    return examples


def bucket(lengths: Sequence[int], tokens: int, rng: random.Random) -> list[list[int]]:
    """Shuffled groups of indices, each of at most `tokens` when padded to its longest member."""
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


class Batcher:
    def __init__(
        self,
        examples: Sequence[Example],
        cache: FeatureCache,
        names: IngredientVocabulary,
        text: TextVocabulary,
        max_tokens: int,
    ) -> None:
        self._examples = examples
        self._cache = cache
        self._ingredients = [names.encode(example.recipe.ingredients) for example in examples]
        # A text that is cut loses its END too: the model should not learn to stop in mid-sentence.
        self._texts = [
            torch.tensor(text.encode(example.recipe.title, example.recipe.instructions)[:max_tokens])
            for example in examples
        ]

    def __len__(self) -> int:
        return len(self._examples)

    def groups(self, tokens: int, rng: random.Random) -> list[list[int]]:
        return bucket([len(text) for text in self._texts], tokens, rng)

    def batch(self, group: Sequence[int], rng: random.Random) -> Batch:
        """Each recipe comes with one of its photos, and its ingredients in a random order."""
        features = self._cache.load([rng.choice(self._examples[index].photos) for index in group])
        lists = [self._ingredients[index] for index in group]
        ingredients = [torch.tensor([START, *rng.sample(ids, len(ids)), END]) for ids in lists]
        texts = [self._texts[index] for index in group]
        return Batch(features, _pad(ingredients).to(features.device), _pad(texts).to(features.device))


def _pad(sequences: list[Tensor]) -> Tensor:
    return pad_sequence(sequences, batch_first=True, padding_value=PAD)
