"""Reads JSON as page templates write it: syntax errors are repaired, but a text that is cut off is refused.

json-repair does the repair. It gets the text with a placeholder for each string, because it would join or
split ingredients at an unescaped quote, and keep only the last value of a repeated key.
"""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress

MAX_DEPTH = 64
MAX_REPAIRED_CHARS = 20_000

_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_CORE = {"recipeIngredient", "recipeInstructions"}
_REPEATABLE = {*_CORE, "ingredients", "image", "text"}
_START = re.compile(r"\{(?!%)|(?<!CDATA)\[(?=\s*+[\[{])")
# What may follow a string. Any other quote is one that the template failed to escape.
_FOLLOWER = (
    r"""(?:(?:\s|\\[nrt])*+(?:\Z|[\]}]|/[/*]|<(?:br|/?p\b|!--)|:\s*+(?:\W|\d|\w++\s*+[,}\n])"""
    r"""|,\s*+(?:\Z|["'“”„{\[\]},/<]|[@\w]++\s*+:|(?:null|true|false|-?\d[\d.eE+-]*+)\s*+[,\]]))|\s++")"""
)
_STRING = "|".join(
    rf"[{opener}](?:[^{closer}\\]++|\\.?|(?<=[ (\"])\"\w[^\"\n]{{0,80}}\"|[{closer}](?!{_FOLLOWER}))*+"
    for opener, closer in (('"', '"'), ("'", "'"), ("“”„", "“”"))
)
# WordPress puts tags between the lines of a script, and templates leave their own.
_COMMENT = (
    r"//[^\n]*+|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|</?(?:br|p) ?/?>|\{%.{0,200}?%\}|\{\{[\w .|$-]{1,80}\}\}"
)
_STRING_OR_COMMENT = re.compile(rf"(?P<string>{_STRING})(?P<quote>.)?|{_COMMENT}|&nbsp;|\\[nrt]|\s+", re.S)
_MEMBER = re.compile(r'\s*+,\s*+"@?\w++"\s*+:')
_ITEM = r' *+(?:\{[^{}]*+\}|"Q\d++"(?! *+:)) *+'
_LIST_WITHOUT_BRACKETS = re.compile(rf"(?<=:){_ITEM}(?:,{_ITEM})++")
_TO_ESCAPE = re.compile(r'(\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])|(\\x(?=[0-9a-fA-F]{2}))|(")|\\')
_PLACEHOLDER = re.compile(r'"Q(\d+)"')


class BrokenJsonError(ValueError):
    """The JSON cannot be read. The message completes the sentence "The JSON ..."."""


def read_json(text: str) -> list[object]:
    """Return every object and array in the text, whatever stands around them."""
    with suppress(ValueError, RecursionError):
        value = _DECODER.decode(text)
        if isinstance(value, str):
            return read_json(value)
        _check_depth(value)
        return [value]
    if re.search(r"\{\s*&(?:quot|#0*34|#x22|#8220);", text):
        text = html.unescape(text)
    elif re.match(r'[\s\[]*\{(?:\s|\\[nrt])*\\"', text):
        with suppress(ValueError):
            text = _DECODER.decode(_as_string(text))
    values: list[object] = []
    position = 0
    while start := _START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
            if _MEMBER.match(text, position):
                raise ValueError("a brace too many has ended the object early")
        except RecursionError:
            raise BrokenJsonError(_TOO_DEEP) from None
        except ValueError:
            try:
                value, position = _repair(text[start.start() :]), len(text)
            except BrokenJsonError:
                if any(_whole_recipes(values, is_cut=False)):
                    break
                raise
        _check_depth(value)
        values.append(value)
    return values


def _repair(text: str) -> object:
    import json_repair

    strings: list[str] = []

    def mask(token: re.Match[str]) -> str:
        if not token["quote"]:
            return " "
        strings.append(_as_string(token["string"][1:]))
        return f'"Q{len(strings) - 1}"'

    masked = _STRING_OR_COMMENT.sub(mask, text)
    # json-repair takes minutes on long noise.
    if len(_PLACEHOLDER.sub("", masked).replace(" ", "")) > MAX_REPAIRED_CHARS:
        raise BrokenJsonError("is malformed, and too long to repair")
    is_cut = masked.count("{") > masked.count("}")
    if is_cut:
        # A further item stands for what is missing, so that the last real one counts as whole.
        masked += ",0" if _ends_in_list(masked) else ',"":0'
    try:
        repaired = json_repair.repair_json(_LIST_WITHOUT_BRACKETS.sub(r"[\g<0>]", masked))
        if re.search(r"Q\d", _PLACEHOLDER.sub("", repaired)):
            raise ValueError("strings have run together")
        value = _DECODER.decode(_PLACEHOLDER.sub(lambda found: strings[int(found[1])], repaired))
    except (ValueError, IndexError, RecursionError) as error:
        raise BrokenJsonError("breaks off" if is_cut else "is malformed beyond repair") from error
    if not is_cut:
        return value
    _check_depth(value)
    if recipes := list(_whole_recipes(value, is_cut=True)):
        return recipes[0] if len(recipes) == 1 else recipes
    raise BrokenJsonError("breaks off")


def _ends_in_list(masked: str) -> bool:
    brackets = re.sub(r"[^\[\]{}]", "", masked)
    while "[]" in brackets or "{}" in brackets:
        brackets = brackets.replace("[]", "").replace("{}", "")
    return brackets.endswith("[")


def _as_string(content: str) -> str:
    """Quote the content as a JSON string. An invalid escape loses its backslash."""
    escaped = _TO_ESCAPE.sub(lambda m: m[1] or ("\\u00" if m[2] else '\\"' if m[3] else ""), content)
    return f'"{escaped}"'


def _whole_recipes(value: object, *, is_cut: bool) -> Iterator[object]:
    """Yield the objects whose ingredients and steps were read to their end before the text broke off."""
    if not isinstance(value, dict | list):
        return
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    whole = dict(items[:-1] if is_cut else items)
    if all(map(whole.get, _CORE)):
        yield whole
        return
    for key, item in items:
        yield from _whole_recipes(item, is_cut=key not in whole)


def _as_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Build an object, keeping all values of a key that a template repeats for each ingredient or step."""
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
    raise BrokenJsonError(_TOO_DEEP)


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_as_object)
