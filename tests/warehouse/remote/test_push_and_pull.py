import json
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

import rezeptwerk
from rezeptwerk.common.files import file_sha256
from rezeptwerk.warehouse.crawl.log import CrawlRecord
from rezeptwerk.warehouse.export import card
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.remote.layout import Remote
from rezeptwerk.warehouse.remote.object_store import ObjectStore
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import build, column, land, picture
from tests.support.history import QUICK, contents, dish, fake_run, flip_a_byte, publish
from tests.support.transfers import cut_off, watched

WRITES = ("write", "upload", "delete")


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def latest(home):
    return VersionStore(home).latest()["default"].id


def test_a_pulled_version_works_without_raw_data(ok, weeks, remote, other, tmp_path, monkeypatch):
    crawl = CrawlRecord(source="test", kind="crawl", base_url="", permission="Letter of 3 May", batches=[1])
    monkeypatch.setattr(card, "read_crawls", lambda home: [] if home == other else [crawl])
    assert ok("push", remote) == ok("pull", remote, home=other) == weeks[1].id
    ok("gc", "--keep=0", "--grace=0", home=other)
    ok("verify", home=other)
    assert not (other.root / "raw").exists()
    assert ok("sql", "FROM recipes", home=other) == ok("sql", "FROM recipes")
    assert Path(ok("report", home=other)).read_bytes() == Path(ok("report")).read_bytes()
    for kind in ("parquet", "webdataset"):
        here = Path(ok("export", tmp_path / f"here-{kind}", "--format", kind))
        there = Path(ok("export", tmp_path / f"there-{kind}", "--format", kind, home=other))
        assert files(here) == files(there)
        assert "Letter of 3 May" in (there / "README.md").read_text()
    assert rezeptwerk.load(home=other.root).table("recipes").num_rows == 22


def test_only_what_is_missing_travels(ok, weeks, remote, other):
    ok("push", remote, "--version", weeks[0].id)
    ok("pull", remote, "--version", weeks[0].id[:5], home=other)
    old, new = (set(version.manifest["checksums"].values()) for version in weeks)
    for command, home in (("push", {}), ("pull", {"home": other})):
        with watched("upload", "download") as keys:
            ok(command, remote, **home)
        moved = {key.removeprefix("objects/") for key in keys}
        assert moved & set(weeks[1].shard_checksums) == set(weeks[1].shard_checksums) - old != set()
        assert new - old <= moved
        with watched("upload", "download") as keys:
            ok(command, remote, **home)
        assert keys == []
    assert latest(other) == weeks[1].id


def test_a_push_that_is_cut_off_anywhere_leaves_the_old_version_and_resumes(cli, ok, weeks, remote, tmp_path):
    ok("publish", weeks[0].id)
    ok("push", remote)
    ok("publish", weeks[1].id)
    for calls in count():
        shutil.copytree(remote, attempt := tmp_path / f"remote{calls}")
        with cut_off(calls, *WRITES) as before:
            if cli("push", attempt).code == 0:
                break
        assert [path.stem[-12:] for path in (attempt / "latest").iterdir()] == [weeks[0].id]
        for record in (attempt / "versions").iterdir():
            listed = json.loads(record.read_text())["files"].values()
            assert all(file_sha256(attempt / "objects" / blob["sha256"]) == blob["sha256"] for blob in listed)
        with watched("upload") as after:
            ok("push", attempt)
        assert set(before).isdisjoint(after)
    assert calls > 8


def test_a_pull_that_is_cut_off_shows_no_version_and_resumes(cli, ok, weeks, remote, other):
    ok("push", remote)
    fetched = []
    while True:
        with cut_off(4, "download") as keys:
            code = cli("pull", remote, home=other).code
        fetched += keys
        if code == 0:
            break
        assert VersionStore(other).all() == []
    with watched("download") as unbroken:
        ok("pull", remote, home=Home(other.root.with_name("third")))
    assert sorted(fetched) == sorted(unbroken)
    assert len(fetched) > 12
    ok("verify", home=other)


def test_a_push_that_is_overtaken_does_not_turn_the_latest_back(ok, cli, weeks, remote, other, tmp_path):
    ok("push", remote, "--version", weeks[0].id)
    ok("pull", remote, "--version", weeks[0].id, home=other)
    ok("push", remote)
    assert f"stays {weeks[1].id}" in cli("push", remote, home=other).err
    assert ok("pull", remote, home=Home(tmp_path / "third")) == weeks[1].id


