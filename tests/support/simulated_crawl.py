"""The real discovery and the real queue against a `CappedPortal`, without Scrapy, HTTP or HTML."""

import sqlite3

from rezeptwerk.crawlers.discovery.discovery import Discovery
from rezeptwerk.crawlers.discovery.links import Links, StatedTotal
from rezeptwerk.crawlers.discovery.sitemaps import Sitemap
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.pipeline.search_words import search_words
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from rezeptwerk.warehouse.crawl.coverage import Coverage, coverage_in
from rezeptwerk.warehouse.crawl.queue import CrawlQueue
from rezeptwerk.warehouse.crawl.state import MIGRATIONS, CrawlState, Fetch, Kind
from tests.support.capped_portal import CappedPortal, Page

# No request is sent.
BASE_URL = "http://portal.example"
KINDS: tuple[Kind, ...] = ("sitemap", "listing", "page")


class SimulatedCrawl:
    def __init__(self, portal: CappedPortal, skip: tuple[str, ...] = ()) -> None:
        self.portal, self.name = portal, portal.behaviour.layout
        self.settings = CrawlSettings.model_validate(
            {"base_urls": {self.name: BASE_URL}, "sites": {self.name: {"skip": skip}}}
        )
        self.state = CrawlState(sqlite3.connect(":memory:"))
        self.state.database.executescript("".join(MIGRATIONS))

    def crawl(self, max_requests: int | None = None) -> None:
        """After `max_requests` it stops as if killed."""
        self.portal.requests.clear()
        # robots.txt and tdmrep.json.
        self.portal.requests["other"] = 2
        queue = CrawlQueue(self.state, BASE_URL)
        discovery = Discovery(
            self.state, queue, Site.named(self.name, self.settings), self.settings, search_words()
        )
        discovery.begin([])
        queue.add_failures()
        while True:
            due = next(filter(None, (queue.due(kind, 256) for kind in KINDS)), [])
            if not due and not discovery.advance():
                return discovery.end_round()
            for fetch in due:
                if max_requests and self.portal.requests.total() >= max_requests:
                    return None
                self._fetch(fetch, discovery)
                queue.save_outcome(fetch)

    def landed(self) -> set[str]:
        return {fetch.key for fetch in self.state.stream("kind = 'page' AND status = 'ok'")}

    def coverage(self) -> Coverage:
        return coverage_in(self.state, self.name)

    def _fetch(self, fetch: Fetch, discovery: Discovery) -> None:
        path, is_new = fetch.url.removeprefix(BASE_URL), fetch.status == "pending"
        if fetch.kind == "listing" and not self.portal.allows(path):
            page, fetch.status, fetch.detail = Page(), "skipped", "robots.txt forbids it"
        else:
            page = self.portal.page(path)
            if page.location:
                path, page = page.location, self.portal.page(page.location)
            fetch.status = "ok" if page.status == 200 else "gone" if page.status == 404 else "failed"
            fetch.detail = None if page.status == 200 else f"HTTP {page.status}"
        urls = {number: BASE_URL + self.portal.recipe_path(number) for number in page.recipes}
        links = Links(
            [*urls.values(), *(BASE_URL + link for link in page.links)],
            [BASE_URL + link for link in page.following],
            paid_cards=[[url] for number, url in urls.items() if self.portal.is_paid(number)],
        )
        if page.total and discovery.is_entry_page(fetch.url):
            links.total = StatedTotal(self.portal.behaviour.total == "exact", page.total)
        if fetch.kind == "sitemap":
            discovery.add_sitemap(fetch, Sitemap())
        elif fetch.kind == "listing":
            discovery.add_listing(fetch, BASE_URL + path, links)
        elif page.own is not None:
            recipe = self.portal.corpus.recipes[page.own]
            discovery.add_recipe_page(
                fetch, links, [recipe["title"], *recipe["ingredients"]] if is_new else []
            )
        elif fetch.status == "ok":
            fetch.status = "no_recipe"
            discovery.add_category(fetch, BASE_URL + path, links)
