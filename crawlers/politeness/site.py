"""Describes the site that a crawl reads: its address, and which URLs may be requested for it."""

import difflib
import ipaddress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import SplitResult, urlsplit

from rezeptwerk.common.errors import InputError
from rezeptwerk.crawlers.portals.registry import PORTALS, portal_of
from rezeptwerk.schemas.settings.crawl import CrawlSettings, SiteSettings

MAX_URL_LENGTH = 2000
NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Site:
    name: str
    own_origin: str
    stand_in: str | None = None
    """The address to crawl in place of its own."""

    @classmethod
    def named(cls, name: str, settings: CrawlSettings) -> "Site":
        described = settings.sites.get(name, SiteSettings())
        stand_in = settings.base_urls.get(name)
        if name in PORTALS:
            own_origin = f"https://{PORTALS[name].host}"
            if described.recipe_pattern:
                raise InputError(
                    f"crawl.sites.{name}: its recipes' addresses are known. Remove recipe_pattern."
                )
            if described.url and portal_of(described.url) is not PORTALS[name]:
                stand_in = stand_in or described.url
        elif described.url:
            own_origin = origin_of(described.url)
            if portal := portal_of(own_origin):
                raise InputError(
                    f"crawl.sites.{name}: {portal.name} has its own spider. Call the entry {portal.name}."
                )
        elif name in settings.sites:
            raise InputError(f"crawl.sites.{name} needs a url, as it is none of {', '.join(PORTALS)}.")
        else:
            known = list(dict.fromkeys([*PORTALS, *settings.sites]))
            similar = "".join(
                f" Did you mean {match}?" for match in difflib.get_close_matches(name, known, 1)
            )
            raise InputError(
                f"There is no portal {name!r}.{similar} Choose from {', '.join(known)}, "
                "or describe the site under crawl.sites."
            )
        return cls(name, own_origin, stand_in)

    @cached_property
    def base_url(self) -> str:
        return self.stand_in or self.own_origin

    @cached_property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @cached_property
    def origin(self) -> str:
        return origin_of(self.base_url)

    @cached_property
    def is_loopback(self) -> bool:
        address = _address(self.host)
        return address.is_loopback if address else self.host == "localhost"

    @cached_property
    def is_confined(self) -> bool:
        """Whether requests must stay at the base URL. A mirror's saved pages link to the real hosts."""
        return self.is_loopback or self.stand_in is not None

    @property
    def first_pause(self) -> float:
        """The seconds that a host is first left alone after a refusal. Other waits are multiples of it."""
        return 0.1 if self.is_loopback else 8

    def delay(self, settings: CrawlSettings) -> float:
        """Return the least seconds between two requests to one host."""
        return float(not self.is_loopback) if settings.delay is None else settings.delay

    def owns(self, url: str) -> bool:
        return url.startswith(f"{self.origin}/")

    def page_url(self, url: str) -> str | None:
        """Return the URL below the base address, if it is one of the site's under either of its addresses."""
        url = url.partition("#")[0]
        if url.startswith(f"{self.base_url}/"):
            return url
        try:
            parts = urlsplit(url)
            is_own = parts.scheme in ("http", "https") and _authority(parts) in self._authorities
        except ValueError:
            return None
        return f"{self.base_url}{parts.path or '/'}?{parts.query}".removesuffix("?") if is_own else None

    def path_of(self, page_url: str) -> str:
        """Return path and query, as they are at the site's own address."""
        return page_url.removeprefix(self.base_url)

    def route(self, url: str) -> str:
        """Return the URL to request for this one, or raise a ValueError that says why there is none."""
        if len(url) > MAX_URL_LENGTH:
            raise ValueError(f"the URL is longer than {MAX_URL_LENGTH} characters")
        if self.owns(url):
            return url
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("only http and https URLs without a user name are fetched")
        if is_private(parts.hostname):
            raise ValueError(f"{parts.hostname} is a private address")
        if not self.is_confined:
            return url
        if mapped := self.page_url(url):
            return mapped
        raise ValueError(f"{parts.netloc} is outside the base URL")

    @cached_property
    def _authorities(self) -> set[tuple[str, int | None]]:
        return {_authority(urlsplit(self.own_origin)), _authority(urlsplit(self.base_url))}


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def is_private(host: str) -> bool:
    """Return whether this is an address, or a reserved name, outside the public internet."""
    if address := _address(host):
        return not address.is_global or address.is_multicast
    return f".{host.rstrip('.')}".endswith(".localhost")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv4Address):
        return address
    # These IPv6 addresses lead to an IPv4 one.
    if address in NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _authority(parts: SplitResult) -> tuple[str, int | None]:
    host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
    return host.removeprefix("www."), None if parts.port in (80, 443) else parts.port
