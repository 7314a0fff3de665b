"""Declares daskochrezept.de. Its pager counts from 0, and category pages may look like recipes."""

from rezeptwerk.crawlers.portals.paging import PageInQuery
from rezeptwerk.crawlers.portals.portal import Portal

PORTAL = Portal(
    name="daskochrezept",
    host="www.daskochrezept.de",
    recipe_paths=(r"/rezepte/[^/]+_(\d+)\.html", r"/rezepte/([^/.]+)/?"),
    known_size=38_498,
    # The search for a space lists all recipes.
    listings=("/suche?search=%20",),
    start_pages=("/", "/rezepte"),
    listing_patterns=(r"^/rezepte(?:/[^?]*)?(?:\?page=\d+)?$",),
    search="/suche?search={}",
    paging=PageInQuery(first=0),
)
