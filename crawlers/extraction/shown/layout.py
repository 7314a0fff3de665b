"""Flattens HTML into the lines of text that a reader sees."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

from lxml import etree

from rezeptwerk.crawlers.extraction.fields.text import tidy

Element: TypeAlias = etree._Element

# Unicode keeps these code points free for a program's own use.
BREAK, OPEN, CLOSE, HEADING, ITEM, NUMBERED, BOLD, PLAIN, SEAM = map(chr, range(0xFDD0, 0xFDD9))

# XSLT keeps the walk over a page's thousands of elements out of Python.
_FLATTEN = etree.XSLT(
    etree.XML(f"""
<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
  <output method="text" encoding="utf-8"/>
  <template match="head|script|style|svg|template|noscript|select|textarea|iframe|nav|figcaption"/>
  <template match="h1|h2|h3|h4|h5|h6|caption|thead|legend|p[contains(@class, 'head')]" priority="1">
    <text>{BREAK}{HEADING}</text><apply-templates mode="inline"/><text>{BREAK}</text>
  </template>
  <template match="tr[not(.//table or .//br)]">
    <text>{BREAK}{ITEM}</text><apply-templates mode="inline"/><text>{BREAK}</text>
  </template>
  <template match="li|tr"><text>{BREAK}{ITEM}</text><apply-templates/><text>{BREAK}</text></template>
  <template match="p|br|hr|dt|button|summary">
    <text>{BREAK}</text><apply-templates/><text>{BREAK}</text>
  </template>
  <template match="div|ul|ol|dl|table|section|article|main|header|footer|aside|form">
    <text>{BREAK}{OPEN}</text><apply-templates/><text>{BREAK}{CLOSE}</text>
  </template>
  <template match="ol/li">
    <text>{BREAK}{ITEM}{NUMBERED}</text><apply-templates/><text>{BREAK}</text>
  </template>
  <template match="td|th|dd"><text> </text><apply-templates/><text> </text></template>
  <template match="b|strong"><text>{BOLD}</text><apply-templates/><text>{PLAIN}</text></template>
  <template match="span"><text>{SEAM}</text><apply-templates/><text>{SEAM}</text></template>
  <template match="sup"><text>{SEAM}{SEAM}</text><apply-templates/></template>

  <template mode="inline" match="script|style|svg|template|noscript|select"/>
  <template mode="inline" match="td|th|div|p|br">
    <text> </text><apply-templates mode="inline"/><text> </text>
  </template>
  <template mode="inline" match="b|strong|h3|h4|th[not(../td)]" priority="1">
    <text>{BOLD}</text><apply-templates mode="inline"/><text>{PLAIN}{SEAM}</text>
  </template>
  <template mode="inline" match="span">
    <text>{SEAM}</text><apply-templates mode="inline"/><text>{SEAM}</text>
  </template>
  <template mode="inline" match="sup"><text>{SEAM}{SEAM}</text><apply-templates mode="inline"/></template>
</stylesheet>"""),
    access_control=etree.XSLTAccessControl.DENY_ALL,
)
_PIECE = re.compile(rf"([{OPEN}{CLOSE}])\s*+|(?!{BREAK})\S[^{BREAK}]*+")
_MARKS = re.compile(f"[{BREAK}-{SEAM}]")
# Style sheets put space between two spans, but not before a plural ending or punctuation.
_SPACED_SEAM = re.compile(rf"{SEAM}{SEAM}++(?!(?:e?n|e|s|er)\b|\(\w{{1,2}}\)|[.,:;/-])")
_ALL_BOLD = re.compile(rf"[\s{ITEM}{NUMBERED}{SEAM}]*+(?:{BOLD}[^{PLAIN}]*+{PLAIN}[\s:{SEAM}{PLAIN}]*+)++")
# Line breaks at the start or end of bold text are moved out of it, so that its line counts as bold.
_BREAKS = rf"{BREAK}[\s{BREAK}{SEAM}]{{0,40}}+"
_BREAKS_IN_BOLD = re.compile(rf"({BOLD}{{1,3}})([\s{SEAM}]{{0,40}}+{_BREAKS})|({_BREAKS})({PLAIN}+)")
_MAX_PLACES = 6


class Line(NamedTuple):
    text: str
    heading: bool = False
    bold: bool = False
    item: bool = False
    """It opens a list item or a table row."""
    numbered: bool = False
    depth: int = 0
    """How many lists and boxes lie around it, or around its item. Only differences mean anything."""
    shared_depth: int = 0
    """How many of those also hold the line before it."""


def flatten(element: Element) -> str:
    """Return the element's text, with marks where its layout breaks lines."""
    return _BREAKS_IN_BOLD.sub(r"\2\1\4\3", str(_FLATTEN(element)))


def lines_in(flat: str, start: int = 0) -> Iterator[Line]:
    item = numbered = False
    depth = shared = line_depth = 0
    for piece in _PIECE.finditer(flat, start):
        if piece[1]:
            depth += 1 if piece[1] == OPEN else -1
            shared = min(shared, depth)
            continue
        raw = piece[0]
        if ITEM in raw or not item:
            item, numbered, line_depth = ITEM in raw, NUMBERED in raw, depth
        if text := tidy(_MARKS.sub("", _SPACED_SEAM.sub(" ", raw))):
            yield Line(
                text, HEADING in raw, bool(_ALL_BOLD.fullmatch(raw)), item, numbered, line_depth, shared
            )
            item, shared = False, depth


def lines_from(flat: str, text: str) -> Iterator[Iterator[Line]]:
    """Yield the lines from each place that shows the text's first words.

    The whole page would be slow to read.
    """
    opening = re.findall(r"[^\W\d_]+", text[:200])[:3]
    for found in islice(re.finditer(r"[\W\d]*+".join(opening), flat), _MAX_PLACES if opening else 0):
        start = flat.rfind(BREAK, 0, found.start()) + 1
        # The mark of its list item may lie before it.
        while start and not flat[start - 1].isalnum():
            start -= 1
        yield lines_in(flat, flat.find(BREAK, start) if start else 0)


def lines_of(element: Element) -> list[Line]:
    return list(lines_in(flatten(element)))


def text_of(element: Element) -> str:
    return tidy(" ".join(line.text for line in lines_of(element)))
