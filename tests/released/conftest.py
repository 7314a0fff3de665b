import json
import tarfile
from pathlib import Path

import pytest

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def unpack(path, folder):
    with tarfile.open(path) as archive:
        archive.extractall(folder, filter="data")


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def answers(request, tmp_path):
    """Unpacks the `home`, and gives what its own release said about it."""
    unpack(request.param, tmp_path)
    return json.loads((tmp_path / "answers.json").read_text())


@pytest.fixture(params=["0.1.0", "0.2.0"])
def unmigrated(request, tmp_path):
    """Unpacks a `home` of format 1."""
    unpack(Path(__file__).with_name(f"{request.param}.tar.xz"), tmp_path)
