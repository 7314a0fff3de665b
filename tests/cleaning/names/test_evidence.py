"""What cooks' use of an unknown name proves, through a real build."""

import pytest

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.names.merging import may_shorten
from rezeptwerk.reports.review import review_text
from rezeptwerk.schemas.tables import MERGES, SUGGESTIONS
from tests.support.corpus import build, land, recipe

QUICK = ("duplicates.enabled=false", "checks.leakage=warn", "filters.min_count=1")
FILLER = "Alles in einer Pfanne langsam erhitzen, dabei öfter umrühren und zuletzt kräftig abschmecken."


def swaps(name, forward, backward, together=0):
    """Recipes that list the name and write of leeks, that do the reverse, and that list both."""
    return (
        [([name], "Den Lauch putzen.")] * forward
        + [(["Lauch"], f"Den {name} putzen.")] * backward
        + [([name, "Lauch"], "Putzen.")] * together
    )


CASES = {
    "Quarzolin": swaps("Quarzolin", 4, 8),
    "Lauchzolin": swaps("Lauchzolin", 3, 3),
    "Einwegolin": swaps("Einwegolin", 0, 8) + [(["Einwegolin"], "Putzen.")] * 3,
    "Zufallolin": swaps("Zufallolin", 3, 1),
    "Nachbarolin": swaps("Nachbarolin", 4, 8, together=12),
    "Oberbegriffolin": swaps("Oberbegriffolin", 4, 12) + [(["Zwiebel"], "Den Oberbegriffolin putzen.")] * 4,
}


@pytest.fixture(scope="module")
def version(tmp_path_factory):
    from rezeptwerk.warehouse.home import Home

    home = Home.open(tmp_path_factory.mktemp("home"))
    home.create()
    recipes = [*(each for case in CASES.values() for each in case), *[(["Mehl"], "Sieben.")] * 250]
    land(
        home,
        [
            recipe(f"r{number}", ingredients=[*foods, "Salz", "Butter"], instructions=f"{text} {FILLER}")
            for number, (foods, text) in enumerate(recipes)
        ],
    )
    return build(home, *QUICK)


def found(version, table):
    rows = version.read(table).to_pylist()
    return {row["from_name"]: (row["stage"], row["to_name"]) for row in rows if row["from_name"] in CASES}


def test_names_that_cooks_swap_both_ways_merge_and_a_shared_part_lowers_the_bar(version):
    assert found(version, MERGES) == {
        "Quarzolin": ("synonyms", "Lauch"),
        "Lauchzolin": ("compounds", "Lauch"),
    }


def test_a_swap_in_one_direction_or_with_several_kinds_is_only_suggested(version):
    assert found(version, SUGGESTIONS) == dict.fromkeys(
        ("Einwegolin", "Oberbegriffolin"), ("synonyms", "Lauch")
    )
    assert '# "Einwegolin" = "Lauch"  # 3 lines; synonyms: used alike;' in review_text(version, 10)


def test_an_imitation_is_never_shortened_to_what_it_imitates():
    assert may_shorten("Pecorino Zolino vom Markt", "Pecorino Zolino", load_lexicon())
    assert not may_shorten("veganer Pecorino Zolino", "Pecorino Zolino", load_lexicon())
