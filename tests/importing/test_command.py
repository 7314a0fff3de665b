import json
import shutil

import pytest

from rezeptwerk.warehouse.raw.quarantine import Quarantine
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect
from tests.importing.support import CAKE, RECIPES, SALAD, SOUP, dumps, json_lines, preview, write


def landed(home):
    with connect(home.scratch) as database:
        rows = RawStore(home).latest(database).to_arrow_table().to_pylist()
    return {row["recipe_id"]: row for row in rows}


def set_aside(home):
    return [json.loads(line) for line in Quarantine(home).path.read_bytes().splitlines()]


def stored(home):
    return {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file()}


@pytest.fixture
def dump(tmp_path):
    write(tmp_path / "dump/bilder/suppe.jpg", b"photo")
    write(
        tmp_path / "dump/r.jsonl",
        json_lines({**SOUP, "images": ["bilder/suppe.jpg"]}) + "{kaputt\n" + json_lines(CAKE),
    )
    return tmp_path / "dump"


def test_good_rows_land_and_a_bad_one_is_set_aside(cli, home, dump):
    outcome = cli("import", dump)
    assert outcome.code == 0
    assert "2 new or changed (batch 1)" in outcome.out
    assert "1 row set aside" in outcome.out
    assert "r.jsonl, line 2: invalid JSON" in outcome.err
    assert home.photos.read(landed(home)["r:1"]["photos"][0]["sha256"]) == b"photo"
    assert [(row["file"], row["line"], row["content"]) for row in set_aside(home)] == [
        ("r.jsonl", 2, "{kaputt")
    ]


def test_importing_again_adds_nothing_wherever_the_files_are(cli, home, dump, tmp_path, monkeypatch):
    cli("import", dump)
    before = stored(home)
    monkeypatch.chdir(shutil.move(dump, tmp_path / "moved"))
    for path in (".", "r.jsonl"):
        assert "0 new or changed" in cli("import", path).out
        assert stored(home) == before


def test_the_order_of_paths_does_not_matter(cli, home, tmp_path):
    paths = [
        write(tmp_path / "a.json", dumps([SOUP])),
        write(tmp_path / "b.json", dumps([{**CAKE, "id": "1"}])),
    ]
    cli("import", *paths)
    assert set(landed(home)) == {"a:1", "b:1"}
    assert "0 new or changed" in cli("import", *reversed(paths)).out


def test_of_rows_of_one_recipe_the_last_lands_and_the_others_are_kept(cli, home, tmp_path):
    path = write(tmp_path / "r.jsonl", json_lines(SOUP, SALAD, SALAD, {**SOUP, "instructions": "Mixen."}))
    outcome = cli("import", path)
    assert "1 exact repeat" in outcome.out
    assert "1 because a later row has the same id" in outcome.out
    assert landed(home)["r:1"]["instructions"] == "Mixen."
    (row,) = set_aside(home)
    assert (row["line"], row["content"]["title"]) == (1, SOUP["title"])
    assert "(r.jsonl, line 4)" in row["cause"]
    assert "0 new or changed" in cli("import", path).out
    assert len(set_aside(home)) == 1


def test_no_author_is_stored_not_even_with_a_bad_row(cli, home, tmp_path):
    signed = {**SOUP, "title": "Suppe von Erna77", "author": {"name": "Erna77"}}
    write(
        tmp_path / "in/a.jsonl",
        json_lines(signed, {**CAKE, "title": "", "Autor": "Erna77"}) + '{"author": "Erna77", "ti',
    )
    write(tmp_path / "in/b.csv", 'Titel;Autor;Zutaten\nTee;Erna77;Wasser\nA;B;Erna77;Milch\nC;Erna77;"Reis\n')
    cli("import", tmp_path / "in")
    assert (len(landed(home)), len(set_aside(home))) == (2, 4)
    assert "Erna77" not in str(landed(home)) + str(set_aside(home))


def test_a_folder_is_read_past_bad_and_unrelated_files(cli, home, dump):
    write(dump / "README.txt", "Rezepte, gesammelt im Mai\nViel Spaß, und guten Appetit\n")
    write(dump / "._r.jsonl", b"\0\5\26\7")
    write(dump / "package.json", '{"name": "scraper"}')
    write(dump / "a.parquet", b"PAR1 and no more")
    write(dump / "sub/more.CSV", "Titel;Zutaten\nTee;Wasser\n")
    outcome = cli("import", dump)
    assert (outcome.code, len(landed(home))) == (0, 3)
    assert [row["file"] for row in set_aside(home)] == ["a.parquet", "r.jsonl"]
    assert "No recipes in 1 file" in outcome.out
    assert "README" not in outcome.out + outcome.err


