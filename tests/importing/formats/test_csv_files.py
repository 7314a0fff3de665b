import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.common.errors import InputError
from tests.importing.support import RECIPES, preview, write


def table(recipes=RECIPES, **dialect):
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", **dialect)
    writer.writerow(["Nr.", "Titel", "Zutaten", "Zubereitung"])
    writer.writerows([r["id"], r["title"], "\n".join(r["ingredients"]), r["instructions"]] for r in recipes)
    return text.getvalue()


TABLE = table(delimiter=";")
SAVED = {
    "commas": table(),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "separator line": "sep=~\n" + table(delimiter="~"),
    "title above": "Unsere Rezepte, Stand Mai;;;\n\n" + TABLE,
    "empty rows": TABLE.replace("\n2;", "\n;;;\n\n  \n2;") + ";;;\n",
    "spaces around cells": table(delimiter=";", quoting=csv.QUOTE_ALL).replace('";"', '" ; "'),
    "joined files": table(RECIPES[:1]) + "\ufeff" + table(RECIPES[1:]),
    "rule below the header": TABLE.replace("\n", "\n---;:--;---;---\n", 1),
    "each row one cell": "".join(
        '"' + table([r]).split("\n", 1)[part].strip().replace('"', '""') + '"\n'
        for part, r in [(0, RECIPES[0]), *((1, r) for r in RECIPES)]
    ),
    "windows": TABLE.replace("\n", "\r\n"),
    "old mac": TABLE.replace("\n", "\r"),
    "gzip": gzip.compress(TABLE.encode()),
    "two encodings": table(RECIPES[:1]).encode() + table(RECIPES[1:]).encode("cp1252"),
    **{
        name: TABLE.encode(name)
        for name in ("cp1252", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
}


@pytest.mark.parametrize("name", ["r.csv", "r.txt"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, name, way):
    result = read(name, SAVED[way])
    assert (result.recipes, result.summary.set_aside) == (RECIPES, 0)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "cp850"])
@pytest.mark.parametrize("title", ["Käsespätzle", "Öl", "Soße", "Müsli", "Möhren"])
def test_each_of_excels_code_pages_keeps_its_umlauts(read, encoding, title):
    assert read("r.csv", f"Titel;Zutaten\n{title};Salz\n".encode(encoding)).rows[0]["title"] == title


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "cp850"])
def test_the_first_umlaut_may_come_late(read, encoding):
    rows = "".join(f"Pancake {number};2 cups of flour\n" for number in range(500))
    content = f"Titel;Zutaten\n{rows}Käsespätzle;Öl\n".encode(encoding)
    assert read("r.csv", content).rows[-1]["title"] == "Käsespätzle"


@pytest.mark.parametrize(
    "title", ["½ Hahn", "Gâteau au chocolat", "Kuchen „Oma“", "Brot – gut", "« Le Coq »"]
)
def test_in_doubt_a_file_is_windows_1252(read, title):
    assert read("r.csv", f"Titel;Zutaten\n{title};Mehl\n".encode("cp1252")).rows[0]["title"] == title


def test_a_backslash_may_escape_a_quote(read):
    result = read(
        "r.csv", 'title,ingredients\n"Brei \\"Oma\\", süß","[\\"Milch\\",\n\\"Reis\\"]"\nTee,Minze\n'
    )
    assert [(row["title"], row["ingredients"]) for row in result.rows] == [
        ('Brei "Oma", süß', ["Milch", "Reis"]),
        ("Tee", ["Minze"]),
    ]


