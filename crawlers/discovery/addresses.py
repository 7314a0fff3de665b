"""Tells a site's recipe pages and listings from its other URLs."""

from collections.abc import Iterable
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.crawlers.discovery.links import absolute_urls
from rezeptwerk.crawlers.extraction.decoding import decode_page
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.crawlers.portals.portal import Portal


class Addresses:
    """Converts between a site's URLs and paths. A path includes its query, and is the same on a mirror."""

    def __init__(self, site: Site, portal: Portal) -> None:
        self._site = site
        self._portal = portal

    def url(self, path: str) -> str:
        return self._site.base_url + path

    def paths(self, urls: Iterable[str]) -> list[str]:
        """Return the paths of those URLs that are the site's."""
        return [self._site.path_of(own) for own in map(self._site.page_url, urls) if own]

    def declared(self, references: Iterable[str]) -> list[str]:
        """Return the paths for the references, or URLs, in a portal's declaration or the settings."""
        return self.paths(absolute_urls(f"{self._site.own_origin}/", references))

    def sitemaps(self, references: Iterable[str]) -> list[str]:
        """Return the absolute URLs of these sitemaps, which may lie on another host."""
        urls = absolute_urls(f"{self._site.own_origin}/", references)
        return [self._site.page_url(url) or url for url in urls if url.startswith(("http://", "https://"))]

    def recipe(self, url: str) -> tuple[str, str] | None:
        """Return the id of the recipe at this URL, and the URL to ask for it."""
        return next(iter(self.recipes([url]).items()), None)

    def recipes(self, urls: Iterable[str]) -> dict[str, str]:
        return self.split(self.paths(urls))[0]

    def split(self, paths: Iterable[str]) -> tuple[dict[str, str], list[str]]:
        """Return the recipes' URLs by their ids, and the paths of the other pages."""
        recipes: dict[str, str] = {}
        others = []
        for path in paths:
            page = self._portal.page_path(path)
            key = self._portal.id_at(page)
            if key:
                recipes.setdefault(key, self.url(page))
            # A category page may look like a recipe until its query is seen.
            if not key or page != path:
                others.append(path)
        return recipes, others

    def read_file(self, file: Path) -> tuple[dict[str, str], list[int]]:
        """Read a file with one URL on each line.

        Returns its recipes, and the numbers of the lines that name none.
        """
        try:
            content = file.read_bytes()
        except OSError as error:
            raise InputError(f"urls_file {file.absolute()} cannot be read: {error.strerror}.") from error
        lines = decode_page(content, None).splitlines()
        recipes, bad_lines = {}, []
        for number, line in enumerate(map(str.strip, lines), 1):
            if line and not line.startswith("#"):
                found = self.split(self.declared([line]))[0]
                recipes.update(found)
                bad_lines += [] if found else [number]
        return recipes, bad_lines