def test_publishing_an_older_version_again_reaches_the_other_homes(ok, weeks, remote, other):
    for version in (weeks[1], weeks[0]):
        ok("publish", version.id)
        ok("push", remote)
        ok("pull", remote, home=other)
        assert latest(other) == version.id


@pytest.mark.parametrize("harm", [flip_a_byte, Path.unlink, lambda path: path.write_bytes(b"cut")])
def test_a_damaged_file_is_not_taken_in_and_a_push_mends_it(cli, ok, weeks, remote, other, harm):
    ok("push", remote)
    harm(damaged := remote / "objects" / weeks[1].shard_checksums[0])
    outcome = cli("pull", remote, home=other)
    assert (outcome.code, str(damaged) in outcome.err, VersionStore(other).all()) == (1, True, [])
    if harm is flip_a_byte:
        damaged.unlink()
    ok("push", remote)
    ok("pull", remote, home=other)


def test_a_damaged_file_is_not_sent_and_a_pull_mends_it(cli, ok, weeks, remote, tmp_path):
    ok("push", remote)
    flip_a_byte(damaged := max(weeks[1].shards.glob("*.tar")))
    outcome = cli("push", tmp_path / "second")
    assert (outcome.code, str(damaged) in outcome.err) == (1, True)
    assert not (tmp_path / "second/versions").exists()
    ok("pull", remote)
    ok("verify")
    assert not weeks[1].is_pulled


def test_a_home_with_its_own_data_keeps_its_latest_and_can_forget_in_pulled_versions(
    cli, ok, weeks, remote, other
):
    land(other, [dish("own"), dish("late")])
    own = publish(other)
    ok("push", remote, "--version", weeks[0].id)
    ok("push", remote)
    for version in weeks:
        assert f"--version {version.id}" in cli("pull", remote, "--version", version.id, home=other).err
    assert latest(other) == own.id
    ok("verify", home=other)
    ok("forget", "test:late", "--yes", home=other)
    assert [version.id for version in VersionStore(other).all() if not version.is_withdrawn] == [weeks[0].id]
    ok("verify", home=other)


def test_a_pulled_version_is_the_baseline_of_the_first_own_build(ok, weeks, remote, other):
    ok("push", remote)
    ok("pull", remote, home=other)
    land(other, [dish(f"own{n}") for n in range(5)])
    own = build(other, *QUICK)
    assert json.loads((other.reports / own.id / "verdict.json").read_text())["baseline"] == weeks[-1].id


def test_a_tag_travels_and_a_version_can_be_published_where_it_was_pulled(ok, weeks, remote, other):
    ok("tag", "paper/v1", weeks[0].id)
    ok("push", remote, "--version", "paper/v1")
    ok("push", remote)
    ok("pull", remote, home=other)
    ok("pull", remote, "--version", "paper/v1", home=other)
    assert (rezeptwerk.load("paper/v1", home=other.root).id, latest(other)) == (weeks[0].id, weeks[1].id)
    ok("publish", "paper/v1", home=other)
    assert latest(other) == weeks[0].id


def test_a_copied_folder_is_taken_in_under_any_name(cli, ok, weeks, other, tmp_path):
    copy = shutil.copytree(weeks[1].path, tmp_path / "from Anna")
    assert ok("pull", copy, home=other) == weeks[1].id
    ok("verify", home=other)
    assert "| unknown |" in Path(ok("export", tmp_path / "out", home=other), "README.md").read_text()
    assert "without its report" in cli("report", home=other).err
    ok("pull", weeks[1].path, home=other)
    ok("report", home=other)
    (copy / "images.parquet").unlink()
    assert "images.parquet is missing" in cli("pull", copy, home=Home(tmp_path / "third")).err


def test_a_copy_without_a_report_does_not_replace_the_one_at_the_remote(ok, weeks, remote, other, tmp_path):
    ok("push", remote)
    before = files(remote / "versions")
    ok("pull", shutil.copytree(weeks[1].path, tmp_path / "copy"), home=other)
    ok("push", remote, home=other)
    assert files(remote / "versions") == before


def test_a_folder_that_was_copied_into_a_home_opens(ok, weeks, other):
    copy = shutil.copytree(weeks[1].path, other.root / "versions" / weeks[1].id)
    assert "22" in ok("sql", "SELECT count(*) FROM recipes", "--version", weeks[1].id, home=other)
    ok("pull", copy, home=other)
    ok("verify", home=other)


