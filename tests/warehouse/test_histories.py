"""A short run of `tests.histories`, and proof that its invariants see what they are there for."""

import logging
import shutil

import pytest

from rezeptwerk.pipeline.building import publishing
from rezeptwerk.warehouse.raw import writer
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.upkeep import gc, retract
from tests.histories.play import play
from tests.histories.scheduling import ACTIONS, Stats
from tests.histories.sharing import SharingHistory


@pytest.fixture(autouse=True)
def no_handler_left():
    yield
    logging.getLogger("rezeptwerk").handlers.clear()


@pytest.fixture
def history(portal):
    machine = SharingHistory(portal, Stats())
    machine.import_file("buch", list(range(8)))
    yield machine
    shutil.rmtree(machine.folder)


def test_a_random_history_keeps_every_invariant():
    stats = play(seed_number=3, steps=80, gaps=(8, 30))
    assert set(ACTIONS) - set(stats.steps) == set()
    assert stats.steps["build"] >= 2


def test_a_history_of_cached_builds_gives_the_ids_of_builds_without_the_cache(history):
    history.build(publishes=True, split_seed=1, pick=0)
    history.revise(revised=[0, 3], drops=True)
    history.build(publishes=True, split_seed=1, pick=0)
    history.import_file("heft", list(range(6, 12)))
    history.build(publishes=False, split_seed=2, pick=0)
    events = history.stats.events
    assert events["builds repeated without the cache"] == 2


def test_it_notices_rows_that_a_retraction_drops(history, monkeypatch):
    needed = retract.rows_to_copy
    monkeypatch.setattr(retract, "rows_to_copy", lambda *arguments: needed(*arguments).limit(0))
    history.revise(revised=[0], drops=False)
    history.retract(pick=0)
    with pytest.raises(AssertionError, match="lost"):
        history.every_delivered_recipe_is_accounted_for()
    with pytest.raises(AssertionError, match="rows do not count"):
        history.verify_passes()


def test_it_notices_forgotten_text_among_the_bad_rows(history, monkeypatch):
    history.forget(pick=0, room=None)
    monkeypatch.setattr(Forgotten, "is_in_row", lambda self, content: False)
    history.import_file("buch", [0, 1], mishap="untitled")
    with pytest.raises(AssertionError, match="set-aside"):
        history.forgotten_text_is_nowhere()


def test_it_notices_forgotten_text_in_a_table_that_it_does_not_know(history):
    [part] = history.raw.all_parts()
    shutil.copy(part.path, history.home.root / ".unknown")
    history.forget(pick=0, room=None)
    with pytest.raises(AssertionError, match="unknown"):
        history.forgotten_text_is_nowhere()


def test_it_notices_a_gc_that_deletes_a_file_of_the_user(history, monkeypatch):
    history.add_user_file(pick=0, name="notiz.txt")
    monkeypatch.setattr(gc, "leftovers", lambda home: [*home.root.glob("*.txt")])
    history.gc(keep=1, grace=0)
    with pytest.raises(AssertionError, match="is gone"):
        history.files_that_are_not_ours_are_untouched()


def test_it_notices_a_file_that_replaces_its_namesake(history, monkeypatch):
    monkeypatch.setattr(writer, "identify_rows", lambda *arguments: {})
    history.import_namesake(dump=[1, 2])
    with pytest.raises(AssertionError, match="would replace"):
        history.import_namesake(dump=[3])


def test_it_notices_a_version_that_holds_out_what_a_run_has_trained_on(history, monkeypatch):
    monkeypatch.setattr(publishing, "unregistered_versions", lambda *arguments: [])
    history.build(publishes=False, split_seed=1, pick=0)
    history.train_on_unpublished(pick=0)
    history.revise(revised=[], drops=True)
    with pytest.raises(AssertionError, match="used for training"):
        history.build(publishes=True, split_seed=2, pick=0)
