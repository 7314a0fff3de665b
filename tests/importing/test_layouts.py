"""One layout holds for a file. A file without one is refused, with options that read it."""

import re
import shlex

import pytest

from rezeptwerk.common.errors import InputError
from tests.importing.support import CAKE, SOUP, dumps, json_lines, write

LINES = ["200 g Hirse", "1 l Milch"]
STEPS = ["Die Hirse heiß abspülen.", "In der Milch weich kochen."]
GROUPS = [{"name": "Brei", "ingredients": LINES[:1]}, {"name": "Guss", "ingredients": LINES[1:]}]
UNKNOWN = {"speise": "Hirsebrei", "einkauf": LINES, "ablauf": STEPS}
IN_LANGUAGES = {
    "localizedName": {"en": "Millet", "de": "Hirsebrei"},
    "steps": [{"title": {"de": step}, "ingredients": [{"title": "Hirse"}]} for step in STEPS],
    "ingredients": [
        {"quantity": amount, "unit": unit, "ingredient": {"id": 4, "localizedName": {"de": food}}}
        for amount, unit, food in map(str.split, LINES)
    ],
}
REFUSED = {
    "unknown keys": dumps([UNKNOWN, UNKNOWN]),
    "in a wrapper": dumps({"count": 1, "data": [UNKNOWN]}),
    "filed by number": dumps({"0": UNKNOWN, "1": UNKNOWN}),
    "groups under an unknown key": dumps([{"name": "Hirsebrei", "steps": STEPS, "parts": GROUPS}]),
    "groups without any known key": dumps({"speise": "Hirsebrei", "ablauf": STEPS, "teile": GROUPS}),
    "groups as items": dumps({"name": "Hirsebrei", "ablauf": STEPS, "items": GROUPS}),
    "steps with ingredients": dumps(IN_LANGUAGES),
    "a table": f"Speise;Einkauf;Ablauf\nHirsebrei;{'|'.join(LINES)};{' | '.join(STEPS)}\n",
}


@pytest.mark.parametrize("content", REFUSED.values(), ids=REFUSED)
def test_a_refusal_shows_examples_and_the_map_that_reads_the_file(read, content):
    with pytest.raises(InputError, match=r'\(such as "Hirsebrei"\)') as refusal:
        read("r.txt", content)
    flags = shlex.split(re.search(r"Try (.*?)(?:\. If .*|\.)$", str(refusal.value))[1])
    (row,) = read("r.txt", content, mapping=flags[1::2]).rows
    assert (row["title"], row["ingredients"], row["instructions"].splitlines()) == ("Hirsebrei", LINES, STEPS)


@pytest.mark.parametrize("key", ["title", "buch"])
def test_recipes_below_a_title_need_their_key_named(read, key):
    content = dumps({key: "Mein Buch", "seiten": [SOUP, CAKE]})
    with pytest.raises(InputError, match="If 'seiten' holds whole recipes, try only --map recipes=seiten"):
        read("r.json", content)
    assert read("r.json", content, mapping=["recipes=seiten"]).recipes == [SOUP, CAKE]


def test_a_wrapper_with_a_name_and_a_list_of_foods_is_no_recipe(read):
    content = dumps({"name": "Küche", "zutaten": ["Mehl", "Ei"], "rezepte": [SOUP, CAKE]})
    assert read("r.json", content).recipes == [SOUP, CAKE]


def test_a_recipe_is_not_searched_for_further_ones(read):
    assert read("r.json", dumps(SOUP | {"recipes": [CAKE]})).recipes == [SOUP]


def test_a_name_beside_the_title_never_stands_in_for_it(read):
    untitled = {key: value for key, value in CAKE.items() if key != "title"}
    result = read("r.jsonl", json_lines(SOUP | {"name": "Erna"}, untitled | {"name": "Erna"}))
    assert (result.recipes, "line 2: the row has no column for title" in result.problem) == ([SOUP], True)


def test_keys_that_are_ids_are_no_titles(read):
    untitled = {"zutaten": LINES, "schritte": STEPS}
    with pytest.raises(InputError, match="no column for title"):
        read("r.json", dumps({"r_01": untitled, "r_02": untitled}))


def test_the_summary_names_the_layout(cli, tmp_path):
    out = cli("import", write(tmp_path / "r.csv", "Name;Zutaten\nKäsebrot;Käse\n".encode("cp1252"))).out
    assert "CSV, in cp1252, separated by ';', by the usual names (title=Name, ingredients=Zutaten)." in out


@pytest.mark.parametrize(
    "content",
    [
        "Titel;Zutaten\nBrei;200 g Hirse\nbrei.;1 l Milch\n",
        "Titel;Zutaten;Anleitung\nBrei;200 g Hirse;Kochen.\n;1 l Milch;\n",
        json_lines(*({"Rezept": "Brei", "Zutat": line} for line in LINES)),
    ],
)
def test_a_row_for_each_ingredient_is_one_recipe(read, content):
    assert [row["ingredients"] for row in read("r.txt", content).rows] == [LINES]
