"""Picks words to search a portal for, and builds the search's path."""

import re
from collections.abc import Iterable
from urllib.parse import quote_plus

WORD = re.compile(r"[^\W\d_]{3,30}")
TRANSLITERATION = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def words_in(texts: Iterable[str]) -> set[str]:
    return set(WORD.findall(" ".join(texts).lower()))


def has_umlaut(term: str) -> bool:
    return term.translate(TRANSLITERATION) != term


def search_path(template: str, term: str, *, transliterate: bool) -> str:
    return template.replace("{}", quote_plus(term.translate(TRANSLITERATION) if transliterate else term))
