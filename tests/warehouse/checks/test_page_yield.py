from tests.crawlers.conftest import crawl_python_folder, lookups, portal
from tests.crawlers.crawling import crawl, fill
from tests.support.loopback_portal import page_path
from tests.support.quality import failures, findings

__all__ = ["crawl_python_folder", "lookups", "portal"]

# The loopback portal has one short recipe under many titles.
LENIENT = ("text.min_chars=10", "checks.leakage=off", "checks.repetition=off")


def test_a_portal_whose_pages_yield_half_blocks_until_they_are_fixed(home, portal):
    fill(portal, 40)
    crawl(home, portal)
    assert findings(home, *LENIENT)["page_yield"].status == "not_measured"

    fill(portal, 60)
    broken = [page_path(number) for number in range(40, 60, 2)]
    for path in broken:
        portal.put(path, "<html><body><h1>Unser neues Layout</h1></body></html>")
    crawl(home, portal)
    found = findings(home, *LENIENT)
    assert failures(found) == {"page_yield": "blocked"}
    assert "kochbar, batch 2: 10 of 20 pages" in found["page_yield"].summary
    assert [row["page"] for row in found["page_yield"].rows] == [portal.url + path for path in broken]

    for number in range(40, 60, 2):
        portal.add_recipe(number, lastmod="2026-02-01")
    portal.publish()
    crawl(home, portal)
    assert findings(home, *LENIENT)["page_yield"].status == "passed"
