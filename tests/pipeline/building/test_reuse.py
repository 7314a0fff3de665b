"""A week reuses the last build, and must give what a build without it gives."""

import logging
import os
import re
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from rezeptwerk.cleaning.dataset import changes
from rezeptwerk.cleaning.duplicates import pairs
from rezeptwerk.cleaning.names import embeddings
from rezeptwerk.pipeline.building.build import Build
from rezeptwerk.schemas.intermediate import ROW_SOURCES, WORD_VECTORS
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from tests.support.corpus import land, rows
from tests.support.history import QUICK, dish, photo, publish


@pytest.fixture
def said(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("rezeptwerk"), "propagate", True)
    caplog.set_level(logging.INFO, "rezeptwerk")
    return caplog


@pytest.fixture
def first(home):
    plain = [dish(f"plain{number}", "Mehl") for number in range(8)]
    others = [dish("spelt", "Dinkelmehl"), dish("old", "Reis"), dish("gone", "Reis")]
    land(home, [*plain, *others, dish("shown", photos=(photo(home, 1),), title="Suppe :-)")])
    return publish(home)


def prepare(home, *assignments):
    return Build.prepare(home, load_settings(None, os.environ, [*QUICK, *assignments]))


def in_full(home, folder, *assignments):
    """What a copy of the home gives without its cache and versions."""
    cold = shutil.copytree(home.root, folder / "cold", ignore=shutil.ignore_patterns("cache"))
    build = prepare(Home(cold), *assignments)
    shutil.rmtree(cold / "versions")
    return build.complete()


def stored_rows(version):
    return {path.name: pq.ParquetFile(path).read().to_pylist() for path in version.path.rglob("*.parquet")}


def test_every_kind_of_change_is_merged_into_the_last_version(home, first, said, tmp_path):
    land(home, [dish("aaa", "Dinkelmehl"), dish("old", "Reis", "Milch"), dish("gone", retired=True)])
    expected = in_full(home, tmp_path)
    version = publish(home)
    [line] = [message for message in said.messages if f"merged into {first.id}" in message]
    assert all(count in line for count in ("new 1", "revised 1", "removed 1", "relabelled 1"))
    assert (version.id, stored_rows(version)) == (expected.id, stored_rows(expected))
    labels = "SELECT ingredients[-1] FROM recipes WHERE source_id = 'spelt'"
    assert [rows(home, each, labels) for each in (first, version)] == [[("Mehl",)], [("Dinkelmehl",)]]


@pytest.mark.parametrize(
    ("setting", "is_merged"),
    [("filters.min_count=1", True), ("split.carry=false", True), ("text.symbols=false", False)],
)
def test_a_setting_is_merged_unless_it_changes_the_partitions(
    home, first, said, tmp_path, setting, is_merged
):
    expected = in_full(home, tmp_path, setting, "split.seed=9")
    assert publish(home, setting, "split.seed=9").id == expected.id != first.id
    assert ("merged into" in said.text) == is_merged


def test_a_retraction_goes_back_to_a_build_without_the_batch(home, cli, first, tmp_path):
    land(home, [dish("old", "Milch")])
    publish(home)
    land(home, [dish("late", "Mehl")])
    publish(home)
    assert cli("retract", 2, "--reason", "wrong").code == 0
    assert len(RawStore(home).parts()) == 2
    expected = in_full(home, tmp_path)
    assert publish(home).id == expected.id


@pytest.mark.parametrize("harm", ["edited", "cut", "deleted", "row_sources"])
def test_a_damaged_version_is_not_passed_on(home, first, said, tmp_path, harm):
    land(home, [dish("late", "Mehl")])
    expected, path = in_full(home, tmp_path), first.table_file(RECIPES)
    if harm == "edited":
        RECIPES.write(path, [first.read(RECIPES)[1:]])
    elif harm == "cut":
        path.write_bytes(path.read_bytes()[:-20])
    elif harm == "deleted":
        path.unlink()
    else:
        next(home.root.glob(f"cache/stages/id/*/{ROW_SOURCES.name}-*")).write_bytes(b"junk")
    assert publish(home).id == expected.id
    assert "merged into" not in said.text


@pytest.fixture
def blind_change_set(monkeypatch):
    """As if the rows had come to depend on something that the checksum leaves out."""
    define = changes.define_changes

    def define_blindly(database):
        counts = define(database)
        database.execute(f"{blind.statement} WHERE kind = 'relabelled'")
        return counts

    blind = define_blindly
    monkeypatch.setattr("rezeptwerk.cleaning.dataset.outputs.define_changes", blind)
    return blind


def test_the_audit_notices_a_change_that_the_change_set_misses(home, first, said, tmp_path, blind_change_set):
    land(home, [dish("aaa", "Dinkelmehl")])
    blind_change_set.statement = "UPDATE changes SET kind = 'audited'"
    assert in_full(home, tmp_path).id == publish(home).id
    # Either of two tables may be the first to differ.
    assert re.search(rf"Unchanged recipes have other \w+ than in version {first.id}", said.text)


def test_rebuild_reuses_nothing_and_so_notices_a_wrong_merge(home, cli, first, blind_change_set):
    land(home, [dish("aaa", "Dinkelmehl")])
    blind_change_set.statement = "DELETE FROM changes"
    outcome = cli("rebuild", publish(home).id)
    assert outcome.code == 1
    assert "That is not" in outcome.err


def test_only_new_pairs_of_texts_are_read(home, tmp_path, monkeypatch):
    counts, measure = [], pairs._measure_texts

    def count_texts(database):
        measure(database)
        counts.append(len(database.table("texts")))

    monkeypatch.setattr(pairs, "_measure_texts", count_texts)
    one, two = dish("one"), dish("two")
    land(home, [one, replace(one, source_id="one again"), two])
    publish(home)
    land(home, [replace(two, source_id="two again", instructions=f"{two.instructions} und Salz")])
    counts.clear()
    version = publish(home)
    assert sum(counts) == 2
    assert len(rows(home, version, "FROM similar_pairs")) == 2
    assert Build.repeating(home, version, load_settings(None, os.environ, QUICK)).complete() == version
    assert sum(counts) == 2 + 4


@pytest.mark.parametrize(
    ("food", "profile", "is_reused"),
    [
        ("Mehl", "default", True),
        ("Xylqzv", "default", False),
        ("Mehl", "thesis", False),
    ],
)
def test_vectors_that_only_suggest_are_kept_until_they_lack_a_word(
    home, monkeypatch, food, profile, is_reused
):
    monkeypatch.setattr(embeddings, "MIN_WORDS", 1)

    def vectors_after(name):
        land(home, [dish(f"{name}{number}", name) for number in range(12)])
        build = prepare(home, "synonyms.enabled=true", f"profile={profile}")
        [file] = build.run_stages("synonyms").files[WORD_VECTORS.name]
        return WORD_VECTORS.read(file.path)

    before, after = vectors_after("Quixzvb"), vectors_after(food)
    assert "quixzvb" in before["word"].to_pylist()
    assert after.equals(before) == is_reused
