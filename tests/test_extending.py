"""The examples in the packages' docstrings work as they are written."""

import re
from importlib import import_module
from textwrap import dedent

from tests.support.corpus import land
from tests.support.edited import EditedPackage
from tests.support.history import QUICK, dish


def examples(package):
    doc = import_module(f"rezeptwerk.{package}").__doc__
    return [dedent(block).strip() + "\n" for block in re.findall(r"::\n((?:\n|    .*\n)+)", doc)]


def test_a_stage_a_check_and_an_export_format(home, tmp_path):
    package = EditedPackage(tmp_path)
    module, stage = examples("cleaning")
    (package.path / "cleaning/text/titles.py").write_text(module)
    package.replace("schemas/stages.py", 'Stage(\n        "parse"', f'{stage}Stage("parse"')
    module, entry, setting = examples("warehouse.checks")
    (package.path / "warehouse/checks/titles.py").write_text(module)
    package.replace("warehouse/checks/run.py", "\nCheck =", "from .titles import check_titles\nCheck =")
    package.replace("warehouse/checks/run.py", '"references"', f'{entry}"references"')
    package.replace("schemas/settings/checks.py", "references:", f"{setting}    references:")
    module, entry = examples("warehouse.export")
    (package.path / "warehouse/export/titles.py").write_text(module)
    package.replace("warehouse/export/formats.py", '"csv"', f'{entry}"csv"')

    land(home, [dish("a", title="Lecker!!!"), dish("b", title="Ei"), dish("c", title="Brei")])
    out, err = package.run(
        home,
        build=["build", *(f"--set={each}" for each in [*QUICK, "split.test=0", "split.validation=0"])],
        why=["why", "test:a"],
        export=["export", tmp_path / "out", "--format", "titles"],
    )
    assert "shouting" in out["why"]
    assert "Warning from short_titles: Titles under 3 characters: 1." in err["build"]
    assert (tmp_path / "out" / "train.txt").read_text() == "Ei\nBrei\n"
