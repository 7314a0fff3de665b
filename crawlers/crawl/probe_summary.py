"""What a check says of the full crawl: which ways in work, how large the portal is, and how long it takes."""

from collections.abc import Iterator
from typing import Any, get_args

from rezeptwerk.common.messages import printable
from rezeptwerk.crawlers.crawl.job import CrawlJob
from rezeptwerk.crawlers.discovery.memory import Round, load_round
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.schemas.settings.crawl import SiteSettings, Way
from rezeptwerk.warehouse.crawl.coverage import BASES, coverage_in
from rezeptwerk.warehouse.crawl.state import CrawlState, read_states
from rezeptwerk.warehouse.home import Home

# Without a sitemap, as benchmarks/discovery.py measures it.
LISTINGS_PER_RECIPE = 0.2
UNITS = {"days": 86400, "hours": 3600, "minutes": 60}


def ways_and_duration(home: Home, job: CrawlJob, tried: list[dict[str, Any]]) -> Iterator[str]:
    """`tried` are the check's rows of the table `fetches`."""
    for _, state in read_states(home):
        if current := load_round(state):
            yield from _ways(current, job.settings.sites.get(job.portal, SiteSettings()))
            yield from _size_and_time(state, job, tried)


def _ways(current: Round, own: SiteSettings) -> Iterator[str]:
    for way in (*get_args(Way), *(["file"] if own.urls_file else [])):
        tally = current.of_way(way)
        if way in own.skip:
            verdict = "switched off"
        elif not tally.requests:
            verdict = "none known"
        elif not tally.shown:
            verdict = f"no recipe: {tally.problem or 'the pages link to none'}"
        else:
            verdict = f"works: {tally.shown:,} recipes named, {tally.news:,} of them by no earlier way"
        yield printable(f"{way:<12}{verdict}")


def _size_and_time(state: CrawlState, job: CrawlJob, tried: list[dict[str, Any]]) -> Iterator[str]:
    coverage, site = coverage_in(state, job.portal), Site.named(job.portal, job.settings)
    pages = [fetch for fetch in tried if fetch["kind"] == "page" and fetch["http_status"]]
    own = [fetch for fetch in tried if site.owns(fetch["url"]) and fetch["http_status"]]
    if not pages:
        return
    times = [fetch["checked_at"].timestamp() for fetch in own]
    delay = job.settings.delay if job.settings.delay is not None else int(not site.is_loopback)
    crawl_delay = state.note(f"pace {site.origin}", [0])[0]
    seconds = max(delay, crawl_delay, (max(times) - min(times)) / len(times))
    # Photos on another host are fetched meanwhile.
    each = 1 + sum(fetch["kind"] == "photo" for fetch in own) / len(pages)
    each += 0 if coverage.expected_from == "sitemaps" else LISTINGS_PER_RECIPE
    if coverage.expected is None:
        yield f"{'size':<12}unknown"
        yield f"{'full crawl':<12}about {_duration(10_000 * each * seconds)} for every 10,000 recipes"
        return
    requests = coverage.expected * each
    yield f"{'size':<12}{coverage.expected:,} recipes {BASES[coverage.expected_from]}"
    yield (
        f"{'full crawl':<12}about {_duration(requests * seconds)}: {requests:,.0f} requests at "
        f"{seconds:.2g} s each, and more if recipes have several photos"
    )


def _duration(seconds: float) -> str:
    unit, length = next((item for item in UNITS.items() if seconds >= 2 * item[1]), ("seconds", 1))
    return f"{seconds / length:.0f} {unit}"
