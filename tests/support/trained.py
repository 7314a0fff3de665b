"""A home with a trained run."""

import os
import shutil

import pytest

from rezeptwerk.pipeline.models.training import train_version
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.warehouse.home import Home
from tests.model.support import add_version, samples


@pytest.fixture(scope="session")
def learnt(tmp_path_factory):
    """A home whose one run knows the toy dishes, and that run's id. Tests leave it as it is."""
    home = Home.open(tmp_path_factory.mktemp("learnt"))
    version = add_version(
        home, "aa11aa11aa11", train=samples("train", 6), validation=samples("validation", 1)
    )
    return home, train_version(home, version, load_settings(home.settings_file, os.environ))


@pytest.fixture
def run(learnt, home):
    """That run, in a copy of its home."""
    shutil.copytree(learnt[0].root, home.root)
    return learnt[1]
