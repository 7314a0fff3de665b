"""The ways by which a forgotten recipe could come back: imports, crawls and backups."""

import base64
import json
import shutil

import pytest

from rezeptwerk.common.files import write_document
from rezeptwerk.warehouse.crawl.seeds import Seeds
from rezeptwerk.warehouse.crawl.state import CrawlState
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.tombstones import Tombstones
from tests.crawlers.crawling import crawl, fetches, recipes
from tests.importing.support import SOUP, json_lines, write
from tests.support.full_disk import full_disk
from tests.support.history import SECRET, files_naming, publish
from tests.support.loopback_portal import page_path, photo, photo_path, recipe_page

PIXELS = photo(7) + b"quixotic"
PHOTO = "data:image/jpeg;base64," + base64.b64encode(PIXELS).decode()
ROW = {"id": "7", **SECRET, "ingredients": ["3 große Quixotenknollen"], "images": [PHOTO]}
NAMELESS = {"ingredients": ["Salz"], "instructions": SECRET["instructions"]}


@pytest.fixture
def again(cli, home, tmp_path):
    """Imports a dump into a home that has forgotten `ROW`, and gives the files that then hold it."""
    cli("import", write(tmp_path / "buch.jsonl", json_lines(SOUP, ROW)))
    assert cli("forget", "buch:7", "--yes").code == 0

    def run(content, *options):
        dump = json_lines(SOUP, {"Zutaten": "Anderes"}) + content
        assert cli("import", write(tmp_path / "buch.jsonl", dump), *options).code == 0
        assert "Anderes" in (home.root / "raw/set-aside.jsonl").read_text()
        return files_naming(home, "quixot")

    return run


def test_no_row_brings_it_back(again):
    dumps = {
        "replaced": json_lines(ROW, ROW | {"servings": 4}),
        "renumbered onto a known id": json_lines(ROW | {"id": "1"}),
        "retitled": json_lines(NAMELESS | {"id": "8", "title": "Schmortopf"}),
        "without a title": json_lines(NAMELESS),
        "only a title": json_lines({"title": SECRET["title"]}),
        "cut": json.dumps(ROW)[:-150] + "\n",
        "cut early": json.dumps(ROW)[:50] + "\n",
        "only the photo": json_lines(SOUP | {"id": "9", "images": [PHOTO]}),
        "with a new photo": json_lines(
            ROW | {"images": ["data:;base64," + base64.b64encode(b"quixotic").decode()]}
        ),
    }
    for options in ((), ("--source", "neu")):
        assert {name: found for name, dump in dumps.items() if (found := again(dump, *options))} == {}


def test_a_tombstone_of_the_first_release_keeps_rows_out_too(home, again):
    [path] = Tombstones(home).files()
    stone = {k: v for k, v in json.loads(path.read_text()).items() if k not in ("format", "seal", "passages")}
    write_document(path, stone, format_version=1)
    assert again(json_lines(ROW, ROW | {"servings": 4}, NAMELESS), "--source", "neu") == []


def test_a_text_that_other_recipes_have_too_bars_no_newcomer(cli, home, tmp_path):
    alike = [NAMELESS | {"id": str(number), "title": f"Topf {number}"} for number in range(3)]
    cli("import", write(tmp_path / "buch.jsonl", json_lines(*alike[:2])))
    cli("forget", "buch:0", "--yes")
    cli("import", write(tmp_path / "buch.jsonl", json_lines(*alike)))
    assert sorted(recipes(home)) == ["1", "2"]


def test_a_crawl_keeps_nothing_of_it_from_another_page(home, portal, again):
    for number in range(4):
        portal.add_recipe(number)
    reposted = recipe_page("Schmortopf", [photo_path(0)]).replace(
        "Möhren und Äpfel würfeln.", SECRET["instructions"]
    )
    portal.put(page_path(0), reposted)
    portal.put(page_path(1), f"<html><p>{SECRET['instructions']}</p></html>")
    portal.put(photo_path(2), PIXELS, "image/jpeg")
    portal.publish()
    crawl(home, portal)
    assert files_naming(home, "quixot") == []
    assert fetches(home, portal)[page_path(0)]["detail"] == "the page shows a forgotten recipe"
    assert not portal.asked(photo_path(0))


