"""Reports which discovery methods work, how large the portal is, and how long a full crawl takes."""

from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter
from statistics import mean, median_low
from typing import Any, get_args

from rezeptwerk.common.messages import printable
from rezeptwerk.crawlers.crawl.job import CrawlJob
from rezeptwerk.crawlers.discovery.memory import Round, load_round
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.crawlers.politeness.slowdown import load_slowdowns
from rezeptwerk.schemas.settings.crawl import DiscoveryMethod, SiteSettings
from rezeptwerk.warehouse.crawl.coverage import BASES, coverage_in
from rezeptwerk.warehouse.crawl.state import CrawlState, read_states
from rezeptwerk.warehouse.home import Home

# Without a sitemap, as benchmarks/discovery.py measures it.
LISTINGS_PER_RECIPE = 0.2
UNITS = {"days": 86400, "hours": 3600, "minutes": 60}


def methods_and_duration(home: Home, job: CrawlJob, tried: list[dict[str, Any]]) -> Iterator[str]:
    """Yield the report's lines. `tried` are the check's rows of the table `fetches`."""
    for _, state in read_states(home):
        if current := load_round(state):
            yield from _methods(current, job.settings.sites.get(job.portal, SiteSettings()))
            yield from _size_and_time(state, job, tried)


def _methods(current: Round, own: SiteSettings) -> Iterator[str]:
    for method in (*get_args(DiscoveryMethod), *(["file"] if own.urls_file else [])):
        stats = current.method_stats(method)
        if method in own.skip:
            result = "switched off"
        elif not stats.requests:
            result = "none known"
        elif not stats.shown:
            result = f"no recipe: {stats.problem or 'the pages link to none'}"
        else:
            result = f"works: {stats.shown:,} links to recipes, {stats.new_urls:,} of them new"
        yield printable(f"{method:<12}{result}")


def _size_and_time(state: CrawlState, job: CrawlJob, tried: list[dict[str, Any]]) -> Iterator[str]:
    coverage, site = coverage_in(state, job.portal), Site.named(job.portal, job.settings)
    answered = [fetch for fetch in tried if fetch["http_status"]]
    own = sorted((fetch for fetch in answered if site.owns(fetch["url"])), key=itemgetter("checked_at"))
    if not (pages := sum(fetch["kind"] == "page" for fetch in answered)):
        return
    gaps = [
        (b["checked_at"] - a["checked_at"]).total_seconds()
        for a, b in pairwise(own)
        if b["kind"] != "listing"
    ]
    slow_listings, slow_overall = load_slowdowns(state, site.origin)
    crawl_delay = state.note(f"pace {site.origin}", [0])[0]
    # After a refusal, the gaps include the pause, which the median leaves out.
    measured = (median_low if slow_listings.delay or slow_overall.delay else mean)(gaps or [0])
    seconds = max(site.delay(job.settings), crawl_delay, slow_overall.delay, measured)
    recipes = coverage.expected or 10_000
    listings = 0 if coverage.expected_from == "sitemaps" else recipes * LISTINGS_PER_RECIPE
    # Photos on another host are fetched meanwhile, and so are the recipes between two slowed listings.
    requests = listings + recipes * (1 + sum(fetch["kind"] == "photo" for fetch in own) / pages)
    duration = _duration(max(requests * seconds, listings * slow_listings.delay))
    if coverage.expected is None:
        yield f"{'size':<12}unknown"
        yield f"{'full crawl':<12}about {duration} for every {recipes:,} recipes"
    else:
        yield f"{'size':<12}{recipes:,} recipes {BASES[coverage.expected_from]}"
        yield (
            f"{'full crawl':<12}about {duration}: {requests:,.0f} requests at {seconds:.2g} s each, "
            "and more if recipes have several photos"
        )
    if listings and slow_listings.delay:
        yield (
            f"{'':<12}{listings:,.0f} of the requests are listings, {slow_listings.delay:.3g} s apart "
            "because the site refuses faster ones"
        )


def _duration(seconds: float) -> str:
    unit, length = next((item for item in UNITS.items() if seconds >= 2 * item[1]), ("seconds", 1))
    return f"{seconds / length:.0f} {unit}"
