import json
import tarfile
import textwrap

import duckdb
import pyarrow.parquet as pq
import pytest

from rezeptwerk.schemas.tables import RECIPES, VOCABULARY
from rezeptwerk.warehouse.export.tables import EXPORTED

WHERE = "source_id LIKE '00%' -- the first ten"
CHOSEN = {f"test:{n:03}" for n in range(10)}
PHOTOS = sum(n % 4 for n in range(10))


@pytest.fixture
def export(cli, hostile, tmp_path):
    return lambda *options, folder=tmp_path / "out": cli("export", folder, *options, home=hostile[0])


def test_each_table_keeps_the_chosen_rows_and_the_labels_stay_whole(export, hostile, tmp_path):
    assert export("--where", WHERE).code == 0
    for table in EXPORTED:
        whole = hostile[1].read(table).to_pylist()
        paths = [*tmp_path.glob(f"out/{table.name}.parquet"), *tmp_path.glob(f"out/{table.name}/*")]
        found = [row for path in paths for row in pq.read_table(path).to_pylist()]
        expected = [row for row in whole if row.get("recipe_id", "test:000") in CHOSEN]
        assert sorted(found, key=lambda row: row.get("recipe_id", "")) == expected
    card = (tmp_path / "out/README.md").read_text()
    assert "\n10 recipes with" in card
    assert f"\n    {WHERE}\n" in card
    assert WHERE in json.loads((tmp_path / "out/croissant.json").read_text())["description"]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_the_text_formats_keep_the_splits(export, hostile, tmp_path, kind):
    assert export("--where", WHERE, "--format", kind).code == 0
    found = duckdb.sql(f"SELECT recipe_id, split FROM '{tmp_path}/out/recipes/*.{kind}'").fetchall()
    rows = hostile[1].read(RECIPES).to_pylist()
    assert sorted(found) == [(row["recipe_id"], row["split"]) for row in rows if row["recipe_id"] in CHOSEN]


def test_webdataset_has_their_photos_and_the_label_ids(export, hostile, tmp_path):
    assert export("--where", WHERE, "--format=webdataset").code == 0
    found = []
    for path in tmp_path.glob("out/*.tar"):
        with tarfile.open(path) as tar:
            found += [json.load(tar.extractfile(m))["recipe_id"] for m in tar if m.name.endswith(".json")]
    assert (len(found), set(found) <= CHOSEN) == (PHOTOS, True)
    assert f"| {PHOTOS} | A sample" in (tmp_path / "out/README.md").read_text()
    ids = {row["name"]: row["id"] for row in hostile[1].read(VOCABULARY).to_pylist()}
    assert json.loads((tmp_path / "out/vocabulary.json").read_text())["ids"] == ids


def test_recipe1m_has_the_entries_of_the_whole_export(export, exports, tmp_path):
    assert export("--where", WHERE, "--format=recipe1m").code == 0
    layer1 = json.loads((exports / "recipe1m/layer1.json").read_text())
    ids = {entry["id"] for entry in layer1 if entry["recipe_id"] in CHOSEN}
    for name in ("layer1.json", "layer2.json", "det_ingrs.json"):
        whole, part = (json.loads((f / name).read_text()) for f in (exports / "recipe1m", tmp_path / "out"))
        assert part == [entry for entry in whole if entry["id"] in ids]
    assert len(list(tmp_path.rglob("*.jpg"))) == PHOTOS


def test_a_folder_with_another_subset_is_not_taken_for_done(export):
    options = (["--where", WHERE], ["--where", WHERE], ["--where", "true"], [])
    assert [export(*each).code for each in options] == [0, 0, 2, 2]


@pytest.mark.parametrize(
    "where",
    ["", "false", "colour = 'red'", "title =", "true); COPY recipes TO 'x.csv'; SELECT (1", "title > 5"],
)
def test_a_condition_that_is_wrong_or_fits_nothing_writes_nothing(export, tmp_path, monkeypatch, where):
    monkeypatch.chdir(tmp_path)
    outcome = export("--where", where)
    assert (outcome.code, "condition" in outcome.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize("url", ["s3://bucket/x", "s3:/bucket/x", "file:///tmp/x"])
def test_a_url_is_refused(export, tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    outcome = export(folder=url)
    assert (outcome.code, "push" in outcome.err, list(tmp_path.iterdir())) == (2, True, [])


def test_croissant_and_the_citation_have_the_url_and_creator(export, exports, tmp_path):
    assert (
        export("--set=export.creator=Institut Ä & Co", "--set=export.url=https://example.org/data").code == 0
    )
    given, default = (
        json.loads((f / "croissant.json").read_text()) for f in (tmp_path / "out", exports / "parquet")
    )
    assert (given["creator"]["name"], given["url"]) == ("Institut Ä & Co", "https://example.org/data")
    assert "  author = {{Institut Ä \\& Co}},\n" in given["citeAs"]
    assert textwrap.indent(given["citeAs"], "    ") in (tmp_path / "out/README.md").read_text(
        encoding="utf-8"
    )
    assert "author" not in default["citeAs"]
    assert (default["creator"]["name"], default["url"][:4]) == ("Not stated", "urn:")
