import csv
from collections import Counter
from pathlib import Path

import pytest

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS
from rezeptwerk.cleaning.nutrition import tables
from rezeptwerk.cleaning.nutrition.bls import read_bls
from rezeptwerk.cleaning.nutrition.foods import FoodTable
from rezeptwerk.cleaning.nutrition.tables import read_nutrients, read_rows, read_weights

PRODUCTS = load_lexicon().products
TABLE = FoodTable(load_lexicon())
# Acids and sugar alcohols have energy factors of their own.
OTHER_ENERGY = {"Ascorbinsäure", "Essig", "Zitronensaft", "Limettensaft", "Zitrone", "Limette", "Yuzu"}
OTHER_ENERGY |= {"Zitronensäure", "Weinsäure", "Weinstein", "Yuzusaft", "Kaffirlimette"}
OTHER_ENERGY |= {"Glycerin", "Xylit", "Isomalt"}


def test_every_row_is_about_a_product_in_a_known_form():
    names = {product.name for product in PRODUCTS}
    assert {name for name, _ in read_nutrients()} <= names
    assert {name for name, _ in read_weights()} <= names | {product.category for product in PRODUCTS}
    forms = {form for _, form in [*read_nutrients(), *read_weights()]}
    assert forms == {
        None,
        "canned",
        "cooked",
        "dried",
        "fresh",
        "full fat",
        "half fat",
        "in oil",
        "light",
        "powder",
    }
    assert [key for key in read_weights() if key[1] and not TABLE.get(*key).form] == []


def test_no_product_has_two_rows_of_nutrients():
    paths = (Path(tables.__file__).parent / "data/nutrients").glob("*.tsv")
    counts = Counter(key for path in paths for key, _ in read_rows(path))
    assert max(counts.values()) == 1, counts.most_common(5)


def test_every_product_has_all_nutrients_and_a_density():
    foods = {product.name: TABLE.get(product.name) for product in PRODUCTS}
    assert [name for name, food in foods.items() if None in food.nutrients] == []
    assert [name for name, food in foods.items() if not 0.1 <= food.weights.get("density", 0) <= 1.5] == []


def test_weights_are_for_known_units_and_shares_are_at_most_one():
    measures = {*UNITS.values(), "density", "usual", "edible", "drained"}
    for key, weights in read_weights().items():
        assert set(weights) <= measures, key
        assert max(weights.get("edible") or 0, weights.get("drained") or 0) <= 1, key


def test_energy_agrees_with_the_nutrients_and_they_fit_into_100_grams():
    for (name, form), (_, food, alcohol) in read_nutrients().items():
        assert 0 <= food.sugar <= food.carbohydrate, name
        assert food.protein + food.fat + food.carbohydrate + food.fibre + food.salt + alcohol <= 101, name
        if OTHER_ENERGY.isdisjoint(TABLE.get(name).kinds):
            energy = 4 * (food.protein + food.carbohydrate) + 9 * food.fat + 2 * food.fibre + 7 * alcohol
            assert food.kcal == pytest.approx(energy, rel=0.06, abs=5), (name, form)


def test_the_codes_exist_in_bls_and_their_energy_is_near_ours(shared):
    bls = read_bls(shared / "data/nutrition/bls.tsv")
    for key, row in read_nutrients().items():
        if row.bls_code:
            assert row.nutrients.kcal == pytest.approx(bls[row.bls_code].kcal, rel=0.2, abs=5), key


def test_densities_are_near_those_of_the_swiss_table(shared):
    with (shared / "data/nutrition/swiss.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["density"]]
    known = {row["name_de"]: float(row["density"]) for row in rows if load_lexicon().find(row["name_de"])}
    assert len(known) > 20
    off = [name for name in known if abs(TABLE.get(name).weights["density"] / known[name] - 1) > 0.12]
    assert off == ["Kondensmilch, gezuckert"]  # The table gives it nearly the density of the unsweetened.


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("Rigatoni", 340, 370),
        ("getrocknete Mango", 250, 340),
        ("getrocknete Chilischote", 280, 360),
        ("Kokosmilchpulver", 600, 720),
        ("Kaffeepulver", 200, 350),
        ("Magermilch", 30, 40),
        ("Yuzulikör", 200, 330),
    ],
)
def test_a_food_inherits_from_its_parent_unless_it_differs(name, least, most):
    assert least <= TABLE.get(name).nutrients.kcal <= most
