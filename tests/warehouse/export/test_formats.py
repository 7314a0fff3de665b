import csv
import io
import json
import os
import subprocess
import sys
import tarfile
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rezeptwerk.common.cells import csv_cell, plain
from rezeptwerk.schemas.tables import IMAGES, INGREDIENT_LINES, RECIPES, REFERENCE_NOUNS
from rezeptwerk.warehouse.export import recipe1m, tables, webdataset
from rezeptwerk.warehouse.export.exporting import export
from rezeptwerk.warehouse.export.recipe1m_steps import fit_steps
from rezeptwerk.warehouse.storage.database import chunks
from tests.support.hostile import FORMULA, SCRIPT, SOURCE


@pytest.fixture(scope="module")
def recipes(hostile):
    return {row["recipe_id"]: plain(row) for row in hostile[1].read(RECIPES).to_pylist()}


@pytest.fixture(scope="module")
def photos(hostile, recipes):
    rows = hostile[1].read(IMAGES).to_pylist()
    return Counter(row["recipe_id"] for row in rows if row["status"] == "ok" and row["recipe_id"] in recipes)


@pytest.fixture(scope="module")
def loaded(exports, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    done = subprocess.run(
        [sys.executable, "-I", Path(__file__).with_name("load_elsewhere.py"), exports],
        env={**os.environ, "HF_HOME": cache, "HF_HUB_OFFLINE": "1", "CROISSANT_CACHE": cache},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout)


def test_duckdb_reads_each_table_format(loaded, recipes):
    titles = {key: row["title"] for key, row in recipes.items()}
    assert {SCRIPT, FORMULA} <= set(titles.values())
    assert loaded["duckdb"]["parquet"] == loaded["duckdb"]["jsonl"] == titles
    assert loaded["duckdb"]["csv"] == {**titles, "test:formula": f"'{FORMULA}"}


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_datasets_finds_every_row_and_split(loaded, hostile, recipes, kind):
    found = loaded["datasets"][kind]
    assert found["recipes"] == {
        split: [row for row in recipes.values() if row["split"] == split]
        for split in ("train", "validation", "test")
    }
    for table in tables.EXPORTED[1:]:
        expected = defaultdict(list)
        for row in hostile[1].read(table).to_pylist():
            owner = recipes.get(row["recipe_id"], {"split": "rejected"}) if "recipe_id" in row else {}
            expected[owner.get("split", "train")].append(row)
        # `datasets` refuses an empty table, so the card lists none.
        assert found.get(table.name, {}) == expected
    assert len(found["ingredient_lines"]) == 3


def test_datasets_reads_the_csv_with_its_texts_as_texts(loaded, recipes):
    found = {row["recipe_id"]: row for rows in loaded["datasets"]["csv"]["recipes"].values() for row in rows}
    assert found.keys() == recipes.keys()
    assert (found["test:null"]["title"], found["test:007"]["source_id"]) == ("NA", "007")
    assert json.loads(found["test:007"]["ingredients"]) == recipes["test:007"]["ingredients"]


def test_both_loaders_find_each_photo_with_its_recipe(loaded, recipes, photos):
    assert Counter(text["recipe_id"] for text, _ in loaded["webdataset"]) == photos
    for text, size in loaded["webdataset"]:
        assert (text["ingredients"], size) == (recipes[text["recipe_id"]]["ingredients"], [200, 200])
    found = Counter(
        (key, split) for split, rows in loaded["datasets"]["webdataset"].items() for key, _ in rows
    )
    assert found == {(key, recipes[key]["split"]): count for key, count in photos.items()}


def test_mlcroissant_reads_the_records(loaded, hostile, recipes):
    found = loaded["mlcroissant"]
    assert {name: len(rows) for name, rows in found.items()} == {
        table.name: count for table in tables.EXPORTED if (count := hostile[1].read(table).num_rows)
    }
    for row in found["recipes"]:
        for column in ("title", "ingredients", "split"):
            assert row[f"recipes/{column}"] == recipes[row["recipes/recipe_id"]][column]


def test_a_json_line_is_one_line_to_every_reader():
    text = json.dumps("a\x85b\u2028c\u2029d", ensure_ascii=False)
    assert [json.loads(line) for line in tables._one_line(text).splitlines()] == [json.loads(text)]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_cell_is_a_formula_whichever_delimiter_a_spreadsheet_assumes(exports, delimiter):
    texts = [path.read_text(encoding="utf-8-sig") for path in exports.glob("csv/**/*.csv")]
    cells = [
        cell for text in texts for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row
    ]
    assert any("=SUM" in cell for cell in cells)
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "@", "+", "-"))] == []


