"""Keeps the names and contact details of people out of what an import stores."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from rezeptwerk.crawlers.extraction.fields.keys import plain_name
from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH
from rezeptwerk.importing.fields.cells import has_value, stated, unpack

MAX_KEPT_CHARS = 2**20
_EXAMPLE_CHARS = 40
_WAS_MASKED = "a kept column has contact details or the author, which were masked"
_PERSON = re.compile(
    "author|autor|verfasser|creator|ersteller|erstelltvon|createdby|submittedby|contributor|owner|"
    "benutzer|username|nickname|^(?:user|userid|koch|koechin|chef|von|by)$"
)
_PERSONAL = re.compile(
    "mail|phone|telefon|kontakt|contact|anschrift|(?:first|last|full|display|sur|vor|nach|familien|chef|koch)name|"
    "^(?:member|mitglied|nutzer|einsender|uploader|reviewer|submitter|erfasser|fotograf|photographer)(?:in|name)?$|"
    "(?:ed|recipe|photo)by$|(?:t|rezept|foto)von$|^(?:tel|handy|mobil|fax|adresse|address|person|wer|vonwem)(?:nr|nummer)?$"
)
_KEY = re.compile(r"""["']([^"'\n]{1,40})["']\s*:\s*""")
_VALUE = re.compile(r""""(?:[^"\\]|\\.)*+"?|'[^']*+'?|\{[^}]*+\}?|\[[^\]]*+\]?|[^,}\n]*+""")


def names_a_person(name: str) -> bool:
    """Tell whether a column of this name holds a recipe's author."""
    return _PERSON.search(plain_name(name)) is not None


def is_personal(path: str) -> bool:
    """Tell whether a column or a path into it holds anybody's name or contact details."""
    return any(names_a_person(name) or _PERSONAL.search(plain_name(name)) for name in re.split(r"[.+]", path))


def without_people(content: object, on_text: Callable[[str], str] = str, depth: int = 0) -> object:
    """Turn a row or a value into plain JSON, without the keys that hold personal data."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(content, Mapping):
        kept = ((str(key), value) for key, value in content.items() if not is_personal(str(key)))
        return {on_text(key): without_people(value, on_text, depth + 1) for key, value in kept}
    if isinstance(content, list | tuple):
        return [without_people(item, on_text, depth + 1) for item in content]
    if isinstance(content, bytes):
        return f"({len(content):,} bytes)"
    if isinstance(content, float) and math.isfinite(content):
        return int(content) if content.is_integer() and abs(content) < 2**53 else content
    if content is None or isinstance(content, int):
        return content
    return on_text(_blank_people(str(content)[:MAX_KEPT_CHARS]))


def example(name: str, value: object) -> str:
    """Show the start of a column's value, for a message."""
    if is_personal(name):
        return "people are never stored"
    text = json.dumps(without_people(value), ensure_ascii=False)
    return f"such as {text[:_EXAMPLE_CHARS]}{'…' * (len(text) > _EXAMPLE_CHARS)}"


def as_extra(kept: Mapping[str, object], authors: Sequence[str], warnings: list[str]) -> str | None:
    """Give a row's kept columns as JSON. Contact details and its authors are masked, with a warning."""

    def masked(text: str) -> str:
        result = mask_contacts(text := stated(text))
        for author in (author for author in authors if author.lower() in text.lower()):
            result = re.sub(rf"(?i)(?<!\w){re.escape(author)}(?!\w)", "[author]", result)
        if result != text and _WAS_MASKED not in warnings:
            warnings.append(_WAS_MASKED)
        return result

    extra = {name: without_people(unpack(v), masked) for name, v in kept.items() if has_value(v) or v == 0}
    return json.dumps(extra, ensure_ascii=False, sort_keys=True) if extra else None


@lru_cache(maxsize=1024)
def mask_contacts(text: str) -> str:
    from rezeptwerk.cleaning.text import contacts

    return contacts.mask_contacts(text)


def _blank_people(text: str) -> str:
    """Blank personal data in a text that may be JSON which does not parse."""
    pieces, position = [], 0
    for key in _KEY.finditer(text):
        if key.start() >= position and is_personal(key[1]) and (value := _VALUE.match(text, key.end())):
            pieces += [text[position : key.end()], "null"]
            position = value.end()
    return "".join([*pieces, text[position:]])
