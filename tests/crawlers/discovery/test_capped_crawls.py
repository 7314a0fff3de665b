"""Real crawls of portals without a sitemap, and what users are told of them."""

import json
import tarfile
from pathlib import Path

import pytest

from rezeptwerk.common.errors import InputError
from rezeptwerk.sample.server import serve_sample
from rezeptwerk.warehouse.crawl.coverage import read_coverage
from rezeptwerk.warehouse.crawl.state import STATE_FORMAT, CrawlState
from rezeptwerk.warehouse.versions.store import VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.crawlers.crawling import crawl, fill, links, recipes
from tests.support.capped_portal import Behaviour, CappedPortal
from tests.support.killed_crawl import run_crawl
from tests.support.loopback_portal import Answer, page_path, recipe_page

ALL = "/rezepte/alle-rezepte.html"


def test_a_capped_portal_is_landed_across_a_limit_and_a_kill_within_robots_txt(home, portal, corpus):
    capped = CappedPortal(corpus, Behaviour(page_size=10, max_pages=3, related=1, paid_share=0.05), 120)
    portal.otherwise = capped.answer

    first = crawl(home, portal, "chefkoch", limit=40)
    assert run_crawl(portal, home, "chefkoch", kill_at=len(portal.log) + 50)
    second = crawl(home, portal, "chefkoch")

    assert "so far of the 120 that the site states" in first.summary
    assert (first.warning, second.warning) == (None, None)
    assert recipes(home).keys() == capped.free_ids()
    # Only the pages that were under way are asked for twice.
    assert capped.requests["recipe"] <= len(capped.free_ids()) + 32
    assert capped.forbidden == []


def test_far_too_little_is_said_in_the_crawl_the_table_and_the_report(cli, home, portal, corpus):
    capped = CappedPortal(corpus, Behaviour("kochbar", 10, 2, related=0, broken={"search": 0}), 200)
    portal.otherwise = capped.answer

    outcome = cli("crawl", "kochbar", "--base-url", portal.url)

    assert outcome.code == 0
    assert outcome.out.endswith("found 20 of the 200 that the site states (10%)\n")
    assert "robots.txt forbids it" in outcome.err
    assert "crawl.sites.kochbar.sitemaps" in outcome.err
    assert capped.forbidden == []
    table = cli("sql", "SELECT source, found, expected, expected_from FROM coverage", "--format=json").out
    assert json.loads(table) == [
        {"source": "kochbar", "found": 20, "expected": 200, "expected_from": "stated total"}
    ]

    built = cli("build", "--workers=1")

    assert "Warning from coverage: kochbar: the crawl found 20 of the 200" in built.err
    version = VersionStore(home).resolve(built.out.strip(), "default")
    assert "found 20 of the 200" in VerdictStore(home).report_file(version.id).read_text()


def test_a_user_gives_a_portal_further_places_to_find_recipes(home, portal, tmp_path):
    for number in range(5):
        portal.put(page_path(number), recipe_page(f"Suppe {number}", []))
    portal.put("/neu.rss", f"<rss><channel><item><link>{page_path(0)}</link></item></channel></rss>")
    portal.put("/archiv", links(page_path(1)))
    portal.put("/finden?q=m%C3%B6hren", links(page_path(2)))
    file = tmp_path / "urls.txt"
    file.write_text(f"# Meine\r\nhttps://www.kochbar.de{page_path(3)}\r\n\r\nkein Rezept\r\n", "utf-16")
    own = {"sitemaps": "/neu.rss", "listings": "/archiv", "search": "/finden?q={}", "urls_file": file}

    crawl(home, portal, sites={"kochbar": own})

    assert recipes(home).keys() == {"0", "1", "2", "3"}
    with pytest.raises(InputError, match=r"nichts\.txt cannot be read: No such file"):
        crawl(home, portal, sites={"kochbar": {"urls_file": tmp_path / "nichts.txt"}})


def test_a_broken_page_hides_no_list_and_a_broken_sitemap_is_no_total(home, portal):
    fill(portal, 1)
    index = "".join(f"<sitemap><loc>/{name}</loc></sitemap>" for name in ("sitemap-0.xml.gz", "fehlt.xml"))
    portal.put("/sitemap.xml", f"<sitemapindex>{index}</sitemapindex>")
    for number, path in enumerate([ALL, f"{ALL}?page=2", f"{ALL}?page=4"], 1):
        portal.add_recipe(number)
        portal.put(path, links(page_path(number)))
    portal.answers[f"{ALL}?page=3"] = Answer(status=403)

    report = crawl(home, portal)

    assert report.stored == 4
    assert report.coverage == "found 4 of an unknown total"
    assert "fehlt.xml could not be read" in report.warning


@pytest.mark.usefixtures("lookups")
def test_a_crawl_that_release_0_1_0_began_goes_on(cli, home, tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "released/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    [before] = read_coverage(home)

    with serve_sample() as base_urls:
        outcome = cli("crawl", "fooby", "--base-url", base_urls["fooby"], "--set=crawl.max_photos=0")

    [after] = read_coverage(home)
    assert outcome.code == 0, outcome.err
    assert (before.expected_from, before.finished) == ("unknown", False)
    assert before.pending
    assert (after.found, after.expected, after.finished) == (
        before.landed + before.pending,
        after.found,
        True,
    )
    with CrawlState.open(home, "fooby") as state:
        assert state.database.execute("PRAGMA user_version").fetchone() == (STATE_FORMAT,)


def test_a_portal_without_a_total_says_what_is_found_and_pending(home, portal, corpus):
    portal.otherwise = CappedPortal(corpus, Behaviour(page_size=10, related=0, total="none"), 100).answer

    assert crawl(home, portal, "chefkoch", limit=4).summary.endswith(
        "at least 6 left for the next crawl; found 4 so far of an unknown total, 6 more known and pending"
    )


@pytest.mark.parametrize("case", ["index-entry-without-loc", "only-as-alternate"])
def test_reported_sitemaps_give_their_recipes(shared, home, portal, case):
    folder = shared / "data/failing/crawls" / case
    for file in (folder / "site").rglob("*.*"):
        portal.put(f"/{file.relative_to(folder / 'site')}".removesuffix("index.html"), file.read_bytes())

    crawl(home, portal, "fooby")

    titles = json.loads((folder / "expected.json").read_bytes())["titles"]
    assert {recipe["title"] for recipe in recipes(home).values()} == set(titles)