def test_a_run_travels_without_its_version_report_and_promotion(ok, home, weeks, remote, other):
    run = fake_run(home, weeks[1])
    (run / "promotion.json").write_text("{}")
    assert ok("push", remote, "--run", "0123") == ok("pull", remote, "--run", "01", home=other) == run.name
    names = {"run.json", "network.safetensors", "logs/events.out.tfevents.1", "pulled.json"}
    assert set(map(str, files(other.runs / run.name))) == names
    assert not (remote / "versions").exists()
    ok("verify", home=other)
    ok("gc", home=other)


def test_a_pulled_run_predicts(ok, run, remote, other, tmp_path):
    (tmp_path / "dish.jpg").write_bytes(picture())
    ok("push", remote, "--run", run)
    ok("pull", remote, "--run", run, home=other)
    here, there = (
        json.loads(ok("predict", tmp_path / "dish.jpg", "--format=json", **home))
        for home in ({}, {"home": other})
    )
    assert (there["run"], there["ingredients"]) == (run, here["ingredients"])


def test_the_setting_stands_in_for_the_argument(cli, ok, weeks, remote):
    assert "remote.url" in cli("push").err
    assert cli("push", "--set", "remote.url=relative").code == 2
    assert ok("push", "--set", f"remote.url=file://{remote}") == weeks[1].id
    assert (remote / "remote.json").exists()


def test_a_place_with_other_files_is_left_alone(cli, home, weeks, tmp_path, other):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("Mine.")
    before = contents(Home(tmp_path))
    for place in ("mine", "mine/notes.txt", home.root, weeks[0].path / "new"):
        assert cli("push", tmp_path / place).code == cli("pull", tmp_path / place, home=other).code == 2
    assert contents(Home(tmp_path)) == before


def test_a_push_moves_only_the_tags_that_its_home_has_set(cli, ok, weeks, remote, other, tmp_path):
    def tagged():
        return ok("pull", remote, "--version", "paper", home=Home(tmp_path / "reader"))

    for version in weeks:
        ok("tag", "paper", version.id, "--force")
        ok("push", remote, "--version", "paper")
        assert tagged() == version.id
    ok("pull", remote, home=other)
    ok("push", remote, home=other)
    land(other, map(dish, "abcde"))
    own = build(other, *QUICK)
    ok("tag", "paper", home=other)
    assert f"the tag paper stays on {weeks[1].id}" in cli("push", remote, home=other).err
    assert tagged() == weeks[1].id
    ok("push", remote, "--force", home=other)
    assert tagged() == own.id


def trained_texts(home):
    return set(
        column(
            home, VersionStore(home).latest()["default"], "SELECT title FROM recipes WHERE split = 'train'"
        )
    )


@pytest.mark.parametrize("builds_first", [False, True])
def test_another_home_follows_the_latest_only_with_its_splits(
    cli, ok, home, weeks, remote, other, builds_first
):
    ok("push", remote)
    edited = (replace(dish(f"{n}"), source="other") for n in range(20))
    land(other, [replace(each, instructions=f"{each.instructions} Fertig.") for each in edited])
    if builds_first:
        build(other, *QUICK)
        assert "Run `rezeptwerk pull --home" in cli("push", remote, home=other).err
    ok("pull", remote, home=other)
    if builds_first:
        assert "Run `rezeptwerk build --home" in cli("push", remote, home=other).err
    assert Remote(ObjectStore(str(remote))).latest() == {"default": weeks[1].id}
    own = build(other, *QUICK, "checks.lost_recipes=warn")
    ok("push", remote, home=other)
    assert Remote(ObjectStore(str(remote))).latest() == {"default": own.id}
    assert trained_texts(home).isdisjoint(
        column(other, own, "SELECT title FROM recipes WHERE split != 'train'")
    )


def test_a_home_whose_labels_have_other_ids_needs_force(cli, ok, weeks, remote, other):
    ok("push", remote)
    land(other, [dish(f"own{n}", "1 Ei") for n in range(9)])
    build(other, *QUICK)
    ok("pull", remote, home=other)
    own = build(other, *QUICK)
    assert "has other label ids" in cli("push", remote, home=other).err
    ok("forget", "test:secret", "--yes")
    ok("push", remote)
    assert "has other label ids" in cli("push", remote, home=other).err
    ok("push", remote, "--force", home=other)
    assert Remote(ObjectStore(str(remote))).latest() == {"default": own.id}
