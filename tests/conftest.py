import io
import logging
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from rezeptwerk.cli.main import main
from rezeptwerk.warehouse.home import Home

pytest_plugins = ["tests.support.trained"]

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")
# Hypothesis also draws constants from the modules that are imported, so examples would depend on earlier
# tests.
providers._get_local_constants = lambda: providers._local_constants
# Its writer of patches crashes pytest once Twisted is imported, and would hide the failure that it is about.
sys.modules["hypothesis.extra._patching"] = None
# Commands wrap their output to this width, and pytest's workers inherit one.
os.environ.pop("COLUMNS", None)

SHARED = Path(__file__).resolve().parents[2] / "shared"

for variable in [name for name in os.environ if name.startswith("REZEPTWERK_")]:
    # The folders that stand in for downloads are what lets the tests run on an offline host.
    if not variable.startswith("REZEPTWERK_MODELS"):
        del os.environ[variable]


@pytest.fixture(scope="session")
def shared():
    """The folder of real recipes, photos and pages beside the checkout."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the real data in ../shared")
    return SHARED


@pytest.fixture
def home(tmp_path):
    return Home.open(tmp_path / "home")


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(home, capfd, monkeypatch):
    """Run the command line in this process, on the `home` fixture unless another is given."""

    def run(*arguments, stdin="", home=home):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        capfd.readouterr()
        code = main(["--home", str(home.root), *map(str, arguments)])
        return Outcome(code, *capfd.readouterr())

    yield run
    # Its handler would go on writing to this test's captured stderr.
    logging.getLogger("rezeptwerk").handlers.clear()


@pytest.fixture(scope="module")
def browser():
    """By module, since Playwright holds the thread's event loop for as long as it runs."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])


@pytest.fixture
def page(browser):
    """A tab in Chromium. An error in a page's script fails the test."""
    errors = []
    with browser.new_page() as tab:
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert errors == []


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that a parallel run does not end on one of them."""
    items.sort(key=lambda item: item.path.name not in ("test_scheduler.py", "test_demo.py"))
