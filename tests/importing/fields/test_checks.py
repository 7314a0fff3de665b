"""What is no ingredient or step never lands as one."""

import pytest

from tests.importing.support import CAKE, SOUP, json_lines, write

LINES, STEPS = SOUP["ingredients"], SOUP["instructions"]
BLANK = {"menge": "", "einheit": "", "zutat": ""}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"ingredients": [4, 5]}, "only numbers"),
        ({"ingredients": "12|13|14"}, "only numbers"),
        ({"ingredients": ["200 g", "2 EL"]}, "only numbers, ids, amounts"),
        ({"ingredients": ["z_01", "5f2b7c9e1d4a3b2c1e0f9a8b"]}, "only numbers, ids"),
        ({"ingredients": [{"ingredient": 3, "amount": 200, "unit": "g"}]}, "only numbers or ids"),
        ({"ingredients": [{"food_id": 3, "amount": 200}]}, "only numbers or ids"),
        ({"ingredients": [{"id": 3}, {"id": 4}]}, "only numbers or ids"),
        ({"ingredients": {"12": 200, "13": 1}}, "only numbers or ids"),
        ({"ingredients": [{"was": "Ei", "wieviel": 2}]}, "--map food=was"),
        ({"ingredients": [{"was": {"wort": "Ei"}, "zahl": 2}] * 2}, "--map food=was.wort"),
        ({"ingredients": [["Mehl", 200, "g"], ["Milch", 1, "l"]]}, "only numbers, ids, amounts"),
        ({"ingredients": "Den Kürbis in grobe Würfel schneiden."}, "or steps"),
        ({"ingredients": [{"name": "Mehl", "amount": 200, "unit": 3}]}, "unit is only a number"),
        ({"ingredients": {"vegan": True, "count": 5}}, "no name"),
        ({"title": "Den Kürbis in grobe Würfel schneiden.", "instructions": ""}, "a step in its place"),
        ({"ingredients": ["[object Object]"]}, "printed as text"),
        ({"ingredients": '["200 g Mehl", "2 Ei'}, "cut off"),
        ({"ingredients": "#NAME?"}, "formula error"),
        ({"ingredients": [{"name": "Ei", "amount": "Alles in einer Schale gut verrühren."}]}, "shifted"),
        ({"ingredients": ["Salz", "Öl", "200 g", "Hirse", "1 l", "Milch"]}, "apart from their foods"),
        ({"ingredients": "200 g Hirse 1 l Milch 2 Eier"}, "are one line"),
        ({"ingredients": "[Hirse, Milch]"}, "without quotes"),
        ({"ingredients": [{"name": "Ei", "amount": {"min": 2, "max": 3}}]}, "neither a number nor text"),
        ({"ingredients": [{"name": "Reis", "wieviel": 2, "einheit": "g"}]}, "--map amount=wieviel"),
        ({"instructions": "20 Min."}, "are the time"),
        ({"instructions": [11, 12]}, "only numbers"),
        ({"instructions": [{"name": "Schritt 1", "tun": "Gut kochen."}]}, "instructions[].tun"),
    ],
)
def test_what_is_no_recipe_is_set_aside(read, fields, cause):
    result = read("r.jsonl", json_lines(CAKE, SOUP | fields))
    assert (result.recipes, cause in result.problem) == ([CAKE], True)


@pytest.mark.parametrize(
    "ingredients",
    [
        [LINES[0], "–", "***", LINES[1]],
        f"{LINES[0]}\n-----\n{LINES[1]}",
        [{"zutat": LINES[0]}, BLANK, {}, BLANK | {"menge": 0, "id": "x1"}, {"zutat": LINES[1]}],
        [{"type": "heading", "name": "Suppe"}, {"header": "Suppe"}, *({"name": line} for line in LINES)],
        [{"name": LINES[0]}, {"food": {"name": "Öl", "unit": "EL"}, "amount": "2.0E+00"}],
        [{"name": LINES[0]}, {"name": "Öl", "amount": {"value": 2, "unit": "EL"}}],
        {"Kürbis": [1, ""], "Öl": [2, "EL"]},
        [{"name": LINES[0]}, {"name": "Öl", "menge": 2, "mengenart": "EL"}],
        [{"name": LINES[0]}, {"name": "Öl", "EL": 2}],
        {"zutat1": LINES[0], "zutat2": LINES[1]},
        [{"name": "Suppe", "posten": LINES}],
        [{"name": {"de": line, "en": "food"}} for line in LINES],
        [f"<data value='1'>{line}</data>" for line in LINES],
    ],
)
def test_only_foods_are_lines(row, ingredients):
    assert row(ingredients=ingredients)["ingredients"] == LINES


