import csv
import io
import shutil
from dataclasses import replace
from functools import partial

import pytest

from rezeptwerk.cleaning.stages import load_stages
from rezeptwerk.common.files import write_document
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.diff import summary as summaries
from rezeptwerk.warehouse.query.diff.causes import phrase
from rezeptwerk.warehouse.versions.store import Version
from tests.support.corpus import land
from tests.support.history import HOSTILE_TITLE, answer, copy_home, dish, photo, publish

summarise = partial(summaries.summarise, stages=load_stages())


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """Two weeks, with nothing changed between them but the data."""
    home = Home(tmp_path_factory.mktemp("weeks"))
    first = [
        *(dish(name, "100 g Butter") for name in ("plain", "edited", "retired", "rated")),
        dish("rare", "1 Prise Safran"),
        dish("pictured", photos=(photo(home, 1),)),
        dish("short", instructions="Alles kochen."),
    ]
    land(home, first)
    old = publish(home)
    land(
        home,
        [
            dish("new", "Safran", title=HOSTILE_TITLE),
            dish("edited", "100 g Butter", "1 Ei"),
            dish("retired", "100 g Butter", retired=True),
            dish("rated", "100 g Butter", rating=4.5),
            dish("lookalike", photos=(photo(home, 1),)),
            replace(first[0], source_id="copy"),
        ],
    )
    return home, old, publish(home)


def causes(summary, subject, kind):
    return {row["key"].removeprefix("test:"): row["cause"] for row in summary[subject][kind]}


def test_a_week_of_data_gives_exactly_its_changes_and_their_knock_on(cli, weeks):
    home, old, new = weeks
    summary = answer(cli("diff", old.id, new.id, "--format", "json", home=home))
    assert causes(summary, "recipes", "added") == {"new": "source data", "lookalike": "source data"}
    assert causes(summary, "recipes", "removed") == {"retired": "source data"}
    assert causes(summary, "recipes", "changed") == {
        "edited": "source data",
        "rated": "source data",
        "rare": "other recipes",
        "pictured": "other recipes",
    }
    changed = {row["key"]: row for row in summary["recipes"]["changed"]}
    assert changed["test:rated"]["fields"] == ["rating"]
    assert changed["test:rare"]["detail"] == "label none → Safran"
    assert changed["test:pictured"]["fields"] == ["group_id"]
    assert causes(summary, "vocabulary", "added") == {"Safran": "source data"}
    [copy] = summary["rejects"]["added"]
    assert copy["detail"] == "new in batch 2; dropped by duplicates as duplicate: a copy of test:plain"
    assert summary["batches"] == {"added": [2], "removed": []}
    assert summary["settings"] == summary["overrides"] == summary["code"] == []


def test_backwards_it_is_the_mirror_image_and_a_version_equals_itself(cli, weeks):
    home, old, new = weeks
    forth, back = summarise(home, old, new), summarise(home, new, old)
    assert causes(back, "recipes", "removed") == causes(forth, "recipes", "added")
    assert causes(back, "recipes", "changed") == causes(forth, "recipes", "changed")
    assert not summarise(home, new, new)["causes"]
    assert "Nothing changed" in cli("diff", new.id, home=home).out


def test_examples_are_spread_over_the_causes_while_the_counts_are_whole(weeks):
    summary = summarise(*weeks, examples=2)
    assert set(causes(summary, "recipes", "changed").values()) == {"source data", "other recipes"}
    assert summary["counts"]["recipes"] == {"added": 2, "removed": 1, "changed": 4}


def test_a_title_stays_text_in_every_format(cli, weeks):
    home, old, _ = weeks
    table = cli("diff", old.id, "latest", home=home).out
    assert "=1+1" in table
    assert "\x1b" not in table
    listed = list(csv.DictReader(io.StringIO(cli("diff", old.id, "--format", "csv", home=home).out)))
    assert len(listed) == 9
    assert next(row["title"] for row in listed if row["key"] == "test:new").startswith("'=1+1")


def test_settings_are_named_alone_or_beside_the_data_where_both_can_be_the_cause(home, weeks):
    original, old, new = weeks
    copy_home(original, home)
    strict = publish(home, "filters.min_ingredients=3", "images.min_side=500")
    summary = summarise(home, new, strict)
    assert {"key": "filters.min_ingredients", "old": 2, "new": 3} in summary["settings"]
    assert causes(summary, "recipes", "removed") == {"pictured": "settings", "lookalike": "settings"}
    summary = summarise(home, old, strict)
    assert causes(summary, "recipes", "removed") == {
        "pictured": "other recipes or settings",
        "retired": "source data",
    }


def test_an_override_that_names_the_food_is_singled_out(home, weeks):
    original, old, _ = weeks
    copy_home(original, home)
    home.overrides_file.write_text('[merge]\n"Butter" = "Margarine"\n')
    summary = summarise(home, old, publish(home))
    assert summary["overrides"] == [{"key": "merge.Butter", "old": None, "new": "Margarine"}]
    assert causes(summary, "recipes", "changed")["plain"] == "overrides"
    assert causes(summary, "recipes", "changed")["rated"] == "source data and overrides"
    assert causes(summary, "vocabulary", "removed") == {"Butter": "overrides"}


def test_a_fresh_start_blames_the_carry(home, weeks):
    original, _, _ = weeks
    copy_home(original, home)
    carried = publish(home, "split.seed=7")
    summary = summarise(home, carried, publish(home, "split.seed=7", fresh=True))
    moved = [row for row in summary["recipes"]["changed"] if "split" in row["fields"]]
    assert moved
    assert {row["cause"] for row in moved} == {"carry"}


@pytest.mark.parametrize(("stage", "cause"), [("text", "code"), ("shards", "unknown")])
def test_code_is_blamed_only_if_its_stage_can_reach_the_change(tmp_path, weeks, stage, cause):
    home, old, _ = weeks
    other = Version(shutil.copytree(old.path, tmp_path / "other"))
    recipes = [{**row, "title": row["title"].upper()} for row in old.read(RECIPES).to_pylist()]
    RECIPES.write(other.table_file(RECIPES), [RECIPES.from_rows(recipes)])
    software = {**old.manifest["software"], "code": {**old.manifest["software"]["code"], stage: "edited"}}
    write_document(other.manifest_file, {**old.manifest, "software": software}, format_version=1)
    summary = summarise(home, old, other)
    assert set(causes(summary, "recipes", "changed").values()) == {cause}
    assert [row["key"] for row in summary["code"]] == [f"code.{stage}"]


def test_a_phrase_keeps_certain_causes_apart_from_candidates():
    certain, doubtful = frozenset({"source data"}), frozenset({"code", "settings"})
    assert phrase([certain, doubtful]) == "source data, and settings or code"
    assert phrase([frozenset({"code"}), doubtful]) == "code"
