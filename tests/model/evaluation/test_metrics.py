import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.evaluation.baselines import frequency_baseline, nearest_baseline
from rezeptwerk.model.evaluation.metrics import (
    Overlap,
    Scorer,
    by_ingredient,
    intervals,
    ranking_scores,
    text_key,
)
from rezeptwerk.model.evaluation.text_scores import coherence, rouge, words
from rezeptwerk.pipeline.models.training import load_checks
from tests.model.support import DISHES, dish

PREDICTED = [
    Recipe.without_amounts("Teig", ["Mehl", "Salz"], "Mehl und Ei rühren"),
    Recipe.without_amounts("Süßer Teig", ["Mehl"], "Mehl, und Ei rühren!"),
]
TRUE = [
    Recipe.without_amounts("Teig", ["Mehl", "Ei"], "Mehl und Ei"),
    Recipe.without_amounts("Kuchen", ["Mehl", "Salz", "Ei", "Zucker"], "Alles backen"),
]


def measure(predicted, true, training=()):
    return Scorer(true, {text_key(each.steps) for each in training}, {}, load_checks()).measure(predicted)


def test_scores_of_a_worked_case():
    expected = {
        "f1": 45.0,  # 1/2 and 2/5
        "iou": 29.17,  # 1/3 and 1/4
        "precision": 75.0,  # 1/2 and 1
        "recall": 37.5,  # 1/2 and 1/4
        "pooled_f1": 44.44,  # 2 shared, of 3 predicted and 6 true
        "pooled_iou": 28.57,
        "title_bleu1": 33.33,
        "bleu1": 37.5,
        "rouge2": 40.0,  # 4/5 and 0
        "coherence": 75.0,
        "distinct": 50.0,
        "copied": 0,
    }
    scores = measure(PREDICTED, TRUE).scores()
    assert {name: scores[name] for name in expected} == expected
    assert measure(PREDICTED, TRUE, training=PREDICTED[:1]).scores()["copied"] == 100
    assert by_ingredient(PREDICTED, TRUE)["Salz"] == Overlap(predicted=1, true=1, shared=0)
    assert ranking_scores(measure(PREDICTED, TRUE)).tolist() == [2, 0]


def test_an_empty_prediction_scores_zero():
    scores = measure(
        [Recipe.without_amounts("", [], "")], [Recipe.without_amounts("", ["Ei"], "Ei kochen")]
    ).scores()
    assert {name for name, value in scores.items() if value} == {"distinct"}


def test_the_interval_of_a_mean_is_two_standard_errors_to_each_side():
    true = [Recipe.without_amounts("Ei", ["Ei"], "Kochen")] * 400
    predicted = [
        Recipe.without_amounts("Ei", ["Ei" if number % 2 else "Salz"], "Kochen") for number in range(400)
    ]
    error = 100 * np.sqrt(0.25 / 400)
    found = intervals(measure(predicted, true).resample())
    assert found["f1"] == found["pooled_f1"] == pytest.approx([50 - 1.96 * error, 50 + 1.96 * error], abs=0.6)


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
    assert rouge(words(predicted), words(true), 2) == expected


def test_words_keep_german_and_french_letters():
    assert words("Süße Crème bei 180 °C") == ["süße", "crème", "bei", "180", "c"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Zwiebel", "Die Zwiebeln hacken.", 1),
        ("Apfel", "Äpfel schälen.", 1),
        ("Ei", "Ein Teig mit Reis.", 0),
        ("Sahne", "Rahm angießen.", 1),
        ("Rote Bete", "Rote Zwiebeln und Bete.", 0),
    ],
)
def test_coherence_finds_stems_and_synonyms_as_whole_words(name, text, expected):
    assert coherence([name], text, {"Sahne": ["Rahm"]}) == expected


@given(st.sets(st.integers(0, 9)), st.sets(st.integers(0, 9), min_size=1))
def test_iou_and_f1_follow_their_definitions(predicted, true):
    overlap = Overlap.of(predicted, true)
    assert overlap.iou == len(predicted & true) / len(predicted | true)
    assert overlap.f1 == pytest.approx(2 * overlap.iou / (1 + overlap.iou))


def test_the_frequency_baseline_has_the_top_nine_and_the_text_of_a_recipe_with_one_of_them():
    training = [
        Recipe.without_amounts("all", list("abcdefghij"), "one"),
        Recipe.without_amounts("most", list("jihgfedcb"), "two"),
        Recipe.without_amounts("none", ["z", "z", "z"], "three"),
    ]
    recipes = frequency_baseline(training, 50)
    assert [recipe.ingredients for recipe in recipes] == [list("bcdefghij")] * 50
    assert {(recipe.title, recipe.instructions) for recipe in recipes} == {("all", "one"), ("most", "two")}
    assert recipes == frequency_baseline(training, 50)


def test_the_nearest_photo_is_found_by_what_tells_photos_apart():
    known, asked = torch.tensor([[99.0, 1, 0], [90, 0, 1]]), torch.tensor([[98.0, 0, 1], [91, 1, 0]])
    assert nearest_baseline(TRUE, known, asked) == [TRUE[1], TRUE[0]]


def test_amounts_are_compared_at_one_size_and_recipes_are_checked():
    true = DISHES["blue"]
    doubled = dish(true.title, [(2 * amount, unit, name) for amount, unit, name in true.lines], *true.steps)
    assert [measure([doubled], [true]).scores()[key] for key in ("amount_error", "passed")] == [0, 100]
    # At the true 350 g in all, the quark is 175 g for 250, and the berries are 175 g for 100.
    halves = dish("Apfelquark", [(100, "g", "Quark"), (100, "g", "Beere")], *true.steps)
    scores = measure([halves], [true]).scores()
    assert (scores["amount_error"], scores["passed"]) == (round(100 * ((250 / 100) ** 0.5 - 1), 2), 0)
