"""The examples in the packages' docstrings work as they are written."""

import re
from importlib import import_module, invalidate_caches
from textwrap import dedent
from unittest.mock import patch

import pytest

from rezeptwerk.cleaning.stages import STAGE_MODULES
from rezeptwerk.warehouse.checks.run import CHECKS
from rezeptwerk.warehouse.export.exporting import export
from rezeptwerk.warehouse.export.formats import WRITERS
from tests.support.corpus import land
from tests.support.history import QUICK, dish, publish

BUILD = ["build", *(f"--set={each}" for each in [*QUICK, "split.test=0", "split.validation=0"])]


def examples(package):
    doc = import_module(f"rezeptwerk.{package}").__doc__
    return [dedent(block).strip() + "\n" for block in re.findall(r"::\n((?:\n|    .*\n)+)", doc)]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a package's example importable as a module, and returns that module's name."""
    monkeypatch.syspath_prepend(tmp_path)

    def write(package):
        name = f"example_of_{package.replace('.', '_')}"
        (tmp_path / f"{name}.py").write_text(examples(package)[0])
        invalidate_caches()
        return name

    return write


@pytest.fixture(autouse=True)
def recipes(home):
    land(home, [dish("a", title="Lecker!!!"), dish("b", title="Ei"), dish("c", title="Brei")])


def test_a_stage_takes_one_file_and_one_line(cli, install):
    first, *later = STAGE_MODULES.items()
    with patch.dict(STAGE_MODULES, [first, ("titles", install("cleaning")), *later], clear=True):
        assert "rejected 1 for their titles" in cli(*BUILD).err
        assert "by the titles stage as shouting" in cli("why", "test:a").out


def test_a_check(cli, install, monkeypatch):
    # It takes the place of another check, so that it has a setting.
    monkeypatch.setitem(CHECKS, "references", import_module(install("warehouse.checks")).check_titles)
    assert "Titles under 3 characters: 1." in cli(*BUILD).err


def test_an_export_format(home, install, monkeypatch, tmp_path):
    monkeypatch.setitem(WRITERS, "titles", f"{install('warehouse.export')}:write_titles")
    export(home, publish(home, "split.test=0", "split.validation=0"), "titles", tmp_path / "out")
    assert (tmp_path / "out" / "train.txt").read_text() == "Lecker!!!\nEi\nBrei\n"
