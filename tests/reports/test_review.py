import tomllib

import pytest

from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.reports.review import DoubtfulMerge, UnknownName, review_list, review_text
from tests.support.corpus import build, column, land, recipe


@pytest.mark.parametrize(
    ("stage", "evidence", "written", "name", "is_plain"),
    [
        ("parse", "compound: …", "Bio-Zitronen", "Zitronen", True),
        ("parse", "typo: …", "Mozarella", "Mozzarella", True),
        ("parse", "typo: …", "Fussili", "Fusilli", True),
        ("parse", "typo: …", "Zuckereier", "Zucker", False),
        ("parse", "typo: …", "Toamten", "Tomate", True),
        ("typos", "…", "Bier", "Eier", False),
        ("typos", "…", "Rosenzucker", "Zucker", False),
        ("stems", "…", "Schweinelunge", "Schweinefilet", False),
    ],
)
def test_which_merges_are_plainly_right(stage, evidence, written, name, is_plain):
    assert DoubtfulMerge(stage, written, name, evidence, 1).is_plainly_right == is_plain


def test_overrides_can_be_pasted_one_after_another():
    unknown = [
        UnknownName("Yuzulikör", 1, "Likör"),
        UnknownName("Quarz'olini", 1, None),
        UnknownName("Einwegolin", 1, "Lauch", "used alike"),
    ]
    lexicon = OverridesFile("\n".join(each.override for each in unknown)).lexicon()
    assert [lexicon.find(each.name).name for each in unknown] == ["Yuzulikör", "Quarz'olini", "Lauch"]
    assert lexicon.ancestors("Yuzulikör")[0] == "Likör"


def test_entries_have_example_lines_and_a_look_alike_is_not_suggested(home):
    lists = [["1 l Soda", "1 TL Salz"]] * 30 + [["1 l Soda", "1 TL Salz", "1 Mozarella", "1 Schuss Soja"]]
    land(home, [recipe(None, lines) for lines in lists])
    version = build(home, "filters.min_count=1", "duplicates.enabled=false", "checks.leakage=off")
    assert column(home, version, "SELECT from_name FROM suggestions") == ["Soja"]
    unknown, merges, examples = review_list(version, 10)
    assert [(each.name, each.suggestion) for each in unknown] == [("Soja", None)]
    assert [[each.line for each in examples[entry]] for entry in (*unknown, *merges)] == [
        ["1 Schuss Soja"],
        ["1 Mozarella"],
    ]
    printed = review_text(version, 10)
    assert "as in: 1 Schuss Soja" in printed
    assert not any(value for key, value in tomllib.loads(printed).items() if key != "format")
