import pytest

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader

READER = LineReader(load_lexicon())


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Salz. Pfeffer", "Salz; Pfeffer"),
        ("Salz weißer Pfeffer aus der Mühle", "Salz; weißer Pfeffer"),
        ("Salz, Pfeffer etwas Zucker", "Salz; Pfeffer; Zucker"),
        ("Salz Pfeffer getrockneter Oregano", "Salz; Pfeffer; Oregano"),
        ("Fett (Butter oder Margarine)", "Butter"),
        ("2 Tassen Kaffee, mit Milch", "Kaffee"),
        ("Butter, Parmesan", "Butter; Parmesan"),
        ("Erdnüsse, etwas Pfeffer", "Erdnuss; Pfeffer"),
        ("Zitronensaft, durch ein Sieb gefiltert", "Zitronensaft"),
        ("Datteln, 2 - 3 Früchte", "Dattel"),
        ("1 Wiener Blätterteig", "Blätterteig"),
        ("500 g Dinkelbrot Backmischung", "Backmischung"),
        ("300 g Tortellini Ricotta", "Tortellini"),
        ("1 Beutel Gulasch Fix von Knorr", "Würzfix"),
        ("mit Mandeln gefüllte Oliven", "Olive"),
        ("500 g Fleisch vom Kürbis", "Kürbis"),
    ],
)
def test_the_foods_of_a_carelessly_written_line(line, names):
    assert "; ".join(food.name for food in READER.read(line)) == names


def test_the_note_does_not_repeat_an_alternative():
    [wine] = READER.read("1 l Wein, rot oder weiß, trocken")
    assert (wine.name, wine.alternatives, wine.note) == ("Rotwein", ("Weißwein",), "trocken")


def test_a_range_after_the_name_makes_no_food_optional():
    assert not READER.read("n. B. Gelatine, ca. 9 - 10 Blätter")[0].optional
    assert READER.read("evtl. Gelatine, ca. 2 Blätter")[0].optional
