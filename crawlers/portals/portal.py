"""Defines the fields that a portal declares."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.markup.schema_org import Markup
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.portals.paging import Paging


@dataclass(frozen=True, kw_only=True)
class Portal:
    name: str
    """The source in every recipe's id. It must never change."""
    host: str
    recipe_paths: tuple[str, ...]
    """Patterns of a recipe page's path. The first group is the recipe's id."""
    forbidding_terms: str | None = None
    """The URL of terms that forbid automated reading. A crawl then needs `crawl.permissions`."""

    known_size: int | None = None
    """How many recipes it is known to have had. Coverage falls back on this."""

    sitemaps: tuple[str, ...] = ()
    """Sitemaps and feeds, read besides /sitemap.xml and those that robots.txt names."""
    listings: tuple[str, ...] = ()
    """Lists of all recipes, at best with the newest first. They may state the total."""
    start_pages: tuple[str, ...] = ("/",)
    """Pages that lead to categories and feeds."""
    listing_patterns: tuple[str, ...] = ()
    """Found in the path and query of links to categories and other listings."""
    search: str | None = None
    """The path of the listing for a word, with `{}` in the word's place."""
    newest_search: str | None = None
    """The same, with the newest recipes first."""
    paging: Paging | None = None
    """Without it, only links with `rel="next"` lead to a listing's next page."""
    paid_card: str | None = None
    """An XPath to the teasers of paid recipes, or to a mark inside them."""

    page_rule: Callable[[Markup, Document], Markup] | None = None
    """Adds what a recipe's page shows and its schema.org markup lacks."""
    with_gallery: Callable[[ExtractedRecipe, Document], ExtractedRecipe] | None = None
    """Adds the photos on the page that `page_rule` has named in `recipe.gallery`."""

    def recipe_id(self, url: str) -> str | None:
        """Return the portal's id of the recipe at this URL, on any host, or None for another page."""
        try:
            return self.id_at(urlsplit(url).path)
        except ValueError:
            return None

    def page_path(self, path: str) -> str:
        """Return the path to request for a link to a recipe, which needs no query."""
        return path.partition("?")[0]

    def id_at(self, path: str) -> str | None:
        for pattern in self.recipe_paths:
            if match := re.fullmatch(pattern, path):
                return match[1]
        return None

    def is_listing(self, path: str) -> bool:
        return any(re.search(pattern, path) for pattern in self.listing_patterns)
