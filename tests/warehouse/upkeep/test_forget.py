import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rezeptwerk.schemas.tables import RECIPES, VOCABULARY
from rezeptwerk.warehouse.cache.stages import StageCache
from rezeptwerk.warehouse.export.records import ExportRecord, record_export
from rezeptwerk.warehouse.raw.quarantine import Quarantine, QuarantinedRow
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.upkeep import forget as forgetting
from rezeptwerk.warehouse.versions.store import Version
from tests.crawlers.crawling import crawl, recipes
from tests.support.corpus import column, land
from tests.support.history import (
    HOSTILE_TITLE,
    QUICK,
    SECRET,
    answer,
    contents,
    dish,
    fake_features,
    fake_run,
    files_naming,
    photo,
    publish,
)
from tests.support.loopback_portal import page_path


def pairs(version, table, key, value):
    return {row[key]: row[value] for row in version.read(table).to_pylist()}


def raw_ids(home):
    return set(column(home, None, "SELECT source_id FROM raw_recipes"))


def test_it_asks_first_and_names_what_is_affected(cli, home, versions, tmp_path):
    run = fake_run(home, versions[1])
    for name, version in (("before", versions[0]), ("after", versions[2])):
        record_export(home, ExportRecord(version.id, "parquet", str(tmp_path / name), "2026-01-01"))
    before = contents(home)
    for reply in ("n\n", "\n", ""):
        outcome = cli("forget", SECRET["url"], stdin=reply)
        assert (outcome.code, contents(home) == before) == (1, True)
    for name in (run.name, versions[1].id, versions[2].id, str(tmp_path / "after"), "test:sharer"):
        assert name in outcome.err
    assert versions[0].id not in outcome.err
    assert cli("forget", SECRET["url"], stdin="y\n").code == 0
    assert "secret" not in raw_ids(home)


def test_only_a_whole_and_unique_name_will_do(cli, home, versions):
    before = contents(home)
    assert "test:twin-1, test:twin-2" in cli("forget", "Eintopf", "--yes").err
    assert cli("forget", "secret", "Festmahl", "--yes").code == 2
    assert contents(home) == before
    assert "\x1b" not in cli("forget", HOSTILE_TITLE, "--yes").out
    assert "it's" not in raw_ids(home)


def test_no_byte_of_it_is_left_and_all_else_goes_on(cli, home, versions):
    splits, ids = (
        pairs(versions[2], RECIPES, "recipe_id", "split"),
        pairs(versions[2], VOCABULARY, "name", "id"),
    )
    features = fake_features(home, versions[2])
    rows = [SECRET, {"title": "Anderes"}, json.dumps(SECRET)[:-9]]
    Quarantine(home).add(QuarantinedRow("a.jsonl", line, "odd", row) for line, row in enumerate(rows))
    for version in versions:
        (home.reports / version.id).mkdir(parents=True)
        (home.reports / version.id / "report.html").write_text(f"Removed: {SECRET['title']}")
    (home.scratch / f"rezeptwerk-{'0' * 32}").mkdir(parents=True)
    (home.scratch / f"rezeptwerk-{'0' * 32}" / "left-by-a-kill").write_text(SECRET["title"])
    own, shared = (home.photos.path(photo(home, seed).sha256) for seed in (2, 3))
    places = {path.relative_to(home.root).parts[0] for path in files_naming(home, "quixot")}
    assert places == {"raw", "cache", "shards", "versions", "reports", "scratch"}

    assert cli("forget", "test:secret", "--yes").code == 0

    assert files_naming(home, "quixot") == []
    assert (own.exists(), shared.exists()) == (False, True)
    assert not any(path.exists() for path in features["test:secret"])
    assert features["test:plain"][0].exists()
    assert "Anderes" in Quarantine(home).path.read_text()
    spared = {folder.parent.name for folder in StageCache(home).folders()}
    assert {"images.check_photos", "text.clean_revisions"} <= spared
    assert cli("verify").code == 0
    assert answer(cli("why", SECRET["title"], "--format", "json"))["status"] == "forgotten"
    states = [row["state"] for row in answer(cli("versions", "--format", "json"))]
    assert states == ["published", "withdrawn", "withdrawn"]
    for command in (
        ("diff", versions[0].id),
        ("sql", "FROM recipes"),
        ("rebuild", versions[1].id),
        ("train",),
    ):
        outcome = cli(*command)
        assert (outcome.code, "withdrawn" in outcome.err) == (2, True)
    assert cli("rebuild", versions[0].id).code == 0

    # With another seed, only the registry can keep the splits.
    outcome = cli("build", *(f"--set={assignment}" for assignment in [*QUICK, "split.seed=5"]))
    assert outcome.code == 0, outcome.err
    rebuilt = Version(versions[0].path.with_name(outcome.out.strip()))
    del splits["test:secret"]
    assert pairs(rebuilt, RECIPES, "recipe_id", "split") == splits
    assert pairs(rebuilt, VOCABULARY, "name", "id") == ids
    assert cli("gc", "--keep", 0).code == cli("verify").code == 0
    assert versions[2].manifest_file.exists()
    assert versions[2].registry_file.exists()