@given(st.lists(st.text('=+-@;,"\t\r\n (|aä\xa0', min_size=1, max_size=8), min_size=20, max_size=20))
def test_the_export_guards_a_cell_as_sql_does(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    rows = duckdb.from_arrow(REFERENCE_NOUNS.from_rows({"noun": text} for text in texts))
    tables.FILE_WRITERS["csv"](REFERENCE_NOUNS, rows, chunks, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [row["noun"] for row in csv.DictReader(file)] == [*map(csv_cell, texts)]


def test_a_list_of_steps_stays_as_it_is_and_a_call_does_not():
    assert csv_cell("Teig:\n- Mehl (fein)\n+ Salz") == "Teig:\n- Mehl (fein)\n+ Salz"
    assert csv_cell("a;-SUM(1)\n=1") == "a;'-SUM(1)\n'=1"


def test_recipe1m_has_parallel_layers_and_unique_ids_even_if_checksums_collide(
    hostile, recipes, photos, tmp_path, monkeypatch
):
    monkeypatch.setattr(recipe1m, "ID_DIGITS", 2)
    monkeypatch.setattr("rezeptwerk.warehouse.storage.database.ROWS_PER_GROUP", 7)
    export(*hostile, "recipe1m", tmp_path)
    layer1, detections, layer2 = (
        {entry["id"]: entry for entry in json.loads((tmp_path / f"{name}.json").read_text("ascii"))}
        for name in ("layer1", "det_ingrs", "layer2")
    )
    assert sorted(entry["recipe_id"] for entry in layer1.values()) == sorted(recipes)
    lines = hostile[1].read(INGREDIENT_LINES).to_pylist()
    for key, entry in layer1.items():
        found = zip(
            entry["ingredients"], detections[key]["ingredients"], detections[key]["valid"], strict=True
        )
        assert [(line["text"], label["text"] if valid else None) for line, label, valid in found] == [
            (row["line"], row["vocabulary_name"]) for row in lines if row["recipe_id"] == entry["recipe_id"]
        ]
    assert {entry["partition"] for entry in layer1.values()} == {"train", "val", "test"}
    assert {layer1[key]["recipe_id"]: len(entry["images"]) for key, entry in layer2.items()} == photos
    assert len({image["id"] for entry in layer2.values() for image in entry["images"]}) == photos.total()


def test_recipe1m_photos_lie_where_its_loaders_look(exports, photos):
    folder = exports / "recipe1m"
    partitions = {e["id"]: e["partition"] for e in json.loads((folder / "layer1.json").read_text())}
    sizes = [
        Image.open(folder.joinpath("images", partitions[entry["id"]], *image["id"][:4], image["id"])).size
        for entry in json.loads((folder / "layer2.json").read_text())
        for image in entry["images"]
    ]
    assert sizes == [(200, 200)] * photos.total()


def test_samples_have_their_lines_with_amounts(loaded, hostile):
    lines = defaultdict(list)
    for row in hostile[1].read(INGREDIENT_LINES).to_pylist():
        lines[row.pop("recipe_id")].append(row)
    samples = [text for text, _ in loaded["webdataset"]]
    assert [text["lines"] for text in samples] == [lines[text["recipe_id"]] for text in samples]
    assert {(text["lines"][1]["amount"], text["lines"][1]["unit"]) for text in samples} == {(1, "TL")}


def test_the_manuals_example_gives_each_photo_once_on_two_hosts_with_two_workers(loaded, photos, recipes):
    train = {key: count for key, count in photos.items() if recipes[key]["split"] == "train"}
    first, second = loaded["hosts"]
    assert (Counter(first + second), abs(len(first) - len(second)) <= 1) == (train, True)


def test_samples_are_shuffled_into_even_files(hostile, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(webdataset, "MIN_SHARDS", 2)
    export(*hostile, "webdataset", tmp_path)
    keys = {}
    for path in tmp_path.glob("*.tar"):
        with tarfile.open(path) as tar:
            keys[path.name] = [name.removesuffix(".jpg") for name in tar.getnames()[::2]]
    assert len({key for each in keys.values() for key in each}) == photos.total()
    first, second = keys["train-000000.tar"], keys["train-000001.tar"]
    assert len(first) - len(second) in (0, 1)
    assert sum(a[:24] == b[:24] for a, b in pairwise(first)) < len(first) / 4


@given(st.integers(1, 10**7))
def test_files_are_neither_empty_nor_too_full(photos):
    count = webdataset.count_shards(photos)
    assert min(photos, 32) <= count <= photos <= count * webdataset.PHOTOS_PER_SHARD


@pytest.mark.parametrize(
    ("given_steps", "fitted"),
    [
        (
            ["Ca. 2 Eier verquirlen. Mit evtl. Salz braten."],
            ["Ca. 2 Eier verquirlen.", "Mit evtl. Salz braten."],
        ),
        (["Alles mischen und kalt stellen"], ["Alles mischen", "und kalt stellen"]),
        (["2 Eier trennen.", "", "[3] Min. backen."], ["- 2 Eier trennen.", "- [3] Min. backen."]),
    ],
)
def test_recipe1m_steps_are_those_that_inversecooking_keeps(given_steps, fitted):
    assert fit_steps(given_steps) == fitted


@given(
    st.lists(
        st.sampled_from(["2 Eier trennen, rühren.", "Teig kneten. Backen.", "Kurz und gut"]),
        min_size=1,
        max_size=60,
    )
)
def test_recipe1m_steps_keep_every_word(steps):
    fitted = fit_steps(steps)
    assert 2 <= len(fitted) <= 19
    assert not any(step[0].isdigit() for step in fitted)
    assert " ".join(fitted).replace("- ", "") == " ".join(steps)


def test_a_source_stays_text_in_the_card(exports, recipes):
    assert SOURCE in {row["source"] for row in recipes.values()}
    card = (exports / "parquet/README.md").read_text(encoding="utf-8")
    assert "| a&#124;&#60;b&#62;'\" | 1 |" in card
    assert "<" not in card
