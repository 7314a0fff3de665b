"""Nothing is dropped silently, and the advice works."""

import shlex

import pytest

from rezeptwerk.common.errors import InputError
from tests.importing.support import SOUP, dumps, json_lines, preview, write, zipped

BARE = {"title": "Tee", "ingredients": ["Wasser", "Minze"]}
SCHEMA = {"@type": "Recipe", "name": "Tee", "recipeIngredient": ["Wasser"]}
METHOD = "Das Wasser kochen und aufgießen."


@pytest.mark.parametrize(
    ("record", "field", "expected"),
    [
        (BARE | {"Und so": METHOD}, "instructions", METHOD),
        (BARE | {"meta": {"online": "4.3.2021"}}, "published", "2021-03-04"),
        (BARE | {"Herkunft": "https://kueche.example/tee"}, "url", "https://kueche.example/tee"),
        (BARE | {"Reicht": "für 2 Personen"}, "servings", 2),
        (BARE | {"wieviel": [1, 2]}, "amount", ["1 Wasser", "2 Minze"]),
        (BARE | {"ingredients": [{"name": "Eier", "wieviel": 2}]}, "amount", ["2 Eier"]),
        (BARE | {"ingredients": {"Teig": [{"name": "Ei", "wie": "weich"}]}}, "note", ["Ei, weich"]),
        (SCHEMA | {"description": METHOD}, "instructions", METHOD),
        ({"recipe": BARE, "online": "4.3.2021"}, "published", "2021-03-04"),
    ],
)
def test_the_summary_s_option_takes_what_was_not_used(cli, read, tmp_path, record, field, expected):
    out = cli("import", write(tmp_path / "r.json", dumps(record))).out
    (line,) = out.partition("were not used:\n")[2].splitlines()
    option = line.partition("--map ")[2].partition(", or")[0].replace("FIELD", field)
    result = read("r.json", dumps(record), mapping=shlex.split(option))
    assert (result.rows[0].get(field, result.rows[0]["ingredients"]), result.unused) == (expected, {})


def test_a_column_is_counted_and_shown_with_its_first_value(cli, tmp_path):
    table = write(tmp_path / "r.csv", "Titel;Zutaten;Niveau;Leer;\nA;Ei;;;\nB;Ei;leicht;;\nC;Ei;schwer;;x\n")
    assert cli("import", table).out.partition("were not used:\n")[2].splitlines() == [
        '  Niveau (in 2, such as "leicht"): --map FIELD=Niveau, or --keep Niveau',
        "  unnamed column 5 (in 1, such as \"x\"): --map 'FIELD=unnamed column 5', or --keep 'unnamed "
        "column 5'",
    ]


def test_people_are_named_as_a_column_and_never_shown(cli, tmp_path):
    record = SOUP | {"author": "Erna77", "meta": {"owner": "Erna77"}, "comments": [{"user": "Erna77"}]}
    out = cli("import", write(tmp_path / "r.json", dumps(record))).out
    assert "author (in 1, people are never stored)" in out
    assert "Erna77" not in out


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ({"amounts": [1, 2, 3]}, "amounts"),
        ({"name": "Aufguss"}, "name"),
        ({"Kalorien (pro 100 g)": 5}, "Kalorien (pro 100 g)"),
        ({"nutrition": {"salt": 1}}, "nutrition.salt"),
        ({"steps": [{"text": METHOD, "tipp": "Nicht zu heiß."}]}, "instructions[].tipp"),
        ({"ingredients": [{"name": "Ei", "description": "weich"}]}, "ingredients[].description"),
    ],
)
def test_a_known_name_that_lost_or_does_not_fit_is_named_too(read, more, name):
    assert list(read("r.json", dumps(BARE | more)).unused) == [name]


def test_a_remark_in_a_later_row_is_named_and_can_be_mapped(read):
    table = "Rezept;Menge;Zutat;Wie\nTee;1;Zitrone;\n;2;Nelken;ganz\n"
    assert list(read("r.csv", table).unused) == ["Wie"]
    result = read("r.csv", table, mapping=["note=Wie"])
    assert (result.rows[0]["ingredients"], result.unused) == (["1 Zitrone", "2 Nelken, ganz"], {})


def test_ingredients_whose_keys_are_all_unknown_are_not_taken_for_foods(read):
    content = dumps(BARE | {"ingredients": [{"was": "Ei", "wieviel": 2}, {"was": "Mehl", "wieviel": "1 kg"}]})
    with pytest.raises(
        InputError, match=r"its keys: was, wieviel\). Try --map food=was --map amount=wieviel"
    ):
        read("r.json", content)
    result = read("r.json", content, mapping=["food=was", "amount=wieviel"])
    assert result.rows[0]["ingredients"] == ["2 Ei", "1 kg Mehl"]


@pytest.mark.parametrize(
    ("name", "content", "format_name"),
    [
        ("tee.md", "# Tee\n\n## Zutaten\n\n- 1 l Wasser, kalt\n- Minze, frisch\n", "Markdown"),
        ("index.markdown", "---\ntitle: Tee\ningredients:\n- Wasser\n---\n", "Markdown"),
        ("Tee.cook", "@Wasser{1%l} kochen, @Minze zugeben.\n", "Cooklang"),
        ("heft.xml", "<heft><rezept><titel>Tee</titel></rezept></heft>", "XML"),
        ("heft.txt", '<?xml version="1.0"?>\n<heft/>'.encode("utf-16"), "XML"),
        ("tee.yml", "title: Tee, heiß\ningredients: Wasser, Minze", "YAML"),
        ("tee.docx", zipped({"word/document.xml": ""}), "text document"),
        ("tee.pdf", b"%PDF-1.4", "PDF"),
        ("r.db", b"SQLite format 3\0CREATE TABLE r (id,title,ingredients,x)", "SQLite"),
    ],
)
def test_other_formats_are_named_alone_in_a_folder_and_beside_recipes(
    cli, tmp_path, name, content, format_name
):
    path = write(tmp_path / "in" / name, content)
    for given in (path, path.parent):
        outcome = cli("import", given)
        assert (outcome.code, format_name in outcome.err, "--map" in outcome.err) == (2, True, False)
    write(tmp_path / "in/r.jsonl", json_lines(SOUP))
    write(tmp_path / "in/mehr.ini", "title: Tee")
    outcome = cli("import", path.parent)
    assert (outcome.code, format_name in outcome.err) == (0, True)
    assert "other formats: 1 .ini" in outcome.out


def test_prose_in_markdown_is_no_table(tmp_path):
    write(
        tmp_path / "NOTES.md",
        "Each row has id, title, ingredients, steps\nand so on, in order, as usual, too\n",
    )
    write(tmp_path / "r.md", "| Titel | Zutaten |\n|---|---|\n| Tee | Wasser |\n")
    result = preview(tmp_path)
    assert ([row["title"] for row in result.rows], result.summary.set_aside) == (["Tee"], 0)
