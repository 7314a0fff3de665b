"""A released home under today's Rezeptwerk, which has more columns and tables, and fewer settings."""

import json

import pyarrow.parquet as pq

from rezeptwerk.schemas.tables import VERSION_TABLES
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import land, recipe


def test_old_and_new_versions_work_side_by_side(home, unmigrated, cli, tmp_path):
    def run(*arguments):
        outcome = cli(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    old = VersionStore(home).latest()["default"]
    (home.reports / old.id / "report.html").unlink()
    count = ("sql", "SELECT count(protein_per_serving) AS stated FROM recipes", "--format=json")
    assert json.loads((answer := run(*count)).out) == [{"stated": 0}]
    assert "older than recipes.protein_per_serving" in answer.err
    for table in (table for table in VERSION_TABLES if not old.has(table)):
        assert f"older than the table {table.name}" in run("sql", f"FROM {table.name}").err
    run("why", "own:Mus")
    run("report")

    land(home, [recipe("brei", ["100 g Haferflocken", "1 Prise Salz"], protein_per_serving=13)])
    new = run("build").out.strip()
    assert (json.loads((answer := run(*count)).out), answer.err) == ([{"stated": 1}], "")
    diff = json.loads(run("diff", old.id, "--format=json").out)
    # These two defaults have changed. A new setting at its default is no change, nor is a removed one.
    assert {setting["key"] for setting in diff["settings"]} <= {"text.min_chars", "text.max_chars"}
    assert diff["counts"]["recipes"]["added"] == 1
    for version in (old.id, new):
        run("export", tmp_path / version, "--version", version)
        columns = pq.read_schema(tmp_path / version / "recipes" / "train.parquet").names
        assert ("protein_per_serving" in columns) == (version == new)
    run("export", tmp_path / "csv", "--version", old.id, "--format", "csv")
    assert run("publish", old.id).out.strip() == old.id != new
    run("publish", "paper")
    run("verify")
