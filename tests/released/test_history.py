"""A released home gets its history, and its reports with the figures corrected."""

import json
from pathlib import Path

from tests.support.history import answer, contents


def test_the_history_is_filled_in_and_outlasts_gc(cli, home, answers):
    versions, before = answer(cli("versions", "--format=json")), contents(home)
    entries = answer(cli("history", "--format=json"))
    assert contents(home) == before
    published = {row["id"]: row for row in versions if row["state"] in ("published", "withdrawn")}
    assert {entry["version"]: entry["recipes"] for entry in entries} == {
        name: row["recipes"] for name, row in published.items()
    }
    for entry in entries:
        counts = [source["recipes"] for source in entry["sources"].values()]
        # Release 0.1.0 kept no figures that outlast a version's tables.
        is_recorded = (home.history / f"{entry['version']}.json").exists()
        if published[entry["version"]]["state"] == "withdrawn" and not is_recorded:
            assert set(counts) == {None}
        else:
            assert sum(counts) == entry["recipes"]
    assert cli("tag", "paper", "--delete").code == cli("gc", "--keep=0").code == 0
    assert answer(cli("history", "--format=json")) == entries
    assert len(list(home.history.iterdir())) >= len(entries)
    assert cli("verify").code == cli("history", "--page").code == 0


def test_its_report_is_written_anew(cli, answers):
    page = Path(cli("report").out.strip())
    assert json.loads(page.with_suffix(".json").read_bytes())["analysis"]["names_before"]["uses"] > 0


def test_the_share_of_unknown_names_is_read_from_its_verdicts_and_history(cli, answers):
    latest = answer(cli("history", "--format=json"))[-1]
    shares = [source["unknown_names_share"] for source in latest["sources"].values() if source["recipes"]]
    assert shares
    assert all(0 <= share <= 1 for share in shares)
