"""Reads sitemaps, their indexes, lists of URLs, and RSS and Atom feeds."""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from lxml import etree

from rezeptwerk.crawlers.discovery.links import absolute_urls

ROOT = re.compile(rb"(<\?xml [^>]{0,200}>\s*)?<(?:\w{1,20}:)?(urlset|sitemapindex|rss|feed|RDF)[\s>/]")


class NotASitemapError(ValueError):
    def __str__(self) -> str:
        return "not a sitemap"


@dataclass
class Sitemap:
    pages: dict[str, str | None] = field(default_factory=dict)
    """URLs, each with the date of its last change if that is stated."""
    further: list[str] = field(default_factory=list)
    """The sitemaps of an index."""
    is_feed: bool = False
    """A feed names the newest pages only."""
    is_cut_off: bool = False


def read_sitemap(body: bytes, url: str, max_bytes: int) -> Sitemap:
    """Parse a sitemap or feed, which may be gzipped or follow junk such as a PHP warning.

    Raises a ValueError if it is none.
    """
    if body.startswith(b"\x1f\x8b"):
        body = _unpacked(body, max_bytes)
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not (root := ROOT.search(body)):
        if not body.startswith(b"http"):
            raise NotASitemapError
        return Sitemap(dict.fromkeys(absolute_urls(url, body.decode(errors="replace").split())))
    kind = root[2]
    is_cut_off = not re.search(rb"</(\w+:)?%b\s*>|%b[^<>]*/>" % (kind, kind), body[-65536:])
    is_feed = kind not in (b"urlset", b"sitemapindex")
    entries = list(_entries(body[root.start() :], is_feed))
    # The last entry of half a file may be half a URL.
    dated = {
        link: lastmod
        for locations, lastmod in (entries[:-1] if is_cut_off else entries)
        for link in absolute_urls(url, locations)
    }
    if kind == b"sitemapindex":
        return Sitemap(further=list(dated), is_cut_off=is_cut_off)
    return Sitemap(dated, is_feed=is_feed, is_cut_off=is_cut_off)


def _entries(xml: bytes, is_feed: bool) -> Iterator[tuple[list[str], str | None]]:
    """Yield each entry's URLs and its date."""
    tags = ["{*}item", "{*}entry"] if is_feed else ["{*}url", "{*}sitemap"]
    try:
        for _, entry in etree.iterparse(io.BytesIO(xml), tag=tags, recover=True, resolve_entities=False):
            if locations := _locations(entry):
                yield locations, (entry.findtext("{*}lastmod") or "").strip() or None
            entry.clear()
    except etree.LxmlError as error:
        raise NotASitemapError from error


def _locations(entry: etree._Element) -> list[str]:
    """Return the entry's own URL, and that of its German version if that is another page."""
    links = [link for link in entry.iterfind("{*}link") if link.get("rel") in (None, "alternate")]
    plain_links = (link.text or link.get("href") for link in links if not link.get("hreflang"))
    # Some generators forget the `<loc>` around the URL.
    bare = (text for text in map(str, entry.itertext()) if text.lstrip().startswith(("http", "/")))
    own = (entry.findtext("{*}loc") or next(chain(plain_links, bare), None) or "").strip()
    by_language = {link.get("hreflang", "").lower(): link.get("href", "").strip() for link in links}
    german = [url for language, url in by_language.items() if language.startswith("de")]
    alternate = [] if own in german else german[:1] or [by_language.get("x-default", "")]
    return list(filter(None, [own, *alternate]))


def _unpacked(body: bytes, max_bytes: int) -> bytes:
    problem = ValueError("damaged, or larger than twice crawl.max_megabytes when unpacked")
    try:
        # Some servers append a line after the packed data, which a one-shot `gzip.decompress` refuses.
        body = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(body, max_bytes + 1)
    except zlib.error as error:
        raise problem from error
    if len(body) > max_bytes:
        raise problem
    return body
