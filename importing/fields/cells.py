"""Text, lists and numbers out of a cell, in whichever form a program or a person left them."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from rezeptwerk.crawlers.extraction.fields.keys import pick
from rezeptwerk.crawlers.extraction.fields.text import MARKED_HEADING, plain, tidy
from rezeptwerk.importing.rows import UnreadableError

# By case, because Nan is a bread.
_NO_VALUE = {*r"- – n/a N/A NA NaN nan null NULL None \N k.A.".split(), "k. A."}
HEADING = re.compile(rf"(?!\[object )(?:{MARKED_HEADING.pattern})")
_LABEL_KEYS = ("de", "name", "title", "titel", "text", "label", "rendered", "value")
_CLOSING_TAG = re.compile(r"</([a-z][\w:-]{0,30})>", re.IGNORECASE)
_BLOCK_TAGS = "article aside details summary header footer main center pre figcaption".split()
# Terminal colours, and what Excel leaves of a carriage return.
_RESIDUE = re.compile(r"\x1b\[[0-9;]*m|_x000D_")
_ASCII = bytes(range(0x20, 0x7F))
_FIRST_ACCENT = "\u0300"
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_QUOTED_ITEMS = re.compile(rf"(?:\[|c\(|\{{)\s*+(?:(?:{_QUOTED}|NA|nan)[\s,]*+)++[\])}}]", re.DOTALL)
_BROKEN_LIST = re.compile(r"""\s*\[(?:\s*(?:\{\s*)?["']|[^\[\],]*,[^\[\]]*\]\s*$)""")
_POSTGRES = re.compile(r'"((?:[^"\\]|\\.)*+)"|([^,"]+)')
_MAX_LITERAL_CHARS = 2**18


def text_of(value: object) -> str:
    """Give a text or a number as one line. Anything else is empty."""
    if isinstance(value, str):
        value = " ".join(value.split())
        return value if _is_tidy(value) else tidy(_without_markup(_RESIDUE.sub("", value)))
    if isinstance(value, float | Decimal):
        return f"{float(value):.15g}" if math.isfinite(value) else ""
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else ""


def stated(value: object) -> str:
    """Give `text_of` a value, or nothing if that is what exports write for "no value"."""
    text = text_of(value)
    return "" if text in _NO_VALUE else text


def has_value(value: object) -> bool:
    """Tell a value from what programs write where they have none, such as 0 and an empty list."""
    if isinstance(value, str):
        return (text := value.strip()) not in _NO_VALUE and text not in ("", "[]", "{}")
    return bool(value) and value == value


def lines_of(text: str) -> list[str]:
    return texts_of(_without_markup(text).splitlines())


def texts_of(lines: Sequence[str]) -> list[str]:
    """Tidy the lines, and drop the empty ones. Most need no tidying, which is told for all at once."""
    return list(filter(None, map(str.strip if _is_tidy("|".join(lines)) else text_of, lines)))


def unpack(value: object) -> object:
    """Give the list or object that a cell spells in JSON, Python, NumPy, R or PostgreSQL, else the cell."""
    if not isinstance(value, str) or not (text := value.strip()).startswith(("[", "{", "c(", "('")):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    if len(text) > _MAX_LITERAL_CHARS:
        return value
    if _QUOTED_ITEMS.fullmatch(text):
        # NumPy writes no commas, and Python would read its items as one string.
        return [_literal(item) or item[1:-1] for item in re.findall(_QUOTED, text, re.DOTALL)]
    if isinstance(literal := _literal(text), list | tuple | dict):
        return literal
    if text[0] + text[-1] == "{}" and '":' not in text:
        return [re.sub(r"\\(.)", r"\1", quoted) or bare for quoted, bare in _POSTGRES.findall(text[1:-1])]
    return value


def unpack_list(value: object, field: str) -> object:
    """Unpack a cell, and refuse one that starts like a list but is none."""
    if isinstance(value := unpack(value), str) and _BROKEN_LIST.match(value):
        raise UnreadableError(f"the list of {field} is cut off, damaged or without quotes")
    return value


def label_of(value: object) -> str:
    """Give a title or a name as one line, also if it is an object such as `{"de": …}`."""
    return stated(value if isinstance(value, str) else next(texts_in(value, _LABEL_KEYS), value))


def labels_in(value: object) -> tuple[str, ...]:
    value = unpack(value)
    names = re.split(r"[,;|\n]", value) if isinstance(value, str) else texts_in(value, _LABEL_KEYS)
    return tuple(dict.fromkeys(filter(None, map(stated, names))))


def value_at(value: object, path: str) -> object:
    """Follow a path: `a.b` reaches into an object, or into each of a list, and `a+b` lists both."""
    if isinstance(value, list):
        return [found for item in value if (found := value_at(item, path)) is not None] or None
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    if "+" in path:
        return list(filter(has_value, (value_at(value, each) for each in path.split("+")))) or None
    key, _, rest = path.partition(".")
    return value_at(value.get(key), rest) if rest else None


def leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Yield the values in nested objects, each with its path. Of several languages, German counts."""
    if isinstance(value, dict) and path.count(".") < 3:
        for key, item in value.items():
            if key == "de" or "de" not in value:
                yield from leaves(item, f"{path}.{key}" if path else str(key))
    else:
        yield path, value


def all_text(value: object) -> str:
    """Join all strings in nested lists and objects, keys too."""
    items = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return "\n".join([item if isinstance(item, str) else all_text(item) for item in items])


def texts_in(value: object, keys: tuple[str, ...]) -> Iterator[str]:
    """Yield the strings in nested lists and objects. Of an object with one of the keys, only that counts."""
    if isinstance(value, dict):
        known = (item for item in pick(value, keys) if isinstance(item, str | list | dict))
        # Objects also serve as lists: `{"1": …, "2": …}`, or a list under each heading.
        items = [item for key, item in value.items() if isinstance(item, list) or str(key)[-1:].isdigit()]
        value = next(known, None) or items
    if isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item, keys)
    elif isinstance(value, str):
        yield value


def _without_markup(text: str) -> str:
    """Take out the usual tags, and any other that is closed somewhere. So `<nach Belieben>` stays."""
    text = plain(text)
    for name in set(_CLOSING_TAG.findall(text)[:100]) if "</" in text else ():
        text = re.sub(rf"</?{name}(?:\s[^<>]{{0,2000}})?>", "\n" * (name.lower() in _BLOCK_TAGS), text)
    return text


def _is_tidy(text: str) -> bool:
    if "  " in text or "<" in text or "&" in text or "_x000D_" in text:
        return False
    if text.isascii() or "Â" in text or "Ã" in text or "â€" in text:
        return text.isascii() and text.isprintable()
    # Without its ASCII, a German text is a few letters, and these are quick to look up.
    rest = text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")
    return rest.isprintable() and (max(rest) < _FIRST_ACCENT or unicodedata.is_normalized("NFC", text))


def _literal(text: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.literal_eval(text)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None
