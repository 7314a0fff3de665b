import pytest

from rezeptwerk.cleaning.cookable.checks import RecipeChecks
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon

TITLE = "Apfelkuchen"
LINES = [(250, "g", "Mehl"), (125, "g", "Butter"), (100, "g", "Zucker"), (3, None, "Ei"), (4, None, "Apfel")]
MIX = "Butter, Zucker und Eier schaumig rühren und das Mehl unterheben."
FILL = "Die Äpfel in Spalten schneiden und auf den Teig legen."
BAKE = "Bei 180 Grad 40 Minuten backen."
STEPS = [MIX, FILL, BAKE]


@pytest.fixture(scope="module")
def checks():
    return RecipeChecks(load_lexicon())


@pytest.mark.parametrize(
    ("title", "lines", "steps"),
    [
        (TITLE, LINES, STEPS),
        (TITLE, [*LINES, (1, "Prise", "Salz")], STEPS),
        (TITLE, LINES, [*STEPS, "Dazu passt Schlagsahne."]),
        ("Apfelkuchen ohne Nüsse", LINES, STEPS),
        ("Kräutersalz", [(200, "g", "Salz"), (20, "g", "Thymian")], ["Salz und Thymian mörsern."]),
        ("Haselnuss-Apfel-Kuchen", [*LINES, (5, None, "Haselnuss")], [*STEPS, "Mit Haselnüssen belegen."]),
        (TITLE, LINES, [MIX, "Die Äpfel schälen.", "Das Obst auf den Teig legen.", BAKE]),
        (TITLE, LINES, [MIX, "Die Hälfte der Äpfel zugeben.", "Die übrigen Äpfel unterheben.", BAKE]),
        (TITLE, LINES, [MIX, "Die Äpfel vierteln.", "Alles in die Form geben.", BAKE]),
        (TITLE, LINES, ["Alle Zutaten verrühren.", BAKE]),
        ("Apfelstrudel", LINES, [MIX, FILL, "Den Teig aufrollen.", BAKE]),
        ("Tatar", [(300, "g", "Rinderfilet"), (1, None, "Zwiebel")], ["Fleisch und Zwiebel hacken."]),
    ],
)
def test_a_recipe_that_can_be_cooked_passes(checks, title, lines, steps):
    assert checks.problems(title, lines, steps) == []


@pytest.mark.parametrize(
    ("title", "lines", "steps", "problem"),
    [
        ("Erdbeerkuchen", LINES, STEPS, "The title names Erdbeere"),
        (TITLE, LINES, [MIX, FILL, "Die Mandeln darüberstreuen.", BAKE], "The steps need Mandeln"),
        (TITLE, [*LINES, (200, "ml", "Sahne")], STEPS, "No step uses Sahne."),
        (TITLE, LINES, [MIX, FILL], "Mehl is never heated."),
        (TITLE, [*LINES, (100, "g", "Salz")], STEPS, "There is too much Salz."),
        (TITLE, [*LINES, (150, "g", "Zimt")], STEPS, "There is too much Zimt."),
        (TITLE, [*LINES[:4], (400, None, "Apfel")], STEPS, "There is too much Apfel."),
        (TITLE, [(4, "kg", "Mehl"), *LINES[1:]], STEPS, "too little liquid"),
        (TITLE, [(None, None, name) for *_, name in LINES], STEPS, "Most lines have no amount."),
        (TITLE, [*LINES, LINES[-1]], STEPS, "The list repeats Apfel."),
        (TITLE, LINES, [MIX, FILL, FILL, BAKE], "It repeats"),
        (TITLE, LINES, [], "It lacks"),
        (TITLE, LINES, [MIX, "Die Äpfel schälen und vierteln.", BAKE], "Apfel is prepared, and never"),
        (TITLE, LINES, [MIX, "Die Äpfel zugeben.", "Die Äpfel unterheben.", BAKE], "Apfel is added twice."),
        (TITLE, LINES, ["Die Äpfel vierteln.", MIX, f"Alles in die Form geben. {BAKE}"], "Apfel is prepared"),
        (TITLE, [*LINES, (200, "ml", "Sahne")], [*STEPS, "Alles abkühlen lassen."], "No step uses Sahne."),
        (
            "Apfelkuchen mit Walnüssen",
            [*LINES, (None, None, "Walnuss")],
            [*STEPS, "Alles kühlen."],
            "uses Walnuss",
        ),
        ("Apfelkuchen mit Äpfeln", LINES, STEPS, "The title names Apfel twice."),
        (
            "Auberginensalat",
            [(1, None, "Aubergine"), (1, "EL", "Öl")],
            ["Aubergine mit Öl mischen."],
            "heated",
        ),
        ("Apfelstrudel", LINES, STEPS, "No step makes it what the title says: strudel"),
        ("Apfeleis", LINES, STEPS, "No step makes it"),
        ("Fischkuchen", [*LINES, (1, "TL", "Fischsauce")], [*STEPS, "Mit Fischsauce würzen."], "names Fisch"),
    ],
)
def test_each_fault_is_named_alone(checks, title, lines, steps, problem):
    [found] = checks.problems(title, lines, steps)
    assert problem in found


def test_pieces_and_spoons_have_a_weight_and_a_line_without_an_amount_has_none(checks):
    assert 100 <= checks.grams((2, None, "Ei")) <= 125
    assert 10 <= checks.grams((1, "EL", "Olivenöl")) <= 15
    assert checks.grams((None, None, "Salz")) is None


def test_a_dish_may_have_a_kind_of_an_essential_food_and_may_lack_a_seasoning(checks):
    lines = [(200, "g", "griechischer Joghurt"), (1, None, "Gurke")]
    assert checks.lacking(["Joghurt", "Salz", "Minze"], lines) == ["Minze"]
