import shutil
from itertools import count

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.importing.support import json_lines, write
from tests.support.corpus import build, column, land
from tests.support.history import QUICK, SECRET, copy_home, dish, fake_features, fake_run, files_naming, photo
from tests.support.transfers import cut_off, watched

FORGET = ("forget", "test:secret", "--yes")


def traces(remote):
    """The files that hold the secret recipe's text."""

    def text(content):
        is_table = content.startswith(b"PAR1")
        return repr(pq.read_table(pa.BufferReader(content)).to_pylist()).encode() if is_table else content

    return [path for path in remote.rglob("*") if path.is_file() and b"Quixote" in text(path.read_bytes())]


@pytest.fixture
def shared_weeks(ok, weeks, remote, other):
    """Both are at the remote, and in the other home."""
    for version in weeks:
        ok("push", remote, "--version", version.id)
        ok("pull", remote, "--version", version.id, home=other)
    assert traces(remote)
    assert files_naming(other, "quixote")
    return weeks


def test_it_reaches_the_remote_and_the_homes_that_pull(cli, ok, shared_weeks, remote, other, tmp_path):
    pulled = VersionStore(other).latest()["default"]
    features, run = fake_features(other, pulled), fake_run(other, pulled)
    ok("export", tmp_path / "out", home=other)
    assert f"until your next `push` there: {remote}" in ok(*FORGET)
    assert (ok("push", remote), traces(remote)) == ("", [])

    outcome = cli("pull", remote, home=other)
    assert (outcome.code, str(tmp_path / "out") in outcome.err) == (0, True)
    assert (pulled.is_withdrawn, files_naming(other, "quixote"), list(run.glob("*.html"))) == (True, [], [])
    assert [key for key, paths in features.items() if not paths[0].exists()] == ["test:secret"]
    ok("verify", home=other)
    third = Home(tmp_path / "third")
    assert cli("pull", remote, home=third).code == 2
    ok("pull", remote, "--version", shared_weeks[0].id, home=third)
    ok("report", home=third)


def test_the_next_version_keeps_the_shards_that_are_there(ok, home, weeks, remote, other):
    ok("push", remote)
    ok(*FORGET)
    version = build(home, *QUICK)
    with watched("upload") as keys:
        ok("push", remote)
    assert traces(remote) == []
    assert {f"objects/{sha256}" for sha256 in version.shard_checksums}.isdisjoint(keys)
    assert ok("pull", remote, home=other) == version.id


def test_a_version_that_the_home_has_deleted_is_withdrawn_too(ok, shared_weeks, remote):
    ok("publish", shared_weeks[0].id)
    ok("gc", "--keep=0")
    assert not shared_weeks[1].path.exists()
    ok(*FORGET)
    ok("push", remote)
    assert traces(remote) == []


def test_a_report_that_quotes_a_recipe_of_the_week_before_goes(ok, home, shared_weeks, remote, other):
    ok("retract", 2)
    ok("build", *(f"--set={each}" for each in [*QUICK, "split.seed=5"]))
    version = ok("push", remote)
    ok("pull", remote, home=other)
    assert other.reports / version / "report.html" in files_naming(other, "quixote")
    ok(*FORGET)
    ok("push", remote, "--version", shared_weeks[0].id)
    assert ok("pull", remote, home=other) == version
    assert traces(remote) == files_naming(other, "quixote") == []
    ok("push", remote)
    ok("pull", remote, home=other)
    ok("report", home=other)


def test_what_killed_transfers_have_left_goes(cli, ok, weeks, remote, other, tmp_path):
    ok("push", remote)
    with cut_off(len(weeks[1].manifest["checksums"]), "download"):
        assert cli("pull", remote, home=other).code == 130
    with cut_off(1, "write"):
        assert cli("push", tmp_path / "unfinished").code == 130
    assert traces(tmp_path / "unfinished")
    assert files_naming(other, "quixote")
    ok(*FORGET)
    ok("push", tmp_path / "unfinished")
    ok("push", remote)
    cli("pull", remote, home=other)
    assert traces(tmp_path / "unfinished") == files_naming(other, "quixote") == []


