"""A released home is migrated once, by the first command that writes, whatever interrupts it."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.pipeline.migrations import MIGRATIONS, migrate
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.warehouse.crawl.state import CrawlState
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import HOME_FORMAT, Home
from rezeptwerk.warehouse.upkeep.verify import verify
from rezeptwerk.warehouse.versions.split_registry import pin_registry
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.history import answer, contents


def registry(home):
    return SPLIT_REGISTRY.read(VersionStore(home).intact_registry("default"))


def test_the_migrations_lead_to_todays_format():
    assert list(MIGRATIONS) == list(range(2, HOME_FORMAT + 1))


def test_a_newer_home_is_refused(cli, home):
    home.create()
    home.set_format(HOME_FORMAT + 1)
    refused = cli("versions")
    assert (refused.code, "Upgrade Rezeptwerk" in refused.err) == (2, True)


def test_reading_changes_nothing_and_writing_migrates_once(cli, home, unmigrated):
    before = contents(home)
    for command in (
        ["status"],
        ["verify"],
        ["versions"],
        ["history"],
        ["sql", "FROM recipes"],
        ["gc", "--dry-run"],
    ):
        assert cli(*command).code == 0
    assert contents(home) == before
    assert ["Upgrading" in cli("gc").err for _ in range(2)] == [True, False]
    assert home.format == HOME_FORMAT
    assert len(HistoryStore(home).files()) == 3


def test_status_and_the_events_are_the_same_before_and_after_and_the_link_appears(cli, home, answers):
    def state():
        status = answer(cli("status", "--format=json"))
        return status["latest"], status["changes"], answer(cli("history", "--events", "--format=json"))

    before = latest, changes, events = state()
    # Two defaults have changed since release 0.1.0.
    assert set(changes["settings"]) <= {"text.min_chars", "text.max_chars"}
    assert not any(value for key, value in changes.items() if key != "settings")
    assert latest in [event["version"] for event in events if event["current"]]
    migrate(home)
    assert state() == before
    assert (home.root / "latest/default").resolve() == (home.root / "versions" / latest).resolve()


def test_of_two_commands_at_once_one_migrates(home, unmigrated, monkeypatch):
    calls = []
    monkeypatch.setitem(MIGRATIONS, 2, calls.append)
    with ThreadPoolExecutor() as threads:
        list(threads.map(migrate, [home, home]))
    assert (calls, home.format) == ([home], HOME_FORMAT)


def test_a_kill_before_any_rename_is_made_up_for(home, unmigrated, tmp_path, monkeypatch):
    killed, replace = [], Path.replace

    def copy_then_replace(path, target):
        killed.append(Home(shutil.copytree(home.root, tmp_path / str(len(killed)))))
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_then_replace)
        migrate(home)
    assert len(killed) > len(MIGRATIONS)
    for copy in killed:
        migrate(copy)
        assert verify(copy)[1] == []
        assert registry(copy) == registry(home)
        assert HistoryStore(copy).published() == HistoryStore(home).published()


def test_an_old_registry_in_a_migrated_home_stops_the_build(home, unmigrated):
    home.set_format(HOME_FORMAT)
    with pytest.raises(RezeptwerkError, match="older than its home"):
        pin_registry(home, "default")


def test_what_a_killed_import_staged_is_deleted(cli, home, unmigrated):
    staged, own = home.scratch / "tmpa1b2_c3d" / "0.parquet", home.scratch / "tmp_notizen" / "plan.txt"
    for path in (staged, own):
        path.parent.mkdir(parents=True)
        path.touch()
    cli("gc")
    assert list(home.scratch.glob("*/*")) == [own]


def test_a_stored_error_page_is_fetched_again(home, unmigrated):
    with CrawlState.open(home, "fooby") as state:
        state.set_note("stored photos checked", False)
        state.commit()
        false, *others = state.select("kind = 'photo' AND sha256 NOTNULL")
    home.photos.path(false.sha256).write_text("<html>Not found</html>")
    migrate(home)
    with CrawlState.open(home, "fooby") as state:
        assert state.get("photo", false.key).status == "failed"
        assert state.select("kind = 'photo' AND sha256 NOTNULL") == others
        assert state.count("kind = 'page' AND lacks_photos") == 1
