import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.courses import COURSES, CourseFinder
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon

FINDER = CourseFinder(load_lexicon())
SWEET = ["Mehl", "Zucker", "Butter", "Apfel"]
SAVOURY = ["Mehl", "Zwiebel", "Speck", "Pfeffer"]


@pytest.mark.parametrize(
    ("title", "foods", "course"),
    [
        ("Omas Apfelkuchen", SWEET, "cake"),
        ("Lauchkuchen", SAVOURY, "main"),
        ("Apfelauflauf", SWEET, "dessert"),
        ("Kartoffel - Suppe mit Brot", SAVOURY, "soup"),
        ("Nudelsalat", SAVOURY, "salad"),
        ("Salatsoße", ["Essig", "Öl"], "sauce"),
        ("Lachs mit Dillsauce", ["Lachs", "Dill"], "main"),
        ("Himbeereis", ["Himbeere", "Milch", "Zucker"], "dessert"),
        ("Tomatenreis", ["Reis", "Tomate"], "side"),
        ("Tomatenreis", ["Reis", "Tomate", "Hackfleisch"], "main"),
        ("Vanillekipferl", SWEET, "biscuit"),
        ("Dinkelbrötchen", ["Dinkelmehl", "Hefe"], "bread"),
        ("Krabbencocktail", ["Krabbe", "Mayonnaise"], "starter"),
        ("Swimming Pool", ["Wodka", "Ananassaft", "Sahne"], "drink"),
        ("Erdbeertraum", ["Erdbeere", "Gelierzucker"], "preserve"),
        ("Grundrezept", ["Xyzzy"], None),
    ],
)
def test_title_and_foods_give_the_course(title, foods, course):
    assert FINDER.find(title, foods) == course


@pytest.mark.parametrize(
    ("categories", "course"),
    [
        (["Sommer", "Vorspeisen"], "starter"),
        (["Beilage", "Fleisch"], "side"),
        (["Vorspeise", "Suppen & Eintöpfe"], "soup"),
        (["Vorspeise", "Hauptspeise"], "main"),
        (["Vorspeise", "Pasta", "Braten"], "starter"),
        (["Ostern", "Reis", "Schnell"], "main"),
    ],
)
def test_the_sources_categories_come_first(categories, course):
    assert FINDER.find("Lachs nach Omas Art", ["Lachs", "Zwiebel"], categories) == course


@given(st.text(), st.lists(st.text(max_size=15), max_size=3), st.lists(st.text(max_size=15), max_size=2))
def test_any_text_gives_a_course_or_none(title, foods, categories):
    assert FINDER.find(title, foods, categories, title) in (*COURSES, None)


@pytest.mark.parametrize(
    ("title", "foods", "text", "course"),
    [
        ("Fisch japanisch", ["Lachs", "Sake", "Mirin"], "", "main"),
        ("Zuckerkugeln Anna", ["Mandel", "Puderzucker", "Rum"], "Verkneten, Kugeln formen.", "biscuit"),
        ("Lamm mit Senf", ["Lammlachs", "Senf"], "Die Sauce einkochen lassen.", "main"),
        ("Wurstknödel", ["Wurst", "Kartoffel"], "", "main"),
        ("Buttercreme-Traum", ["Mehl", "Zucker", "Butter"], "In der Form backen.", "cake"),
    ],
)
def test_foods_and_steps_correct_a_likely_course(title, foods, text, course):
    assert FINDER.find(title, foods, (), text) == course
