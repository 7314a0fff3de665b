"""Limits the rate of requests to a host. Nothing else in a crawl spaces requests.

A *pause* stops all requests for a while, as after HTTP 429 or many failed requests (*faults*) in a row. A
*slowdown* is a longer delay between requests, which is learnt from 429s and outlasts the pause. A *listing*
is a page of search results or of a category.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from rezeptwerk.crawlers.politeness.refusals import HostUnavailable
from rezeptwerk.crawlers.politeness.slowdown import load_slowdowns, save_slowdowns
from rezeptwerk.warehouse.crawl.state import CrawlState

FAULTS_BEFORE_PAUSE = 10
MAX_PAUSES = 8
MAX_WAIT = 3600
# A wrong Retry-After must not lock a portal for good.
MAX_RETRY_AFTER = 7 * 86400
# A slowdown's first and longest delay, and the delay below which it ends, as multiples of `first_pause`.
# On a live site, the first 429 puts listings 32 s apart if a listing caused it, and else all requests 2 s.
LISTING_DELAYS, OVERALL_DELAYS, SHORTEST_DELAY = (4, 32), (1 / 4, 4), 1 / 8

log = logging.getLogger(__name__)


class Turn(NamedTuple):
    """A request that has been let through."""

    sent_at: float
    is_listing: bool
    follows_listing: bool


class Pace:
    """One host's pace: the configured delay, its Crawl-delay, pauses after faults, and learnt slowdowns.

    Listings have a slowdown of their own, since portals limit their searches more than their recipes.
    What the next crawl must know is kept in the crawl state.
    """

    def __init__(self, origin: str, state: CrawlState, delay: float, first_pause: float) -> None:
        self._origin = origin
        self._state = state
        self._delay = delay
        self._first_pause = first_pause
        self._crawl_delay, not_before = state.note(f"pace {origin}", [0, 0])
        self.listings, self._overall = load_slowdowns(state, origin)
        # An earlier process may have sent its last request just now.
        self._not_before: float = max(not_before, time.time() + self._crawl_delay)
        self._last_listing_at = time.time()
        self._last_was_listing = False
        self._lock = asyncio.Lock()
        self._faults = self._pauses = 0
        self._paused_at = self._refusing_since = self._last_block = 0.0
        self._given_up: str | None = None

    def set_crawl_delay(self, delay: float) -> None:
        if delay > MAX_WAIT:
            raise HostUnavailable(f"{self._origin} asks for {delay:g} s between requests")
        self._crawl_delay = delay
        self._wait_at_least(delay)
        self._save()

    def seconds_until_listing(self) -> float:
        return self._last_listing_at + self.listings.delay - time.time()

    @asynccontextmanager
    async def turn(self, *, is_listing: bool = False) -> AsyncIterator[Turn]:
        """Wait until a request may be sent. Where any delay applies, requests are sent one at a time.

        Crawl-delay and slowdowns count from the end of the last response, the configured delay from the
        start of the last request.
        """
        with ExitStack() as alone:
            await self._lock.acquire()
            alone.callback(self._lock.release)
            await self._wait(is_listing)
            if not any((self._delay, self._crawl_delay, self._pauses, self._is_slowed)):
                alone.close()
            turn = Turn(time.time(), is_listing, self._last_was_listing)
            self._last_was_listing = is_listing
            self._wait_at_least(self._delay)
            try:
                yield turn
            finally:
                self._wait_at_least(max(self._crawl_delay, self._overall.delay))
                if is_listing:
                    self._last_listing_at = time.time()

    def note_answer(self, turn: Turn) -> None:
        if turn.sent_at < self._paused_at:
            return
        if self._pauses > 1:
            self._last_block = min(turn.sent_at - self._refusing_since, self._longest_pause)
        self._faults = self._pauses = 0
        was_slowed = self._is_slowed
        for slowdown in (self._overall, self.listings) if turn.is_listing else (self._overall,):
            slowdown.note_answer(max(self._usual_delay, SHORTEST_DELAY * self._first_pause))
        if was_slowed:
            self._save()

    def note_fault(self, cause: str, turn: Turn) -> None:
        """Count a fault. One may be the URL's own, but many in a row are the host's, and pause it."""
        self._faults += 1
        if self._faults >= FAULTS_BEFORE_PAUSE:
            self.pause(cause, turn)

    def note_too_many_requests(self, turn: Turn, retry_after: float) -> None:
        """Slow down the kind of request that drew a 429, and pause the host."""
        # A host may refuse everything for a while, so only the first refusal shows what was too fast.
        # It may also answer the listing that came too soon, and refuse the request after it.
        is_first = not self._pauses and turn.sent_at >= self._paused_at
        is_for_listing = turn.is_listing or turn.follows_listing
        slowdown = self.listings if is_for_listing else self._overall
        if is_first:
            first, longest = LISTING_DELAYS if is_for_listing else OVERALL_DELAYS
            before = slowdown.delay
            slowdown.note_refusal(
                max(first * self._first_pause, 2 * self._usual_delay), longest * self._first_pause
            )
            if slowdown.delay > before:
                what = "listings" if is_for_listing else "requests"
                log.info(
                    "%s: too many requests. Keeping %s %.3g s apart.", self._origin, what, slowdown.delay
                )
        # If the host last refused us for several pauses in a row, it will probably do so as long again.
        at_least = max(retry_after, self._last_block if is_first else 0)
        self.pause("HTTP 429", turn, at_least, first_pause=slowdown.delay)

    def pause(self, cause: str, turn: Turn, at_least: float = 0, first_pause: float = 0) -> None:
        """Leave the host alone, twice as long each time, and give it up after MAX_PAUSES in a row."""
        # Requests that were under way when the last pause began belong to that pause.
        if turn.sent_at >= self._paused_at:
            self._pauses += 1
            self._paused_at = time.time()
            if self._pauses == 1:
                self._refusing_since = self._paused_at
        seconds = at_least
        if self._pauses > MAX_PAUSES:
            self._given_up = f"{self._origin} keeps refusing ({cause}), also after {MAX_PAUSES} pauses"
        else:
            doubled = max(self._first_pause, first_pause) * 2 ** (self._pauses - 1)
            seconds = max(at_least, min(doubled, self._longest_pause))
            if 5 <= seconds <= MAX_WAIT:
                log.info("%s: %s. Waiting %.0f s.", self._origin, cause, seconds)
        self._wait_at_least(seconds)
        self._save()

    @property
    def _usual_delay(self) -> float:
        return float(max(self._delay, self._crawl_delay))

    @property
    def _longest_pause(self) -> float:
        return float(self._first_pause * 2 ** (MAX_PAUSES - 1))

    @property
    def _is_slowed(self) -> bool:
        return bool(self.listings.delay or self._overall.delay)

    async def _wait(self, is_listing: bool) -> None:
        while not self._given_up:
            wait = max(self._not_before - time.time(), self.seconds_until_listing() if is_listing else 0)
            if wait <= 0:
                return
            if wait > MAX_WAIT:
                until = datetime.fromtimestamp(self._not_before, UTC)
                raise HostUnavailable(f"{self._origin} asks to be left alone until {until:%F %R} UTC")
            await asyncio.sleep(wait)
        raise HostUnavailable(self._given_up)

    def _wait_at_least(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.time() + seconds)

    def _save(self) -> None:
        self._state.set_note(f"pace {self._origin}", [self._crawl_delay, self._not_before])
        save_slowdowns(self._state, self._origin, self.listings, self._overall)
        self._state.commit()


def retry_after_seconds(header: str) -> float:
    """Read a Retry-After header, which holds seconds or a date. Anything else gives 0."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else 0
