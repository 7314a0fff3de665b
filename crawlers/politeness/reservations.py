"""Reads reservations against text and data mining, and against the training of models.

They come as the W3C's TDMRep, Cloudflare's Content-Signal, the IETF's Content-Usage, and `noai` among the
robots directives.
"""

import html
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

AGENT = "Rezeptwerk"
META_TAG = re.compile(rb"<meta\s[^<>]{1,2000}>", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""\s(name|content)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*[^\s>/])""", re.IGNORECASE)
WORTH_PARSING = re.compile(rb"tdm-reservation|noai|noimageai|content-signal|content-usage", re.IGNORECASE)
# Any other word before a colon names the agent that the directives after it are meant for.
DIRECTIVES_WITH_VALUE = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
# The field, a path that only robots.txt may name, and the preferences.
USAGE_LINE = re.compile(r"content-(?:signal|usage)\s*:\s*([/*]\S*)?(.*)", re.IGNORECASE)
# Sites mix up the two vocabularies, so each field is read in both.
TRAINING = re.compile(r"""(?:^|[\s,])(?:ai-train|train-ai)\s*=\s*["']?(yes|no|y|n)\b""", re.IGNORECASE)


@dataclass(frozen=True)
class TdmRules:
    """Locations, and whether each is reserved, as in /.well-known/tdmrep.json."""

    rules: tuple[tuple[str, bool], ...] = ()

    @classmethod
    def parse(cls, content: bytes) -> "TdmRules":
        try:
            found = json.loads(content)
        except (ValueError, RecursionError):
            return cls()
        return cls(
            tuple(
                (unquote(rule["location"]), rule.get("tdm-reservation") in (1, "1"))
                for rule in (found if isinstance(found, list) else [found])
                if isinstance(rule, dict) and isinstance(rule.get("location"), str)
            )
        )

    def reserves(self, url: str) -> bool:
        """Return whether the URL is reserved. The first rule that matches decides."""
        if not self.rules:
            return False
        parts = urlsplit(url)
        path = unquote(f"{parts.path}?{parts.query}".removesuffix("?"))
        return next((reserved for location, reserved in self.rules if _matches(location, path)), False)


def usage_rules(robots_lines: Iterable[str]) -> TdmRules:
    """Read what Content-Signal and Content-Usage say about training.

    The longest path wins, and in a tie a no.
    """
    rules = [
        (unquote(line[1] or "/"), _forbids_training(line[2]))
        for line in map(USAGE_LINE.match, robots_lines)
        if line and TRAINING.search(line[2])
    ]
    return TdmRules(tuple(sorted(rules, key=lambda rule: (len(rule[0]), rule[1]), reverse=True)))


def objections(headers: Iterable[tuple[str, str]], page: bytes = b"") -> set[str]:
    """Return the reservations that the headers or meta tags declare, such as `noai`."""
    found = set()
    for name, value in (*headers, *_meta_tags(page)):
        name = name.strip().lower()
        if name == "tdm-reservation" and value.strip() == "1":
            found.add(name)
        elif name in ("content-signal", "content-usage") and _forbids_training(value):
            found.add("ai-train=no" if name == "content-signal" else "train-ai=n")
        elif name in ("x-robots-tag", "robots", AGENT.lower()):
            found |= _directives(value) & {"noai", "noimageai"}
    return found


def _forbids_training(preferences: str) -> bool:
    return any(answer.lower().startswith("n") for answer in TRAINING.findall(preferences))


def _matches(location: str, path: str) -> bool:
    """Match a path as robots.txt does: by prefix, where `*` is anything and a final `$` is the end."""
    first, *pieces = location.removesuffix("$").split("*")
    if not path.startswith(first):
        return False
    position = len(first)
    for piece in pieces:
        if (position := path.find(piece, position)) < 0:
            return False
        position += len(piece)
    return not location.endswith("$") or (path.endswith(pieces[-1]) if pieces else path == first)


def _meta_tags(page: bytes) -> Iterable[tuple[str, str]]:
    for tag in filter(WORTH_PARSING.search, META_TAG.findall(page)):
        found = {name.lower(): value.strip("\"'") for name, value in ATTRIBUTE.findall(tag.decode("latin-1"))}
        yield found.get("name", ""), html.unescape(found.get("content", ""))


def _directives(value: str) -> set[str]:
    found, is_for_us = set(), True
    for item in value.lower().split(","):
        agent, colon, rest = item.partition(":")
        if colon and re.fullmatch(r"[\w*-]+", agent.strip()) and agent.strip() not in DIRECTIVES_WITH_VALUE:
            is_for_us, item = agent.strip() in (AGENT.lower(), "*"), rest
        if is_for_us:
            found.update(item.split())
    return found
