import pytest

from rezeptwerk import load
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from tests.support.corpus import land, recipe


def test_its_version_and_run_reach_another_home(cli, home, answers, tmp_path):
    remote, other = tmp_path / "new-remote", Home(tmp_path / "other")
    chosen = ["--version=paper", "--run", RunStore(home).resolve(None).id]
    outcomes = [cli("push", remote, *chosen), cli("pull", remote, *chosen, home=other)]
    for command in (["verify"], ["report"], ["history"], ["export", tmp_path / "out", "--where=true"]):
        outcomes.append(cli(*command, home=other))
    assert [outcome.err for outcome in outcomes if outcome.code] == []
    assert load(home=other.root).table("recipes") == load("paper", home=home.root).table("recipes")


def test_its_remote_gives_the_version_the_run_and_the_takedown(cli, home, answers, tmp_path):
    if not (tmp_path / "remote").exists():
        pytest.skip("The archives before 0.3.0 have no remote.")
    other, run = Home(tmp_path / "other"), RunStore(home).resolve(None).id
    outcomes = [cli("pull", tmp_path / "remote", "--version=latest", "--run", run, home=other)]
    outcomes.append(cli("verify", home=other))
    assert [outcome.err for outcome in outcomes if outcome.code] == []
    assert load(home=other.root).table("sizes") == load(home=home.root).table("sizes")
    assert RunStore(other).resolve(None).id == run
    assert land(other, [recipe("Geheimsuppe", source="own")]).forgotten == 1
