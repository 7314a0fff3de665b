import os
import signal
import socket
from contextlib import closing
from threading import Timer

import pytest
from distributed import Client

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.pipeline.building import dask as cluster
from rezeptwerk.pipeline.building import runner
from rezeptwerk.pipeline.building.dask import Cluster
from rezeptwerk.sample.recipes import sample_recipes
from rezeptwerk.warehouse.home import Home
from tests.support.dask_cluster import dask_cluster
from tests.support.sample import land_sample


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


def test_a_cluster_builds_the_local_version(cli, home, dask, tmp_path):
    local = Home.open(tmp_path / "local")
    for each in (home, local):
        for first in (0, 1):
            land_sample(each, sample_recipes()[first::12])
    built = cli("build", "--set", f"build.dask_scheduler={dask.address}")
    assert (built.code, built.out) == (0, cli("build", "--workers", 1, home=local).out)
    with Client(dask.address) as client:
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2
    assert all(done.values())


def test_a_worker_with_other_code_is_refused(cli, home, dask, monkeypatch):
    land_sample(home, sample_recipes()[:3])
    monkeypatch.setattr(runner, "code_checksum", lambda module: "newer than the workers'")
    outcome = cli("build", "--set", f"build.dask_scheduler={dask.address}")
    assert outcome.code == 2
    assert "has other code, libraries or models" in outcome.err
    assert not (home.root / "cache" / "stages").exists()


def test_a_killed_workers_jobs_go_to_the_other(tmp_path):
    def square(number):
        if number == 5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number * number

    with dask_cluster(tmp_path) as started, closing(Cluster(started.address)) as workers:
        assert list(workers.map(square, range(12))) == [number * number for number in range(12)]
        assert {worker.poll() for worker in started.workers} == {None, -signal.SIGKILL}


def test_a_build_waits_neither_for_workers_nor_for_a_lost_scheduler_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "POLL_SECONDS", 1)
    with dask_cluster(tmp_path, workers=0) as started, closing(Cluster(started.address)) as workers:
        with monkeypatch.context() as impatient:
            impatient.setattr(cluster, "WORKERLESS_SECONDS", 2)
            with pytest.raises(RezeptwerkError, match="has had no worker for 2 seconds"):
                list(workers.map(abs, [1]))
        Timer(1, started.scheduler.kill).start()
        with pytest.raises(RezeptwerkError, match="is gone"):
            list(workers.map(abs, [1]))


def test_an_absent_scheduler_gets_one_line(cli, home, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    land_sample(home, sample_recipes()[:3])
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        outcome = cli("build", "--set", f"build.dask_scheduler=127.0.0.1:{reserved.getsockname()[1]}")
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert "No Dask scheduler answers" in outcome.err
