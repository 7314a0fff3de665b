import re

import pytest

from rezeptwerk.cleaning.ingredients.diets.foods import food_facts, read_stated
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.diets import ALLERGENS, DIETS, UNKNOWN_DIET


def facts(overrides=""):
    return food_facts(OverridesFile(overrides, "overrides.toml").lexicon())


def test_what_is_stated_is_of_a_product_and_in_the_known_words():
    diets, allergens = read_stated()
    assert {*diets, *allergens} <= {product.id for product in load_lexicon().products}
    assert set(diets.values()) <= {*DIETS, UNKNOWN_DIET}
    assert {allergen for listed in allergens.values() for allergen in listed or ()} == set(ALLERGENS)


@pytest.mark.parametrize(
    ("name", "diet", "allergens"),
    [
        ("Gouda", "vegetarian", "milk"),
        ("Sofortgelatine", "meat", ""),
        ("Fruchtgummi", "meat", ""),
        ("Gänseschmalz", "meat", ""),
        ("Butterschmalz", "vegetarian", "milk"),
        ("Rinderbrühe", "meat", "celery"),
        ("Gemüsebrühe", "vegan", "celery"),
        ("Brühe", None, "celery"),
        ("Worcestersauce", "pescetarian", "fish"),
        ("Marzipan", "vegan", "nuts"),
        ("Nougat", "vegetarian", "milk nuts soy"),
        ("Erdnuss", "vegan", "peanuts"),
        ("Kokosraspel", "vegan", ""),
        ("Sojasauce", "vegan", "gluten soy"),
        ("Honig", "vegetarian", ""),
    ],
)
def test_the_hidden_ones(name, diet, allergens):
    assert facts()[name] == (diet, tuple(allergens.split()))


MEAT = "speck|schinken|wurst|schmalz|talg|huhn|hühner|rinder|kalb|fisch|krebs|hummer|sardelle|gelatine|leber"
ANIMAL = "käse|sahne|rahm|butter|milch|joghurt|quark|honig|^eier"


def test_a_new_food_inherits_no_diet_that_its_name_denies():
    """If this fails, give the food a row in `diets/stated`."""
    stated, lexicon = read_stated()[0], load_lexicon()
    denied = {"vegan": f"{MEAT}|{ANIMAL}", "vegetarian": MEAT}
    doubtful = [
        product.name
        for product in lexicon.products
        if product.id not in stated
        and product.category not in ("substitutes", "spices", "herbs")
        and re.search(denied.get(facts()[product.name].diet, "$^"), product.name.lower())
    ]
    assert doubtful == []


def test_diet_and_allergens_agree():
    never = {"vegan": {"milk", "eggs"}, "vegetarian": set()}
    for name, (diet, allergens) in facts().items():
        if diet in never:
            assert never[diet].union(("fish", "crustaceans", "molluscs")).isdisjoint(allergens), name


def test_an_override_reaches_the_kinds_that_state_nothing():
    found = facts('[diet]\n"Hartkäse" = "meat"\n"Bouillon" = "vegan"\n[allergens]\n"Pesto" = ["milk"]')
    names = ("Parmesan", "Gouda", "Brühe", "Rinderbrühe")
    assert [found[name].diet for name in names] == ["meat", "vegetarian", "vegan", "meat"]
    assert found["Bärlauchpesto"].allergens == ("milk",)


def test_other_overrides_change_no_diet_and_a_users_food_has_none():
    found = facts('not_food = ["Schmalz"]\n[rename]\n"Gouda" = "Holländer"\n"Grünpaste" = "Grünpaste"')
    assert [found[name].diet for name in ("Gänseschmalz", "Holländer")] == ["meat", "vegetarian"]
    assert found["Grünpaste"] == (None, None)


def test_an_override_of_a_misspelt_food_is_refused():
    with pytest.raises(InputError, match=r"overrides.toml: \[diet\] 'Buter': the lexicon has no such food"):
        facts('[diet]\n"Buter" = "vegan"')
