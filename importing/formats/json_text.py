"""The recipes in JSON text, with their lines. A broken one does not hide those after it.

The standard parser reads each recipe. This module only finds where one begins and ends, and so
does not mind what surrounds them: wrappers, several arrays, comments, stray commas, a missing end.

No library does that: ijson stops at the first fault and gives no lines, and json-repair would land its
guess at a broken recipe without a word. A user can mend a file, so a broken recipe is set aside.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping

from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH
from rezeptwerk.importing.formats.rows import (
    MAX_ROW_CHARS,
    TOO_DEEP,
    TOO_LONG,
    BadRow,
    Row,
    UnreadableError,
)

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/"
_FILLER = re.compile(rf"(?:[\s,\ufeff\x00\x1a]++|{_COMMENT}|(?:```|#)[^\n]*+)*+")
_KEY = re.compile(rf"{_STRING}\s*+:\s*+", re.DOTALL)
_SCALAR = re.compile(rf"{_STRING}|[^,\[\]{{}}\n]++", re.DOTALL)
_NEXT_BRACKET = re.compile(rf'(?:[^"\[\]{{}}/]++|{_STRING}|{_COMMENT}|/)*+([\[\]{{}}])', re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*+["/]')
_NOT_JSON = re.compile(rf"({_STRING})|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[\]}}])", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)


def parse_json(text: str) -> object:
    """Like `json.loads`, but with comments, trailing commas and line breaks in strings."""
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError:
            return _DECODER.decode(_NOT_JSON.sub(lambda found: found[1] or "", text))
    except json.JSONDecodeError as error:
        raise UnreadableError(f"invalid JSON: {error.msg.removesuffix(' at').lower()}") from error
    except ValueError as error:
        raise UnreadableError("invalid JSON: a number has too many digits") from error
    except RecursionError as error:
        raise UnreadableError(TOO_DEEP) from error


def without_preamble(text: str) -> str:
    """The text after the comments or the code fence that it starts with."""
    return _FILLER.sub("", text, count=1)


def end_of_value(text: str, start: int) -> int:
    """Where the brackets that open at `start` are closed."""
    depth, position = 0, start
    while bracket := _NEXT_BRACKET.match(text, position, start + MAX_ROW_CHARS):
        depth += 1 if bracket[1] in "[{" else -1
        position = bracket.end()
        if depth == 0:
            return position
        if depth > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
    is_long = len(text) - start > MAX_ROW_CHARS
    raise UnreadableError(
        TOO_LONG if is_long else "invalid JSON: it is cut off, or a quote or bracket is missing"
    )


class JsonText:
    def __init__(self, text: str, is_recipe: Callable[[Mapping[str, object]], bool]) -> None:
        self._text = text
        self._is_recipe = is_recipe
        self._position = self._first = self._skip(0)
        self._open: list[str] = []
        self._line, self._counted = 1, 0
        self._next_recipe: tuple[int, int, dict[str, object]] = (-1, -1, {})

    def rows(self) -> Iterator[Row | BadRow]:
        text = self._text
        last: Row | BadRow | None = None
        while (start := self._skip(self._position)) < len(text):
            if row := self._step(start):
                yield (last := row)
        if self._open and not (isinstance(last, BadRow) and not last.foreign):
            yield BadRow(self._line_at(len(text.rstrip())), "the JSON is cut off here")

    def _step(self, start: int) -> Row | BadRow | None:
        text = self._text
        self._position = start + 1
        if text[start] in "]}":
            del self._open[-1:]
        elif self._open[-1:] == ["{"] and (key := _KEY.match(text, start)):
            self._position = key.end()
            self._skip_side_value()
        elif text[start] == "{":
            return self._object(start)
        elif text[start] == "[" and len(self._open) < MAX_DEPTH:
            self._open.append("[")
        elif scalar := _SCALAR.match(text, start):
            self._position = scalar.end()
            if scalar[0].strip() != "null":
                return BadRow(self._line_at(start), "it is not a JSON object", scalar[0], foreign=True)
        else:
            return self._broken(start, TOO_DEEP)
        return None

    def _object(self, start: int) -> Row | BadRow | None:
        recipe_start, end, values = self._find_recipe(start)
        if recipe_start != start:
            try:
                end, values = self._parse_object(start)
                is_wrapper = end > recipe_start
            except UnreadableError as error:
                if not (is_wrapper := self._encloses(start, recipe_start)):
                    return self._broken(start, str(error))
            if is_wrapper:
                self._open.append("{")
                return None
        self._position = end
        alone = start == self._first and self._skip(end) == len(self._text)
        return Row(self._line_at(start), values, alone) if values else None

    def _skip_side_value(self) -> None:
        """Pass over a wrapper's `"count": 3` or `"users": […]`, but not over its recipes."""
        start = self._position
        if scalar := _SCALAR.match(self._text, start):
            self._position = scalar.end()
            return
        try:
            end = end_of_value(self._text, start)
        except UnreadableError:
            return
        # Among recipes that are filed by their ids, one that lacks a field is a bad row.
        could_be_row = self._text[start] == "{" and re.search(r'(?i)"(?:title|titel)"', self._text[start:end])
        if self._find_recipe(start)[0] >= end and not could_be_row:
            self._position = end

    def _broken(self, start: int, cause: str) -> BadRow:
        self._position = self._find_recipe(start)[0]
        content = self._text[start : min(self._position, start + MAX_ROW_CHARS)]
        return BadRow(self._line_at(start), cause, content.rstrip(", \n"))

    def _encloses(self, start: int, recipe_start: int) -> bool:
        """Whether the object is still open, and sound, where the next recipe begins."""
        if recipe_start == len(self._text):
            return False
        head = _NOT_JSON.sub(lambda found: found[1] or "", self._text[start:recipe_start]) + " 0"
        try:
            _DECODER.raw_decode(head)
        except json.JSONDecodeError as error:
            return error.pos == len(head)
        except (ValueError, RecursionError):
            pass
        return False

    def _find_recipe(self, start: int) -> tuple[int, int, dict[str, object]]:
        """The first recipe from here on, with its span; an empty one at the text's end if there is none."""
        if self._next_recipe[0] < start:
            self._next_recipe = (len(self._text), len(self._text), {})
            for candidate in _OBJECT_START.finditer(self._text, start):
                try:
                    end, values = self._parse_object(candidate.start())
                except UnreadableError:
                    continue
                if self._is_recipe(values):
                    self._next_recipe = (candidate.start(), end, values)
                    break
        return self._next_recipe

    def _parse_object(self, start: int) -> tuple[int, dict[str, object]]:
        end = end_of_value(self._text, start)
        values = parse_json(self._text[start:end])
        assert isinstance(values, dict)
        return end, values

    def _skip(self, position: int) -> int:
        filler = _FILLER.match(self._text, position)
        return filler.end() if filler else position

    def _line_at(self, position: int) -> int:
        self._line += self._text.count("\n", self._counted, position)
        self._counted = position
        return self._line
