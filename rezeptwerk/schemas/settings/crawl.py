"""Settings of crawls."""

from rezeptwerk.schemas.settings.section import Section


class CrawlSettings(Section):
    portals: tuple[str, ...] = ("chefkoch", "kochbar", "daskochrezept", "bettybossi", "fooby")
    """The portals that `run` and the DAG crawl."""
    contact: str | None = None
    """An e-mail address or URL at which the portals can reach you. It is sent in the user agent."""
    base_urls: dict[str, str] = {}
    """For a portal, the address to crawl in place of its own."""
