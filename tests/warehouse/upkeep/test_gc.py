import os
import subprocess
import sys
import time

import pytest

from rezeptwerk.pipeline.building import runner
from rezeptwerk.pipeline.building.build import Build
from rezeptwerk.warehouse.cache.stages import StageCache
from rezeptwerk.warehouse.raw.writer import open_batch
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.versions.split_registry import pin_registry
from tests.crawlers.crawling import crawl
from tests.support.corpus import land
from tests.support.full_disk import full_disk
from tests.support.history import contents, dish, fake_features, fake_run, photo, publish

ALL = ("gc", "--keep", 0, "--grace", 0)
HOLD = """
import sys, pathlib
from rezeptwerk.warehouse.home import Home
with Home(pathlib.Path(sys.argv[1])).shared_lock("versions"):
    print(flush=True)
    sys.stdin.read()
"""


def left(versions):
    return [version.path.exists() for version in versions]


def test_the_newest_tagged_and_trained_on_versions_stay(cli, home, versions):
    assert cli("gc").code == 0
    assert left(versions) == [True, True, True]
    cli("tag", "paper", versions[0].id)
    run = fake_run(home, versions[1])
    outcome = cli(*ALL)
    assert left(versions) == [True, True, True]
    assert "kept: tag paper" in outcome.out
    assert f"kept: run {run.name}" in outcome.out
    cli("tag", "paper", "--delete")
    (run / "run.json").write_text("{")
    assert cli(*ALL).code == 1
    assert left(versions) == [True, True, True]


def test_a_dry_run_says_what_the_real_one_does(cli, home, versions):
    before = contents(home)
    planned = cli(*ALL, "--dry-run").out
    assert contents(home) == before
    done = cli(*ALL).out
    assert planned.replace("would delete", "deleted").replace("Would free", "Freed").count(
        "\n"
    ) == done.count("\n")
    assert planned.split()[-2:] == done.split()[-2:]
    assert left(versions) == [False, False, True]
    assert cli(*ALL).out.endswith("Nothing to delete.\n")


def test_the_next_build_is_warm_and_the_home_is_sound(cli, home, versions, monkeypatch):
    entries, shards = len(StageCache(home).folders()), len(home.shards.files())
    cli(*ALL)
    assert len(StageCache(home).folders()) < entries
    assert len(home.shards.files()) < shards
    assert cli("verify").code == 0
    monkeypatch.setattr(runner, "execute", lambda job: pytest.fail(f"{job[1].name} was not cached"))
    assert publish(home) == versions[2]


def test_a_cached_shards_step_keeps_its_shards(cli, home, versions):
    cli("gc", "--keep", 0)
    assert left(versions) == [False, False, True]
    cli("retract", 3)
    assert publish(home).id == versions[1].id
    assert cli("verify").code == 0


def test_a_build_between_two_of_its_processes_loses_nothing(cli, home, versions):
    cache, long_ago = StageCache(home), time.time() - 30 * 86400
    for number, path in enumerate([*cache.folders(), *cache.records()]):
        os.utime(path, (long_ago + number, long_ago + number))
    # It takes up old entries, and writes none.
    arguments = ("build", "--workers", 1, "--snapshot", 1, "--until", "text")
    assert "cached" in cli(*arguments).err
    cli(*ALL)
    assert "cached" in cli(*arguments).err


def test_it_spares_what_a_running_command_uses_until_that_is_killed(cli, home, versions):
    home.scratch.mkdir(exist_ok=True)
    scratch = [home.scratch / f"rezeptwerk-{'0' * 32}", home.root / "cache" / f".{'0' * 32}.tmp"]
    for folder in scratch:
        folder.mkdir()
    command = [sys.executable, "-c", HOLD, home.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        before = contents(home)
        outcome = cli(*ALL)
        assert (outcome.code, "Skipped" in outcome.err, contents(home) == before) == (0, True, True)
        assert all(folder.exists() for folder in scratch)
        process.kill()
    cli(*ALL)
    assert left(versions) == [False, False, True]
    assert not any(folder.exists() for folder in scratch)


def test_a_build_holds_it_off(cli, home, versions, monkeypatch):
    complete, outcomes = Build.complete, []

    def collect_meanwhile(build, runner):
        outcomes.append(cli(*ALL))
        return complete(build, runner)

    monkeypatch.setattr(Build, "complete", collect_meanwhile)
    cli("build", "--workers", 1, "--set", "synonyms.enabled=false", "--set", "filters.min_count=2")
    assert "Skipped" in outcomes[0].err
    assert left(versions) == [True, True, True]


def test_photos_go_only_if_no_batch_has_them_and_no_import_is_running(cli, home, versions):
    cli("retract", 3)
    before = home.photos.files()
    with open_batch(home, "import", ["test"]):
        orphan = home.photos.path(photo(home, 99).sha256)
        cli(*ALL)
        assert orphan.exists()
    cli(*ALL)
    assert home.photos.files() == before


def test_features_go_with_the_last_shard_that_has_their_photo(cli, home, versions):
    features = fake_features(home, versions[2])
    land(home, [dish("late")])
    publish(home)
    cli(*ALL)
    assert {key for key, files in features.items() if not all(map(os.path.exists, files))} == {"test:late"}


def test_it_does_not_touch_a_folder_that_is_no_home(cli, home):
    (home.root / "scratch" / "mine").mkdir(parents=True)
    assert cli(*ALL).code == 2
    assert [path.name for path in home.root.rglob("*")] == ["scratch", "mine"]


def test_a_version_stays_for_a_training_that_can_be_resumed(cli, home, versions):
    RunStore(home).unfinished(versions[0].id, "key").mkdir(parents=True)
    assert "kept: unfinished run" in cli(*ALL).out
    assert left(versions) == [True, False, True]


def test_it_makes_room_on_a_disk_too_full_to_read_a_crawl_state(cli, home, versions, portal):
    portal.add_recipe(1)
    portal.publish()
    crawl(home, portal)
    with full_disk(4000):
        outcome = cli(*ALL)
    assert (outcome.code, left(versions)) == (0, [False, False, True])
    assert "which photos are in use" in outcome.err


def test_copies_of_earlier_carries_go(cli, home, versions):
    current = pin_registry(home, "default")
    assert len(home.pinned_registries.files()) == 3
    cli("gc")
    assert home.pinned_registries.files() == [current]
