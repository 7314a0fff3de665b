import json
from collections import Counter

import pytest

from rezeptwerk.common.files import write_document
from rezeptwerk.warehouse.history.store import HistoryStore
from tests.support.corpus import land
from tests.support.history import SECRET, answer, contents, dish, files_naming, flip_a_byte
from tests.support.quality import garble, published, published_original, published_recipes, week  # noqa: F401

pytestmark = pytest.mark.usefixtures("published")


def history(cli):
    return answer(cli("history", "--format=json"))


def build(cli):
    return cli("build", "--workers=1").out.strip()


def test_it_has_each_published_version_by_source_oldest_first(cli, home):
    first = history(cli)[0]["version"]
    land(home, [*week(), dish("odd", source="a:b")])
    second = build(cli)
    entries = history(cli)
    assert [entry["version"] for entry in entries] == [first, second]
    assert entries[0]["published"] < entries[1]["published"]
    kept = answer(cli("sql", "SELECT source, count(*) AS n FROM recipes GROUP BY ALL", "--format=json"))
    assert {name: source["recipes"] for name, source in entries[1]["sources"].items()} == {
        row["source"]: row["n"] for row in kept
    }
    raw = Counter(each.source for each in published_recipes())
    assert entries[0]["rejects"] > 0
    for name, source in entries[0]["sources"].items():
        assert source["reject_share"] == (raw[name] - source["recipes"]) / raw[name]
        assert (source["coverage"], source["expected"]) == (None, None)
    table = cli("history").out
    assert len(table.splitlines()) == 2 + 5 + 6 == 1 + len(cli("history", "--format=csv").out.splitlines())
    assert "unknown" in table.splitlines()[2]

    before = contents(home)
    build(cli)
    assert all(before.get(path) == path.read_bytes() for path in home.history.rglob("*.json"))
    assert cli("publish", first, "--reason=back").code == 0
    assert [(entry["version"], entry["current"]) for entry in history(cli)] == [
        (second, False),
        (first, True),
    ]


def test_the_events_keep_an_override_a_rollback_and_an_undone_retraction(cli, home):
    first = history(cli)[0]["version"]
    land(home, map(garble, week(5)))
    second = build(cli)
    for command in (
        ("publish", second, "--reason=Checked by hand"),
        ("retract", 2, "--reason=Garbled"),
        ("publish", first),
        ("retract", 2, "--undo"),
        ("gc", "--keep=0"),
    ):
        assert cli(*command).code == 0
    events = answer(cli("history", "--events", "--format=json"))
    assert [(each["event"], each["version"] or each["batch"], each["reason"]) for each in events] == [
        ("import", 1, None),
        ("passed", first, None),
        ("import", 2, None),
        ("blocked", second, None),
        ("overridden", second, "Checked by hand"),
        ("retracted", 2, "Garbled"),
        ("rollback", first, None),
        ("restored", 2, None),
    ]
    assert [each["event"] for each in events if each["current"]] == ["rollback"]
    assert max(map(len, cli("history", "--events").out.splitlines())) <= 80


def test_it_outlasts_gc_and_forget_and_quotes_no_recipe(cli, home):
    land(home, [dish("secret", **SECRET)])
    build(cli)
    land(home, map(garble, week(5)))
    blocked = build(cli)
    cli("retract", 3)
    before = history(cli)
    assert cli("forget", "test:secret", "--yes").code == cli("gc", "--keep=0").code == 0
    assert not (home.reports / before[0]["version"]).exists()
    assert history(cli) == [entry | {"current": False} for entry in before]
    [entry] = HistoryStore(home).unpublished()
    assert (entry.version, entry.verdict, entry.published) == (blocked, "blocked", None)
    assert "garbled_text" in entry.blocked_by
    assert files_naming(home, "quixote") == []
    assert cli("verify").code == 0


def test_a_damaged_entry_is_found_and_a_newer_one_refused(cli, home):
    [path], before = HistoryStore(home).files(), history(cli)
    flip_a_byte(path)
    assert json.loads(cli("verify", "--format=json").out) == [
        {"file": f"history/{path.name}", "problem": "changed"}
    ]
    outcome = cli("history", "--format=json")
    assert (answer(outcome), f"{path} is damaged" in outcome.err) == (before, True)
    write_document(path, {}, format_version=99)
    assert "Upgrade Rezeptwerk" in cli("history").err
