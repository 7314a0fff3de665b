"""Finds a recipe's name as the page shows it."""

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.text import one_line, squashed, words


def shown_title(name: str, document: Document, *, trust_h1: bool) -> str:
    """Return the markup's name, unless that is a title for search engines and an `h1` has the real one."""
    hint = name or one_line(document.meta("og:title") or document.root.findtext("head/title") or "")
    if not document.main_headings:
        return hint
    closest = max(document.main_headings, key=lambda heading: _shared_words(hint, heading))
    if trust_h1 or not name:
        return closest
    key = squashed(name)
    if key in squashed(closest) or any(key == squashed(heading) for heading in document.headings):
        return name
    return closest if _shared_words(name, closest) else name


def _shared_words(name: str, heading: str) -> int:
    significant = {word for word in words(name) if len(word) > 3 and not word.startswith("rezept")}
    return len(significant.intersection(words(heading)))
