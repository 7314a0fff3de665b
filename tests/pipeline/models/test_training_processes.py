"""Training in real processes: killed ones, and several under torchrun."""

import os
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from rezeptwerk.model.networks.recipe_model import NETWORK
from rezeptwerk.model.record import RunRecord
from rezeptwerk.model.training.checkpoint import CHECKPOINT
from rezeptwerk.warehouse.runs import RunStore
from tests.model.conftest import _one_thread  # noqa: F401
from tests.model.support import add_version, samples

ENVIRONMENT = os.environ | {
    "OMP_NUM_THREADS": "1",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(cli, home):
    add_version(home, "aa11aa11aa11", train=samples("train", 6), validation=samples("validation", 1))
    arguments = [
        "train",
        "--version",
        "aa11aa11aa11",
        "--set",
        "train.epochs=15",
        "--set",
        "train.device=cpu",
    ]
    program = [sys.executable, "-P", "-m", "rezeptwerk", "--home", home.root]
    with subprocess.Popen(
        [*program, *arguments, "--set", "train.checkpoint_seconds=0"], env=ENVIRONMENT
    ) as process:
        while process.poll() is None and not any(home.runs.glob(f".*/{CHECKPOINT}")):
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert RunStore(home).all() == []

    resumed, unbroken = cli(*arguments), cli(*arguments)
    assert "Resuming after step" in resumed.err
    assert "Resuming" not in unbroken.err
    first, second = (RunRecord.read(home.runs / outcome.out.strip()) for outcome in (resumed, unbroken))
    assert (first.checksums, first.history) == (second.checksums, second.history)
    assert len(list(home.runs.iterdir())) == 2


@pytest.mark.parametrize("text", ["transformer", "writer"])
def test_two_processes_match_one_on_uneven_shards(cli, home, text):
    # Three shards of 1, 3 and 9 recipes, and a validation split in which the second process has no share.
    add_version(
        home,
        "aa11aa11aa11",
        train=samples("train", 4)[:13],
        validation=samples("validation", 1)[:1],
        cuts=[1, 4],
    )
    arguments = ["train", "--version", "aa11aa11aa11", "--set", "train.epochs=3", "--set", "train.device=cpu"]
    arguments += ["--set", f"train.overrides.network.instructions={text}"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-P", "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}", "-m", "rezeptwerk", "--home", home.root]
    two = subprocess.run(
        [*torchrun, *arguments], env=ENVIRONMENT, capture_output=True, text=True, timeout=300
    )
    assert two.returncode == 0, two.stderr

    runs = [home.runs / output.strip() for output in (cli(*arguments).out, two.stdout)]
    alone, together = map(RunRecord.read, runs)
    assert (alone.processes, together.processes) == (1, 2)
    assert (together.history, together.writer_history) == (alone.history, alone.writer_history)
    torch.testing.assert_close(*(load_file(run / NETWORK) for run in runs), rtol=0, atol=1e-6)
