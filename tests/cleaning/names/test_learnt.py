import json

import pytest

from rezeptwerk.cleaning.names.learnt import LearntNames
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.schemas.tables import MERGES, NAMES
from tests.support.corpus import build, column, land, recipe

STORED = {
    NAMES: [{"name": "Möhren", "known": False, "lines": 90}],
    MERGES: [
        {"stage": "synonyms", "from_name": "Karotten", "to_name": "Möhren", "evidence": "", "lines": 40}
    ],
}


@pytest.mark.parametrize(("phrase", "stage"), [("Karotte", "stems"), ("Karrotten", "typos")])
def test_a_new_spelling_follows_a_name_that_was_merged_later(phrase, stage):
    settings = load_settings(None, {}, ["profile=thesis", "nouns.enabled=false"]).data
    learnt = LearntNames(lambda table: table.from_rows(STORED.get(table, [])), settings, None, None)
    [(name, steps)] = learnt.names_in(phrase)
    assert (name, [step["stage"] for step in steps]) == ("Möhren", [stage, "synonyms"])


def test_after_never_merge_a_name_stays_in_normalize_as_in_the_build(home, cli):
    """It is one letter from two frequent names, and the user has ruled out only the first."""
    names = ["Quarzolini"] * 12 + ["Quarzolnik"] * 11 + ["Quarzolni"]
    land(home, [recipe(f"r{n}", [name, "Salz", "Mehl"]) for n, name in enumerate(names)])
    quick = (
        "duplicates.enabled=false",
        "checks.leakage=off",
        "checks.repetition=off",
        "checks.unknown_names=off",
    )

    def in_build():
        return column(home, build(home, *quick), "SELECT name FROM ingredient_lines WHERE line = 'Quarzolni'")

    def in_normalize():
        return [each["name"] for each in json.loads(cli("normalize", "Quarzolni").out)["ingredients"]]

    assert in_build() == in_normalize() == ["Quarzolini"]
    home.overrides_file.write_text('never_merge = [["Quarzolni", "Quarzolini"]]')
    assert in_normalize() == in_build() == in_normalize() == ["Quarzolni"]
