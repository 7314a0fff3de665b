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
        ("Sauerkirsche", "Die Kirschen abtropfen lassen."),
        ("Kirsche", "Die Kirschmasse verteilen."),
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


def links(foods, *steps, headings=()):
    return step_linker(load_lexicon()).link(foods, steps, headings)


def test_a_food_that_is_listed_twice_shares_out_its_steps():
    foods = ["Mehl", "Zucker", "Ei", "Sahne", "Zucker"]
    dough, cream = "Mehl, Zucker und Eier rühren.", "Sahne mit Zucker schlagen."
    assert links(foods, dough, cream) == [[0], [0], [0], [1], [1]]
    assert links(foods, cream, dough) == [[1], [1], [1], [0], [0]]


def test_a_heading_picks_among_the_steps_that_take_all_ingredients():
    steps = ["Die Zutaten für die Füllung mischen.", "Alle Teigzutaten verkneten."]
    assert links(["Mehl", "Quark"], *steps, headings=["Für den Teig", "Füllung"]) == [[1], [0]]


def test_flour_for_the_worktop_does_not_hide_the_dough():
    assert links(["Mehl"], "Alle Zutaten verkneten.", "Auf bemehlter Fläche ausrollen.") == [[0, 1]]


@pytest.mark.parametrize(
    ("food", "step"),
    [("Wasserkastanie", "Wasser aufkochen."), ("Öl", "Ohne Fett und ohne Öl rösten.")],
)
def test_a_word_that_only_resembles_a_named_food_adds_no_step(food, step):
    assert links([food], f"{food} zugeben.", step) == [[0]]


def test_poultry_is_also_called_meat():
    assert links(["Hähnchenbrust"], "Die Hähnchenbrust würfeln.", "Das Fleisch anbraten.") == [[0, 1]]


def test_what_is_being_made_is_not_a_food_with_it_in_its_name():
    steps = ["Alle Zutaten verkneten.", "Den Teig gehen lassen.", "Das Brot mit hohem Rand backen."]
    assert links(["Trockensauerteig", "Brotgewürz", "Rote Bete"], *steps) == [[0], [0], [0]]


def test_breading_takes_flour_egg_and_crumbs():
    steps = ["Das Fleisch klopfen.", "Wie gewohnt panieren."]
    assert links(["Schnitzel", "Mehl", "Ei", "Semmelbrösel"], *steps) == [[0], [1], [1], [1]]
