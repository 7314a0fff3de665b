"""A portal that answers 429 to everything after listings that come too fast, at a hundredth of the time.

The portal checks only that listings are far enough apart, so a busy machine can only make it more lenient.
"""

import re
from itertools import pairwise

from tests.crawlers.crawling import crawl, recipes
from tests.support.capped_portal import Behaviour, CappedPortal
from tests.support.loopback_portal import ListingLimit

GAP = 0.3


def test_the_crawl_slows_its_listings_and_reads_recipes_between_them(home, portal, corpus):
    capped = CappedPortal(corpus, Behaviour(page_size=42, max_pages=9, related=6), 400)
    portal.otherwise, portal.refuses = capped.answer, ListingLimit("/rs/", GAP, block=0.3)

    report = crawl(home, portal, "chefkoch", max_photos=0)

    assert len(recipes(home)) >= 0.98 * 400
    assert (report.failed, report.warning) == (0, None)
    assert 0 < len(portal.asked(status=429)) < 0.01 * len(portal.log)
    asked = portal.asked()
    assert any(re.match(r"/rezepte/\d", path) for path in asked[: asked.index("/rs/s8o6/Rezepte.html")])


def test_a_refusal_slows_the_next_crawl_s_listings_and_the_check_s_estimate(cli, home, portal, corpus):
    capped = CappedPortal(corpus, Behaviour(page_size=10, max_pages=2, related=0), 1200)
    portal.otherwise = capped.answer
    portal.refuses = lambda path: path.startswith("/rs/") and not portal.asked(status=429)
    first = crawl(home, portal, "chefkoch", limit=5)
    portal.refuses = lambda path: False

    crawl(home, portal, "chefkoch", limit=30)
    times = [visit.time for visit in portal.log if visit.path.startswith("/rs/")]
    skip = "--set=crawl.sites.chefkoch.skip=['search', 'categories']"
    check = cli("crawl", "chefkoch", "--check", "--base-url", portal.url, skip).out

    assert "about 1,195 left for the next crawl" in first.summary
    assert min(later - earlier for earlier, later in pairwise(times)) >= GAP
    assert "240 of the requests are listings, 0.4 s apart" in check
    count, unit = re.search(r"full crawl +about (\d+) (\w+)", check).groups()
    assert unit != "seconds" or int(count) >= 240 * 0.4
