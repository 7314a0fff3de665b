"""The thesis's rules, each on a corpus made to show it."""

import gzip
import itertools
import json
import subprocess
import sys

from tests.support.corpus import STEPS, build, column, land, recipe, rows


def names(home, version, line):
    return column(
        home, version, f"SELECT DISTINCT name FROM ingredient_lines WHERE line = '{line}' ORDER BY 1"
    )


def test_a_line_keeps_its_compound_or_else_its_nouns(home):
    # PMI 10 takes a corpus of over a thousand words for each use of the pair.
    land(home, [recipe(instructions=STEPS * 3) for _ in range(200)])
    land(home, [recipe(None, ["1 Becher Crème fraîche, kalte", "Salz und Pfeffer"]) for _ in range(10)])
    land(home, [recipe(None, ["2 rote Zwiebeln", "Salz mit Zucker und Liebe"])])
    version = build(home, "profile=thesis", "nouns.reference_size=2")
    assert names(home, version, "1 Becher Crème fraîche, kalte") == ["Crème fraîche"]
    assert names(home, version, "Salz und Pfeffer") == ["Pfeffer", "Salz"]
    assert names(home, version, "2 rote Zwiebeln") == ["Zwiebeln"]
    assert names(home, version, "Salz mit Zucker und Liebe") == ["Salz"]
    assert version.manifest["stages"]["compounds"]["learnt_from"] == "all recipes"


def test_compounds_come_from_the_professional_portals_once_they_are_enough(home):
    land(home, [recipe(source="fooby", instructions=STEPS * 3) for _ in range(200)])
    land(home, [recipe(None, ["Sambal Oelek", "Salz"], source="fooby") for _ in range(10)])
    land(home, [recipe(None, ["Crème fraîche", "Salz"], source="chefkoch") for _ in range(10)])
    version = build(home, "profile=thesis", "compounds.min_recipes=210")
    assert column(home, version, "SELECT pair FROM compounds") == ["sambal oelek"]


def test_merges_are_recorded_and_filters_give_their_reasons(home):
    common = ["Tomaten", "Eier", "Butter"]
    land(home, [recipe(None, common), recipe(None, common), recipe("merged", ["Tomate", "Bier"])])
    land(
        home,
        [recipe("rare", ["Eier", "Trüffel"]), recipe("few", ["Eier"]), recipe("many", [*common, "Mehl"])],
    )
    land(home, [recipe(None, ["Mehl", "Eier"])])
    version = build(home, "profile=thesis", "filters.min_count=2", "filters.max_ingredients=3")
    assert rows(home, version, "SELECT stage, from_name, to_name, lines FROM merges") == [
        ("stems", "Tomate", "Tomaten", 1),
        ("typos", "Bier", "Eier", 1),
    ]
    assert dict(rows(home, version, "SELECT recipe_id, reason FROM rejects")) == {
        "test:rare": "rare_ingredient",
        "test:few": "too_few_ingredients",
        "test:many": "too_many_ingredients",
    }


def test_the_split_is_60_20_20(home):
    land(home, [recipe(str(number)) for number in range(2000)])
    shares = dict(
        rows(home, build(home, "profile=thesis"), "SELECT split, count(*) / 20 FROM recipes GROUP BY 1")
    )
    assert {split: round(share, -1) for split, share in shares.items()} == {
        "train": 60,
        "validation": 20,
        "test": 20,
    }


def test_fasttext_merges_real_names_and_repeats_in_another_process(shared, home, tmp_path):
    with gzip.open(shared / "data/corpus/chefkoch.jsonl.gz") as corpus:
        lines = list(itertools.islice(corpus, 2000))
    ids = []
    for name, ordered in (("forward", lines), ("backward", lines[::-1])):
        (tmp_path / "part.jsonl").write_bytes(b"".join(ordered))
        command = [sys.executable, "-P", "-m", "rezeptwerk", "--home", home.root.with_name(name)]
        subprocess.run([*command, "import", tmp_path / "part.jsonl"], check=True)
        ids.append(subprocess.check_output([*command, "build", "--profile", "thesis"]))
    assert ids[0] == ids[1]
    merges = subprocess.check_output(
        [*command, "sql", "FROM merges WHERE stage = 'synonyms'", "--format", "json"]
    )
    assert min(float(merge["evidence"].removeprefix("cosine ")) for merge in json.loads(merges)) >= 0.9
