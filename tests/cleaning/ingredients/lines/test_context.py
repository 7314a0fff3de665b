"""A recipe's lines, read together."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.readers import RecipeReader, region_of

read = RecipeReader(load_lexicon()).read


def foods(lines):
    return ["; ".join("|".join((m.name, *m.alternatives)) for m in line.mentions) for line in read(lines)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["3 EL Rum oder", "1 EL Honig", "Salz"], ["Rum|Honig", "", "Salz"]),
        (["Zimt, ODER:", "Anis oder", "Nelken", "Salz"], ["Zimt|Anis|Gewürznelke", "", "", "Salz"]),
        (["Salz und Pfeffer, ersatzweise", "Kräutersalz"], ["Salz; Pfeffer|Kräutersalz", ""]),
        (["Butter", "oder", "Margarine"], ["Butter|Margarine", "", ""]),
        (["Butter", "oder 80 ml Öl"], ["Butter|Öl", ""]),
        (["Sahne oder", "Milch und", "Butter", "Salz"], ["Sahne|Milch|Butter", "", "", "Salz"]),
        (["Milch und", "Butter"], ["Milch", "Butter"]),
        (["Rum oder", "Für den Guss:", "Puderzucker"], ["Rum", "", "Puderzucker"]),
        (["oder Butter", "Rum oder"], ["Butter", "Rum"]),
    ],
)
def test_the_line_after_oder_is_an_alternative(lines, expected):
    assert foods(lines) == expected


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        (["Salz", "Paprika", "Sahne"], "Paprikapulver"),
        (["Mais", "Paprika", "Salami"], "Paprikaschote"),
        (["Salz", "2 Paprika", "Muskat"], "Paprikaschote"),
        (["Salz", "Paprika, bunt", "Muskat"], "Paprikaschote"),
        (["Öl", "n. B. Chili", "Salz und Pfeffer"], "Chilipulver"),
        (["Kurkuma", "2 EL Koriander", "Öl"], "gemahlener Koriander"),
        (["Kurkuma", "1 Bund Koriander", "Öl"], "Koriandergrün"),
        (["Salz", "Koriander", "Limette"], "Koriandergrün"),
    ],
)
def test_a_bare_word_among_spices_is_a_spice(lines, name):
    assert foods(lines)[1] == name


def test_oder_is_no_note():
    assert read(["2 Zwiebeln, gehackt, ODER:"])[0].mentions[0].note == "gehackt"


def test_a_heading_holds_until_the_next():
    lines = ["Salz", "Für den Teig:", "Mehl", "Backpapier", "== Guss ==", "Honig", "zum Verzieren", "Minze"]
    assert [line.heading for line in read(lines)] == [
        *(None, "Für den Teig", "Für den Teig", "Für den Teig"),
        *("Guss", "Guss", "zum Verzieren", "zum Verzieren"),
    ]


@given(
    st.lists(st.sampled_from(["Salz", "Rum oder", "oder Öl", "oder", "Teig:", "", "Milch und", "Ei, Mehl"]))
)
def test_no_line_and_no_food_is_lost(lines):
    def named(parsed):
        return {name for line in parsed for m in line.mentions for name in (m.name, *m.alternatives)}

    assert len(read(lines)) == len(lines)
    assert named(read(lines)) == named(read([line])[0] for line in lines)


@pytest.mark.parametrize(
    ("source", "url", "region"),
    [
        ("fooby", "http://127.0.0.1:8000/1", "ch"),
        ("blog", "https://www.example.AT/rezept.ch", "at"),
        ("blog", "https://example.com/a.ch/", "de"),
        ("blog", None, "de"),
    ],
)
def test_the_region_comes_from_the_source_or_else_from_the_address(source, url, region):
    assert region_of(source, url, {"fooby": "ch"}) == region
