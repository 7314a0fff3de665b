"""Text, lists and numbers out of a cell, in whichever form a program or a person left them."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal

from rezeptwerk.crawlers.extraction.fields.keys import pick
from rezeptwerk.crawlers.extraction.fields.text import one_line, plain

# By case, because Nan is a bread.
_NO_VALUE = {
    "-",
    "–",
    "n/a",
    "N/A",
    "NA",
    "NaN",
    "nan",
    "null",
    "NULL",
    "None",
    "\\N",
    "#N/A",
    "#NV",
    "k. A.",
    "k.A.",
}
# Terminal colours, and what Excel leaves of a carriage return.
_RESIDUE = re.compile(r"\x1b\[[0-9;]*m|_x000D_")
_SIGNS_OF_MESS = ("  ", "<", "&", "_x000D_", "Â", "Ã", "â€")
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_QUOTED_ITEMS = re.compile(rf"(?:\[|c\(|\{{)\s*+(?:(?:{_QUOTED}|NA)[\s,]*+)++[\])}}]", re.DOTALL)
_POSTGRES_ITEM = re.compile(r'"((?:[^"\\]|\\.)*+)"|([^,"]+)')
_MAX_LITERAL_CHARS = 2**18


def text_of(value: object) -> str:
    """A text or a number as one line; anything else is empty."""
    if isinstance(value, str):
        value = " ".join(value.split())
        return value if _is_tidy(value) else one_line(_RESIDUE.sub("", value))
    if isinstance(value, float | Decimal):
        return f"{float(value):.15g}" if math.isfinite(value) else ""
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else ""


def stated(value: object) -> str:
    """Like `text_of`, but what exports write for "no value" is empty too."""
    text = text_of(value)
    return "" if text in _NO_VALUE else text


def has_value(value: object) -> bool:
    """False for what programs write where they have nothing to say, such as 0 and an empty list."""
    if isinstance(value, str):
        return (text := value.strip()) not in _NO_VALUE and text not in ("", "[]", "{}")
    return bool(value) and value == value


def lines_of(text: str) -> list[str]:
    return texts_of(plain(text).splitlines())


def texts_of(lines: Sequence[str]) -> list[str]:
    """`text_of` each line, without the empty ones. Most need no tidying, which is told for all at once."""
    return list(filter(None, map(str.strip if _is_tidy("|".join(lines)) else text_of, lines)))


def unpack(value: object) -> object:
    """The list or object that a cell spells in JSON, Python, NumPy, R or PostgreSQL; else the cell."""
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
        return [
            re.sub(r"\\(.)", r"\1", quoted) or bare for quoted, bare in _POSTGRES_ITEM.findall(text[1:-1])
        ]
    return value


def texts_in(value: object, keys: tuple[str, ...]) -> Iterator[str]:
    """The strings in a nest of lists and objects. Of an object that has one of the keys, only that counts."""
    if isinstance(value, Mapping):
        known = (item for item in pick(value, keys) if isinstance(item, str | list | Mapping))
        value = next(known, None) or [item for key, item in value.items() if _is_item(key, item)]
    if isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item, keys)
    elif isinstance(value, str):
        yield value


def _is_item(key: object, value: object) -> bool:
    """Objects also serve as lists: `{"1": …, "2": …}`, or a list under each heading."""
    return isinstance(value, list) or str(key)[-1:].isdigit()


def _is_tidy(text: str) -> bool:
    if any(map(text.__contains__, _SIGNS_OF_MESS)):
        return False
    # Without its ASCII, a German text is a few letters, and these are quick to look up.
    rest = (
        text.encode(errors="surrogatepass").translate(None, _PRINTABLE_ASCII).decode(errors="surrogatepass")
    )
    return rest.isprintable() and unicodedata.is_normalized("NFC", text)


def _literal(text: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.literal_eval(text)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None
