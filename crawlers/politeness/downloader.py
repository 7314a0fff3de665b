"""Hooks into Scrapy's downloader, so that every request is checked and paced."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, cast

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.resolver import CachingThreadedResolver
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.defer import Deferred
from twisted.internet.error import DNSLookupError

from rezeptwerk.crawlers.politeness.outcomes import describe, header
from rezeptwerk.crawlers.politeness.pace import retry_after_seconds
from rezeptwerk.crawlers.politeness.refusals import NotAllowed
from rezeptwerk.crawlers.politeness.site import is_private

if TYPE_CHECKING:
    from rezeptwerk.crawlers.spiders.base import RecipeSpider


class PrivateAddressError(DNSLookupError):
    pass


class PublicResolver(CachingThreadedResolver):
    """Checks the very address that a connection is made to, so a name cannot change its answer in between."""

    trusted_hosts: Sequence[str] = ()

    @classmethod
    def from_crawler(cls, crawler: Crawler, reactor: Any) -> Self:
        resolver = super().from_crawler(crawler, reactor)
        resolver.trusted_hosts = crawler.settings.getlist("TRUSTED_HOSTS")
        return resolver

    def getHostByName(self, name: str, timeout: Sequence[int] = ()) -> Deferred[str]:
        def check(address: str) -> str:
            if is_private(address) and name not in self.trusted_hosts:
                raise PrivateAddressError(name)
            return address

        return super().getHostByName(name, timeout).addCallback(check)


class GuardMiddleware:
    """Lets a request through only if its address and its host's rules allow it."""

    def __init__(self, spider: "RecipeSpider") -> None:
        self._spider = spider
        self._cleared_hosts = {spider.site.host} if spider.site.is_confined else set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast("RecipeSpider", crawler.spider))

    async def process_request(self, request: Request) -> Request | None:
        try:
            url = self._spider.site.route(request.url)
        except ValueError as error:
            raise NotAllowed(str(error)) from error
        if url != request.url:
            return request.replace(url=url)
        await self._require_public(urlparse_cached(request).hostname or "")
        hosts, kind = self._spider.hosts, request.meta["kind"]
        if kind != "rules":
            (await hosts.rules(url)).require(url, is_mined=kind != "sitemap")
        return None

    async def _require_public(self, host: str) -> None:
        """Raise if the host resolves to a private address.

        The resolver checks this too, but Twisted drops its reason, and a proxy bypasses it.
        """
        if host in self._cleared_hosts:
            return
        from twisted.internet import reactor

        try:
            lookup = cast(Any, reactor).resolver.getHostByName(host)
            is_refused = is_private(await maybe_deferred_to_future(lookup))
        except PrivateAddressError:
            is_refused = True
        except DNSLookupError:
            # Behind a proxy only the proxy may know the name.
            return
        if is_refused:
            raise NotAllowed(f"{host} resolves to a private address")
        self._cleared_hosts.add(host)


class PacedHandler(HTTP11DownloadHandler):
    """Keeps a host's pace after all of Scrapy's queues, which could otherwise bunch requests up again."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # After a reset Twisted would ask again at once, whatever the Crawl-delay.
        self._pool.retryAutomatically = False

    async def download_request(self, request: Request) -> Response:
        pace = cast("RecipeSpider", self._crawler.spider).hosts.pace(request.url)
        # A URL that has failed before says nothing about its host by failing again.
        counts = not request.meta.get("failed_before")
        async with pace.turn(is_listing=request.meta["kind"] == "listing") as turn:
            try:
                response = await super().download_request(request)
            except Exception as error:
                if counts and not isinstance(error, DownloadCancelledError):
                    pace.note_fault(describe(error), turn)
                raise
            status, retry_after = response.status, header(response, "Retry-After")
            if status == 429:
                pace.note_too_many_requests(turn, retry_after_seconds(retry_after or ""))
            elif status == 503 or (retry_after and status >= 400):
                pace.pause(f"HTTP {status}", turn, retry_after_seconds(retry_after or ""))
            elif status < 500 and status not in (401, 403):
                pace.note_answer(turn)
            elif counts:
                pace.note_fault(f"HTTP {status}", turn)
        # 203 is a 200 that a proxy has passed on.
        return response.replace(status=200) if response.status == 203 else response
