"""A user adds a product, or corrects one, in `[products]`."""

import re

import pytest

from rezeptwerk.cleaning.ingredients.diets.foods import food_facts
from rezeptwerk.common.errors import InputError
from tests.cleaning.ingredients.lexicon.test_overrides import lexicon_with, names

HAGGIS = """
[products."Haggis"]
parent = "Wurst"
aliases = ["Schafsmagenwurst"]
allergens = ["gluten"]
grams = { "Stk." = 450, Scheibe = 60 }
density = 1.05
bls_code = "W000000"
nutrients = { kcal = 310, fat = 22 }
"""


def test_a_new_product_has_its_parents_category_and_diet():
    lexicon = lexicon_with(HAGGIS)
    assert names(HAGGIS, "1 haggis, warm", "2 Schafsmagenwürste", "Wurst (Haggis)") == ["Haggis"] * 3
    assert (lexicon.find("Haggis").category, lexicon.ancestors("Haggis")[0]) == ("sausages", "Wurst")
    assert food_facts(lexicon)["Haggis"] == ("meat", ("gluten",))
    own = lexicon.product_overrides["Haggis"]
    assert (own.grams, own.density, own.bls_code) == ({"Stück": 450, "Scheibe": 60}, 1.05, "W000000")
    assert own.nutrients == {"kcal": 310, "fat": 22}
    assert lexicon.is_fixed("Haggis")
    assert not lexicon.is_fixed("Wurst")


def test_a_parent_may_be_another_new_product_further_down():
    lexicon = lexicon_with('[products."Minihaggis"]\nparent = "Haggis"\ndiet = "vegan"\n' + HAGGIS)
    assert lexicon.ancestors("Minihaggis")[:2] == ["Haggis", "Wurst"]
    assert food_facts(lexicon)["Minihaggis"] == ("vegan", ("gluten",))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("[products.Karotte]", "Karotte"),
        ('[products."Möhren"]', "Karotte"),
        ('[rename]\nKarotte = "Wurzeli"\n[products.Wurzeli]', "Wurzeli"),
        ('[rename]\nKarotte = "Wurzeli"\n[products.Karotte]', "Wurzeli"),
    ],
)
def test_a_product_of_the_lexicon_is_corrected_under_any_of_its_names(text, name):
    lexicon = lexicon_with(text + '\ngrams = { "Stück" = 90 }')
    assert lexicon.product_overrides[name].grams == {"Stück": 90}
    assert (lexicon.find(name).id, lexicon.ancestors(name)[-1]) == ("karotte", "Gemüse")


def test_an_alias_with_a_parent_becomes_a_product():
    text = '[products.Halbrahm]\nparent = "Sahne"'
    assert names(text, "Halbrahm", "Vollrahm") == ["Halbrahm", "Sahne"]


def test_a_changed_weight_gives_another_lexicon():
    assert lexicon_with(HAGGIS.replace("450", "500")).product_overrides["Haggis"].grams["Stück"] == 500


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('parent = "Bratwurts"', "parent: 'Bratwurts' is no product. Did you mean 'Bratwurst'?"),
        ('parent = "Haggis"', "would be a kind of itself"),
        ('parent = "Neeps"\n[products.Neeps]\nparent = "Haggis"', "would be a kind of itself"),
        ('aliases = ["Salami"]', "'Salami' already names the product 'Salami'"),
        (
            'aliases = ["Neeps"]\n[products.Tatties]\naliases = ["Neeps"]',
            "already names the product 'Haggis'",
        ),
        ('aliases = "Neeps"', "aliases: expected a list"),
        ('diet = "carnivore"', "diet: expected one of vegan"),
        ('category = "offal"', "category: expected one of alcohol"),
        ("grams = 450", "grams: expected a table such as"),
        ("grams = { Eimer = 4 }", "'Eimer' is no unit"),
        ("grams = { ml = 1 }", "give `density`"),
        ('grams = { EL = "15" }', "expected a number"),
        ("density = nan", "density: expected a number"),
        ("nutrients = { kcal = 1300 }", "kcal (for 100 g): expected a number from 0 to 950"),
        ("nutrients = { iron = 1 }", "expected one of kcal"),
        ('bls_code = "12"', "expected seven characters"),
        ("kcal = 310", "kcal: unknown key"),
        ("[products.Karotte]\n[products.Moehre]", "is also about 'Karotte'"),
    ],
)
def test_a_mistake_is_named_with_its_place(body, message):
    with pytest.raises(InputError, match=r'^overrides.toml: \[products\.".*' + re.escape(message)):
        lexicon_with(f"[products.Haggis]\n{body}")
