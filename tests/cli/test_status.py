"""`status`, `runs`, `batches` and the path `latest/PROFILE`."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.storage import disk_use
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import land
from tests.support.history import SECRET, answer, contents, dish, fake_run, files_naming
from tests.support.quality import garble, published, published_original, week  # noqa: F401


@pytest.fixture
def first(published):  # noqa: F811
    return published


@pytest.fixture
def status(cli, home):
    """Gives the latest version, whether a build is needed, and the next command without its home."""

    def run(*options, home=home):
        found = answer(cli("status", "--format=json", *options, home=home))
        assert cli("status", *options, home=home).code == 0
        words = shlex.split(found["next"] or "")
        assert words[-2:] in ([], ["--home", str(home.root)])
        return found["latest"], found["build_needed"], " ".join(words[1:-2])

    return run


def build(cli, *options):
    return cli("build", "--workers=1", *options).out.strip()


def linked(home):
    link = home.root / "latest/default"
    return link.resolve().name if os.path.lexists(link) else None


def test_an_empty_home_is_not_created_and_then_waits_for_a_build(home, status):
    assert (status(), home.root.exists()) == ((None, False, "import FILE"), False)
    land(home, [dish("one")])
    assert status() == (None, True, "build")


def test_a_build_is_needed_exactly_when_an_input_has_changed(cli, home, first, status):
    before, unchanged = contents(home), (first, False, "")
    assert status() == status("--set=build.workers=7") == unchanged
    assert contents(home) == before
    assert status("--set=filters.min_count=2") == (first, True, "build --set=filters.min_count=2")
    assert "min_count was" in cli("status", "--set=filters.min_count=2").out
    assert status("--profile=thesis") == (first, True, "build --profile thesis")
    for text, expected in (
        ("# Only a note.\n", False),
        ('[aliases]\nRuebli = "Karotte"\n', True),
        ("[", True),
    ):
        home.overrides_file.write_text(text)
        assert status()[1] is expected
    assert "overrides.toml" in answer(cli("status", "--format=json"))["problems"][0]
    home.overrides_file.unlink()
    land(home, week())
    assert status() == (first, True, "build")
    cli("retract", 2)
    assert status() == unchanged
    cli("retract", 2, "--undo")
    second = build(cli, "--no-publish")
    assert status() == (first, True, f"publish {second}")
    cli("publish", second)
    assert (status(), linked(home)) == ((second, False, ""), second)
    cli("publish", first)
    cli("gc", "--keep=0")
    assert (status(), linked(home)) == ((first, True, "build"), first)


def test_other_raw_data_that_gave_the_same_version_needs_no_further_build(cli, home, first, status):
    land(home, week(5))
    second = build(cli)
    cli("retract", 2)
    land(home, week(5))
    assert status()[1]
    assert (build(cli), status()) == (second, (second, False, ""))


def test_a_block_shows_until_its_cause_is_gone(cli, home, first, status):
    land(home, map(garble, week(5)))
    blocked = build(cli)
    assert status() == (first, True, f"report --version {blocked}")
    assert status("--set=checks.garbled_text=warn")[2].startswith("build")
    text = cli("status").out
    assert "garbled_text" in text
    assert f"rezeptwerk publish {blocked} --reason TEXT --home {home.root}\n" in text
    assert max(len(line) for line in text.splitlines() if str(home.root) not in line) <= 80
    cli("retract", 2, "--reason", "The file came in a wrong encoding. " * 5)
    assert (status(), "Blocked" in cli("status").out) == ((first, False, ""), False)
    table = cli("batches").out
    assert (max(map(len, table.splitlines())) <= 80, table.count("encoding")) == (True, 5)


def test_a_takedown_reaches_the_link_here_in_a_copy_and_after_a_pull(cli, home, first, status, tmp_path):
    land(home, [dish("secret", **SECRET)])
    second, other, remote = build(cli), Home(tmp_path / "other"), tmp_path / "remote"
    # This follows the link, and so makes a folder of it.
    copy = Home(shutil.copytree(home.root, tmp_path / "copy"))
    (copy.root / "latest/default/notes.txt").write_text("Mine.")
    assert cli("push", remote).code == cli("pull", remote, home=other).code == 0
    assert status("--set=filters.min_count=2", home=other) == (second, False, "")
    assert linked(home) == linked(other) == second
    assert cli("pull", home.root / "latest/default", home=Home(tmp_path / "third")).out == f"{second}\n"
    for each in (home, copy):
        assert cli("forget", "test:secret", "--yes", home=each).code == 0
        assert (status(home=each), linked(each), files_naming(each, "quixote")) == (
            (None, True, "build"),
            None,
            [],
        )
    assert [path.read_text() for path in copy.root.rglob("notes.txt")] == ["Mine."]
    cli("push", remote)
    cli("pull", remote, home=other)
    assert (status(home=other)[:2], linked(other)) == ((None, False), None)
    assert (build(cli), linked(home), cli("verify").code) == (first, first, 0)


def test_runs_are_listed_and_latest_names_the_newest(cli, home, first, status, tmp_path):
    version = VersionStore(home).latest()["default"]
    older = Run(fake_run(home, version).rename(home.runs / "ffffffffffff"))
    newer = Run(fake_run(home, version))
    RunStore(home).promote(older)
    assert status()[2] == f"evaluate {newer.id}"
    newer.store_scores("validation", {"model": {"f1": 41.5}, "baselines": {"frequency": {"f1": 30.0}}})
    assert status()[2] == f"promote {newer.id}"
    listed = answer(cli("runs", "--format=json"))
    assert [(run["run"], run["version"], run["promoted"]) for run in listed] == [
        (older.id, first, True),
        (newer.id, first, False),
    ]
    assert cli("runs").out.splitlines()[-1].split()[-2:] == ["41.50", "30.00"]
    remote = tmp_path / "remote"
    assert [cli("push", remote, "--run", run).out.strip() for run in ("latest", "fff")] == [
        newer.id,
        older.id,
    ]
    assert cli("pull", remote, "--run=latest", home=Home(tmp_path / "other")).out == f"{newer.id}\n"


def test_status_loads_no_model_library(home, first):
    script = "import sys; from rezeptwerk.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-P", "-c", script, "status", "--home", home.root], text=True
    )
    assert first in output
    assert {"torch", "spacy", "gensim", "scrapy"}.isdisjoint(output.splitlines()[-1].split())


def test_disk_use_counts_a_shared_file_once_and_estimates_many_photos(home, monkeypatch):
    monkeypatch.setattr(disk_use, "LARGE_FOLDER", 1)
    for path in [*(home.photos.path(f"{n:02x}" * 32) for n in range(40)), home.root / "shards/a"]:
        path.parent.mkdir(parents=True)
        path.write_bytes(b"0123456789")
    (home.root / "versions").mkdir()
    (home.root / "versions/a").hardlink_to(home.root / "shards/a")
    assert {name: size for name, size in disk_use.disk_use(home).items() if size} == {
        "photos": 400,
        "shards": 10,
    }
