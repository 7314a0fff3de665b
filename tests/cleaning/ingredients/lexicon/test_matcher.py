import pytest

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon

LEXICON = load_lexicon()
noun = LEXICON.matcher.noun


@pytest.mark.parametrize(
    ("written", "name", "rule"),
    [
        ("WEISSWEIN", "Weißwein", "lexicon"),
        ("Olivenoel", "Olivenöl", "lexicon"),
        ("Rüebli", "Karotte", "alias"),
        ("Entenbrüste", "Entenbrust", "inflection"),
        ("Tomätli", "Tomate", "inflection"),
        ("Salbeiblättli", "Salbei", "inflection"),
        ("Ribiselsirupe", "Johannisbeersirup", "inflection"),
        ("Zitronenjus", "Zitronensaft", "compound"),
        ("Hühnerhaxerl", "Hähnchenkeule", "compound"),
        ("Wirsingblatt", "Wirsing", "form"),
        ("Biozitrone", "Zitrone", "form"),
        ("Hackfleischhackfleisch", "Hackfleisch", "compound"),
        ("Zuchini", "Zucchini", "typo"),
        ("Citrone", "Zitrone", "typo"),
        ("Thymain", "Thymian", "typo"),
        ("Raddichio", "Radicchio", "typo"),
        ("Pienienkerne", "Pinienkern", "typo"),
        ("Schockoladenwürfel", "Schokolade", "typo"),
    ],
)
def test_a_listed_product_is_found_by_the_rule_for_it(written, name, rule):
    match = noun(written)
    assert (match.name, match.steps[0].rule, match.listed) == (name, rule, True)


@pytest.mark.parametrize(
    "name",
    [
        "Kokosreis",  # Kokoseis
        "Schorle",  # Scholle
        "Birkenbrand",  # Birnenbrand
        "Feigenblatt",  # Feige
        "Käsestange",  # Käse
        "Quarzolini",
    ],
)
def test_an_unknown_food_keeps_its_name_rather_than_take_a_wrong_one(name):
    match = noun(name)
    assert (match.name, match.product, match.is_food) == (name, None, True)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Marillenknödel", "Aprikosen-Klöße"),
        ("Rindspastete", "Rinderpastete"),
        ("Heidelbeerenblätter", "Heidelbeerblatt"),
        ("Nelkenblüten", "NELKENBLÜTE"),
        ("Mispelmarmelade", "Mispelkonfitüre"),
    ],
)
def test_an_unknown_compound_has_one_name(a, b):
    assert noun(a).name == noun(b).name
    assert not noun(a).listed


@pytest.mark.parametrize(("name", "is_food"), [("Zahnstocher", 0), ("Gugelhupfform", 0), ("Rumtopf", 1)])
def test_tools_are_no_food(name, is_food):
    assert noun(name).is_food == is_food


def test_an_unknown_name_has_the_ancestors_of_its_last_part():
    assert LEXICON.ancestors("Dinkelvollkornmehl") == ["Dinkelmehl", "Mehl"]
    assert LEXICON.ancestors("Yuzulikör") == ["Likör"]
    assert LEXICON.ancestors("kandierte Feige") == ["Feige", "Obst"]
    assert LEXICON.ancestors("Quarzolini") == []


@pytest.mark.parametrize(
    ("name", "wider"),
    [
        ("vegane Salami", "vegane Wurst"),
        ("veganer Gouda", "veganer Käse"),
        ("Tofusteak", "Fleischersatz"),
        ("vegetarisches Schnitzel", "Fleischersatz"),
        ("vegane Garnele", None),
        ("Cashewkäse", None),
        ("Sellerieschnitzel", None),
        ("Lebkuchenherz", None),
        ("Marzipanapfel", None),
        ("Kartoffelplätzchen", None),
        ("Vanille-Blättereis", None),
        ("Kokosreis", "Reis"),
        ("Amarenaeis", "Eiscreme"),
        ("Pfeffersteak", "Steak"),
        ("Wildschweinleber", "Leber"),
    ],
)
def test_a_fallback_never_changes_the_food(name, wider):
    assert next(iter(LEXICON.ancestors(name)), None) == wider


def test_no_imitation_has_an_animals_product_among_its_ancestors():
    originals = [product for product in LEXICON.products if LEXICON.matcher.is_from_animals(product)]
    names = {product.name for product in originals}
    imitations = [f"{word}{p.name}" for p in originals for word in ("vegane ", "Soja-", "Veggie-")]
    imitations += [product.name for product in LEXICON.products if product.category == "substitutes"]
    assert [name for name in imitations if names.intersection(LEXICON.ancestors(name))] == []


def test_two_products_may_never_merge():
    assert not LEXICON.may_merge("Bier", "Eier")
    assert LEXICON.may_merge("Möhren", "Karotte")
    assert LEXICON.may_merge("Quarzolini", "Karotte")
