"""What gets onto a fresh machine: the lock, `./run`, the wheel and the image's sources."""

import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
NOT_PACKAGES = {"benchmarks", "docker", "docs", "tests"}


def tracked_files():
    return subprocess.check_output(["git", "ls-files", "-z"], cwd=CHECKOUT, text=True).split("\0")[:-1]


def wheel_files(source, folder):
    [wheel] = WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        return set(archive.namelist())


@pytest.fixture(scope="module")
def package_files():
    """By git and not by pyproject.toml, in which a new folder may have been forgotten."""
    names = {
        f"rezeptwerk/{name.removeprefix('src/rezeptwerk/')}"
        for name in tracked_files()
        if "/" in name and not name.startswith(".") and name.partition("/")[0] not in NOT_PACKAGES
    }
    assert {"rezeptwerk/py.typed", "rezeptwerk/dags/.airflowignore"} <= names
    return names


def test_the_wheel_from_the_sdist_holds_every_file_of_the_packages(package_files, tmp_path):
    [sdist] = SdistBuilder(str(CHECKOUT)).build(directory=str(tmp_path))
    with tarfile.open(sdist) as archive:
        # The archive is our own, and the oldest Pythons that we support know no filter.
        archive.extraction_filter = lambda member, _: member
        archive.extractall(tmp_path / "source")
    [source] = (tmp_path / "source").iterdir()
    assert package_files - wheel_files(source, tmp_path) == set()


def test_what_docker_is_given_makes_the_whole_wheel(package_files, tmp_path):
    let_in = [line[1:] for line in (CHECKOUT / ".dockerignore").read_text().split("\n") if line[:1] == "!"]
    for name in tracked_files():
        if name.startswith(tuple(let_in)):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, tmp_path / name)
    assert package_files - wheel_files(tmp_path, tmp_path / "dist") == set()


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize(
    ("system", "machine"), [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64")]
)
def test_the_lock_pins_every_dependency_within_its_bounds(python, system, machine):
    environment = {
        "python_version": python,
        "python_full_version": f"{python}.9",
        "sys_platform": system,
        "platform_machine": machine,
    }
    lines = map(Requirement, (CHECKOUT / "requirements.txt").read_text().splitlines())
    pins = {pin.name: str(pin.specifier)[2:] for pin in lines if pin.marker.evaluate(environment)}
    for wanted in map(Requirement, PROJECT["project"]["dependencies"]):
        assert pins[wanted.name] in wanted.specifier


@pytest.fixture
def run(tmp_path):
    """`./run`, with the real uv, beside a lock that has nothing for any machine."""
    uv = CHECKOUT / ".tools/bin/uv"
    if not uv.exists():
        pytest.skip("needs the uv that ./run installs")
    (tmp_path / ".tools/bin").mkdir(parents=True)
    (tmp_path / ".tools/bin/uv").symlink_to(uv)
    (tmp_path / "requirements.txt").write_text("torch==2.14.1 ; python_version < '3'\n")
    shutil.copy(CHECKOUT / "run", tmp_path)

    def call(python=sys.executable):
        environment = os.environ | {"REZEPTWERK_PYTHON": python, "UV_OFFLINE": "1"}
        return subprocess.run([tmp_path / "run", "install"], env=environment, capture_output=True, text=True)

    return call


def test_run_fails_each_time_that_nothing_was_installed(run):
    for done in (run(), run()):
        assert done.returncode == 2
        assert "error: requirements.txt has no libraries for Python 3." in done.stderr


def test_run_replaces_an_environment_whose_python_was_upgraded_and_keeps_a_sound_one(run, tmp_path):
    run()
    [libraries] = (tmp_path / ".venv/lib").iterdir()
    libraries.rename(libraries.with_name("python3.10"))
    run()
    assert list((tmp_path / ".venv/lib").iterdir()) == [libraries]
    (tmp_path / ".venv/mine").touch()
    run()
    assert (tmp_path / ".venv/mine").exists()


def test_run_takes_no_other_python_than_the_chosen_one(run, tmp_path):
    done = run("python2.1")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: REZEPTWERK_PYTHON is python2.1")
    assert not (tmp_path / ".venv").exists()
