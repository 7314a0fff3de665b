"""Reads each host's robots.txt and tdmrep.json before anything else is requested from it."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from protego import Protego
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from rezeptwerk.crawlers.politeness.outcomes import describe, is_temporary
from rezeptwerk.crawlers.politeness.pace import Pace
from rezeptwerk.crawlers.politeness.refusals import HostUnavailable, NotAllowed, Reserved
from rezeptwerk.crawlers.politeness.reservations import AGENT, TdmRules
from rezeptwerk.crawlers.politeness.robots import parse_robots
from rezeptwerk.crawlers.politeness.site import Site, origin_of
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from rezeptwerk.warehouse.crawl.state import CrawlState

RULES_LIFETIME = 86400
UNREAD_TDM_LIFETIME = 3600
# Every other request to the host waits for its rules.
MAX_RULES_RETRIES = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rules:
    robots: Protego = field(default_factory=Protego)
    usage: TdmRules = field(default_factory=TdmRules)
    tdm: TdmRules = field(default_factory=TdmRules)
    expires: float = 0
    unreadable: str | None = None

    def require(self, url: str, *, is_mined: bool) -> None:
        if is_mined and (reservation := self.reservation(url)):
            raise Reserved(reservation)
        if not self.robots.can_fetch(url, AGENT):
            raise NotAllowed("robots.txt forbids it")

    def reservation(self, url: str) -> str | None:
        if self.tdm.reserves(url):
            return "tdmrep.json reserves text and data mining"
        return "robots.txt reserves it against the training of models" if self.usage.reserves(url) else None

    @property
    def delay(self) -> float:
        rate = self.robots.request_rate(AGENT)
        return max(
            0, self.robots.crawl_delay(AGENT) or 0, rate.seconds / max(rate.requests, 1) if rate else 0
        )


class Hosts:
    """The pace and the rules of every host that a crawl asks."""

    def __init__(
        self,
        state: CrawlState,
        download: Callable[[Request], Awaitable[Response]],
        site: Site,
        settings: CrawlSettings,
    ) -> None:
        self._state = state
        self._download = download
        self._delay = site.delay(settings)
        self._first_pause = site.first_pause
        self._retries = min(settings.retries, MAX_RULES_RETRIES)
        self._paces: dict[str, Pace] = {}
        self._rules: dict[str, Rules] = {}
        self._reading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def pace(self, url: str) -> Pace:
        origin = origin_of(url)
        if origin not in self._paces:
            self._paces[origin] = Pace(origin, self._state, self._delay, self._first_pause)
        return self._paces[origin]

    async def rules(self, url: str) -> Rules:
        """Return the rules of the URL's host.

        While robots.txt cannot be read, nothing is allowed (RFC 9309).
        """
        origin = origin_of(url)
        async with self._reading[origin]:
            if origin not in self._rules or self._rules[origin].expires < time.time():
                self._rules[origin] = await self._refresh(origin)
        if cause := self._rules[origin].unreadable:
            raise HostUnavailable(cause)
        return self._rules[origin]

    async def _refresh(self, origin: str) -> Rules:
        try:
            rules = Rules(*parse_robots(await self._read(f"{origin}/robots.txt")))
            self.pace(origin).set_crawl_delay(rules.delay)
        except HostUnavailable as error:
            earlier = self._rules.get(origin)
            fallback = earlier if earlier and not earlier.unreadable else Rules(unreadable=str(error))
            return replace(fallback, expires=time.time() + 5 * self._first_pause)
        tdm_url, note, lifetime = f"{origin}/.well-known/tdmrep.json", f"tdmrep {origin}", RULES_LIFETIME
        try:
            tdm = TdmRules.parse(await self._read(tdm_url) if rules.robots.can_fetch(tdm_url, AGENT) else b"")
            self._state.set_note(note, tdm.rules)
        except HostUnavailable as error:
            # The file is optional, and some sites answer 500 to every path that they do not know.
            tdm, lifetime = TdmRules(tuple(map(tuple, self._state.note(note, [])))), UNREAD_TDM_LIFETIME
            log.warning("%s. Going on with %s.", error, "its last copy" if tdm.rules else "no rules from it")
        return replace(rules, tdm=tdm, expires=time.time() + lifetime)

    async def _read(self, url: str) -> bytes:
        """Return the file's content, which is empty if the host has no such file.

        These two files are fetched outside the crawl's queue, so they are also retried here.
        """
        for attempt in range(self._retries + 1):
            await asyncio.sleep(attempt * self._first_pause / 2)
            try:
                response = await self._download(
                    Request(url, meta={"kind": "rules", "failed_before": attempt})
                )
            except HostUnavailable:
                raise
            except IgnoreRequest:
                # It redirects without end, or to where we do not go, which counts as having no such file.
                return b""
            except Exception as error:
                cause = describe(error)
                continue
            if not is_temporary(response.status):
                return response.body if response.status < 300 else b""
            cause = f"HTTP {response.status}"
        raise HostUnavailable(f"{url} cannot be read ({cause})")
