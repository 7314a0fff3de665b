"""A kill, a full disk, a read-only home, damaged files, and commands that run at once."""

import json
import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.upkeep.verify import verify
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import STEPS, build, land
from tests.support.history import QUICK, contents, copy_home, dish, flip_a_byte, photo

BUILD = ("build", *(f"--set={assignment}" for assignment in QUICK))
COLLECT = ("gc", "--keep", 0, "--grace", 0)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A home with a published version and a batch that waits, and the id that its next build gives."""
    home, unbroken = (Home(tmp_path_factory.mktemp("faults") / "home") for _ in range(2))
    land(home, [dish(f"old-{number}", photos=(photo(home, number),)) for number in range(6)])
    build(home, *QUICK)
    land(home, [dish("new", "1 Ei", photos=(photo(home, 9),))])
    copy_home(home, unbroken)
    return home, build(unbroken, *QUICK).id


@pytest.fixture
def next_id(original, home):
    """Fills the `home` fixture."""
    copy_home(original[0], home)
    return original[1]


@pytest.fixture
def week(tmp_path):
    path = tmp_path / "week.jsonl"
    path.write_text(json.dumps({"title": "Rührei", "ingredients": ["2 Eier", "Salz"], "instructions": STEPS}))
    return path


def latest(home):
    return VersionStore(home).latest()["default"]


def assert_clear_failure(outcome, *words):
    message = outcome.err.splitlines()[-1]
    assert (outcome.code, message.startswith("error: ")) == (1, True)
    assert [word for word in words if word not in message] == []


def command(home, *arguments):
    return [sys.executable, "-P", "-m", "rezeptwerk", "--home", home.root, *map(str, arguments)]


@contextmanager
def states_passed(home, folder, monkeypatch):
    """Copies of the home before each rename, which is how all its files appear: what a kill would leave."""
    states = []

    def copying(rename):
        def copy_then_rename(path, target):
            states.append(Home(folder / str(len(states))))
            shutil.copytree(home.root, states[-1].root, copy_function=os.link)
            return rename(path, target)

        return copy_then_rename

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(Path, name, copying(getattr(Path, name)))
        yield states


def test_a_kill_at_any_step_leaves_a_sound_home(cli, home, next_id, week, tmp_path, monkeypatch):
    with states_passed(home, tmp_path / "build", monkeypatch) as building:
        assert cli(*BUILD).code == 0
    with states_passed(home, tmp_path / "upkeep", monkeypatch) as others:
        assert cli(*COLLECT).code == cli("import", week).code == 0
    assert len(building) > 20
    assert [problem for state in [*building, *others] for problem in verify(state)[1]] == []
    # These three steps publish: the pointer, the registry's name, and the link. The history follows.
    for state in [building[len(building) // 2], *building[-5:-2]]:
        assert cli(*BUILD, home=state).out.strip() == latest(state).id == next_id
        assert (verify(state)[1], (state.root / "latest/default").resolve().name) == ([], next_id)
        assert sorted(path.name for path in (state.root / "latest").glob("*carry*")) == [
            "default.carry.parquet"
        ]


@contextmanager
def room_for(size):
    """No file may grow larger, as on a disk that fills up."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_stops_a_command_and_loses_nothing(cli, home, next_id, week, tmp_path):
    published = latest(home)
    for size, arguments in [
        (4000, ("import", week)),
        (4000, ("export", tmp_path / "out")),
        *((size, BUILD) for size in (4000, 9000, 30_000)),
    ]:
        with room_for(size):
            outcome = cli(*arguments)
        assert_clear_failure(outcome, "Cannot write", "Make room")
        assert (latest(home), verify(home)[1], (tmp_path / "out").exists()) == (published, [], False)
    assert cli(*BUILD).out.strip() == next_id


def test_a_read_only_home_can_be_read_and_exported(home, next_id, tmp_path):
    # Root may write anywhere, unless it gives that up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        return subprocess.run([*unprivileged, *command(home, *arguments)], capture_output=True, text=True)

    before = contents(home)
    subprocess.run(["chmod", "-R", "a-w", home.root], check=True)
    try:
        refused, exported, verified = run(*BUILD), run("export", tmp_path / "out"), run("verify")
    finally:
        subprocess.run(["chmod", "-R", "u+w", home.root], check=True)
    assert (refused.returncode, exported.returncode, verified.returncode) == (1, 0, 0)
    [message] = refused.stderr.splitlines()
    assert message.startswith(f"error: {home.root}")
    assert message.endswith("Permission denied.")
    assert "`forget` will not name this export" in exported.stderr
    assert contents(home) == before


def test_a_corrupt_cache_or_verdict_only_costs_time(cli, home, next_id):
    for path in [*(home.root / "cache").rglob("*"), *home.reports.glob("*/verdict.json")]:
        if path.is_file():
            flip_a_byte(path)
    assert cli("gc").code == 0
    assert cli(*BUILD).out.strip() == next_id
    assert cli(*COLLECT).code == cli("verify").code == 0


@pytest.mark.parametrize("damage", [flip_a_byte, lambda path: os.truncate(path, 100)])
def test_a_corrupt_raw_file_is_named_and_nothing_is_built_on_it(cli, home, next_id, damage):
    published, part = latest(home), RawStore(home).parts()[-1]
    damage(part.path)
    for arguments in (BUILD, COLLECT):
        assert_clear_failure(cli(*arguments), str(part.path), "damaged")
    assert cli("retract", part.batch).code == 0
    assert cli(*BUILD).out.strip() == latest(home).id == published.id


def test_commands_that_meet_a_corrupt_file_say_so(cli, home, next_id, week):
    table = latest(home).table_file(RECIPES)
    content = table.read_bytes()
    table.write_bytes(content[:4] + bytes(1000) + content[1004:])
    for arguments in (BUILD, ("why", "test:old-1"), ("sql", "FROM recipes")):
        assert_clear_failure(cli(*arguments), "damaged", "verify")
    os.truncate(RawStore(home).parts()[0].path, 100)
    assert_clear_failure(cli("import", week), "damaged", RawStore(home).parts()[0].path.name)


def test_a_corrupt_carry_never_moves_a_split(cli, home, next_id):
    carry = VersionStore(home).registry_file("default")
    flip_a_byte(carry)
    assert_clear_failure(cli(*BUILD), str(carry), "default.json")
    carry.with_name("default.json").unlink()
    assert cli(*BUILD).code == cli("verify").code == 0


def test_of_two_builds_at_once_one_does_the_work_and_gc_gets_in_no_way(cli, home, next_id):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with home.lock("build-default"):
        builds = [subprocess.Popen(command(home, *BUILD), **pipes) for _ in range(2)]
        assert all("Waiting" in each.stderr.readline() for each in builds)
    assert "Skipped" in cli(*COLLECT).err
    outputs = [each.communicate() for each in builds]
    assert [out.strip() for out, _ in outputs] == [next_id, next_id]
    assert sorted(" s  " in err for _, err in outputs) == [False, True]
    assert cli(*COLLECT).code == cli("verify").code == 0
    assert VersionStore(home).all() == [latest(home)]
