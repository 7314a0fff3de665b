"""The steps in the docstring of `crawlers.portals`, followed in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import rezeptwerk
from rezeptwerk.crawlers import portals
from tests.crawlers.crawling import links, recipes
from tests.support.loopback_portal import recipe_page


def test_a_portal_is_one_file_and_one_line(home, portal, tmp_path):
    copy = tmp_path / "source" / "rezeptwerk"
    shutil.copytree(Path(rezeptwerk.__file__).parent, copy)
    example = re.search(r"^ +from rezeptwerk.*?^ +\)\n", portals.__doc__, re.DOTALL | re.MULTILINE)[0]
    (copy / "crawlers/portals/topfgucker.py").write_text(textwrap.dedent(example))
    registry = copy / "crawlers/portals/registry.py"
    registry.write_text(registry.read_text().replace('    "fooby",\n', '    "fooby",\n    "topfgucker",\n'))
    portal.put("/gerichte", links("https://www.topfgucker.example/gericht/7/suppe", "/impressum"))
    portal.put("/gericht/7/suppe", recipe_page("Suppe", []))

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": f"{copy.parent}{os.pathsep}{os.environ['PYTHONPATH']}"}
        command = [sys.executable, "-P", "-m", "rezeptwerk", "--home", home.root, "crawl", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    assert "www.topfgucker.example" in run("--help")
    run("topfgucker", "--base-url", portal.url)
    assert [recipe["recipe_id"] for recipe in recipes(home).values()] == ["topfgucker:7"]
