"""The encoding of a text file: the one that the user names, or the one that its first bytes show."""

import codecs
import re
from dataclasses import dataclass

from rezeptwerk.common.errors import InputError
from rezeptwerk.crawlers.extraction.decoding import CODE_PAGES, detect_encoding, errors_for
from rezeptwerk.importing.formats.rows import UnreadableError

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_HIGH_RUNS = re.compile(rb"[\x80-\xff]+")


@dataclass(frozen=True)
class Encoding:
    name: str
    errors: str


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"Unknown --encoding {name}. Try utf-8, cp1252, latin-1 or utf-16.") from None


def encoding_of(head: bytes, chosen: str | None) -> Encoding:
    """A byte-order mark beats the user's choice, so that one choice can serve a mixed folder."""
    if chosen and not head.startswith(_MARKS):
        return Encoding(chosen, "strict")
    name = detect_encoding(head)
    if name in CODE_PAGES and b"\0" not in head:
        # Latin text has an accent here and there. Whole words of such bytes are another script.
        runs = [len(run) for run in _HIGH_RUNS.findall(head)]
        if sum(length for length in runs if length > 3) > sum(runs) / 2:
            raise UnreadableError("it is neither UTF-8 nor Western European text. Name its --encoding")
    return Encoding(name, errors_for(name))
