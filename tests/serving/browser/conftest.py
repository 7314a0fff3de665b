import shutil

import pytest

from rezeptwerk.sample.recipes import sample_recipes
from rezeptwerk.warehouse.home import Home
from tests.serving.browser.support import SETTINGS, written_recipes
from tests.serving.support import serving
from tests.support.corpus import build, land
from tests.support.sample import land_sample


@pytest.fixture(scope="session")
def browsed(tmp_path_factory):
    """A home with a part of the sample and the written recipes, and its version. Tests leave it as it is."""
    home = Home(tmp_path_factory.mktemp("browsed"))
    land_sample(home, sample_recipes()[::5])
    land(home, written_recipes(home))
    return home, build(home, *SETTINGS)


@pytest.fixture(scope="module")
def site(browsed):
    with serving(browsed[0], browser=True) as client:
        yield client


@pytest.fixture
def own_site(browsed, home):
    """The browser on a copy of that home, which is the `home` fixture."""
    shutil.copytree(browsed[0].root, home.root)
    with serving(home, browser=True) as client:
        yield client
