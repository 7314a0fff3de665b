"""What a user stored with any release opens, whole, in this one. `make.py` packs the homes."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest

from rezeptwerk.pipeline.migrations import migrate
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import land, picture, recipe, rows
from tests.support.history import publish


def ask(cli, *question):
    outcome = cli(*question, "--format=json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def known_part(answer, earlier):
    """A later release may add keys."""
    if isinstance(answer, dict) and isinstance(earlier, dict):
        return {key: known_part(answer[key], value) for key, value in earlier.items() if key in answer}
    if isinstance(answer, list) and isinstance(earlier, list) and len(answer) == len(earlier):
        return list(map(known_part, answer, earlier))
    return answer


def test_this_release_has_a_home():
    assert Path(__file__).with_name(f"{version('rezeptwerk')}.tar.xz").is_file()


@pytest.mark.parametrize("is_migrated", [False, True])
def test_it_is_intact_and_gives_the_same_answers(cli, home, answers, is_migrated):
    if is_migrated:
        migrate(home)
    verified = cli("verify")
    assert verified.code == 0, verified.out
    for question, earlier in answers:
        assert known_part(ask(cli, *question), earlier) == earlier, question


def test_its_versions_compare_and_export(cli, answers, tmp_path):
    assert [row["key"] for row in ask(cli, "diff", "paper")["recipes"]["changed"]] == ["own:Mus"]
    assert cli("export", tmp_path / "out", "--version=paper", "--format=webdataset").code == 0
    assert list((tmp_path / "out").rglob("*.tar"))


def test_its_run_predicts_after_the_migrations(cli, answers, tmp_path):
    (tmp_path / "dish.jpg").write_bytes(picture())
    assert cli("gc").code == 0
    predicted = ask(cli, "predict", tmp_path / "dish.jpg")["ingredients"]
    assert predicted
    assert set(predicted) <= {row["name"] for row in ask(cli, "sql", "FROM vocabulary")}


def test_its_run_is_scored_again(cli, answers):
    scores = ask(cli, "evaluate", "latest", "--no-report")
    assert scores["baselines"]["retrieval"]["copied"] == 100


def test_the_next_week_keeps_its_splits_overrides_and_takedown(cli, home, answers):
    splits = "SELECT recipe_id, split FROM recipes WHERE source != 'test' ORDER BY recipe_id"
    before = ask(cli, "sql", splits)
    land(home, [recipe("new", ["2 Karotten", "Salz"]), recipe("Geheimsuppe", source="own")])
    # Another seed would move recipes, were it not for the registry.
    built = cli("build", "--set", "split.seed=99")
    assert built.code == 0, built.err
    assert ask(cli, "sql", splits) == before
    [new] = ask(cli, "sql", "SELECT ingredients FROM recipes WHERE source = 'test'")
    assert new["ingredients"] == ["Möhre", "Salz"]


@pytest.mark.parametrize(
    "first", [["verify"], ["gc", "--keep=1", "--grace=0"], ["forget", "own:Mus", "--yes"]]
)
def test_its_texts_keep_their_splits_under_new_ids(cli, home, answers, first):
    published = "SELECT instructions, split FROM recipes WHERE source != 'own' ORDER BY ALL"
    labels, before = "SELECT name, id FROM vocabulary", ask(cli, "sql", published)
    ids = ask(cli, "sql", labels)
    raw = ask(cli, "sql", "SELECT title, ingredients, instructions FROM raw_recipes WHERE source = 'fooby'")
    assert cli(*first).code == cli("retract", 1).code == 0
    land(home, [recipe(**row) for row in raw])
    built = cli("build", "--set", "split.seed=99")
    assert built.code == 0, built.err
    assert ask(cli, "sql", published) == before
    assert [row for row in ask(cli, "sql", labels) if row not in ids] == []
    assert cli("verify").code == 0


@pytest.mark.parametrize("has_versions", [True, False])
def test_edited_copies_of_its_texts_are_found_by_the_upgraded_carry(cli, home, answers, has_versions):
    """The registry of release 0.1.0 knew no texts, so it needs its versions. That of 0.2.0 does not."""
    trained = ask(cli, "sql", "SELECT title FROM recipes WHERE split = 'train' AND source = 'fooby'")
    raw = ask(cli, "sql", "SELECT title, ingredients, instructions FROM raw_recipes WHERE source = 'fooby'")
    if not has_versions and SPLIT_REGISTRY.format_of(VersionStore(home).registry_file("default")) > 1:
        for path in home.root.glob("versions/*/recipes.parquet"):
            path.unlink()
    assert cli("retract", 1).code == 0
    land(home, [recipe(**row | {"instructions": f"{row['instructions']} Sofort essen."}) for row in raw])
    built = publish(home, "split.seed=99", "split.test=0.97", "split.validation=0.02")
    after = dict(rows(home, built, "SELECT title, split FROM recipes"))
    assert {after[row["title"]] for row in trained} == {"train"}
