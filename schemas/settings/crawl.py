"""Declares the settings under `crawl`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
)

from rezeptwerk.schemas.settings.section import Section

MAX_PAGE_BYTES = 32_000_000
ALL_PORTALS = "all"


def _web_address(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write an address that starts with http:// or https://")
    if parts.query or parts.fragment or "@" in parts.netloc:
        raise ValueError("leave out the query, the fragment and the user name")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _contact(text: str) -> str:
    if not re.fullmatch(r"[ -~]*(\S@\S+\.\w|https?://\S)[ -~]*", text.strip()):
        raise ValueError("give an e-mail address or a URL, in ASCII")
    return text.strip()


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"it is no regular expression ({error})") from error
    return text


def _search(text: str) -> str:
    if not text.startswith("/") or "{}" not in text:
        raise ValueError("write a path with {} in the word's place, such as /suche?q={}")
    return text


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


WebAddress = Annotated[str, AfterValidator(_web_address)]
Pattern = Annotated[str, AfterValidator(_pattern)]
Paths = Annotated[tuple[str, ...], BeforeValidator(_one_or_many)]
DiscoveryMethod = Literal["sitemaps", "listings", "categories", "search", "links"]
Share = Annotated[float, Field(ge=0, le=1)]
# The name becomes a folder's name and a part of every recipe's id.
SiteName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,62}$")]


class SiteSettings(Section):
    url: WebAddress | None = None
    """The site's address, which a portal does not need. It serves as a listing if nothing names a recipe."""
    sitemaps: Paths = ()
    """Sitemaps and feeds to read besides /sitemap.xml and those that robots.txt names."""
    listings: Paths = ()
    """Pages that link to recipes. Their `rel="next"` links are followed."""
    recipe_pattern: Pattern = ""
    """A regular expression found in the path and query of recipe pages. Unset, every page is tried."""
    listing_pattern: Pattern | None = None
    """A regular expression found in the path and query of further listings to follow."""
    search: Annotated[str, AfterValidator(_search)] | None = None
    """The path of the site's search, with `{}` in the word's place."""
    urls_file: Path | None = None
    """A text file with a recipe page's URL on each line."""
    skip: Annotated[tuple[DiscoveryMethod, ...], BeforeValidator(_one_or_many)] = ()
    """The discovery methods to leave out."""


class CrawlSettings(Section):
    portals: tuple[str, ...] = (ALL_PORTALS,)
    """The portals that `run` and the DAG crawl. `all` stands for those that `crawl --help` lists."""
    contact: Annotated[str, AfterValidator(_contact)] | None = None
    """An e-mail address or URL at which the portals can reach you. It is sent in the user agent."""
    base_urls: dict[str, WebAddress] = {}
    """For a portal, the address to crawl in place of its own."""
    permissions: dict[str, Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = {}
    """For a portal whose terms forbid automated reading, your permission or legal basis, in words."""
    sites: dict[SiteName, SiteSettings] = {}
    """By name, where else to find recipes (`sitemaps`, `listings`, `listing_pattern`, `search`, `urls_file`)
    and methods to `skip`. Another schema.org site also has a `url` and perhaps a `recipe_pattern`."""
    delay: NonNegativeFloat | None = None
    """The least seconds between requests to one host. Unset, 1, and 0 on loopback. A longer Crawl-delay
    in robots.txt holds."""
    timeout: PositiveFloat = 60
    """Seconds that one response may take. A sitemap may take five times as long."""
    retries: NonNegativeInt = 5
    """How often a crawl retries a request after a temporary fault, each time after twice the wait."""
    revisit_days: NonNegativeFloat = 90
    """A page is asked for again after about this many days, even if nothing says that it changed, and
    the whole portal is searched again."""
    sweep_share: Share = 0.02
    """Once a portal is covered, how many listing requests that find nothing a crawl may make per recipe."""
    min_coverage: Share = 0.9
    """A crawl warns when it has found a smaller share of the portal's recipes."""
    max_megabytes: PositiveFloat = MAX_PAGE_BYTES // 10**6
    """The largest page or photo, as sent and as unpacked. A sitemap may be twice as large."""
    max_megapixels: PositiveFloat = 100
    """The largest photo."""
    max_photos: NonNegativeInt = 250
    """The most photos fetched for one recipe."""
    max_redirects: PositiveInt = 10
    """The longest chain of redirects."""
    max_no_recipe_share: Share = 0.5
    """A crawl fails when a larger share of the pages yields no recipe."""
    max_retired_share: Share = 0.5
    """A crawl fails, and retires nothing, when a larger share of the portal's recipes is gone at once."""
