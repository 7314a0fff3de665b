"""Orders a crawl's requests and retries them. The queue is on disk, and Scrapy gets a few URLs at a time.

Sitemaps come first, then listings, then recipe pages. While a slowed listing waits, pages are read.
"""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress

from rezeptwerk.common.progress import ProgressBar, show_progress
from rezeptwerk.crawlers.crawl.health import nothing_discovered
from rezeptwerk.crawlers.crawl.session import Session
from rezeptwerk.crawlers.politeness.outcomes import retries_for
from rezeptwerk.crawlers.politeness.pace import Pace
from rezeptwerk.warehouse.crawl.queue import CHANGED, PHOTOS_ONLY
from rezeptwerk.warehouse.crawl.state import Fetch, Kind

PAGES_PER_QUERY = 256
SECONDS_BETWEEN_COUNTS = 2
CHECKED_SITEMAPS, CHECKED_PAGES_OF_A_LISTING = 30, 2

Key = tuple[Kind, str]


class Frontier:
    """Hands out the URLs to fetch, each as its status row in the crawl state. Each must return via `done`."""

    def __init__(self, session: Session, pace: Pace) -> None:
        self._session = session
        self._queue = session.queue
        self._pace = pace
        self._window = 32 if session.site.is_loopback else 8
        self._limit = session.job.limit
        self._taken = Counter[Kind]()
        self._next_pages: deque[Fetch] = deque()
        self._under_way: set[Key] = set()
        self._attempts = Counter[Key]()
        self._retries: dict[Key, tuple[float, Fetch]] = {}
        self._changed = asyncio.Event()
        self._counted_at = 0.0
        self.progress: ProgressBar = show_progress(session.site.name, unit="URLs")

    async def crawl(self) -> AsyncIterator[Fetch]:
        discovery = self._session.discovery
        self._queue.add_failures()
        async for fetch in self._run(discovery.advance):
            yield fetch
        if not self._is_below_limit():
            return
        error = None if self._queue.has_listed_pages else nothing_discovered(self._queue.sources_read())
        discovery.end_round()
        if error:
            raise error

    async def check(self) -> AsyncIterator[Fetch]:
        """Try every discovery method, however many pages the first has named."""
        discovery = self._session.discovery
        discovery.limit_listings(CHECKED_PAGES_OF_A_LISTING)
        async for fetch in self._run():
            yield fetch
        # The pages that were read give the words to search for.
        discovery.probe()
        async for fetch in self._run():
            yield fetch
        if not self._queue.has_listed_pages:
            raise nothing_discovered(self._queue.sources_read())

    def retry_failed(self) -> AsyncIterator[Fetch]:
        self._queue.add_only_failures()
        return self._run()

    def done(self, fetch: Fetch, attachments: Iterable[Fetch] = ()) -> bool:
        """Take a row back. Returns False if it will be retried, because it or one of its photos failed."""
        key = (fetch.kind, fetch.key)
        self._under_way.remove(key)
        self._changed.set()
        most = self._session.job.settings.retries
        if self._attempts[key] < max(retries_for(each, most) for each in (fetch, *attachments)):
            if fetch.kind == "page" and fetch.status == "ok":
                fetch.due = PHOTOS_ONLY
            wait = self._session.site.first_pause * 2 ** (min(self._attempts[key], 5) - 1)
            self._attempts[key] += 1
            self._retries[key] = (time.monotonic() + wait, fetch)
            return False
        del self._attempts[key]
        if fetch.kind != "page":
            # A sitemap or listing may change the status rows of the pages that were read ahead.
            self._next_pages.clear()
        self._count_progress(fetch)
        return True

    async def _run(self, find_more: Callable[[], bool] = lambda: False) -> AsyncIterator[Fetch]:
        """Yield rows until none is left. `find_more` is asked to queue further ones whenever that is so."""
        while True:
            self._changed.clear()
            if fetch := len(self._under_way) < self._window and (self._next_retry() or self._next_due()):
                self._under_way.add((fetch.kind, fetch.key))
                yield fetch
            elif self._is_busy():
                await self._wait()
            elif not (self._is_below_limit() and find_more()):
                if not self._retries:
                    return
                await self._wait()

    def _next_retry(self) -> Fetch | None:
        for key, (due_at, fetch) in self._retries.items():
            if due_at <= time.monotonic() and self._may_send(fetch.kind):
                del self._retries[key]
                return fetch
        return None

    def _next_due(self) -> Fetch | None:
        for kind in ("sitemap", "listing"):
            fetch = self._due_source(kind)
            if fetch and self._may_send(kind):
                self._taken[kind] += 1
                return fetch
            if (fetch or self._is_under_way(kind)) and not (kind == "listing" and self._pace.listings.delay):
                return None
        if not self._is_below_limit():
            return None
        if not self._next_pages:
            self._next_pages.extend(self._due("page", PAGES_PER_QUERY))
        self._taken["page"] += bool(self._next_pages)
        return self._next_pages.popleft() if self._next_pages else None

    def _due_source(self, kind: Kind) -> Fetch | None:
        """Return the next sitemap or listing, if the crawl still needs one."""
        due = self._due(kind, 1)
        return due[0] if due and self._wants(kind) else None

    def _due(self, kind: Kind, count: int) -> list[Fetch]:
        taken = {key for taken_kind, key in (*self._under_way, *self._retries) if taken_kind == kind}
        return [fetch for fetch in self._queue.due(kind, count + len(taken)) if fetch.key not in taken]

    def _wants(self, kind: Kind) -> bool:
        mode = self._session.job.mode
        if mode == "check":
            return kind == "listing" or self._taken[kind] < CHECKED_SITEMAPS
        if self._limit is None or mode == "retry_failed":
            return self._is_below_limit()
        wanted = self._limit - self._taken["page"]
        return self._queue.pages_due(up_to_rank=CHANGED, at_most=wanted) < wanted

    def _may_send(self, kind: Kind) -> bool:
        if kind == "listing":
            return not self._is_under_way(kind) and self._pace.seconds_until_listing() <= 0
        # Under a limit, each sitemap may be the last one that is needed.
        return not (kind == "sitemap" and self._limit and self._is_under_way(kind))

    def _is_under_way(self, kind: Kind) -> bool:
        return any(key[0] == kind for key in self._under_way)

    def _is_busy(self) -> bool:
        """Return whether discovery has to wait for results before it chooses further listings."""
        has_retries = any(kind != "page" for kind, _ in self._retries)
        return bool(self._under_way or has_retries or self._due_source("listing"))

    def _is_below_limit(self) -> bool:
        return self._limit is None or self._taken["page"] < self._limit

    async def _wait(self) -> None:
        """Wait until a row comes back, a retry is due or the next listing may be sent."""
        waits = [due_at - time.monotonic() for due_at, _ in self._retries.values()]
        # A moment may have passed since the rows were looked at, so the wait is never endless.
        seconds = min(wait for wait in (*waits, self._pace.seconds_until_listing(), 1) if wait > 0)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    def _count_progress(self, fetch: Fetch) -> None:
        """Advance the bar. Every page may name further ones, so its total is counted again and again."""
        bar = self.progress
        bar.total = (bar.total or 0) + (fetch.kind != "page")
        if bar.n + 1 >= bar.total or time.monotonic() > self._counted_at + SECONDS_BETWEEN_COUNTS:
            most = self._limit - self._taken["page"] + len(self._under_way) if self._limit else -1
            bar.total = bar.n + 1 + self._queue.pages_due(at_most=most)
            self._counted_at = time.monotonic()
        bar.update()
