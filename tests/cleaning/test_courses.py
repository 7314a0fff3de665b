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
        ("Tom Collins", ["Gin", "Zitronensaft", "Zuckersirup"], "drink"),
        ("Melonen-Bowle", ["Melone", "Sekt"], "drink"),
        ("Ingwer-Honig-Ente", ["Ente", "Honig"], "main"),
        ("Senf-Eier", ["Ei", "Senf", "Mehl"], "main"),
        ("Butter Chicken", ["Hähnchenbrust", "Butter"], "main"),
        ("Paneer Makhani", ["Paneer", "Tomate", "Mehl"], "main"),
        ("Fruchtiger, gelber Couscous-Salat", ["Couscous", "Zwiebel"], "salad"),
        ("Salada de tomate", ["Tomate", "Zwiebel"], "salad"),
        ("Carrot Cake und Frosting", SWEET, "cake"),
        ("Gefüllte Zucchini", ["Zucchini", "Reis"], "main"),
        ("Lachs von der Planke", ["Lachs", "Zucker", "Orange"], "main"),
        ("Rumkirschen", ["Kirsche", "Rum", "Zucker"], "dessert"),
        ("Schokoeis", ["Milch", "Schokolade"], "dessert"),
        ("Baharat", ["Zimt", "Kreuzkümmel", "Kardamom"], "preserve"),
        ("Solothurner Wysüppli", ["Weißwein", "Brühe", "Sahne"], "soup"),
        ("In Honig und Balsamico gebratener Spargel", ["Spargel", "Honig", "Essig"], "side"),
        ("Mailänderli", SWEET, "biscuit"),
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
        ("Kalte Ente", ["Weißwein", "Sekt", "Zitrone"], "Im Bowlegefäß ansetzen.", "drink"),
        ("Apfelstrudel", ["Wodka", "Apfelsaft", "Zimt"], "Im Shaker schütteln.", "drink"),
        ("Hot Buttered Rum", ["Rum", "Butter", "Zucker"], "Heiß trinken.", "drink"),
        ("Kopanisti", ["Feta", "Olive"], "Alles pürieren.", "sauce"),
        ("Mizeria", ["Gurke", "Schmand", "Essig"], "Den Salat kalt stellen.", "salad"),
        ("Fasolówka", ["weiße Bohne", "Brühe"], "Die Suppe lange kochen.", "soup"),
        ("Wurstknödel", ["Wurst", "Kartoffel"], "", "main"),
        ("Buttercreme-Traum", ["Mehl", "Zucker", "Butter"], "In der Form backen.", "cake"),
    ],
)
def test_foods_and_steps_correct_a_likely_course(title, foods, text, course):
    assert FINDER.find(title, foods, (), text) == course