def test_another_script_needs_its_encoding_named(read):
    content = "title;ingredients\nБорщ;Свекла\n".encode("cp1251")
    with pytest.raises(InputError, match="--encoding"):
        read("r.csv", content)
    assert read("r.csv", content, encoding="cp1251").rows[0]["title"] == "Борщ"
    with pytest.raises(InputError, match="the text is not utf-8"):
        read("r.csv", content, encoding="utf-8")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("9;Brei;Milch;Erst kochen; dann essen", "5 cells"),
        ("9;Brei", "2 cells"),
        ('9;Brei;"Milch;Kochen', "quote"),
        ('9;Brei;"Milch\nReis;Kochen', "quote"),
        ("9;;Milch;Kochen", "no title"),
        ("Summe;3;;", "no ingredients"),
        ("1,17031E+15;Brei;Milch;Kochen", "lost digits"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_the_rest_land(read, bad, cause):
    result = read("r.csv", TABLE.replace("\n2;", f"\n{bad}\n2;"))
    assert result.recipes == RECIPES
    assert "r.csv, line 5: " in result.problem
    assert cause in result.problem


def test_quotes_are_text_where_nothing_is_quoted(read):
    result = read("r.tsv", 'title\tingredients\n"Omas" Brei\tMilch\n"Wilder Reis\tReis\nTee\tWasser\n')
    assert [row["title"] for row in result.rows] == ['"Omas" Brei', '"Wilder Reis', "Tee"]


def test_a_row_an_ingredient(read):
    rows = (
        "Rezept;Menge;Einheit;Zutat;Anleitung\nBrei;0,5;l;Milch;Kochen.\nBrei;;;Salz;Kochen.\n;80;g;Reis;\n"
    )
    porridge, tea = read("r.csv", rows + "Tee;1;l;Wasser;\n").rows
    assert (porridge["ingredients"], porridge["instructions"]) == (
        ["0,5 l Milch", "Salz", "80 g Reis"],
        "Kochen.",
    )
    assert tea["ingredients"] == ["1 l Wasser"]


def test_a_yield_is_no_ingredients_amount(read):
    (row,) = read("r.csv", 'Titel;Menge;Einheit;Zutaten\nBrei;4;Teller;"Milch\nReis"\n').rows
    assert row["ingredients"] == ["Milch", "Reis"]


def test_a_column_an_ingredient(read):
    header = "Name;Menge 1;Zutat 1;Menge 2;Zutat 2;Zutat 10;Zutat 3;Schritt 1;Schritt 2\n"
    (row,) = read("r.csv", header + "Brei;1 l;Milch;80 g;Reis;Zimt;;Kochen.;Essen.\n").rows
    assert (row["ingredients"], row["instructions"]) == (
        ["1 l Milch", "80 g Reis", "Zimt"],
        "Kochen.\nEssen.",
    )


def test_remarks_in_column_names(read):
    header = "Titel;Zutaten (Anzahl);Zutaten;Zubereitung (Min.);Zubereitung;Dauer (Std.)\n"
    (row,) = read("r.csv", header + "Brei;1;Milch;15;Kochen.;1,5\n").rows
    assert (row["ingredients"], row["instructions"]) == (["Milch"], "Kochen.")
    assert (row["prep_minutes"], row["total_minutes"]) == (15, 90)


def test_a_description_is_the_steps_only_if_there_are_no_others(read):
    assert (
        read("a.csv", "Titel;Zutaten;Beschreibung\nTee;Wasser;Kochen.\n").rows[0]["instructions"] == "Kochen."
    )
    assert (
        read("b.csv", "Titel;Zutaten;Beschreibung;Anleitung\nTee;Wasser;Fein!;\n").rows[0]["instructions"]
        == ""
    )


def test_unknown_columns_are_listed_and_can_be_mapped(read):
    content = "Kochbuch\nSpeise;Was man braucht;Name\nTee;Wasser;Erna\n"
    with pytest.raises(InputError, match=r"'Was man braucht' .such as .Wasser.*--map ingredients=COLUMN"):
        read("r.csv", content)
    mapping = ["title=speise", "ingredients=Was man braucht"]
    (row,) = read("r.csv", content, mapping=mapping).rows
    assert (row["title"], row["ingredients"]) == ("Tee", ["Wasser"])
    with pytest.raises(InputError, match="id=Nummr: no file has such a column"):
        read("r.csv", content, mapping=[*mapping, "id=Nummr"])


words = st.text("abÄß,;|\"'", max_size=8).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(words, st.lists(words, min_size=2, max_size=3)), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, separator):
    recipes = [
        {"id": str(number), "title": title, "ingredients": lines, "instructions": "Kochen."}
        for number, (title, lines) in enumerate(rows)
    ]
    path = write(tmp_path_factory.getbasetemp() / "any.csv", table(recipes, delimiter=separator))
    assert preview(path).recipes == recipes


def test_central_european_letters_among_umlauts(read):
    rows = "".join(f"Gemüsebrühe {number};Öl, Gewürze, Möhren\n" for number in range(300))
    content = f"Titel;Zutaten\n{rows}Żurek;mąka żytnia|kiełbasa\n".encode("cp1250")
    assert read("r.csv", content).rows[-1]["ingredients"] == ["mąka żytnia", "kiełbasa"]
