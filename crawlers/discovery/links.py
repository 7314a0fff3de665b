"""Reads an HTML page's links, its teasers of paid recipes, and the number of recipes that it states."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urljoin

from w3lib.url import safe_url_string

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.shown.layout import Element

URL_IN_JSON = re.compile(r'"(?:url|@id|item|siteUrl|href)"\s*:\s*("(?:/|\\|http)(?:[^"\\]|\\.){1,2000}")')
ORIGIN = r"https?://[a-z0-9.-]+(?::[1-5]?[0-9]{1,4})?"
PLAIN_PATH = re.compile(r"(?:/[A-Za-z0-9_~-][A-Za-z0-9._~+,-]*)+/?")
PLAIN_URL = re.compile(ORIGIN + PLAIN_PATH.pattern)

_COUNT = r"(?<![\w.,])(\d{1,3}(?:[.,'\u2019\u00a0\u2009\u202f]\d{3}){1,2}|\d{1,8})(?!\w|[.,]\d)"
_THINGS = r"\w*(?:rezepte|ergebnisse|treffer)n?\b"
TOTALS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_COUNT}\+?\s+(?:[a-zäöüß]+en?\s)?{_THINGS}",
        rf"\b{_THINGS}\s*(?:gefunden|insgesamt)?\s*[(:]\s*{_COUNT}",
        rf"\d\s*(?:-|\u2013|bis)\s*\d+\s+von\s+(?:insgesamt\s+)?{_COUNT}",
    )
]
TOTAL_IN_JSON = re.compile(r'"(?:numberOfItems|totalCount|totalResults|totalHits)"\s*:\s*"?(\d{1,8})\b')
ROUGHLY = re.compile(r"(?:über|mehr als|rund|etwa|fast|ca\.)\s*$", re.IGNORECASE)


class StatedTotal(NamedTuple):
    is_exact: bool
    recipes: int


@dataclass
class Links:
    urls: list[str] = field(default_factory=list)
    following: list[str] = field(default_factory=list)
    """Those marked as the next page."""
    paid_cards: list[list[str]] = field(default_factory=list)
    """The links on each card that is marked as paid."""
    feeds: list[str] = field(default_factory=list)
    total: StatedTotal | None = None


def read_links(page: Document, paid_card: str | None = None) -> Links:
    """Collect a page's links. Those in embedded JSON count too, since scripts draw some listings."""
    references = _references(page.root)
    for script in page.scripts("type", "json"):
        for quoted in URL_IN_JSON.findall(script):
            with suppress(ValueError):
                references.append(json.loads(quoted))
    following = page.root.xpath("(//a | //link)[contains(concat(' ', @rel, ' '), ' next ')]/@href")
    feeds = page.root.xpath(
        "//link[@rel = 'alternate'][contains(@type, 'rss') or contains(@type, 'atom')]/@href"
    )
    # The mark may be on the card, on its link or on a badge inside it.
    holders = "ancestor-or-self::*[descendant-or-self::*[@href or @data-url]][1]"
    cards = page.root.xpath(f"({paid_card})/{holders}") if paid_card else []

    def resolved(links: Iterable[str]) -> list[str]:
        return list(absolute_urls(page.base_url, dict.fromkeys(map(str, links))))

    return Links(
        resolved(references),
        resolved(following),
        [resolved(_references(card)) for card in cards],
        resolved(feeds),
    )


def stated_total(page: Document) -> StatedTotal | None:
    """Return the largest count of recipes on a listing. A rounded one, as in "über 300.000", counts last."""
    # A link such as "Suppen (120 Rezepte)" speaks of another page.
    text = " ".join(
        page.root.xpath("//text()[not(ancestor::script or ancestor::style or ancestor::a or ancestor::nav)]")
    )
    totals = [
        StatedTotal(
            "+" not in match[0] and not ROUGHLY.search(text[max(0, match.start() - 12) : match.start()]),
            int(re.sub(r"\D", "", match[1])),
        )
        for pattern in TOTALS
        for match in pattern.finditer(text)
    ]
    in_json = [count for script in page.scripts("type", "json") for count in TOTAL_IN_JSON.findall(script)]
    return max([*totals, *(StatedTotal(False, int(count)) for count in in_json)], default=None)


def absolute_urls(base: str, links: Iterable[str]) -> Iterator[str]:
    """Yield the links as absolute ASCII URLs without a fragment, and leave out invalid ones."""
    origin = re.match(f"{ORIGIN}(?=/|$)", base)
    for link in links:
        # Nearly all of a million URLs are plain, and normalising them would be slow.
        if PLAIN_URL.fullmatch(link):
            yield link
        elif origin and PLAIN_PATH.fullmatch(link):
            yield origin[0] + link
        elif link.strip():
            with suppress(ValueError):
                url = safe_url_string(urljoin(base, link.strip())).partition("#")[0]
                if url.isascii():
                    yield url


def _references(element: Element) -> list[str]:
    """Return the links inside an element.

    Kochbar hides its teasers' links in `data-url`, with `|` for `/`.
    """
    masked = element.xpath("descendant-or-self::*/@data-url | descendant-or-self::*/@data-href")
    return [*element.xpath("descendant-or-self::a/@href"), *(url.replace("|", "/") for url in masked)]
