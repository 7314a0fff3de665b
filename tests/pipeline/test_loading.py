import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rezeptwerk
from rezeptwerk.schemas.tables import IMAGES, RECIPES, VERSION_TABLES
from rezeptwerk.warehouse.versions.store import Version
from tests.support.corpus import land
from tests.support.history import copy_home, dish, flip_a_byte, publish
from tests.support.hostile import hostile

__all__ = ["hostile"]

PAGE = Path(__file__).resolve().parents[2] / "docs/reference/python.md"


@pytest.fixture
def version(hostile, home):
    copy_home(hostile[0], home)
    return Version(home.root / "versions" / hostile[1].id)


def test_the_manual_page_runs(hostile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REZEPTWERK_HOME", str(hostile[0].root))
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(block, names)
    assert (tmp_path / "labels.png").read_bytes().startswith(b"\x89PNG")
    assert len(names["recipes"]) == hostile[1].manifest["counts"]["recipes"]
    assert names["photos"].shape[1:] == (3, 224, 224)
    assert names["targets"].shape == (len(names["photos"]), hostile[1].manifest["counts"]["vocabulary"])


def test_it_imports_each_library_only_when_it_must(hostile):
    script = """
import sys, rezeptwerk
def show():
    print(*sorted({"pyarrow", "duckdb", "torch", "spacy", "scrapy", "gensim"} & set(sys.modules)))
data = rezeptwerk.load(home=sys.argv[1]); data.id, show()
data.table("recipes"), show()
data.sql("FROM recipes"), show()
"""
    printed = subprocess.check_output([sys.executable, "-P", "-c", script, hostile[0].root], text=True)
    assert printed.splitlines() == ["", "pyarrow", "duckdb pyarrow"]


def test_every_table_reads_as_it_is_stored(hostile):
    data = rezeptwerk.load(hostile[1].id[:6], home=hostile[0].root)
    assert data.tables == [table.name for table in VERSION_TABLES]
    for table in VERSION_TABLES:
        rows = hostile[1].read(table).to_pylist()
        assert data.table(table.name).to_pylist() == data.sql(f"FROM {table.name}").to_pylist() == rows


def test_each_photo_comes_with_the_ids_of_its_labels(home, version):
    # The carry keeps the ids of the labels that drop out, which leaves gaps.
    land(home, [dish(f"more{n}", "1 Apfel", "1 Birne") for n in range(30)])
    version = publish(home, "filters.min_count=27")
    data = rezeptwerk.load(home=home.root)
    recipes = {row["recipe_id"]: row for row in version.read(RECIPES).to_pylist() if row["split"] == "train"}
    ids = dict(zip(*data.sql("SELECT name, id FROM vocabulary").to_pydict().values(), strict=True))
    dataset = data.dataset("train", transform=lambda photo: photo.size)
    assert None in dataset.labels
    usable = [row["recipe_id"] for row in version.read(IMAGES).to_pylist() if row["status"] == "ok"]
    assert sorted(dataset.recipe_ids) == [key for key in usable if key in recipes] != []
    for recipe_id, (size, target) in zip(dataset.recipe_ids, dataset, strict=True):
        places = target.nonzero().flatten().tolist()
        assert (size, places) == ((200, 200), sorted(ids[name] for name in recipes[recipe_id]["ingredients"]))
        assert {dataset.labels[place] for place in places} == set(recipes[recipe_id]["ingredients"])


def test_a_copied_folder_opens_under_any_name(version, tmp_path):
    copy = shutil.copytree(version.path, tmp_path / "from Anna")
    for path in (copy, str(copy)):
        data = rezeptwerk.load(path)
        assert (data.id, data.sql("FROM recipes").num_rows) == (version.id, version.read(RECIPES).num_rows)


def test_it_is_pinned_until_its_version_is_withdrawn(cli, home, version):
    data = rezeptwerk.load(home=home.root)
    before = data.table("recipes")
    land(home, [dish("later")])
    assert publish(home).id == rezeptwerk.load(home=home.root).id != data.id
    assert data.table("recipes") == before
    assert cli("forget", "test:001", "--yes").code == 0
    with pytest.raises(rezeptwerk.InputError, match="withdrawn"):
        data.sql("FROM recipes")


def test_mistakes_and_damage_are_named(home, version, tmp_path):
    data = rezeptwerk.load(home=home.root)
    for call, message in [
        (lambda: rezeptwerk.load(home=tmp_path / "nowhere"), "does not exist"),
        (lambda: rezeptwerk.load("nope", home=home.root), "no version 'nope'"),
        (lambda: rezeptwerk.load(home.root), "home="),
        (lambda: data.table("recipe"), "It has recipes, "),
        (lambda: data.dataset("val"), "validation"),
        (lambda: data.sql("SELECT colour FROM recipes"), "colour"),
        (lambda: data.sql("DROP VIEW recipes"), "read-only"),
    ]:
        with pytest.raises(rezeptwerk.InputError, match=message):
            call()
    flip_a_byte(version.table_file(RECIPES))
    with pytest.raises(rezeptwerk.RezeptwerkError, match="is missing or damaged"):
        rezeptwerk.load(home=home.root).table("recipes")
