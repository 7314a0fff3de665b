"""JSON as page templates write it. Faults of syntax are forgiven; a text that breaks off is not."""

import html
import json
import re
from contextlib import suppress

MAX_DEPTH = 64

_REPEATABLE = ("recipeIngredient", "ingredients", "recipeInstructions", "image")
_COMMENT = r"//[^\n]*|/\*.{0,5000}?\*/|<!--[^{\[]{0,500}?-->"
_FILLER = re.compile(rf"(?:[\s,;\ufeff\u200b\x00]+|{_COMMENT})*+", re.S)
_START = re.compile(r"\{|(?<!CDATA)\[(?=\s*[\[{])")
_BARE_KEY = re.compile(r"[^\s:,{}\[\]\"']+")
_BARE_VALUE = re.compile(r"[^,{}\[\]\n\"]*")
_QUOTES = {'"': re.compile(r'\\.|"', re.S), "'": re.compile(r"\\.|'", re.S), "“": re.compile(r"\\.|”", re.S)}
_KEY = r"""(?:(?:"[^"\n]{0,200}"|['“][^'”\n]{1,80}['”])\s*:|[@\w]{1,40}\s*:\s*["'\[{\d])"""
_GAP = rf"(?:\s+|{_COMMENT})*+"
_CLOSER = r"[\]}]\s*(?:[,;\]}{\[\"/<]|-->|\Z)"
# What may follow a string. Any other quote is one that the template failed to escape.
_AFTER_KEY = re.compile(r"\s*:")
_AFTER_VALUE = re.compile(rf"{_GAP}(?:,{_GAP})*+(?:{_CLOSER}|{_KEY}|\Z)", re.S)
_AFTER_ITEM = re.compile(
    rf"""{_GAP}(?:{_CLOSER}|\Z|(?:,{_GAP})++(?:["'“{{\[\]]|(?:null|true|false|-?\d[\d.eE+-]*)\s*[,\]]))|\s+["']\w""",
    re.S,
)
_LINE_END = re.compile(r"\s*(?:,[ \t\r]*\n|[\]}])")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\(.)", re.S)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "", "f": ""}


class BrokenJsonError(ValueError):
    """The message completes the sentence "The JSON ..."."""


def read_json(text: str) -> list[object]:
    """Every object and array in the text, whatever stands around them."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text, strict=False, object_pairs_hook=_as_object)
        if isinstance(value, str):
            return read_json(value)
        _check_depth(value)
        return [value]
    if re.search(r"\{\s*&(?:quot|#0*34|#x22);", text):
        text = html.unescape(text)
    return _Reader(text).values()


def _as_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Some templates repeat the key for each ingredient or step, of which JSON would keep the last."""
    members = dict(pairs)
    if len(members) < len(pairs):
        for key in members.keys() & _REPEATABLE:
            values = [value for name, value in pairs if name == key and value]
            lists = [value for value in values if isinstance(value, list)]
            members[key] = lists[-1] if lists else values
    return members


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if not nested:
            return
        level = [item for items in nested for item in items]
    raise BrokenJsonError(f"is nested more than {MAX_DEPTH} levels deep")


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def values(self) -> list[object]:
        values: list[object] = []
        while self._peek() and (start := _START.search(self.text, self.position)):
            self.position = start.start()
            values.append(self._value(_AFTER_VALUE, 1))
        return values

    def _peek(self) -> str:
        filler = _FILLER.match(self.text, self.position)
        self.position = filler.end() if filler else self.position
        return self.text[self.position : self.position + 1]

    def _value(self, follower: re.Pattern[str], depth: int) -> object:
        char = self._peek()
        if char in _QUOTES:
            return self._string(follower)
        if char not in ("{", "["):
            return self._bare_value()
        if depth > MAX_DEPTH:
            raise BrokenJsonError(f"is nested more than {MAX_DEPTH} levels deep")
        self.position += 1
        return self._object(depth) if char == "{" else self._array(depth)

    def _object(self, depth: int) -> dict[str, object]:
        pairs = []
        # A forgotten last brace loses nothing, so the end of the text closes an object.
        while (char := self._peek()) not in ("}", "]", ""):
            key = self._string(_AFTER_KEY) if char in _QUOTES else self._take(_BARE_KEY)
            if self._peek() != ":":
                raise self._unreadable()
            self.position += 1
            if not re.match(r"\s*[,}]", self.text[self.position : self.position + 200]):
                pairs.append((key, self._value(_AFTER_VALUE, depth + 1)))
        self.position += char == "}"
        return _as_object(pairs)

    def _array(self, depth: int) -> list[object]:
        items = []
        while (char := self._peek()) not in ("]", "}"):
            if not char:
                raise BrokenJsonError("breaks off inside a list")
            items.append(self._value(_AFTER_ITEM, depth + 1))
        self.position += char == "]"
        return items

    def _string(self, follower: re.Pattern[str]) -> str:
        start = self.position + 1
        in_quotation = False
        for quote in _QUOTES[self.text[self.position]].finditer(self.text, start):
            if len(quote[0]) > 1:
                continue
            closes_quotation = (
                in_quotation and follower is _AFTER_ITEM and not _LINE_END.match(self.text, quote.end())
            )
            if not closes_quotation and follower.match(self.text, quote.end()):
                self.position = quote.end()
                return _ESCAPE.sub(_unescape, self.text[start : quote.start()])
            in_quotation = not in_quotation and self.text[quote.start() - 1] in ' ("'
        raise BrokenJsonError("breaks off inside a string")

    def _bare_value(self) -> object:
        token = self._take(_BARE_VALUE)
        token = re.split(r"\s/[/*]", token)[0].strip()
        if token in ("undefined", "None"):
            return None
        try:
            return json.loads(token.lower())
        except ValueError:
            return token

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        if not match or not match[0]:
            raise self._unreadable()
        self.position = match.end()
        return match[0]

    def _unreadable(self) -> BrokenJsonError:
        if self.position >= len(self.text):
            return BrokenJsonError("breaks off")
        return BrokenJsonError(f"is unreadable at character {self.position + 1}")


def _unescape(match: re.Match[str]) -> str:
    return _ESCAPED.get(match[1], match[1]) if match[1] else str(json.loads(f'"{match[0]}"'))
