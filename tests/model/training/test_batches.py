import random
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.model.data.recipes import read_split
from rezeptwerk.model.data.vocabulary import (
    END,
    PAD,
    IngredientVocabulary,
    TextVocabulary,
    names_by_frequency,
)
from rezeptwerk.model.presets import vary
from rezeptwerk.model.training.batches import Batcher, Totals, bucket
from rezeptwerk.model.training.inputs import Pixels
from tests.model.support import QUICK, samples, write_shards

TOTALS = Totals(1, 1, 1)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    shards = write_shards(tmp_path_factory.mktemp("shards"), train=samples("train", 2, photos=3))
    return read_split(shards, "train", all_photos=True)


def batcher_of(examples, **changes):
    recipes = [example.recipe for example in examples]
    names, text = (
        IngredientVocabulary(names_by_frequency(recipes), {}),
        TextVocabulary.fit([r.instructions for r in recipes], 400),
    )
    return Batcher(examples, Pixels(32), names, text, vary(QUICK, **changes))


@given(st.lists(st.integers(1, 100)), st.integers(100, 1000))
def test_buckets_hold_each_text_once_within_the_budget(lengths, tokens):
    groups = bucket(lengths, tokens, random.Random(0))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(len(group) * max(lengths[index] for index in group) <= tokens for group in groups)


def test_buckets_need_little_padding_and_differ_between_epochs():
    rng = random.Random(0)
    lengths = [rng.randrange(30, 400) for _ in range(1000)]
    first, second = bucket(lengths, 2000, rng), bucket(lengths, 2000, rng)
    assert sum(len(group) * max(lengths[index] for index in group) for group in first) < 1.1 * sum(lengths)
    assert sorted(map(sorted, first)) != sorted(map(sorted, second))


def test_a_recipe_draws_its_photo_and_crop_anew_each_epoch_whatever_its_batch(examples):
    batcher = batcher_of(examples)

    def pictures(augment):
        return {
            batcher.batch([0], str(n), TOTALS, augment=augment).photos.numpy().tobytes() for n in range(20)
        }

    assert len(pictures(augment=False)) == 3 < len(pictures(augment=True))
    alone, together = (batcher.batch(group, "seed", TOTALS, augment=True) for group in ([5], [2, 5]))
    assert torch.equal(alone.photos[0], together.photos[1])


@pytest.mark.parametrize(("shuffle", "orders"), [(False, 1), (True, 6)])
def test_shuffling_the_ingredients_is_an_option(examples, shuffle, orders):
    batcher = batcher_of(examples, schedule={"shuffle_ingredients": shuffle})
    lists = {
        tuple(batcher.batch([0], str(n), TOTALS, augment=False).ingredients[0].tolist()) for n in range(40)
    }
    assert len(lists) == orders


@pytest.mark.parametrize("title_decoder", [False, True])
def test_the_totals_count_the_targets_of_a_batch(examples, title_decoder):
    batcher, group = batcher_of(examples, network={"title_decoder": title_decoder}), [0, 3, 7]
    batch = batcher.batch(group, "seed", TOTALS, augment=False)
    ingredients, text, title = (int((ids[:, 1:] != PAD).sum()) for ids in batch[1:4])
    assert batcher.totals(group) == (3, ingredients, text + title)
    assert bool(title) == title_decoder


def test_a_text_that_is_cut_does_not_end(examples):
    long = replace(examples[0], recipe=replace(examples[0].recipe, instructions="Rühren. " * 99))
    (text,) = batcher_of([long]).batch([0], "seed", TOTALS, augment=False).text
    assert len(text) == QUICK.network.max_tokens
    assert END not in text