def test_one_that_is_cut_off_anywhere_is_finished_by_the_next_push(cli, ok, shared_weeks, remote, tmp_path):
    ok(*FORGET)
    for calls in count(0, 2):
        shutil.copytree(remote, attempt := tmp_path / f"remote{calls}")
        with cut_off(calls, "write", "delete"):
            if cli("push", attempt).code == 0:
                break
        ok("push", attempt)
        assert traces(attempt) == []
    assert calls > 6


def test_a_damaged_version_cannot_hide_the_recipe(cli, ok, shared_weeks, remote):
    (remote / "objects" / shared_weeks[1].manifest["checksums"]["recipes.parquet"]).unlink()
    ok(*FORGET)
    assert "is damaged" in cli("push", remote).err
    assert traces(remote) == []


def test_a_home_that_has_not_forgotten_cannot_bring_it_back(
    cli, ok, home, shared_weeks, remote, other, tmp_path
):
    copy_home(home, twin := Home(tmp_path / "twin"))
    ok(*FORGET)
    ok("push", remote)
    assert (ok("push", remote, home=other), files_naming(other, "quixote")) == ("", [])
    outcome = cli("push", remote, home=twin)
    assert (outcome.code, "rezeptwerk forget test:secret" in outcome.err, traces(remote)) == (2, True, [])
    # What a home has built from its own raw data is not a remote's to delete.
    assert "rezeptwerk forget test:secret" in cli("pull", remote, home=twin).err
    ok("verify", home=twin)
    assert VersionStore(twin).latest()["default"].id == shared_weeks[1].id


def test_a_push_that_a_takedown_overtakes_withdraws_its_own_version(cli, ok, home, weeks, remote, tmp_path):
    copy_home(home, twin := Home(tmp_path / "twin"))
    ok(*FORGET)

    def meanwhile(number):
        if number == 3:
            ok("push", remote)

    with watched("upload", before=meanwhile):
        assert cli("push", remote, home=twin).code == 2
    assert (traces(remote), (remote / "latest").exists()) == ([], False)


def test_a_home_passes_it_on_and_takes_no_old_copy_in(cli, ok, shared_weeks, remote, other, tmp_path):
    ok("push", mirror := tmp_path / "mirror", home=other)
    stale = shutil.copytree(remote, tmp_path / "stale")
    ok(*FORGET)
    ok("push", remote)
    ok("pull", remote, home=other)
    ok("push", mirror, home=other)
    assert traces(mirror) == []
    third = Home(tmp_path / "third")
    ok("pull", remote, "--version", shared_weeks[0].id, home=third)
    for each in (other, third):
        assert (cli("pull", stale, home=each).code, files_naming(each, "quixote")) == (2, [])


def import_secret(cli, home, folder, source):
    """Imports it, a little edited, beside an unrelated recipe. Gives the ids of the raw recipes."""
    edited = SECRET | {"id": "secret", "url": None, "instructions": f"{SECRET['instructions']} Fertig."}
    listed = ({**row, "ingredients": ["1 Ei"]} for row in (edited, {"id": "1", "title": "Brot"}))
    assert (
        cli("import", write(folder / "r.jsonl", json_lines(*listed)), "--source", source, home=home).code == 0
    )
    return column(home, None, "SELECT recipe_id FROM raw_recipes ORDER BY ALL")


@pytest.mark.parametrize("source", ["test", "another"])
def test_a_takedown_from_a_remote_keeps_the_recipe_out_of_imports(
    cli, ok, weeks, remote, other, tmp_path, source
):
    ok("push", remote, "--version", weeks[0].id)
    ok(*FORGET)
    ok("push", remote)
    ok("pull", remote, "--version", weeks[0].id, home=other)
    assert import_secret(cli, other, tmp_path, source) == [f"{source}:1"]
    assert traces(remote) == files_naming(other, "quixote") == []


