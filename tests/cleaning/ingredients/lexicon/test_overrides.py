import pytest

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.overrides import parse_overrides
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader
from rezeptwerk.common.errors import InputError


def lexicon_with(text):
    return load_lexicon(parse_overrides(text, "overrides.toml"))


def names(text, *lines):
    read = LineReader(lexicon_with(text)).read
    return ["; ".join(mention.name for mention in read(line)) for line in lines]


def test_merging_a_product_takes_its_aliases_and_its_kinds_along():
    text = '[merge]\n"Zwetschge" = "Pflaume"\n"Dinkelmehl" = "Mehl"'
    assert names(text, "3 Zwetschgen", "Zwetschken, reif", "Mehl (Dinkel-)") == ["Pflaume", "Pflaume", "Mehl"]
    assert lexicon_with(text).ancestors("Dinkelvollkornmehl") == ["Mehl"]


def test_merging_an_alias_moves_that_alias_alone():
    assert names('[merge]\n"Halbrahm" = "Kochsahne"', "1 dl Halbrahm", "Vollrahm") == ["Kochsahne", "Sahne"]


def test_an_unknown_name_can_be_merged_and_chains_are_followed():
    text = '[merge]\n"Quarzolini" = "Zwetschge"\n"Zwetschge" = "Pflaume"'
    assert names(text, "2 quarzolini, gehackt") == ["Pflaume"]


def test_rename_changes_the_name_for_all_spellings_and_in_parents():
    text = '[rename]\n"Karotte" = "Möhre"'
    assert names(text, "Rüebli", "2 Karotten", "Möhre") == ["Möhre"] * 3
    assert lexicon_with(text).ancestors("Urkarotte") == ["Möhre", "Gemüse"]


def test_never_merge_frees_an_alias_and_shields_from_the_typo_rule():
    text = 'never_merge = [["Halbrahm", "Sahne"], ["Zuchini", "Zucchini"]]'
    assert names(text, "Halbrahm", "Vollrahm", "1 Zuchini") == ["Halbrahm", "Sahne", "Zuchini"]


def test_not_food_removes_a_product_with_its_aliases():
    assert names('not_food = ["Wasser"]', "1 l Leitungswasser", "Wasser und Salz") == ["", "Salz"]
    assert lexicon_with('not_food = ["Wasser"]').ancestors("Mineralwasser") == []


def test_a_misspelt_target_is_read_as_its_product_with_a_warning(caplog):
    assert names('[merge]\n"Quarzolini" = "Buter"', "Quarzolini") == ["Butter"]
    assert "'Buter' is no product, and is read as 'Butter'" in caplog.text


def test_a_target_may_be_a_new_product(caplog):
    assert names('[merge]\n"Quarzolini" = "Quarzo"', "Quarzolini") == ["Quarzo"]
    assert names('never_merge = [["Buter", "Butter"]]\n[merge]\n"Quarzo" = "Buter"', "Quarzo") == ["Buter"]
    assert not caplog.text


def test_an_override_beats_the_region():
    swiss = lexicon_with('[merge]\n"Peperoni" = "Chilischote"').in_region("ch")
    assert [mention.name for mention in LineReader(swiss).read("2 Peperoni")] == ["Chilischote"]


def test_an_override_beats_the_unit():
    assert names('[merge]\n"Paprika" = "Spitzpaprika"', "1 TL Paprika") == ["Spitzpaprika"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[merge]\nBier = Eier", "not valid TOML"),
        ("format = 2", "newer than this Rezeptwerk reads"),
        ('format = "1"', "format: expected 1"),
        ("[marge]", "unknown key 'marge'"),
        ('not_food = "Wasser"', "not_food: expected a list"),
        ('not_food = ["Wasser", 3]', "not_food, entry 2: expected a name"),
        ('never_merge = [["Bier"]]', "never_merge, entry 1: expected a pair"),
        ('never_merge = [["Bier", "bier"]]', "spellings of one name"),
        ('[merge]\n"Bier" = ""', r"\[merge\] 'Bier': expected a name"),
        ('[merge]\nnot_food = ["Wasser"]', "must stand above the first table"),
        ('[merge]\n"Bier" = "Pils"\n"Pils" = "Bier"', "is a cycle"),
        ('[merge]\n"Bier" = "Pils"\n[rename]\n"bier" = "Ale"', "becomes both"),
        ('never_merge = [["Bier", "Pils"]]\n[merge]\n"Pils" = "Bier"', "joins 'Bier' and 'Pils'"),
        ('never_merge = [["Bier", "Pilsner"]]\n[merge]\n"Pils" = "Bier"', "makes both 'Bier'"),
        ('not_food = ["Pils"]\n[merge]\n"Pils" = "Bier"', "also in"),
        ('[rename]\n"Bier" = "Wein"', "'Wein' is another product"),
    ],
)
def test_a_mistake_is_named_in_one_line(text, cause):
    with pytest.raises(InputError, match=cause) as error:
        lexicon_with(text)
    assert str(error.value).startswith("overrides.toml: ")
    assert "\n" not in str(error.value)
