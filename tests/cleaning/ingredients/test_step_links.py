import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.step_links import step_linker


def link(foods, *steps):
    return dict(zip(foods, step_linker(load_lexicon()).link(foods, steps), strict=True))


@pytest.mark.parametrize(
    ("food", "step"),
    [
        ("Karotte", "Die Möhren schälen."),
        ("rote Zwiebel", "Die Zwiebelwürfel andünsten."),
        ("Gouda", "Mit Käse bestreuen."),
        ("Ei", "Die Eiermilch angießen."),
        ("Ei", "Den Eischnee unterheben."),
        ("Hähnchenbrust", "Das Fleisch anbraten."),
        ("Hähnchenkeule", "Die Hähnchenteile wenden."),
        ("Kuvertüre", "Die Schokolade schmelzen."),
        ("Pfeffer", "Kräftig pfeffern."),
        ("Crème fraîche", "Die Creme fraiche einrühren."),
        ("Zucchini", "Das Gemüse putzen."),
        ("Sahne", "die sahne steif schlagen"),
        ("Backpulver", "Alle Zutaten verkneten."),
    ],
)
def test_a_step_may_call_a_food_by_another_word(food, step):
    assert link([food], "Den Ofen auf 180 °C Ober-/Unterhitze vorheizen.", step) == {food: [1]}


def test_a_word_goes_to_the_food_that_it_fits_best():
    steps = ["Butter und Zucker rühren.", "Sahne mit Vanillezucker schlagen.", "Einen Eintopf kochen."]
    assert link(["Zucker", "Vanillezucker", "Ei"], *steps) == {"Zucker": [0], "Vanillezucker": [1], "Ei": []}


@given(st.lists(st.text(max_size=20), max_size=4), st.lists(st.text(), max_size=3))
def test_any_text_gives_ascending_numbers_of_its_steps(foods, steps):
    for numbers in step_linker(load_lexicon()).link(foods, steps):
        assert numbers == sorted(set(numbers) & set(range(len(steps))))