def test_a_stray_number_is_left_out_with_a_warning(cli, tmp_path):
    file = write(tmp_path / "r.jsonl", json_lines(SOUP | {"ingredients": ["3", *LINES]}))
    outcome = cli("import", "--dry-run", file)
    assert ('"3"' in outcome.out, "line 1: an ingredient is only a number" in outcome.err) == (False, True)


@pytest.mark.parametrize(
    "instructions",
    [
        "1\nWürfeln.\n2\nKochen.",
        "Schritt 1\nWürfeln.\n\nSchritt 2\nKochen.",
        ["Schritt 1:\nWürfeln.", "Schritt 2:\nKochen."],
        "**1**\nWürfeln.\n**2**\nKochen.",
        ["Würfeln.", "---", "Kochen."],
        "Würfeln.,Kochen.",
        [{"step": "Vorher", "description": "Würfeln."}, {"step": "2", "description": "Kochen."}],
        {"vorher": "Würfeln.", "dann": ["Kochen."]},
        ["1/2", "Würfeln.", "2/2", "Kochen."],
        "<dl><dt>1)</dt><dd>Würfeln.</dd><dt>2)</dt><dd><big>Kochen</big>.</dd></dl>",
    ],
)
def test_numbers_and_tags_are_no_steps(row, instructions):
    assert row(instructions=instructions)["instructions"] == STEPS


@pytest.mark.parametrize(
    "line", ["Quark, Magerstufe", "2 Eier, Zimmertemperatur", "100 g Käse, Gouda", "1 kg Gelierzucker, 2:1"]
)
def test_a_noun_that_describes_a_food_stays_with_it(row, line):
    assert row(ingredients=line)["ingredients"] == [line]
    assert row(ingredients=f"{line}, Salz, 1 l Saft")["ingredients"] == [line, "Salz", "1 l Saft"]


def test_in_a_list_without_amounts_a_kind_is_a_food_of_its_own(row):
    assert row(ingredients="Nudeln, Käse, Parmesan")["ingredients"] == ["Nudeln", "Käse", "Parmesan"]


@pytest.mark.parametrize(
    "rows", [";Brei;Hirse\n;Mus;Äpfel\n;Brei;Milch", "1;Mus;Äpfel\n2;Brei;Hirse\n3;Brei;Milch"]
)
def test_a_recipe_s_stray_rows_do_not_land_as_another_recipe(read, rows):
    result = read("r.csv", f"Nr;Rezept;Zutat\n{rows}\n")
    assert (len(result.rows), "line 4: earlier rows have this title" in result.problem) == (2, True)


def test_a_row_that_lacks_a_cell_is_set_aside(read):
    table = "Titel;Portionen;Zutaten;Anleitung;Tipp\nTee;1;Wasser;Kochen.;Heiß\nBrei;Milch;Kochen.;Süß\n"
    result = read("r.csv", table)
    assert (len(result.rows), "line 3: the row has 4 cells, and the header 5" in result.problem) == (1, True)


def test_a_file_may_leave_out_the_last_numbered_cells_of_every_row(read):
    table = "Titel;Zutat 1;Zutat 2;Zutat 3\nTee;Wasser\nGrog;Rum;Wasser\n"
    assert [row["ingredients"] for row in read("r.csv", table).rows] == [["Wasser"], ["Rum", "Wasser"]]
