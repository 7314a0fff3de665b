"""What is kept of a bad row: its content as JSON, without the names of people."""

import math
import re
from collections.abc import Mapping

from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH
from rezeptwerk.importing.fields.names import names_a_person

MAX_KEPT_CHARS = 2**20
_KEY = re.compile(r"""["']([^"'\n]{1,40})["']\s*:\s*""")
_VALUE = re.compile(r""""(?:[^"\\]|\\.)*+"?|'[^']*+'?|\{[^}]*+\}?|\[[^\]]*+\]?|[^,}\n]*+""")


def without_people(content: object, depth: int = 0) -> object:
    if depth > MAX_DEPTH:
        return None
    if isinstance(content, Mapping):
        kept = ((str(key), value) for key, value in content.items() if not names_a_person(str(key)))
        return {key: without_people(value, depth + 1) for key, value in kept}
    if isinstance(content, list | tuple):
        return [without_people(item, depth + 1) for item in content]
    if isinstance(content, bytes):
        return f"({len(content):,} bytes)"
    if content is None or isinstance(content, int) or (isinstance(content, float) and math.isfinite(content)):
        return content
    return _blank_people(str(content)[:MAX_KEPT_CHARS])


def _blank_people(text: str) -> str:
    """The text may be JSON that does not parse."""
    pieces, position = [], 0
    for key in _KEY.finditer(text):
        if key.start() >= position and names_a_person(key[1]) and (value := _VALUE.match(text, key.end())):
            pieces += [text[position : key.end()], "null"]
            position = value.end()
    return "".join([*pieces, text[position:]])
