import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.model.baselines import frequency_baseline
from rezeptwerk.model.metrics import Overlap, rouge2, score, words
from rezeptwerk.model.recipes import Recipe


def test_scores_of_a_worked_case():
    predicted = [Recipe("", list("ab"), "Mehl und Ei rühren"), Recipe("", list("a"), "Mehl, und Ei rühren!")]
    true = [Recipe("", list("ac"), "Mehl und Ei"), Recipe("", list("abcd"), "Alles backen")]
    assert score(predicted, true) == {
        "f1": 45.0,  # 1/2 and 2/5
        "iou": 29.17,  # 1/3 and 1/4
        "precision": 75.0,  # 1/2 and 1
        "recall": 37.5,  # 1/2 and 1/4
        "pooled_f1": 44.44,  # 2 shared, of 3 predicted and 6 true
        "pooled_iou": 28.57,
        "rouge2": 40.0,  # 4/5 and 0
        "distinct": 50.0,
    }


def test_an_empty_prediction_scores_zero():
    scores = score([Recipe("", [], "")], [Recipe("", ["Ei"], "Ei kochen")])
    assert {name for name, value in scores.items() if value} == {"distinct"}


@pytest.mark.parametrize(
    ("predicted", "true", "expected"),
    [
        ("Äpfel schälen", "äpfel schälen.", 1),
        ("Äpfel schälen", "A\u0308pfel scha\u0308len", 1),
        ("Äpfel schälen", "Äpfel schulen", 0),
        ("rühren", "rühren", 0),  # one word has no pair; cut at its umlaut, it would
        ("gut rühren gut rühren", "gut rühren", 0.5),  # a pair counts as often as both have it
    ],
)
def test_rouge2(predicted, true, expected):
    assert rouge2(predicted, true) == expected


def test_words_keep_german_and_french_letters():
    assert words("Süße Crème bei 180 °C") == ["süße", "crème", "bei", "180", "c"]


@given(st.sets(st.integers(0, 9)), st.sets(st.integers(0, 9), min_size=1))
def test_iou_and_f1_follow_their_definitions(predicted, true):
    overlap = Overlap.of(predicted, true)
    assert overlap.iou == len(predicted & true) / len(predicted | true)
    assert overlap.f1 == pytest.approx(2 * overlap.iou / (1 + overlap.iou))


def test_the_frequency_baseline_has_the_top_nine_and_the_text_of_a_recipe_with_one_of_them():
    training = [
        Recipe("all", list("abcdefghij"), "one"),
        Recipe("most", list("jihgfedcb"), "two"),
        Recipe("none", ["z", "z", "z"], "three"),
    ]
    recipes = frequency_baseline(training, 50)
    assert [recipe.ingredients for recipe in recipes] == [list("bcdefghij")] * 50
    assert {(recipe.title, recipe.instructions) for recipe in recipes} == {("all", "one"), ("most", "two")}
    assert recipes == frequency_baseline(training, 50)
