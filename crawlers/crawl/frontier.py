"""The order of a crawl's work. The queue is on disk, and Scrapy gets only a few URLs at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable

from rezeptwerk.common.progress import ProgressBar, show_progress
from rezeptwerk.crawlers.crawl.health import nothing_discovered
from rezeptwerk.crawlers.crawl.session import Session
from rezeptwerk.warehouse.crawl.queue import CHANGED
from rezeptwerk.warehouse.crawl.state import Fetch, Kind

ROWS_PER_QUERY = 256
CHECKED_SITEMAPS, CHECKED_PAGES_OF_A_LISTING = 30, 2


class Frontier:
    """Hands out status rows to fetch. Each must come back through `done`."""

    def __init__(self, session: Session, window: int) -> None:
        self._session = session
        self._queue = session.queue
        self._window = window
        self._limit = session.job.limit
        self._pages_taken = 0
        self._under_way: set[tuple[Kind, str]] = set()
        self._second_chances: list[tuple[Kind, str]] = []
        self._changed = asyncio.Event()
        # A log file keeps every redraw, and a crawl takes days.
        self.progress: ProgressBar = show_progress(session.site.name, unit="URLs")

    async def crawl(self) -> AsyncIterator[Fetch]:
        discovery = self._session.discovery
        self._queue.add_failures()
        async for fetch in self._work_off(discovery.advance):
            yield fetch
        if not self._is_below_limit():
            return
        error = None if self._queue.has_listed_pages else nothing_discovered(self._queue.sources_read())
        discovery.end_round()
        if error:
            raise error

    async def check(self) -> AsyncIterator[Fetch]:
        """Try every way in, however many pages the first has named."""
        discovery = self._session.discovery
        sitemaps = 0

        def wants_sitemaps() -> bool:
            return sitemaps < CHECKED_SITEMAPS

        discovery.limit_listings(CHECKED_PAGES_OF_A_LISTING)
        # The pages give the words to search for, unless only the search leads to any.
        for is_first in (True, False):
            async for fetch in self._take("sitemap", wants_sitemaps):
                sitemaps += 1
                yield fetch
            async for fetch in self._take("listing", lambda: True):
                yield fetch
            async for fetch in self._take("page", self._is_below_limit):
                self._pages_taken += 1
                yield fetch
            if is_first:
                discovery.probe()
        if not self._queue.has_listed_pages:
            raise nothing_discovered(self._queue.sources_read())

    async def retry_failed(self) -> AsyncIterator[Fetch]:
        self._queue.add_only_failures()
        async for fetch in self._work_off(lambda: False):
            yield fetch

    def done(self, fetch: Fetch, *, try_again: bool = False) -> None:
        self._under_way.remove((fetch.kind, fetch.key))
        if try_again:
            self._second_chances.append((fetch.kind, fetch.key))
        self.progress.update()
        self._changed.set()

    async def _discover(self) -> AsyncIterator[Fetch]:
        for is_last_try in (False, True):
            for kind in ("sitemap", "listing"):
                async for fetch in self._take(kind, self._needs_more_pages):
                    yield fetch
            self._give_second_chances(is_last_try, ("sitemap", "listing"))

    async def _work_off(self, find_more: Callable[[], bool]) -> AsyncIterator[Fetch]:
        """Fetch the due pages, and then once more those with a fault that may have passed."""
        for is_last_try in (False, True):
            while self._is_below_limit() and (self._has_work() or find_more()):
                async for fetch in self._discover():
                    yield fetch
                due = self._queue.pages_due()
                self.progress.total = self.progress.n + min(due, self._limit or due)
                async for fetch in self._take("page", self._is_below_limit):
                    self._pages_taken += 1
                    yield fetch
            self._give_second_chances(is_last_try or not self._is_below_limit(), ("page",))

    async def _take(self, kind: Kind, is_wanted: Callable[[], bool]) -> AsyncIterator[Fetch]:
        """The due rows of a kind. It ends when none is left or wanted, and all have come back."""
        # Under a limit, each listing may be the last one that is needed.
        window = 1 if self._limit and kind != "page" else self._window
        while is_wanted():
            due = self._queue.due(kind, ROWS_PER_QUERY + window)
            fresh = [fetch for fetch in due if (kind, fetch.key) not in self._under_way]
            if not fresh and not self._under_way:
                break
            if not fresh:
                await self._wait_for_fewer_than(len(self._under_way))
            for fetch in fresh:
                await self._wait_for_fewer_than(window)
                if not is_wanted():
                    break
                self._under_way.add((kind, fetch.key))
                yield fetch
        await self._wait_for_fewer_than(1)

    async def _wait_for_fewer_than(self, count: int) -> None:
        while len(self._under_way) >= count:
            self._changed.clear()
            await self._changed.wait()

    def _give_second_chances(self, is_too_late: bool, kinds: tuple[Kind, ...]) -> None:
        if not is_too_late:
            self._queue.add_again(row for row in self._second_chances if row[0] in kinds)
        self._second_chances = [row for row in self._second_chances if row[0] not in kinds]

    def _has_work(self) -> bool:
        kinds: tuple[Kind, ...] = ("page", "sitemap", "listing")
        return any(self._queue.due(kind, 1) for kind in kinds)

    def _is_below_limit(self) -> bool:
        return self._limit is None or self._pages_taken < self._limit

    def _needs_more_pages(self) -> bool:
        if self._limit is None or self._session.job.mode == "retry_failed":
            return True
        wanted = self._limit - self._pages_taken
        return self._queue.pages_due(up_to_rank=CHANGED, at_most=wanted) < wanted