def test_a_home_within_the_folder_is_not_imported(cli, dump, tmp_path):
    first, second = cli("import", tmp_path), cli("import", tmp_path)
    assert "Read 2 recipes" in second.out
    assert second.err == first.err


def test_what_was_left_empty_is_said(cli, tmp_path):
    outcome = cli("import", write(tmp_path / "r.csv", "Titel;Zutaten;Bewertung\nTee;Wasser;#DIV/0!\n"))
    assert "line 2: rating is the formula error #DIV/0!" in outcome.err
    assert "--map instructions=COLUMN" in outcome.err


@pytest.mark.parametrize(
    ("name", "content", "flags", "advice"),
    [
        ("gone.csv", None, [], "does not exist"),
        ("r.csv", "", [], "it is empty"),
        ("r.csv", "Titel;Zutaten\n", [], "no row"),
        ("r.csv", "Speise;Teile\nTee;Wasser\n", [], "'Teile' (such as \"Wasser\"). Try --map title=Speise"),
        ("r.json", '{"data": [{"speise": "Tee"}]}', [], "'speise'"),
        ("r.jsonl", "{kaputt\n", [], "line 1: invalid JSON"),
        ("r.jsonl.gz", b"\x1f\x8bkaputt und mehr", [], "data is cut off or damaged"),
        ("r.xlsx", b"PK\3\4", [], "cut off or damaged"),
        ("r.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF\0,\1,", [], "it is not CSV"),
        ("r.json", dumps(RECIPES), ["--map", "farbe=x"], "FIELD is one of"),
        ("r.json", dumps(RECIPES), ["--encoding", "zip"], "Unknown --encoding"),
        ("r.json", dumps(RECIPES), ["--source", " "], "--source is empty"),
    ],
)
def test_useless_input_is_one_line_and_creates_no_home(cli, home, tmp_path, name, content, flags, advice):
    if content is not None:
        write(tmp_path / name, content)
    outcome = cli("import", tmp_path / name, *flags)
    (line,) = outcome.err.splitlines()
    assert (outcome.code, outcome.out, home.root.exists()) == (2, "", False)
    assert advice in line


def test_the_demos_home_is_refused(cli, home, dump):
    home.create(sample=True)
    assert cli("import", dump).code == 2
    assert not home.photos.root.exists()


def test_a_dry_run_prints_what_lands_and_stores_nothing(cli, home, dump):
    printed = [json.loads(line) for line in cli("import", "--dry-run", dump).out.splitlines()]
    assert not home.root.exists()
    cli("import", dump)
    assert printed == [{key: row[key] for key in printed[0]} for _, row in sorted(landed(home).items())]


def test_a_scrapers_dump_in_windows_1252(shared):
    path = shared / "data/dumps/chefkoch-cocktails-cp1252.json"
    expected = {row["id"]: row for row in json.loads(path.read_text("cp1252")) if row}
    result = preview(path)
    assert (sorted(result.ids), result.summary.set_aside) == (sorted(expected), 0)
    for row in result.rows:
        original = expected[row["source_id"]]
        assert row["title"].split() == original["name"].split()
        assert row["instructions"].split() == original["instructions"].split()
        assert [line.split() for line in row["ingredients"]] == [
            f"{item['amount']} {item['name']}".split() for item in original["ingredients"]
        ]


def test_real_recipes_with_their_photos(shared):
    summary = preview(shared / "data/photos/eigenmann").summary
    assert (summary.batch.recipes, summary.photos, summary.set_aside) == (527, {None: 537}, 0)


def test_mended_and_emptied_rows_land_so_that_a_build_can_notice_them(cli, home, tmp_path):
    garbled = {**SOUP, "title": SOUP["title"].encode().decode("cp1252")}
    file = write(tmp_path / "week.jsonl", json_lines(garbled, {**CAKE, "ingredients": []}))

    assert "line 2: the recipe has no ingredients" in cli("import", file).err

    soup, cake = (landed(home)[f"week:{number}"] for number in "12")
    assert (soup["title"], soup["garbled"]) == ("Kürbissuppe", True)
    assert (cake["ingredients"], cake["garbled"]) == ([], None)
