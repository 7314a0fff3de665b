import json

import pytest

from rezeptwerk.common.errors import InputError
from rezeptwerk.warehouse.runs import RunStore


@pytest.fixture
def runs(home):
    records = {"ab12": "2026-03-01", "ab34": "2026-01-01", "cd56": "2026-02-01", ".unfinished.tmp": "2027"}
    for name, created in records.items():
        (home.runs / name).mkdir(parents=True)
        (home.runs / name / "run.json").write_text(json.dumps({"created": created}))
    return RunStore(home)


def test_finished_runs_are_listed_by_their_recorded_time(runs):
    assert [run.id for run in runs.all()] == ["ab34", "cd56", "ab12"]


@pytest.mark.parametrize(("reference", "expected"), [(None, "ab12"), ("ab34", "ab34"), ("c", "cd56")])
def test_a_run_is_found_by_id_or_prefix_else_the_newest(runs, reference, expected):
    assert runs.resolve(reference).id == expected


@pytest.mark.parametrize(
    ("reference", "message"),
    [("ab", "several runs: ab34, ab12"), ("x", "ab12, cd56, ab34"), ("", "no run"), ("..", "no run")],
)
def test_a_bad_reference_is_answered_with_the_choices(runs, reference, message):
    with pytest.raises(InputError, match=message):
        runs.resolve(reference)


def test_a_damaged_run_does_not_block_the_others(runs, home):
    (home.runs / "ab12" / "run.json").write_text("{")
    assert runs.resolve(None).id == "cd56"
