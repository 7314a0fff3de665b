"""A recipe's name as the page shows it, without its author."""

import re
from collections.abc import Sequence

from rezeptwerk.crawlers.extraction.text import squashed, words

_BY = r"(?:(?:ein )?rezept )?(?:von|by)"
# A dash marks a byline even where the markup names no author. `Suppe - von der Pastinake` has none.
_MARKED_BYLINE = re.compile(rf" [-–—|] {_BY} \S+$", re.I)


def without_author(title: str, authors: Sequence[str]) -> str:
    for author in authors[:10]:
        if author.lower() in title.lower():
            name = re.escape(author)
            byline = rf"(?:,? | [-–—|] ){_BY} {name}(?: [-–—|] .*)?$| \((?:{_BY} )?{name}\)| [-–—|] {name}$"
            title = re.sub(byline, "", title, flags=re.I)
    return _MARKED_BYLINE.sub("", title)


def shown_title(name: str, main_headings: Sequence[str], headings: Sequence[str], *, trust_h1: bool) -> str:
    """The markup's name, unless that is a title for search engines and an `h1` has the real one."""
    if not main_headings:
        return name
    closest = max(main_headings, key=lambda heading: _shared_words(name, heading))
    if trust_h1 or not name:
        return closest
    key = squashed(name)
    if key in squashed(closest) or any(key == squashed(heading) for heading in headings):
        return name
    return closest if _shared_words(name, closest) else name


def _shared_words(name: str, heading: str) -> int:
    telling = {word for word in words(name) if len(word) > 3 and not word.startswith("rezept")}
    return len(telling.intersection(words(heading)))
