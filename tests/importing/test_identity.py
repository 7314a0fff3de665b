import random

import pytest

from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.warehouse.raw.store import RawStore
from tests.importing.support import json_lines, preview, write
from tests.support.corpus import land, rows
from tests.support.history import WORDS

URL = "https://verlag.example/buecher/landkueche"
URL_ID = RawRecipe(source="import", url=URL).recipe_id
FOODS = "Mehl Zucker Butter Milch Sahne Reis Linsen Tomaten Zwiebeln Lauch Quark Honig Spinat Senf".split()


def row(title, seed=None, **fields):
    chance = random.Random(seed or title)
    steps = " ".join(chance.choices(WORDS.split(), k=30))
    return {
        "url": URL,
        "title": title,
        "ingredients": chance.sample(FOODS, 4),
        "instructions": steps,
    } | fields


@pytest.fixture
def landed(cli, home, tmp_path):
    """Imports the rows, and gives each recipe's title by its id."""

    def run(*recipes):
        assert cli("import", write(tmp_path / "buch.jsonl", json_lines(*recipes))).code == 0
        return dict(rows(home, None, "SELECT recipe_id, title FROM raw_recipes"))

    return run


def test_recipes_at_one_url_keep_their_ids_through_additions_reordering_and_edits(landed):
    assert landed(row("Brot")) == {URL_ID: "Brot"}
    landed(row("Suppe"))
    ids = landed(row("Soße", 1), row("Soße", 2), row("Brot"))
    assert (sorted(ids.values()), ids[URL_ID]) == (["Brot", "Soße", "Soße", "Suppe"], "Brot")
    assert landed(row("Soße", 2), row("Suppe"), row("Soße", 1), row("Brot")) == ids
    assert landed(row("Suppe", instructions="Ganz neu."), row("Soße", 2, ingredients=["Salz"])) == ids
    assert landed(row("Landbrot", "Brot")) == ids | {URL_ID: "Landbrot"}
    assert len(landed(row("Soße", 3))) == 5


def test_the_ids_do_not_depend_on_the_order_of_the_rows(tmp_path):
    recipes = [row("Brot"), row("Soße", 1), row("Soße", 2)]
    forward, backward = (
        preview(write(tmp_path / "a.jsonl", json_lines(*order))).ids for order in (recipes, recipes[::-1])
    )
    assert (forward, len(set(forward))) == (backward[::-1], 3)


def test_a_page_with_one_recipe_may_be_rewritten_whole(landed):
    landed(row("Brot", 1))
    assert landed(row("Brot", 2)) == {URL_ID: "Brot"}


def test_the_recipe_that_the_first_release_left_under_the_id_keeps_it(home, landed):
    for title in ("Brot", "Suppe"):
        fields = row(title)
        land(home, [RawRecipe(source="import", **{**fields, "ingredients": tuple(fields["ingredients"])})])
    ids = landed(row("Suppe"), row("Brot"))
    assert (ids[URL_ID], len(ids)) == ("Suppe", 2)


def test_a_retracted_or_forgotten_recipe_gives_its_id_to_no_other(cli, landed):
    landed(row("Brot"))
    cli("retract", 1)
    assert URL_ID not in landed(row("Suppe"))
    cli("forget", URL_ID, "--yes")
    assert sorted(landed(row("Brot"), row("Kuchen")).values()) == ["Kuchen", "Suppe"]


def test_two_versions_of_one_recipe_in_a_file_are_one_recipe(home, landed):
    assert len(landed(row("Brot"), row("Suppe"), row("Brot", ingredients=["Salz"]))) == 2
    assert "another row has the same id" in (home.root / "raw/set-aside.jsonl").read_text()


def book(name, ids=range(1, 6), **fields):
    """Recipes with ids of their own and no URL."""
    return [row(f"{name} {n}", id=own_id, url=None, **fields) for n, own_id in enumerate(ids)]


@pytest.mark.parametrize("ids", [range(1, 6), [0] * 5], ids=["counted", "placeholder"])
@pytest.mark.parametrize("order", [("Anna", "Ben"), ("Ben", "Anna")])
def test_unrelated_files_of_one_name_land_beside_each_other_and_only_once(home, landed, ids, order):
    first, second = (book(name, ids) for name in order)
    alone = landed(*first)
    both = landed(*second)
    assert (len(alone), len(both), alone.items() <= both.items()) == (5, 10, True)
    parts = RawStore(home).all_parts()
    assert landed(*first) == landed(*second[::-1]) == landed(*second, *first) == both
    assert RawStore(home).all_parts() == parts
    assert not (home.root / "raw/set-aside.jsonl").exists()


def test_unrelated_files_of_one_name_in_one_folder_all_land(cli, home, tmp_path):
    for name in ("Anna", "Ben"):
        write(tmp_path / "in" / name / "rezepte.jsonl", json_lines(*book(name, published="2021-03-04")))
    assert "10 new or changed" in cli("import", tmp_path / "in").out
    assert "0 new or changed" in cli("import", tmp_path / "in/Ben").out


def test_a_namesake_with_the_same_number_is_another_recipe(landed):
    landed(row("Brot", 1, id=1, url=None))
    assert len(landed(row("Brot", 2, id=1, url=None))) == 2


@pytest.mark.parametrize(
    "edit",
    [
        lambda old: {"title": "Ganz anders"},
        lambda old: {"instructions": "Ganz neu."},
        lambda old: {"ingredients": ["Salz"]},
        lambda old: {"title": "Ganz anders", "ingredients": [*old["ingredients"][1:], "Salz"]},
        lambda old: {"title": f"{old['title']} (neu)", "instructions": "Ganz neu."},
    ],
)
def test_an_edit_revises_its_own_recipe_in_either_file(landed, edit):
    anna, ben = book("Anna"), book("Ben")
    landed(*anna)
    before = landed(*ben)
    for old in (ben[0], anna[1]):
        [recipe_id] = (key for key, title in before.items() if title == old["title"])
        before[recipe_id] = (old | edit(old))["title"]
        assert landed(old | edit(old)) == before


def test_a_dump_whose_numbers_have_moved_keeps_its_recipes(home, landed):
    before = landed(*book("Anna"))
    moved = [each | {"id": each["id"] % 5 + 1} for each in book("Anna")]
    moved[0]["instructions"] += " Warm servieren."
    assert landed(*moved) == before
    assert rows(home, None, "SELECT recipe_id FROM raw_recipes WHERE batch = 2") == [("buch:1",)]


def test_a_portals_page_keeps_its_id_whatever_it_says(landed):
    page = {"url": "https://www.chefkoch.de/rezepte/1234567/Brot.html"}
    landed(row("Brot", **page))
    assert landed(row("Suppe", **page)) == {"chefkoch:1234567": "Suppe"}


def test_a_tombstone_keeps_out_its_recipe_and_no_other_with_that_number(cli, landed):
    anna, ben, carl = book("Anna"), book("Ben"), book("Carl")
    landed(*anna)
    landed(*ben)
    cli("forget", "Anna 0", "Ben 1", "--yes")
    rewritten = [each | {"instructions": "Ganz neu."} for each in (anna[0], ben[1])]
    ids = landed(*carl, *rewritten)
    assert set(ids.values()) == {each["title"] for each in anna + ben + carl} - {"Anna 0", "Ben 1"}
    assert "buch:1" not in ids
