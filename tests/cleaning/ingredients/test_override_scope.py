"""Applying overrides to the few recipes that they reach gives what reading everything with them gives."""

import gzip
import json
import random
import shutil
from itertools import islice

import pytest

from rezeptwerk.cleaning.ingredients.stage import LISTS, read_mentions
from rezeptwerk.cleaning.ingredients.tables import MENTIONS
from rezeptwerk.cleaning.nutrition.stage import estimate_recipes
from rezeptwerk.cleaning.nutrition.stage_tables import (
    ESTIMATES,
    LINE_ESTIMATES,
    REVISED_ESTIMATES,
    REVISED_LINE_ESTIMATES,
)
from rezeptwerk.cleaning.text.tables import CLEANED
from rezeptwerk.pipeline.building.build import Build
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.warehouse.cache.stages import StageCache
from tests.support.corpus import STEPS, build, land, recipe

NO_MERGES = [f"{stage}.enabled=false" for stage in ("compounds", "nouns", "stems", "typos", "synonyms")]
QUICK = [*NO_MERGES, "build.workers=1", "duplicates.enabled=false", "checks.leakage=warn"]
OVERRIDES = """
not_food = ["Petersilie"]
never_merge = [["Möhre", "Karotte"]]
[rename]
"Sahne" = "Rahm"
[merge]
"Quarzolini" = "Lauch"
"Schalotte" = "Zwiebel"
[diet]
"Parmesan" = "vegetarian"
[products."Käse"]
nutrients = {kcal = 1}
[products."Zolinomehl"]
parent = "Mehl"
"""
LINES = (
    *("2 Quarzolini", "1 Quarzolni", "3 Quarzolniwürfel", "1 Quarz olini", "Lauch (Quarzolini)", "2 Rüebli"),
    *("100 g Mehl (Zolino)", "1 dl Vollrahm", "Milch oder Schlagsahne", "2 Schalotten", "etwas Peterli"),
    *("100 g Gouda", "100 g Wumpelkäse", "2 Mören", "Petersilie:", "1 Bund Petersilie, glatte", "1 TL Salz"),
)


def assert_as_if_all_were_read(home, overrides):
    """Compare the build's mentions and estimates with those of every recipe. Return how many it redid."""
    home.overrides_file.write_text(overrides, encoding="utf-8")
    prepared = Build.prepare(home, load_settings(None, {}, QUICK))
    files, lexicon = prepared.run_stages("nutrition").files, prepared.resources.overrides.lexicon()

    def rows(table):
        return [row for file in files[table.name] for row in table.read(file.path).to_pylist()]

    [cleaned] = (CLEANED.read(file.path) for file in files[CLEANED.name])
    usable = cleaned.select(LISTS.schema.names).filter(cleaned["reason"].is_null())
    mentions = read_mentions(usable, prepared.resources.settings.parse, lexicon)
    assert rows(MENTIONS) == mentions.to_pylist()
    expected = estimate_recipes.function(cleaned, mentions, lexicon, None).tables
    redone = {row["revision"] for row in rows(REVISED_ESTIMATES)}
    for first, second in ((LINE_ESTIMATES, REVISED_LINE_ESTIMATES), (ESTIMATES, REVISED_ESTIMATES)):
        merged = [row for row in rows(first) if row["revision"] not in redone] + rows(second)
        assert sorted(merged, key=lambda row: row["revision"]) == expected[first].to_pylist()
    return len(redone)


def random_overrides(seed, phrases):
    """Write an override of each kind, about phrases of the recipes and about new compounds of them."""
    a, b, c, d, e, f, g, h, i = (json.dumps(p) for p in random.Random(seed).sample(sorted(phrases), 9))
    return f"""
        not_food = [{a}]
        rename = {{{b} = "Quarzolini"}}
        merge = {{{c} = {d}}}
        products.{e} = {{nutrients = {{kcal = 1}}, grams = {{"Stück" = 7}}}}
        products.{f[:-1]}{g[1:].lower()} = {{parent = {h}, aliases = ["frische {i[1:]}]}}
    """


def test_each_kind_of_override_reaches_the_lines_and_the_steps_that_it_changes(home):
    land(
        home,
        [
            *(recipe(f"r{number}", [line, "1 Ei"]) for number, line in enumerate(LINES)),
            recipe("step", ["1 Stange Lauch", "1 Ei"], instructions=f"{STEPS}\nDie Quarzolini zugeben."),
        ],
    )
    assert 10 < assert_as_if_all_were_read(home, OVERRIDES) <= len(LINES)


@pytest.mark.parametrize("seed", range(2))
def test_random_overrides_on_real_recipes(home, shared, seed):
    with gzip.open(shared / "data/corpus/chefkoch.jsonl.gz", "rt", encoding="utf-8") as file:
        real = list(map(json.loads, islice(file, 500 * seed, 500 * seed + 500)))
    land(
        home, [recipe(f"r{n}", r["ingredients"], instructions=r["instructions"]) for n, r in enumerate(real)]
    )
    [file] = Build.prepare(home, load_settings(None, {}, QUICK)).run_stages("parse").files[MENTIONS.name]
    phrases = {phrase for phrase in MENTIONS.read(file.path)["phrase"].to_pylist() if phrase}
    assert 0 < assert_as_if_all_were_read(home, random_overrides(seed, phrases)) < len(real)


def test_an_override_and_forget_keep_the_work_on_other_recipes_and_give_the_id_of_a_cold_build(home, cli):
    land(home, [recipe("a", ["2 Quarzolini", "1 Ei"]), recipe("b"), recipe("c", ["1 Ei", "Wumpelkäse"])])
    land(home, [recipe("secret", ["1 Geheimzutat", "1 Ei"], instructions=f"Geheimnis. {STEPS}"), recipe("d")])
    settings, cache = [*QUICK, "filters.count_on=all"], StageCache(home)
    slow = ("clean_revisions", "read_lines", "find_misfits", "index_nouns", "estimate_recipes", "hash_texts")

    def slow_entries():
        return {folder for folder in cache.folders() if folder.parent.name.endswith(slow)}

    build(home, *settings)
    first = slow_entries()
    home.overrides_file.write_text(OVERRIDES, encoding="utf-8")
    build(home, *settings)
    assert slow_entries() == first
    assert cli("forget", "test:secret", "--yes").code == 0
    assert len(slow_entries()) == len(first) / 2 == len(slow)
    version = build(home, *settings)
    shutil.rmtree(home.cache)
    assert build(home, *settings) == version