def test_the_crawler_keeps_no_word_to_search_for_that_only_it_had(cli, home, portal):
    for number, title in enumerate(
        ["Quixotenknödel", "Quixotenknödel fein", "Lauchsuppe", "Lauchsuppe fein"]
    ):
        portal.add_recipe(number, title)
    portal.publish()
    crawl(home, portal)
    assert portal.asked("/rezepte/quixoten")
    assert cli("forget", "kochbar:0", "kochbar:1", "--yes").code == 0
    assert files_naming(home, "quixot") == []
    with CrawlState.read(home, "kochbar") as state:
        assert {"lauchsuppe", "fein"} <= {lead.term for lead in Seeds(state, 9).heaviest("title word", 9)}
    assert crawl(home, portal).stored == 0


def test_backups_laid_over_each_other_are_diagnosed_and_mended(cli, home, versions, tmp_path):
    backup = Home(tmp_path / "backup")
    shutil.copytree(home.root, backup.root)
    cli("forget", "test:secret", "--yes")
    newest = publish(home)
    shutil.copytree(home.root, backup.root, dirs_exist_ok=True)
    for command in ("verify", "build"):
        outcome = cli(command, home=backup)
        assert (outcome.code, "rezeptwerk forget test:secret" in outcome.out + outcome.err) == (1, True)
    assert newest.id not in cli("forget", "test:secret", "--yes", home=backup).out
    assert (files_naming(backup, "quixot"), cli("verify", home=backup).code) == ([], 0)
    assert publish(backup).id == newest.id


def test_a_backup_with_later_tombstones_is_diagnosed_where_no_raw_row_is(cli, home, portal, tmp_path):
    portal.put(page_path(0), f"<html><p>{SECRET['instructions']}</p></html>")
    portal.listed[page_path(0)] = None
    portal.add_recipe(1)
    portal.publish()
    crawl(home, portal)
    cli("import", write(tmp_path / "buch.jsonl", json_lines(SOUP, NAMELESS)))
    backup = Home(shutil.copytree(home.root, tmp_path / "backup"))
    cli("import", write(tmp_path / "buch.jsonl", json_lines(ROW)))
    assert cli("forget", "buch:7", portal.url + page_path(0), "--yes").code == 0
    shutil.copytree(Tombstones(home).folder, Tombstones(backup).folder)
    problems = json.loads(cli("verify", "--format=json", home=backup).out)
    assert [row["file"].rpartition("/")[2] for row in problems] == ["state.sqlite", "set-aside.jsonl"]
    for row in problems:
        assert cli(*row["problem"].split("`")[1].split()[1:], "--yes", home=backup).code == 0
    assert (files_naming(backup, "quixot"), cli("verify", home=backup).code) == ([], 0)


def test_a_withdrawn_version_that_has_its_data_back_is_diagnosed(cli, home, versions, tmp_path):
    shutil.copytree(versions[1].path, tmp_path / "copy")
    cli("forget", "test:secret", "--yes")
    shutil.copytree(tmp_path / "copy", versions[1].path, dirs_exist_ok=True)
    assert "rezeptwerk forget test:secret" in cli("verify").out
    cli("forget", "test:secret", "--yes")
    assert (files_naming(home, "quixot"), cli("verify").code) == ([], 0)


def test_a_build_restores_a_version_that_was_withdrawn_in_error(cli, home, versions):
    write_document(versions[2].withdrawal_file, {"withdrawn": "2026"}, format_version=1)
    shutil.rmtree(versions[2].shards)
    assert publish(home).id == versions[2].id
    assert (versions[2].is_withdrawn, cli("verify").code) == (False, 0)


def test_gc_makes_room_for_a_forget_that_met_a_full_disk(cli, home, versions):
    with full_disk(4000):
        assert "gc" in cli("forget", "test:secret", "--yes").err
    assert "unfinished" in cli("verify").out
    assert cli("gc", "--keep", 0, "--grace", 0).code == cli("forget", "test:secret", "--yes").code == 0
    assert (files_naming(home, "quixot"), cli("verify").code) == ([], 0)
