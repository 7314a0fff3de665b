"""Invented files after real exports and public reports, each with what it must give."""

import json

import pytest


@pytest.mark.parametrize("cases", ["reports", "failing"])
def test_each_gives_its_recipes_or_a_refusal_that_names_its_cause(shared, cli, cases):
    folders = sorted((shared / "data" / cases / "files").iterdir())
    assert len(folders) >= 17
    wrong = {}
    for folder in folders:
        expected = json.loads((folder / "expected.json").read_bytes())
        outcome = cli("import", "--dry-run", folder / "input")
        if outcome.code == 2 and expected.get("or_refusal_naming", "\0") in outcome.err:
            continue
        found = [
            {
                "title": row["title"],
                "ingredients": row["ingredients"],
                "steps": len(row["instructions"].splitlines()),
                "photos": sum(bool(photo["sha256"]) for photo in row["photos"]),
            }
            for row in map(json.loads, outcome.out.splitlines())
        ]
        if expected.get("instructions", "") not in outcome.out or sorted(found, key=str) != sorted(
            expected["recipes"], key=str
        ):
            wrong[folder.name] = found or outcome.err
    assert wrong == {}
