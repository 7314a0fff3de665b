"""What the user brings besides the recipe: columns of their own, and stated nutrients."""

import json

import duckdb
import pytest

from rezeptwerk.common.errors import InputError
from tests.importing.support import SOUP, json_lines, write
from tests.support.corpus import STEPS, build, rows

NUTRIENTS = ("protein_per_serving", "fat_per_serving", "carbohydrate_per_serving")


def test_kept_columns_land_as_json_and_count_as_used(read):
    lines = json_lines(SOUP | {"Cuisine": "Süd", "meta": {"level": 2.0}, "vegan": False}, SOUP | {"id": "2"})
    result = read("r.jsonl", lines, keep=["vegan", "cuisine", "meta.level"])
    assert [row["extra"] for row in result.rows] == [
        '{"cuisine": "Süd", "meta.level": 2, "vegan": false}',
        None,
    ]
    assert result.unused == {}


def test_a_kept_column_reaches_the_version_and_its_exports(cli, home, tmp_path):
    file = write(tmp_path / "r.jsonl", json_lines(SOUP | {"instructions": STEPS, "Küche": "badisch"}))
    cli("import", file, "--keep", "Küche")
    version, extra = build(home), '{"Küche": "badisch"}'
    assert rows(home, version, "SELECT extra FROM recipes") == [(extra,)]
    for kind in ("parquet", "jsonl", "csv"):
        assert cli("export", tmp_path / kind, "--format", kind, "--version", version.id).code == 0
        (table,) = (tmp_path / kind).glob("recipes/*")
        assert duckdb.sql(f"SELECT extra FROM '{table}'").fetchall() == [(extra,)]


@pytest.mark.parametrize(
    "column", ["Autor", "meta.owner", "E-Mail", "Telefon", "Nachname", "posted_by", "user"]
)
def test_a_column_of_people_is_refused(read, column):
    with pytest.raises(InputError, match="never stored"):
        read("r.jsonl", json_lines(SOUP | {column: "Erna77"}), keep=[column])


def test_people_within_a_kept_column_are_masked_and_that_is_said(cli, tmp_path):
    notes = [{"user": "Otto", "text": "Von erna77: erna@example.org, Tel. 030 1234567"}]
    file = write(tmp_path / "r.jsonl", json_lines(SOUP | {"author": "Erna77", "notes": notes}))
    outcome = cli("import", "--dry-run", "--keep", "notes", file)
    extra = json.loads(json.loads(outcome.out)["extra"])
    assert extra == {"notes": [{"text": "Von [author]: [contact], [contact]"}]}
    assert "contact details or the author, which were masked" in outcome.err


def test_a_misspelt_column_lands_nothing(read):
    with pytest.raises(InputError, match="--keep cusine: no file has such a column"):
        read("r.jsonl", json_lines(SOUP | {"cuisine": "Süd"}), keep=["cusine"])


@pytest.mark.parametrize(
    ("fields", "grams"),
    [
        ({"Eiweiß (g)": "12,5", "Fett": "3 g", "Kohlenhydrate": 0}, [12.5, 3, 0]),
        (
            {"kcal": 300, "nutrition": {"proteinContent": "12.5 g", "fat_content": 3, "carbs": "0"}},
            [12.5, 3, 0],
        ),
        ({"Nährwerte": "300 kcal, 12,5 g Eiweiß, 3 g Fett, 0 g Kohlenhydrate"}, [12.5, 3, 0]),
        ({"nutritional_info": "Protein: 12.5 g\nSaturated Fat: 1 g\nFat: 3 g\nCarbs: 0 g"}, [12.5, 3, 0]),
        ({"Fett (pro 100 g)": 3, "nutrition": {"protein": 9, "servingSize": "100 g"}}, [None] * 3),
        ({"protein": 0, "fat": 0, "carbs": 0}, [None] * 3),
    ],
)
def test_stated_nutrients(row, fields, grams):
    landed = row(**fields)
    assert [landed[name] for name in NUTRIENTS] == grams
