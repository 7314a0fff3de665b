"""Parses a page once, and offers the views of it that extraction needs."""

import re
from functools import cached_property

from lxml import etree

from rezeptwerk.crawlers.extraction.fields.photos import absolute
from rezeptwerk.crawlers.extraction.fields.text import squashed
from rezeptwerk.crawlers.extraction.shown.layout import (
    BREAK,
    HEADING,
    Element,
    Line,
    flatten,
    lines_in,
    text_of,
)

_HEADINGS = re.compile(f"{HEADING}[^{BREAK}]*")
# libxml2 drops what follows these tags, and browsers do not.
_END_TAGS = re.compile(r"</(?:html|body|HTML|BODY)\s*>")
_SCRIPT_END = re.compile("</script", re.IGNORECASE)


class Document:
    def __init__(self, source: str, url: str) -> None:
        self.source = source
        self.fetched_from = url
        parser = etree.HTMLParser(
            encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
        )
        root = etree.fromstring(_END_TAGS.sub("", source).encode(errors="replace") or b" ", parser)
        self.too_deep = any("depth" in error.message for error in parser.error_log.filter_from_fatals())
        self.root: Element = etree.Element("html") if root is None else root

    @cached_property
    def canonical(self) -> str:
        """The address that the page gives as its own, else the one it came from."""
        links = [
            link for link in self.root.iter("link") if "canonical" in link.get("rel", "").lower().split()
        ]
        for reference in (*(link.get("href", "") for link in links), self.meta("og:url")):
            url = absolute(reference, self.fetched_from) or ""
            # A template that names the home page on every page would give all recipes one address.
            if re.match(r"https?://[^/]+/.", url):
                return url
        return self.fetched_from

    @cached_property
    def base_url(self) -> str:
        url = self.fetched_from or self.canonical
        base = next(self.root.iter("base"), None)
        declared = absolute(base.get("href", ""), url) if base is not None else None
        return declared if declared and "://" in declared else url

    @cached_property
    def flat(self) -> str:
        return flatten(self.root)

    @cached_property
    def lines(self) -> list[Line]:
        return list(lines_in(self.flat))

    @cached_property
    def headings(self) -> list[str]:
        return [line.text for line in lines_in(BREAK.join(_HEADINGS.findall(self.flat)))]

    @cached_property
    def main_headings(self) -> list[str]:
        return list(filter(None, map(text_of, self.root.iter("h1"))))

    @cached_property
    def ends_in_script(self) -> bool:
        start = self.source.rfind("<script")
        return start >= 0 and not _SCRIPT_END.search(self.source, start)

    def shows(self, text: str) -> bool:
        return squashed(text) in squashed(self.flat)

    def meta(self, name: str) -> str:
        for element in self.root.iter("meta"):
            if (
                name
                == (element.get("property") or element.get("name") or element.get("http-equiv", "")).lower()
            ):
                return str(element.get("content", ""))
        return ""

    def scripts(self, attribute: str, value: str) -> list[str]:
        """Return the text of each complete script whose attribute contains `value`, ignoring case."""
        scripts = list(self.root.iter("script"))
        return [
            script.text
            for script in (scripts[:-1] if self.ends_in_script else scripts)
            if script.text and value in script.get(attribute, "").lower()
        ]