def test_it_never_comes_back_by_import_under_any_id(cli, home, versions):
    cli("forget", "secret", "--yes")
    again = [
        dish("secret", title="Ganz anders", photos=(photo(home, 2),)),
        dish("renamed", "3 Quixotenknollen", **{**SECRET, "url": None}),
        dish("rewritten", title=SECRET["title"], url=SECRET["url"]),
        dish("neighbour", url=SECRET["url"]),
    ]
    own = home.photos.path(again[0].photos[0].sha256)
    batch = land(home, again)
    assert (batch.forgotten, batch.stored, own.exists()) == (3, 1, False)


def test_a_batch_that_ends_up_empty_still_builds(cli, home, versions):
    land(home, [dish("alone")])
    assert "Versions withdrawn: none" in cli("forget", "alone", "--yes").out
    assert publish(home) == versions[2]
    assert cli("verify").code == 0


class Killed(BaseException):
    pass


@pytest.mark.parametrize("place", ["versions", "cache", "photos", "raw/recipes"])
def test_after_a_kill_nothing_builds_and_a_repeat_finishes_it(cli, home, versions, monkeypatch, place):
    def die_there(original):
        def change(path, *arguments, **options):
            if path.is_relative_to(home.root / place) and not path.name.startswith("."):
                raise Killed
            return original(path, *arguments, **options)

        return change

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", die_there(Path.unlink))
        patch.setattr(Path, "rename", die_there(Path.rename))
        with pytest.raises(Killed):
            cli("forget", SECRET["title"], "--yes")
    assert "rezeptwerk forget test:secret" in cli("build").err
    assert "unfinished" in cli("verify").out
    assert versions[1].id in cli("forget", SECRET["title"], "--yes").out
    assert files_naming(home, "quixot") == []
    assert cli("verify").code == 0
    assert raw_ids(home) == {"plain", "twin-1", "twin-2", "short", "it's", "sharer", "late"}
    assert cli("forget", SECRET["title"], "--yes").code == 0


def test_it_waits_for_a_running_command(home, versions):
    with ThreadPoolExecutor() as threads:
        with home.shared_lock("landing"):
            done = threads.submit(forgetting.forget, home, ["test:secret"])
            with pytest.raises(TimeoutError):
                done.result(timeout=1)
            assert not (home.root / "raw" / "tombstones").exists()
        assert done.result(timeout=300).recipe_ids == {"test:secret"}


def test_a_crawled_recipe_leaves_the_archive_and_is_not_fetched_again(cli, home, portal):
    portal.add_recipe(0, "Geheimsuppe")
    portal.add_recipe(1)
    portal.publish()
    crawl(home, portal)
    [archive] = home.root.glob("crawl/*/pages/*")
    assert archive in files_naming(home, "geheimsuppe")

    assert cli("forget", portal.url + page_path(0), "--yes").code == 0
    portal.add_recipe(0, "Geheimsuppe, neu", lastmod="2026-02-01")
    portal.publish()
    crawl(home, portal, revisit_days=0)

    assert list(recipes(home)) == ["1"]
    assert files_naming(home, "geheimsuppe") == []
    assert cli("verify").code == 0
    archive.write_bytes(archive.read_bytes()[:100])
    outcome = cli("verify")
    assert (outcome.code, archive.name in outcome.out) == (1, True)


def test_reports_and_unfinished_runs_on_a_withdrawn_version_go(cli, home, versions):
    run = Run(fake_run(home, versions[1]))
    run.report("test").write_text(SECRET["title"])
    unfinished = [RunStore(home).unfinished(version.id, "key") for version in versions[:2]]
    for folder in unfinished:
        folder.mkdir()
    assert cli("forget", "test:secret", "--yes").code == 0
    assert [path.exists() for path in (run.path, run.report("test"), *unfinished)] == [
        True,
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("named", ["original", "reworded"])
def test_its_copies_are_listed_first_and_go_with_it(cli, home, named):
    text = dish("original").instructions
    foods = ("200 g Mehl", "3 Eier")
    # So little of the text is left that only the build, which finds the same foods, takes it for a copy.
    reworded = f"{text[: len(text) // 2]} {dish('tail').instructions[:100]}"
    land(home, [dish("original", *foods), dish("reworded", *foods, instructions=reworded), *map(dish, "ab")])
    land(home, [dish("template", "1 Apfel", "1 l Milch", "1 Zitrone", instructions=text)])
    assert column(home, publish(home), "SELECT count(*) FROM duplicates") == [1]
    land(home, [dish("unbuilt", *foods, title="Gericht original", instructions=f"{text}. Guten Appetit!")])
    asked = cli("forget", f"test:{named}", stdin="n\n").err.splitlines()[0]
    assert all(f"test:{name}" in asked for name in {"original", "reworded", "unbuilt"} - {named})
    assert cli("forget", f"test:{named}", "--yes").code == 0
    left = column(home, None, "SELECT source_id FROM raw_recipes ORDER BY ALL")
    assert left == ["a", "b", "template"]
