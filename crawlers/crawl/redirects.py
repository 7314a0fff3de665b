"""Decides what a redirect of a recipe's page means. Only the recipe's own page may land under its id."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from scrapy.http import Response

from rezeptwerk.crawlers.politeness.outcomes import set_status
from rezeptwerk.crawlers.portals.session_ids import without_visitor
from rezeptwerk.warehouse.crawl.state import Fetch

PERMANENT = {301, 308}


def is_own_page(fetch: Fetch, response: Response, recipe_id: str | None) -> bool:
    """Return whether the response is the page that was asked for.

    `recipe_id` is what its final URL stands for.
    """
    if "redirect_reasons" not in response.meta or recipe_id == fetch.key or _only_adds(fetch, response):
        return True
    # After a relaunch, recipes lie at paths that the spider does not know.
    return recipe_id is None and _is_permanent(response) and _bears_id(_path(response.url), fetch.key)


def own_url(fetch: Fetch, response: Response) -> str:
    """Return the address to record for a page's own response, which must not differ from visit to visit."""
    if "redirect_reasons" not in response.meta:
        return without_visitor(response.url)
    is_plain_move = _is_permanent(response) and not re.search("[?;]", response.url)
    return without_visitor(fetch.url if _only_adds(fetch, response) and not is_plain_move else response.url)


def note_moved(fetch: Fetch, response: Response) -> bool:
    """Set the status of a page that redirects to another. Returns whether that target is a new one."""
    target = without_visitor(response.url)
    # A session id that we do not know as one would make the same target new at every visit.
    is_new = target.partition("?")[0] not in (word.partition("?")[0] for word in (fetch.detail or "").split())
    set_status(fetch, "gone" if _is_permanent(response) else "failed", f"moved to {target}")
    fetch.http_status = response.meta["redirect_reasons"][0]
    return is_new


def _is_permanent(response: Response) -> bool:
    return set(response.meta["redirect_reasons"]) <= PERMANENT


def _only_adds(fetch: Fetch, response: Response) -> bool:
    """Return whether the redirect only adds query parameters or, if it is temporary, path segments."""
    asked, final = _path(fetch.url), _path(response.url)
    has_path = asked == final or (not _is_permanent(response) and asked != "/" and asked in final)
    return has_path and _parameters(fetch.url) <= _parameters(response.url)


def _bears_id(path: str, recipe_id: str) -> bool:
    name = unquote(recipe_id).rpartition("/")[2].removesuffix(".html")
    if name.isdecimal():
        return name in re.split(r"[/_.-]", path)
    return path.removesuffix("/").removesuffix(".html").endswith(f"/{name}")


def _path(url: str) -> str:
    """Return the URL's path with a final slash, and without the parameters of its segments."""
    return unquote(re.sub(";[^/]*", "", urlsplit(without_visitor(url)).path)).rstrip("/") + "/"


def _parameters(url: str) -> set[tuple[str, str]]:
    return set(parse_qsl(urlsplit(without_visitor(url)).query, keep_blank_values=True))
