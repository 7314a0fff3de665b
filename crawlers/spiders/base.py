"""Defines the spider that all portals share."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.crawlers.crawl import redirects
from rezeptwerk.crawlers.crawl.frontier import Frontier
from rezeptwerk.crawlers.crawl.session import PageItem, Session
from rezeptwerk.crawlers.discovery.discovery import Discovery
from rezeptwerk.crawlers.discovery.links import Links, absolute_urls, read_links, stated_total
from rezeptwerk.crawlers.discovery.listings import MIN_TEASERS
from rezeptwerk.crawlers.discovery.sitemaps import NotASitemapError, Sitemap, read_sitemap
from rezeptwerk.crawlers.extraction.decoding import decode_page
from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.politeness import outcomes
from rezeptwerk.crawlers.politeness.hosts import Hosts, Rules
from rezeptwerk.crawlers.politeness.refusals import HostUnavailable, Reserved
from rezeptwerk.crawlers.politeness.reservations import objections
from rezeptwerk.crawlers.portals.session_ids import without_visitor
from rezeptwerk.warehouse.crawl.archive import ArchivedPage
from rezeptwerk.warehouse.crawl.queue import PHOTOS_ONLY
from rezeptwerk.warehouse.crawl.state import Fetch

# A sitemap of 5 MB may be put together while it is asked for.
SITEMAP_TIMEOUTS = 5


class RecipeSpider(Spider):
    def __init__(self, session: Session) -> None:
        super().__init__(session.site.name)
        self.session = session
        self.site = session.site
        self.hosts = Hosts(session.state, self.download, self.site, session.job.settings)
        self.frontier = Frontier(session, self.hosts.pace(self.site.base_url))

    @property
    def discovery(self) -> Discovery:
        return self.session.discovery

    async def start(self) -> AsyncIterator[Request | PageItem]:
        self.session.adopt_base_url()
        rules = await self._own_rules()
        self._note_reservations(rules)
        if self.session.job.mode == "retry_failed":
            fetches = self.frontier.retry_failed()
        else:
            self.discovery.begin(list(absolute_urls(f"{self.site.origin}/", rules.robots.sitemaps)))
            fetches = self.frontier.check() if self.session.job.mode == "check" else self.frontier.crawl()
        async for fetch in fetches:
            yield (fetch.due == PHOTOS_ONLY and self._from_archive(fetch)) or self._request(fetch)

    async def download(self, request: Request) -> Response:
        return await self.crawler.engine.download_async(request)

    def parse_page(self, response: Response, fetch: Fetch) -> Iterator[Request | PageItem]:
        item = PageItem(fetch, fetch.status)
        if not self._has_moved(fetch, response) and outcomes.note_response(fetch, response):
            self._read(item, response)
        elif response.status == 304 and (said := objections(outcomes.header_lines(response)) - {"noimageai"}):
            outcomes.note_reservation(fetch, f"the page says {min(said)}")
        elif fetch.status == "ok" and fetch.lacks_photos and not self._read_archived(item):
            yield self._request(fetch)
            return
        yield item

    def parse_sitemap(self, response: Response, fetch: Fetch) -> None:
        sitemap = Sitemap()
        if outcomes.note_response(fetch, response):
            try:
                sitemap = read_sitemap(response.body, response.url, response.meta["download_maxsize"])
            except ValueError as error:
                # Sites answer a guessed address with their start page. That is no failure to retry.
                is_guess = isinstance(error, NotASitemapError) and not fetch.sha256
                outcomes.set_status(fetch, "no_recipe" if is_guess else "failed", str(error))
            else:
                outcomes.note_body(fetch, response)
                if sitemap.is_cut_off:
                    outcomes.set_status(fetch, "failed", "cut off", "cut_off")
        self._finish_source(fetch, lambda: self.discovery.add_sitemap(fetch, sitemap))

    def parse_listing(self, response: Response, fetch: Fetch) -> None:
        links = Links()
        if outcomes.note_response(fetch, response):
            outcomes.note_body(fetch, response)
            page = _document(response)
            links = read_links(page, self.discovery.portal.paid_card)
            links.total = stated_total(page) if self.discovery.is_entry_page(fetch.url) else None
        self._finish_source(fetch, lambda: self.discovery.add_listing(fetch, response.url, links))

    def on_error(self, failure: Failure) -> Iterator[PageItem]:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        if isinstance(error, HostUnavailable) and self.site.owns(request.url):
            raise _stopped(error)
        fetch = request.cb_kwargs["fetch"]
        item = PageItem(fetch, fetch.status)
        outcomes.note_error(fetch, error or Exception())
        if fetch.kind == "page":
            yield item
        elif fetch.kind == "sitemap":
            self._finish_source(fetch, lambda: self.discovery.add_sitemap(fetch, Sitemap()))
        else:
            self._finish_source(fetch, lambda: self.discovery.add_listing(fetch, fetch.url, Links()))

    async def _own_rules(self) -> Rules:
        try:
            return await self.hosts.rules(self.site.base_url)
        except HostUnavailable as error:
            raise _stopped(error) from error

    def _note_reservations(self, rules: Rules) -> None:
        """Apply the site's reservations to the pages and photos that earlier crawls fetched."""
        if not (rules.tdm.rules or rules.usage.rules):
            return
        state = self.session.state
        for fetch in state.stream("kind IN ('page', 'photo') AND sha256 NOTNULL AND status != 'skipped'"):
            if self.site.owns(fetch.url) and (reservation := rules.reservation(fetch.url)):
                outcomes.note_error(fetch, Reserved(reservation))
                state.save(fetch)
        state.commit()

    def _request(self, fetch: Fetch) -> Request:
        size, seconds = self.settings.getint("DOWNLOAD_MAXSIZE"), self.settings.getfloat("DOWNLOAD_TIMEOUT")
        if fetch.kind == "sitemap":
            size, seconds = 2 * size, SITEMAP_TIMEOUTS * seconds
        callbacks = {"sitemap": self.parse_sitemap, "listing": self.parse_listing}
        return outcomes.request_for(
            fetch,
            callback=callbacks.get(fetch.kind, self.parse_page),
            errback=self.on_error,
            cb_kwargs={"fetch": fetch},
            meta={"download_maxsize": size, "download_timeout": seconds},
        )

    def _read(self, item: PageItem, response: Response) -> None:
        fetch, archived, recipe_hash = item.fetch, item.fetch.sha256, item.fetch.recipe_hash
        page = ArchivedPage(
            redirects.own_url(fetch, response), outcomes.header_lines(response), response.body
        )
        item.recipe, item.photo_ban = self.session.landing.read(fetch, page)
        if fetch.status == "no_recipe" and outcomes.is_cut_off_page(response):
            outcomes.set_status(fetch, "failed", "cut off", "cut_off")
        if fetch.status in ("skipped", "failed"):
            return
        outcomes.note_body(fetch, response)
        item.was_read = True
        item.has_changed = fetch.recipe_hash != recipe_hash
        item.to_archive = page if fetch.sha256 != archived else None
        self._follow_links(item, response, is_new=not recipe_hash)

    def _follow_links(self, item: PageItem, response: Response, *, is_new: bool) -> None:
        fetch, recipe, discovery = item.fetch, item.recipe, self.discovery
        links = read_links(_document(response), discovery.portal.paid_card)
        if recipe:
            discovery.add_recipe_page(fetch, links, (recipe.title, *recipe.ingredients) if is_new else ())
        elif discovery.portal.is_listing(self.site.path_of(fetch.url)):
            discovery.add_category(fetch, response.url, links)
            if is_new and len(discovery.addresses.recipes(links.urls)) >= MIN_TEASERS:
                outcomes.set_status(fetch, "no_recipe", "it is a listing", "listing")

    def _from_archive(self, fetch: Fetch) -> PageItem | None:
        item = PageItem(fetch, fetch.status, is_from_archive=True)
        fetch.due = 0
        return item if self._read_archived(item) else None

    def _read_archived(self, item: PageItem) -> bool:
        try:
            page = self.session.read_copy(item.fetch)
        except RezeptwerkError:
            item.fetch.sha256 = item.fetch.etag = item.fetch.last_modified = None
            item.fetch.status = "pending"
            return False
        item.recipe, item.photo_ban = self.session.landing.read(item.fetch, page)
        return True

    def _has_moved(self, fetch: Fetch, response: Response) -> bool:
        """Return whether the request was redirected to another page, and if so record that.

        That page's recipe must not land under this one's id.
        """
        if response.status not in (200, 304):
            return False
        target = self.discovery.addresses.recipe(without_visitor(response.url))
        if redirects.is_own_page(fetch, response, target[0] if target else None):
            return False
        if redirects.note_moved(fetch, response) and target:
            self.session.queue.add_linked(dict([target]))
        return True

    def _finish_source(self, fetch: Fetch, pass_to_discovery: Callable[[], None]) -> None:
        """Record the outcome of a sitemap or listing, unless it will be retried."""
        if self.frontier.done(fetch):
            pass_to_discovery()
            self.session.queue.save_outcome(fetch)
            self.session.state.commit()


def _document(response: Response) -> Document:
    return Document(decode_page(response.body, outcomes.header(response, "Content-Type")), response.url)


def _stopped(cause: Any) -> RezeptwerkError:
    return RezeptwerkError(f"{cause}. Nothing is retired; crawl again later to go on from here.")
