import pytest

from rezeptwerk.cleaning.ingredients.diets.unlisted import unlisted_facts
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon


@pytest.mark.parametrize(
    ("name", "diet", "allergens"),
    [
        ("Mango-Apfel-Saft", "vegan", ""),
        ("Walnussbrot", "vegan", "gluten nuts"),
        ("Käsebrötchen", "vegetarian", "gluten milk"),
        ("Steinofenbaguette", "vegan", "gluten"),
        ("Roscoffzwiebel", "vegan", ""),
        ("eingelegte Rübe", "vegan", ""),
        ("Wildschweinleber", "meat", ""),
    ],
)
def test_a_compound_has_the_facts_of_its_parts(name, diet, allergens):
    assert load_lexicon().find(name) is None
    assert unlisted_facts(name, load_lexicon()) == (diet, tuple(allergens.split()))


@pytest.mark.parametrize(
    "name",
    [
        "Quarzolini",
        "Quarzolinibrot",
        "Quarzolinisalat",
        "Ziegenbutter",
        "Speckbrot",
        "Sahnekohlrabi",
        "Seitanchorizo",
        "Tomatenbrühe",
    ],
)
def test_in_doubt_a_compound_has_no_diet(name):
    assert unlisted_facts(name, load_lexicon()) == (None, None)


def test_a_vegetarian_imitation_is_vegetarian():
    assert unlisted_facts("vegetarisches Fischstäbchen", load_lexicon()) == ("vegetarian", None)
