"""Discovery against capped portals of many behaviour, simulated. benchmarks/discovery.py does so at size."""

import time
from dataclasses import replace

import pytest

from rezeptwerk.crawlers.discovery.estimate import expectation
from rezeptwerk.crawlers.discovery.memory import SiteMemory
from tests.support.capped_portal import Behaviour, CappedPortal
from tests.support.simulated_crawl import SimulatedCrawl

SIZE, NEXT_WEEK = 1200, 1212
CAPPED = Behaviour(max_pages=4, related=0)


def crawled(corpus, skip=(), **behaviour):
    crawl = SimulatedCrawl(CappedPortal(corpus, replace(CAPPED, **behaviour), SIZE), skip)
    crawl.crawl()
    return crawl


def reached(crawl, start=0):
    free = crawl.portal.free_ids(start)
    return len(crawl.landed() & free) / len(free)


@pytest.mark.parametrize(
    "behaviour",
    [
        {"paid_share": 0.05},
        {"match": "part", "pager": "none", "empty": "random suggestions", "past_the_end": "redirect"},
        {"total": "none", "sorts_search": False, "empty": "suggestions", "past_the_end": "repeat"},
        {"pager": "offsets", "past_the_end": "empty", "order": "oldest"},
        {"teasers": "random", "past_the_end": "empty", "total": "rounded"},
        {"teasers": "fixed", "pager": "next", "past_the_end": "empty", "empty": "all recipes"},
        {"layout": "kochbar", "umlauts": "transliterated", "pager": "none", "total": "none"},
        {"layout": "daskochrezept", "order": "newest", "categories": 10, "related": 3},
    ],
    ids=str,
)
def test_a_capped_portal_is_covered_and_the_next_week_is_cheap(corpus, behaviour):
    crawl = crawled(corpus, **behaviour)
    first = crawl.portal.requests.copy()

    assert reached(crawl) >= 0.98
    assert first["listing"] <= 0.3 * SIZE
    assert first["recipe"] == len(crawl.landed()) <= len(crawl.portal.free_ids())
    assert not crawl.coverage().warning

    crawl.portal.publish(NEXT_WEEK)
    crawl.crawl()

    assert reached(crawl, SIZE) == 1
    assert crawl.portal.requests.total() <= 0.05 * first.total()


@pytest.mark.parametrize("status", [404, 500, 0])
def test_without_its_search_a_crawl_says_how_little_it_found(corpus, status):
    crawl = crawled(corpus, broken={"search": status}, paid_share=0.05)
    coverage = crawl.coverage()

    assert reached(crawl) < 0.3
    assert coverage.share == pytest.approx(reached(crawl), abs=0.02)
    assert "`search` gave nothing" in coverage.warning
    assert crawl.portal.requests["listing"] < (20 if status != 404 else 200)


def test_a_cap_is_reported_even_without_a_total(corpus):
    coverage = crawled(corpus, skip=("search",), total="none").coverage()

    assert (coverage.expected, coverage.expected_from) == (None, "unknown")
    assert "ends on a full page after 168 recipes" in coverage.warning


def test_a_search_that_ignores_its_word_does_not_count_as_working(corpus):
    coverage = crawled(corpus, topics=1, empty="all recipes", total="none", match="title").coverage()

    assert "no search leads past that" in coverage.warning
    assert "shows what another listing does" in coverage.warning


def test_a_gap_in_the_pager_skips_no_page(corpus):
    assert reached(crawled(corpus, skip=("search",), pager="fixed", max_pages=50)) == 1


def test_categories_without_a_total_raise_a_doubt_only_if_they_leave_recipes_out(corpus):
    def warning(categories):
        portal = {"layout": "daskochrezept", "total": "none", "categories": categories}
        return crawled(corpus, skip=("search",), **portal).coverage().warning

    assert warning(60) is None
    assert all("there may be far more" in warning(categories) for categories in (3, 10, 30))


def test_the_count_of_a_capped_listing_does_not_replace_the_known_size():
    memory = SiteMemory(totals={"/rs/s0/Rezepte.html": [True, True, 1008]})

    assert expectation(memory, 1008, None, 342_903).expected_from == "known size"


def test_the_lexicon_leads_in_when_no_list_does(corpus):
    assert reached(crawled(corpus, broken={"listings": 404})) >= 0.98


def test_a_total_that_is_only_the_cap_is_not_believed(corpus):
    portal = CappedPortal(corpus, CAPPED, SIZE)
    page = portal.page
    portal.page = lambda path: replace(page(path), total=168)
    crawl = SimulatedCrawl(portal)
    crawl.crawl()

    assert reached(crawl) >= 0.98
    assert crawl.coverage().expected is None


def test_more_new_recipes_than_the_newest_list_holds_are_found_by_search(corpus):
    crawl = SimulatedCrawl(CappedPortal(corpus, replace(CAPPED, max_pages=2), 1000))
    crawl.crawl()
    crawl.portal.publish(1200)
    crawl.crawl()

    assert reached(crawl, 1000) >= 0.95


def test_stopping_again_and_again_costs_few_requests(corpus):
    crawl, requests = SimulatedCrawl(CappedPortal(corpus, CAPPED, SIZE)), 0
    for _ in range(20):
        crawl.crawl(max_requests=170)
        requests += crawl.portal.requests.total()
        if crawl.coverage().finished:
            break

    assert crawl.coverage().finished
    assert reached(crawl) >= 0.98
    assert requests <= 1.4 * SIZE


def test_old_pages_are_asked_for_again_a_slice_a_week(corpus):
    crawl = crawled(corpus)
    crawl.state.database.execute("UPDATE fetches SET checked_at = ?", [time.time() - 91 * 86400])
    crawl.crawl()

    assert crawl.portal.requests["recipe"] == pytest.approx(SIZE * 7 / 90, rel=0.1)
