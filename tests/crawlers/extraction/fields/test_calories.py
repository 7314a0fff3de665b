import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.crawlers.extraction.fields.calories import MAX_KCAL, parse_kcal
from tests.crawlers.extraction.pages import extract, soup


@pytest.mark.parametrize(
    ("value", "kcal"),
    [
        *((text, 450) for text in (450, "450", "450.0 kcal", "450kcal", "ca. 450 Kalorien", "450 calories")),
        *(
            (text, 450)
            for text in ("450-500 kcal", "1883 kJ / 450 kcal", "Fett: 12 g\nCalories: 450", "kcal 450")
        ),
        *((text, 450) for text in ("Kalorien p. P.: ca. 450", "450 pro Portion", "450 kcal, Eiweiß: 20 g")),
        *(
            (text, 1250)
            for text in ("1.250 kcal", "1,250", "1'250 kcal", "1\xa0250 kcal", "5.230 kJ", "1.250,0")
        ),
        *((text, 450) for text in ("450 Kalorie", "450 Kilokalorie", "450 calorie")),
        ("450,5 kcal", 450.5),
        ("412.333", 412.3),
        ("Kalorien: 1883 kJ", 450),
        *(
            (text, None)
            for text in ("", "0 kcal", "keine Angabe", "12 g Fett", "97 kcal/100 g", "-5", True, 1e6)
        ),
    ],
)
def test_spellings(value, kcal):
    assert parse_kcal(value) == kcal


@given(st.text("0123456789.,- kcalJ:") | st.floats())
def test_any_value_gives_a_plausible_number_or_none(value):
    assert (kcal := parse_kcal(value)) is None or 0 < kcal <= MAX_KCAL


@pytest.mark.parametrize(
    ("nutrition", "kcal"),
    [
        ({"calories": "450 kcal", "servingSize": "1 Portion"}, 450),
        ({"calories": 450, "servingSize": "350 g"}, 450),
        ([{"calories": {"value": 1883, "unitText": "kJ"}}], 450),
        ({"calories": "97 kcal", "servingSize": "100 g"}, None),
        ({"calories": "97", "servingSize": "Pro 100 g / ml"}, None),
    ],
)
def test_a_page_s_calories_count_only_for_a_portion(nutrition, kcal):
    assert extract(soup(nutrition=nutrition)).kcal_per_serving == kcal
