"""The user's own rules: SQL in the settings that rejects recipes or adds a table."""

import json
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import rezeptwerk
from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.settings.data import RuleSettings
from rezeptwerk.warehouse.export.exporting import export
from rezeptwerk.warehouse.export.formats import WRITERS
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.rules import validate_rules
from tests.support.corpus import land, rows
from tests.support.history import dish, photo, publish

RULES = (
    "filters.min_count=1",
    "rules.reject.alcohol.sql=SELECT recipe_id, 'has ' || name AS detail FROM ingredient_lines "
    "JOIN foods USING (name) WHERE category = 'alcohol' -- random() is only named here",
    "rules.reject.shouting.sql=FROM recipes WHERE title LIKE '%!'",
    "rules.tables.sizes.sql=SELECT recipe_id, sum(slot + 1) AS foods, list(position) AS places, 0.5 AS half "
    "FROM ingredient_lines GROUP BY ALL;",
    "rules.tables.sizes.description=<b>Foods</b> | by recipe",
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A home with a version without rules and one with them."""
    home = Home(tmp_path_factory.mktemp("rules"))
    loud = dish("loud", "Reis", title="Reis!")
    stated = replace(
        dish("soup", "Lauch", photos=(photo(home, 1),)), protein_per_serving=7, extra='{"shelf": 3}'
    )
    land(
        home,
        [stated, dish("punch", "Rum", title="Punsch!"), loud, replace(loud, source_id="quiet", title="Reis")],
    )
    return home, publish(home, RULES[0]), publish(home, *RULES)


def test_a_rejected_recipe_has_its_reason_makes_no_label_and_displaces_no_copy(built):
    home, plain, ruled = built
    assert rows(home, plain, "SELECT recipe_id FROM duplicates") == [("test:quiet",)]
    assert rows(home, ruled, "FROM rejects") == [
        ("test:loud", "rules", "shouting", "selected by rules.reject.shouting"),
        ("test:punch", "rules", "alcohol", "has Rum"),
    ]
    assert [len(rows(home, each, "FROM vocabulary WHERE name = 'Rum'")) for each in (plain, ruled)] == [1, 0]


def test_why_diff_and_load_show_the_rules(built, cli):
    home, plain, ruled = built
    assert "by the rules stage as alcohol: has Rum" in cli("why", "test:punch", home=home).out
    story = cli("why", "test:soup", home=home).out
    assert all(text in story for text in ("your table", "sizes", "7 g protein", '{"shelf": 3}'))
    diff = json.loads(cli("diff", plain.id, "--format=json", home=home).out)
    assert diff["own_tables"] == [{"name": "sizes", "change": "added", "rows_added": 2, "rows_removed": 0}]
    assert "rules.reject.alcohol.sql" in [setting["key"] for setting in diff["settings"]]
    assert all("settings" in row["cause"] for row in diff["recipes"]["removed"])
    assert "your table" in cli("diff", plain.id, home=home).out
    data = rezeptwerk.load(home=home.root)
    assert data.id == ruled.id != plain.id
    assert data.table("sizes")["recipe_id"].to_pylist() == ["test:quiet", "test:soup"]
    assert data.sql("SELECT sum(half) FROM sizes")[0].to_pylist() == [1.0]


@pytest.mark.parametrize("kind", WRITERS)
def test_every_export_has_the_table_the_stated_nutrients_and_the_own_columns(built, tmp_path, kind):
    home, _, ruled = built
    export(home, ruled, kind, tmp_path / "out", where="source_id = 'soup'")

    def text(pattern):
        [path] = (tmp_path / "out").glob(pattern)
        return str(pq.read_table(path).to_pylist()) if path.suffix == ".parquet" else path.read_text()

    sizes = "sizes.*" if kind in ("webdataset", "recipe1m") else "sizes/*"
    assert "test:soup" in text(sizes)
    assert "test:quiet" not in text(sizes)
    details = text("details.*" if kind in ("webdataset", "recipe1m") else "recipes/*")
    assert all(word in details for word in ("protein_per_serving", "shelf"))
    assert "Foods" in text("README.md")
    assert "<b>" not in text("README.md")


def test_a_table_travels_with_its_version_and_goes_with_a_takedown(built, cli, tmp_path):
    home, other = Home(shutil.copytree(built[0].root, tmp_path / "own")), Home(tmp_path / "other")
    assert cli("report", home=home).code == 0
    assert cli("push", tmp_path / "remote", home=home).code == 0
    assert cli("pull", tmp_path / "remote", home=other).code == 0
    assert cli("verify", home=other).code == 0
    query = ("sql", "SELECT count(*) AS n FROM sizes", "--version", built[2].id, "--format=json")
    assert json.loads(cli(*query, home=other).out) == [{"n": 2}]
    assert cli("forget", "test:soup", "--yes", home=other).code == 0
    assert not list(other.root.rglob("sizes.parquet"))


def test_a_changed_row_shows_in_diff_and_a_rebuild_gives_the_id(built, cli, tmp_path):
    home = Home(shutil.copytree(built[0].root, tmp_path / "own"))
    land(home, [dish("soup", "Lauch", "Sahne")])
    later = publish(home, *RULES)
    diff = json.loads(cli("diff", built[2].id, "--format=json", home=home).out)
    assert diff["own_tables"] == [{"name": "sizes", "change": "changed", "rows_added": 1, "rows_removed": 1}]
    shutil.rmtree(home.cache)
    assert cli("rebuild", later.id, home=home).out.strip() == later.id


def test_a_rule_that_fails_on_a_value_is_named_and_leaves_nothing_behind(built, tmp_path):
    home = Home(shutil.copytree(built[0].root, tmp_path / "own"))
    before = sorted((home.root / "versions").iterdir())
    for setting in ("rules.reject.no-numbers", "rules.tables.numbers"):
        with pytest.raises(InputError, match=f"^{setting}: Conversion Error"):
            publish(home, f"{setting}.sql=SELECT recipe_id FROM recipes WHERE title::INT > 0")
    assert (sorted((home.root / "versions").iterdir()), list(home.scratch.glob(".*"))) == (before, [])


@pytest.mark.parametrize(
    ("kind", "name", "sql", "message"),
    [
        ("reject", "a", "SELEKT 1", "syntax error"),
        ("reject", "a", "", "runs one query"),
        ("reject", "a", "SELECT title FROM recipes", "must select one column recipe_id"),
        ("reject", "a", "FROM recipes WHERE split = 'test'", "decided later"),
        ("reject", "a", "FROM recipes WHERE random() < 0.5", "random gives another result"),
        ("reject", "a", "FROM recipes WHERE published < current_date", "current_date gives another result"),
        ("reject", "a", "DROP VIEW recipes", "read-only"),
        ("tables", "a", "FROM recipes USING SAMPLE 5", "another result"),
        ("tables", "a", "SELECT count(*) FROM recipes", "give it one with AS"),
        ("tables", "a", "SELECT {'a': 1} AS nested", "cast it"),
        ("tables", "a", 'SELECT 1 AS "order"', "order is a keyword"),
        ("tables", "a", "FROM nothing_like_it", "does not exist"),
        ("tables", "recipes", "SELECT 1 AS one", "uses that name"),
    ],
)
def test_a_mistake_names_its_rule_and_its_cause(kind, name, sql, message):
    with pytest.raises(InputError, match=rf"^rules\.{kind}\.{name}: .*{message}"):
        validate_rules(RuleSettings.model_validate({kind: {name: {"sql": sql}}}))
