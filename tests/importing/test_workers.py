"""A large file gives the same result, whichever process reads its rows."""

import pytest

from rezeptwerk.importing import reading, workers
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw import writer
from tests.importing.support import SOUP, json_lines, write
from tests.importing.test_command import landed, set_aside


@pytest.fixture
def dump(tmp_path):
    rows = [SOUP | {"id": number, "title": f"Suppe {number}"} for number in range(60)]
    rows[20] |= {"title": ""}
    rows[21] |= {"image": "suppe.jpg", "servings": "viele", "Küche": "badisch", "Niveau": "leicht"}
    rows[22] = rows[3] | {"instructions": "Mixen."}
    rows[59] = rows[23] | {"instructions": "Rühren."}
    write(tmp_path / "in/suppe.jpg", b"photo")
    return write(tmp_path / "in/r.jsonl", json_lines(*rows))


def share_small_files(monkeypatch):
    """Let a worker take rows 15 to 34, and list its jobs."""
    monkeypatch.setattr(reading, "RECIPES_BEFORE_WORKERS", 15)
    monkeypatch.setattr(reading, "ROWS_AT_ONCE", 5)
    monkeypatch.setattr(workers, "JOB_ROWS", 10)
    monkeypatch.setattr(workers, "available_cores", lambda: 2)
    jobs, finish = [], workers.Job.finish
    monkeypatch.setattr(workers.Job, "finish", lambda job: jobs.append(job) or finish(job))
    return jobs


def test_workers_change_nothing_that_lands_or_is_said(cli, home, dump, tmp_path, monkeypatch):
    alone = cli("import", dump, "--keep", "Küche")
    jobs, other = share_small_files(monkeypatch), Home.open(tmp_path / "other")
    shared = cli("import", dump, "--keep", "Küche", home=other)
    assert len(jobs) >= 2
    assert (shared.out.replace(str(other.root), str(home.root)), shared.err) == (alone.out, alone.err)
    assert (landed(other), set_aside(other)) == (landed(home), set_aside(home))
    assert (len(landed(home)), len(set_aside(home))) == (57, 3)
    assert other.photos.read(landed(other)["r:21"]["photos"][0]["sha256"]) == b"photo"


def test_a_forgotten_recipe_stays_out_of_a_large_file(cli, home, dump, monkeypatch):
    cli("import", dump)
    cli("forget", "r:25", "--yes")
    share_small_files(monkeypatch)
    assert "Left out 1 forgotten recipe" in cli("import", dump).out
    assert "r:25" not in landed(home)


def test_a_worker_s_fault_lands_nothing(cli, home, dump, tmp_path, monkeypatch):
    share_small_files(monkeypatch)
    monkeypatch.setattr(writer.BatchWriter, "staging_path", lambda _: tmp_path / "gone/1.parquet")
    outcome = cli("import", dump)
    assert (outcome.code, "nothing was imported" in outcome.err, landed(home)) == (1, True, {})


def test_rows_that_are_sorted_in_slices_all_land(cli, home, dump, monkeypatch):
    monkeypatch.setattr(writer, "ROWS_PER_SORT", 25)
    cli("import", dump)
    assert (len(landed(home)), {row["part"] for row in landed(home).values()}) == (57, {1, 2, 3})