def test_a_home_that_has_it_under_another_id_is_told_and_cannot_push_it(
    cli, ok, weeks, remote, other, tmp_path
):
    land(other, [dish("mine", **SECRET), *map(dish, "abcde")])
    build(other, *QUICK)
    ok(*FORGET)
    ok("push", remote)
    outcome = cli("push", remote, home=other)
    assert (outcome.code, "rezeptwerk forget test:mine" in outcome.err, traces(remote)) == (2, True, [])


@pytest.mark.parametrize("reference", ["test:secret", SECRET["title"], SECRET["url"]])
def test_a_home_that_has_only_pulled_can_forget(cli, ok, shared_weeks, remote, other, tmp_path, reference):
    assert str(remote) in ok("forget", reference, "--yes", home=other)
    assert files_naming(other, "quixote") == []
    ok("verify", home=other)
    assert cli("pull", remote, home=other).code == 2
    ok("push", remote, home=other)
    assert traces(remote) == []
    assert "rezeptwerk forget test:secret" in cli("push", remote).err
    assert import_secret(cli, other, tmp_path, "another") == ["another:1"]


@pytest.mark.parametrize("leaves_folder", [False, True])
def test_a_remote_that_has_vanished_is_not_made_anew(
    cli, ok, shared_weeks, home, remote, other, leaves_folder
):
    remote.rename(remote.with_name("unmounted"))
    if leaves_folder:
        remote.mkdir()
    for each in (home, other):
        outcome = cli("push", remote, home=each)
        assert (outcome.code, "mount" in outcome.err, list(remote.glob("*"))) == (1, True, [])
    assert ok("push", remote, "--new") == shared_weeks[1].id


def test_it_is_found_under_the_id_that_another_home_gave_it(cli, ok, home, weeks, remote, other, tmp_path):
    land(other, [dish("mine", **SECRET | {"title": "Schmortopf", "url": None}), *map(dish, "abcde")])
    build(other, *QUICK)
    ok("push", remote, home=other)
    ok("pull", remote, home=(reader := Home(tmp_path / "reader")))
    ok(*FORGET)
    assert "holds the forgotten recipe test:mine" in cli("pull", remote).err
    ok("push", remote)
    ok("pull", remote, home=reader)
    assert traces(remote) == files_naming(home, "quixote") == files_naming(reader, "quixote") == []


def test_a_pulled_copy_goes_with_it_also_when_a_backup_brings_its_shard_back(
    ok, home, weeks, remote, other, tmp_path
):
    land(other, [dish("mine", **SECRET, photos=(photo(other, 50),)), *map(dish, "abcde")])
    build(other, *QUICK)
    ok("push", remote, home=other)
    ok("pull", remote)
    backup = shutil.copytree(home.shards.root, tmp_path / "backup")
    assert "test:mine" in ok(*FORGET)
    shutil.copytree(backup, home.shards.root, dirs_exist_ok=True)
    ok(*FORGET)
    assert files_naming(home, "quixote") == []


def test_a_bucket_that_may_keep_old_versions_fails_the_push_once(cli, ok, weeks, monkeypatch, tmp_path):
    class Bucket(MemoryFileSystem):
        protocol = "gs"

        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(path.removeprefix("gs:/"))

    monkeypatch.setattr(fsspec, "filesystem", lambda *_, **options: Bucket(**options))
    bucket = f"gs://bucket/{tmp_path.name}"
    ok("push", bucket)
    ok(*FORGET)
    outcome = cli("push", bucket)
    assert (outcome.code, "remain there as old versions" in outcome.err) == (1, True)
    assert not Bucket().glob(f"{bucket}/versions/{weeks[-1].id}.json")
    ok("push", bucket)
