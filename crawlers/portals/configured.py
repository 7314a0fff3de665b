"""Builds a portal from the setting `crawl.sites`, which extends a known portal or describes another site."""

import re
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from rezeptwerk.crawlers.portals.portal import Portal
from rezeptwerk.crawlers.portals.registry import PORTALS
from rezeptwerk.crawlers.portals.session_ids import without_visitor
from rezeptwerk.schemas.settings.crawl import CrawlSettings, SiteSettings

OTHER_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|pdf|zip|mp[34]|css|js|xml|gz)$", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class OtherSite(Portal):
    """A site that only the settings describe. A recipe's path and query serve as its id."""

    recipe_pattern: str

    def page_path(self, path: str) -> str:
        return path

    def id_at(self, path: str) -> str | None:
        location, _, query = without_visitor(path).partition("?")
        if not re.search(self.recipe_pattern, path) or OTHER_FILE.search(location):
            return None
        if not self.recipe_pattern and self.is_listing(path):
            return None
        return f"{location.strip('/')}?{query}".removesuffix("?") or None


def portal_named(name: str, settings: CrawlSettings) -> Portal:
    own = settings.sites.get(name, SiteSettings())
    portal = PORTALS.get(name) or OtherSite(
        name=name,
        host=urlsplit(own.url or "").netloc,
        recipe_paths=(),
        recipe_pattern=own.recipe_pattern,
        start_pages=(own.url or "/",),
    )
    return replace(
        portal,
        sitemaps=(*portal.sitemaps, *own.sitemaps),
        listings=(*portal.listings, *own.listings),
        listing_patterns=(*portal.listing_patterns, *filter(None, [own.listing_pattern])),
        search=own.search or portal.search,
        newest_search=None if own.search else portal.newest_search,
    )
