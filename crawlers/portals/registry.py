"""Lists the portals that Rezeptwerk knows."""

from importlib import import_module
from urllib.parse import urlsplit

from rezeptwerk.crawlers.portals.portal import Portal
from rezeptwerk.schemas.settings.crawl import ALL_PORTALS, CrawlSettings

MODULES = (
    "chefkoch",
    "kochbar",
    "daskochrezept",
    "bettybossi",
    "fooby",
)

PORTALS: dict[str, Portal] = {
    portal.name: portal for portal in (import_module(f"{__package__}.{name}").PORTAL for name in MODULES)
}


def configured_portals(settings: CrawlSettings) -> list[str]:
    """Return the names that `crawl.portals` stands for."""
    groups = {} if ALL_PORTALS in settings.sites else {ALL_PORTALS: list(PORTALS)}
    return list(dict.fromkeys(name for entry in settings.portals for name in groups.get(entry, [entry])))


def portal_of(url: str) -> Portal | None:
    """Return the portal on whose domain the URL lies."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return None
    for portal in PORTALS.values():
        if f".{host}".endswith(f".{portal.host.removeprefix('www.')}"):
            return portal
    return None
