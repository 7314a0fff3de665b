import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.text.nutrition import remove_nutrition
from rezeptwerk.cleaning.text.stated import NUTRIENT_COLUMNS, read_stated, with_stated_facts

STEP = "Den Teig backen."
CASES = {
    "Pro Portion 36 g E, 74 g F, 73 g KH = 1125 kcal (4707 kJ)": [None, 1125, 36, 74, 73],
    "Reicht für 6, max. 8 Personen.": [6, None, None, None, None],
    "Reicht für 8 - 10 Portionen.\nPro Portion ca. 450 kcal, E 8 g, F 33 g, KH 31 g": [8, 450, 8, 33, 31],
    "Nährwerte pro Scheibe\n119 kcal\n8,1 g Kohlenhydrate\n7,4 g Eiweiß\n6 g Fett": [None, 119, 7.4, 6, 8.1],
    "Pro Stück:\nkJ/kcal: 1394/334": [None, 334],
    "Pro Person 2092 kJ": [None, 500],
    "Bei 25 Stücken hat eines 254 Kcal.": [25, 254],
    "Ergibt 12 Stück à 90 kcal.": [12, 90],
    "Für 4 Personen.\nInsgesamt 2.000 kcal, 80 g Fett.": [4, 500, None, 20],
    "Pro 100 g 120 kcal, pro Portion 480 kcal.": [None, 480],
    "Ergibt 30 Kekse.\nPro Portion 400 kcal.": [None, 400],
    "Als Vorspeise reicht es für 6 Personen, als Hauptgericht für drei Personen.": [3],
    "Der Teig ergibt etwa 15 kleine Klöße.": [15],
    "100 g haben 141 kcal.": [],
    "Insgesamt 2140 kcal.": [],
    "Der Kuchen hat 2433 Kcal.": [],
    "Mit Joghurt spart man 100 kcal pro Portion.": [],
    "Den Teig in 4 Portionen teilen.": [],
    "Für 4 Personen die Menge verdoppeln.": [],
    "Ergibt 2 Bleche.": [],
    "Ergibt 500 ml.": [],
}


@pytest.mark.parametrize("text", CASES)
def test_servings_and_nutrients_are_read_for_one_serving(text):
    assert read_stated(f"{STEP}\n{text}") == (CASES[text] + [None] * 5)[:5]


@given(st.lists(st.sampled_from([STEP, *CASES]), min_size=1, max_size=3).map("\n".join))
def test_calories_leave_the_text_only_if_a_column_takes_them(text):
    assert remove_nutrition(text) == text or read_stated(text)[1] is not None


def test_the_sources_own_fields_win():
    names = ["servings", *NUTRIENT_COLUMNS]
    rows = [
        ("Ergibt 2 Portionen.<br>Pro Portion 300 kcal, 10 g Fett", None, None, [2, 300, None, 10, None]),
        ("Ergibt 2 Portionen. Pro Portion 300 kcal, 10 g Fett", 4, 150, [4, 150, None, None, None]),
        ("Insgesamt 1000 kcal.", 4, None, [4, 250, None, None, None]),
        ("Bei 20 Stück 90 kcal pro Stück.", 4, None, [4, None, None, None, None]),
        (STEP, None, None, [None] * 5),
    ]
    schema = pa.schema([("instructions", pa.string()), *((name, pa.float64()) for name in names)])
    table = pa.Table.from_pylist([dict(zip(schema.names, row[:3], strict=False)) for row in rows], schema)
    filled = with_stated_facts(table)
    assert filled.schema == schema
    assert [[row[name] for name in names] for row in filled.to_pylist()] == [row[3] for row in rows]
    assert with_stated_facts(schema.empty_table()).num_rows == 0
