"""What each host allows, read from its robots.txt and tdmrep.json before anything else is asked of it."""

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

from rezeptwerk.crawlers.politeness.outcomes import describe
from rezeptwerk.crawlers.politeness.pace import Pace
from rezeptwerk.crawlers.politeness.refusals import HostUnavailable, NotAllowed, Reserved
from rezeptwerk.crawlers.politeness.reservations import AGENT, TdmRules
from rezeptwerk.crawlers.politeness.robots import parse_robots
from rezeptwerk.crawlers.politeness.site import origin_of
from rezeptwerk.warehouse.crawl.state import CrawlState

RULES_LIFETIME = 86400
UNREAD_TDM_LIFETIME = 3600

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
    def __init__(
        self, state: CrawlState, download: Callable[[Request], Awaitable[Response]], first_pause: float
    ) -> None:
        self.first_pause = first_pause
        self._state = state
        self._download = download
        self._paces: dict[str, Pace] = {}
        self._rules: dict[str, Rules] = {}
        self._reading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def pace(self, url: str) -> Pace:
        origin = origin_of(url)
        if origin not in self._paces:

            def remember(delay: float, not_before: float) -> None:
                self._state.set_note(f"pace {origin}", [delay, not_before])
                self._state.commit()

            remembered = self._state.note(f"pace {origin}", [])
            self._paces[origin] = Pace(origin, self.first_pause, remember, *remembered)
        return self._paces[origin]

    async def rules(self, url: str) -> Rules:
        """The rules of the URL's host. While robots.txt cannot be read, nothing is allowed (RFC 9309)."""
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
            self.pace(origin).set_delay(rules.delay)
        except HostUnavailable as error:
            earlier = self._rules.get(origin)
            fallback = earlier if earlier and not earlier.unreadable else Rules(unreadable=str(error))
            return replace(fallback, expires=time.time() + 10 * self.first_pause)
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
        """The file's content; empty if the host has no such file."""
        try:
            response = await self._download(Request(url, meta={"kind": "rules"}))
        except HostUnavailable:
            raise
        except IgnoreRequest:
            # It redirects without end, or to where we do not go, which counts as having no such file.
            return b""
        except Exception as error:
            raise HostUnavailable(f"{url} cannot be read ({describe(error)})") from error
        if response.status >= 500 or response.status in (408, 429):
            raise HostUnavailable(f"{url} cannot be read (HTTP {response.status})")
        return response.body if response.status < 300 else b""
