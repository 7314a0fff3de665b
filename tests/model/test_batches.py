import random

from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.model.batches import bucket
from rezeptwerk.model.vocabulary import END, END_OF_TITLE, START, IngredientVocabulary, TextVocabulary
from tests.model.support import DISHES

TEXT = TextVocabulary.fit(DISHES.values(), 400)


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


@given(st.text(max_size=7), st.text() | st.just("Bei 180 °C ½ Stunde <end> backen.\n<end-of-title> 🍰"))
def test_any_text_survives_the_tokenizer(title, instructions):
    ids = TEXT.encode(title, instructions)
    assert [token for token in ids if token <= END_OF_TITLE] == [START, END_OF_TITLE, END]
    assert TEXT.decode(ids) == (title.strip(), instructions.strip())


def test_a_stored_tokenizer_encodes_alike(tmp_path):
    TEXT.save(tmp_path / "tokenizer.json")
    stored = TextVocabulary.load(tmp_path / "tokenizer.json")
    assert stored.encode("Rührei", "Eier <end>") == TEXT.encode("Rührei", "Eier <end>")


def test_unknown_and_repeated_names_are_left_out():
    names = IngredientVocabulary(["Salz", "Ei"])
    assert names.decode([START, *names.encode(["Ei", "Safran", "Salz", "Ei"]), END]) == ["Ei", "Salz"]
