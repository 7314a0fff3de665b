from datetime import date

import pytest

from tests.crawlers.crawling import fill, recipes
from tests.crawlers.extraction.pages import extract, page, soup
from tests.support.loopback_portal import page_path


def test_day_and_calories_land_from_a_crawl_and_a_replay(cli, home, portal):
    fill(portal, 1)
    portal.put(
        page_path(0), page(soup(image=None, datePublished="4.3.2021", nutrition={"calories": "1.250 kcal"}))
    )
    cli("crawl", "kochbar", "--base-url", portal.url)
    assert "0 new or changed" in cli("crawl", "--replay").out
    row = recipes(home)["0"]
    assert (row["published"], row["kcal_per_serving"]) == (date(2021, 3, 4), 1250)


@pytest.mark.parametrize(
    ("nutrition", "expected"),
    [
        ({"proteinContent": "12,5 g", "fatContent": 0, "carbohydrateContent": "ca. 40g"}, (12.5, 0, 40)),
        ({"proteinContent": {"value": 500, "unitCode": "MGM"}, "fatContent": "8 grams"}, (0.5, 8, None)),
        ({"proteinContent": "20 %", "fatContent": "3 g/100 g", "carbohydrateContent": "-1"}, (None,) * 3),
        ({"fatContent": "8 g", "servingSize": "100 g"}, (None,) * 3),
        ({"fatContent": "8 g", "servingSize": "Gesamt"}, (None,) * 3),
        ({"fatContent": "8 g", "calories": "97 kcal pro 100 g"}, (None,) * 3),
        ({"calories": 450, "proteinContent": "0 g", "fatContent": "0 g"}, (None,) * 3),
    ],
)
def test_nutrients_count_only_for_a_portion(nutrition, expected):
    recipe = extract(soup(nutrition=nutrition))

    assert (recipe.protein_per_serving, recipe.fat_per_serving, recipe.carbohydrate_per_serving) == expected


@pytest.mark.parametrize(
    ("stated", "servings"),
    [
        ({"value": 500, "unitText": "g"}, None),
        ({"value": 2, "unitCode": "LTR"}, None),
        ({"value": 2, "unitCode": "G21"}, None),
        (["500", "500 Gramm"], None),
        (["4", "500 g"], 4),
        ({"value": 12, "unitText": "Muffins"}, 12),
        ({"minValue": 4, "maxValue": 6}, 4),
    ],
)
def test_a_weight_or_volume_is_no_number_of_servings(stated, servings):
    assert extract(soup(recipeYield=stated)).servings == servings


@pytest.mark.parametrize(
    ("duration", "minutes"), [("P1W", 10080), ("P1W2D", 12960), ("P0Y0M1D", 1440), ("P30M", 30)]
)
def test_durations_without_a_time_part(duration, minutes):
    assert extract(soup(totalTime=duration)).total_minutes == minutes


def test_a_unit_code_becomes_its_unit():
    cup = {"@type": "PropertyValue", "name": "Reis", "value": 1, "unitCode": "G21"}

    assert extract(soup(recipeIngredient=[cup, "Salz"])).ingredients == ("1 Tasse Reis", "Salz")


@pytest.mark.parametrize(
    ("author", "title", "step"),
    [
        ("koch_7", "Suppe", "Die Brühe mit Zimt kochen."),
        ("Zimt", "koch_7s Suppe", "Die Brühe von Koch_7 mit Zimt kochen."),
    ],
)
def test_a_user_name_goes_wherever_it_stands_unless_it_may_be_a_word(author, title, step):
    steps = ["Die Brühe von Koch_7 mit Zimt kochen.", "Servieren."]

    recipe = extract(soup(name="koch_7s Suppe", author=author, recipeInstructions=steps))

    assert (recipe.title, recipe.instructions[0]) == (title, step)
