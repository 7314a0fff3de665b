import re
import runpy
from pathlib import Path

import pytest

from rezeptwerk.cli.main import rezeptwerk
from rezeptwerk.schemas.settings.loading import setting_fields

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(str(CHECKOUT / "docs/generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_command_and_page_is_in_the_readme():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [name for name in rezeptwerk.commands if f"`{name}`" not in readme] == []
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(CHECKOUT)})" not in readme] == []


def test_every_setting_is_explained():
    assert [key for key, field in setting_fields().items() if not field.description] == []
