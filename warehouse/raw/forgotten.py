"""Recognises forgotten recipes by their tombstones: in a recipe, a page, or a row of any shape."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from rezeptwerk.warehouse.raw.identity import proposed_id
from rezeptwerk.warehouse.raw.tombstones import (
    Tombstone,
    clauses,
    fingerprints,
    name_mark,
    names_of,
    passages_of,
)

# This many letters of a text are taken to belong to one recipe.
IDENTIFYING_LETTERS = 64
# A text with this share of a passage's clauses is a copy of it.
COPIED_SHARE = 0.6
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
SEPARATORS = (re.compile(r"[,;\t|:{}\[\]\n]"), *map(re.compile, (",", ";", "\t")))
TITLE = re.compile(r"(?=.*[^\W\d]{4})[^/]{8,}")


class Forgotten:
    """An index of tombstones. A *mark* is the checksum of a name or a clause, as `tombstones.py` makes it."""

    def __init__(self, stones: Iterable[Tombstone]) -> None:
        self.recipe_ids: set[str] = set()
        self.fingerprints: set[str] = set()
        self.photos: set[str] = set()
        self._passages: dict[str, set[frozenset[str]]] = defaultdict(set)
        # The recipes that have each name and clause.
        self._owners: dict[str, set[str]] = defaultdict(set)
        self._by_proposed_id: dict[str, list[Tombstone]] = defaultdict(list)
        for stone in stones:
            self._by_proposed_id[proposed_id(stone.recipe_id)].append(stone)
            self.recipe_ids.add(stone.recipe_id)
            self.fingerprints.update(stone.fingerprints)
            self.photos.update(stone.photos)
            self._own(stone.recipe_id, stone.names, stone.passages)
            for passage in (frozenset(passage.split()) for passage in stone.passages):
                for mark in passage:
                    self._passages[mark].add(passage)

    def learn(self, row: Mapping[str, Any]) -> None:
        """Index a raw row of a forgotten recipe for `is_in_row`. It has more clauses than a tombstone."""
        self._own(row["recipe_id"], names_of(row), passages_of(row))

    def _own(self, recipe_id: str, names: Iterable[str], passages: Iterable[str]) -> None:
        for mark in (*names, *" ".join(passages).split()):
            self._owners[mark].add(recipe_id)

    def is_in_recipe(self, row: Mapping[str, Any]) -> bool:
        """Tell whether the raw row has a forgotten recipe's text, under whatever id."""
        return not self.fingerprints.isdisjoint(fingerprints(row)) or self.is_copied_in(row["instructions"])

    def is_revised_in(self, row: Mapping[str, Any]) -> bool:
        """Tell whether the row proposes a forgotten recipe's id, and has its title, URL or a clause."""
        stones = self._by_proposed_id.get(proposed_id(row["recipe_id"]), []) if row["source_id"] else []
        if not stones:
            return False
        matches = names_of({**row, "source_id": None}) | clauses(row["instructions"]).keys()
        # A tombstone that has no names tells nothing but the id.
        return any(not s.names or matches & {*s.names, *" ".join(s.passages).split()} for s in stones)

    def is_copied_in(self, text: str) -> bool:
        """Tell whether the text has most of the clauses that only a forgotten recipe had."""
        found = clauses(text) if self._passages else {}
        for passage in {passage for mark in found for passage in self._passages.get(mark, ())}:
            lengths = [found[mark] for mark in passage if mark in found]
            if len(lengths) >= COPIED_SHARE * len(passage) and sum(lengths) >= IDENTIFYING_LETTERS:
                return True
        return False

    def is_in_row(self, content: object) -> bool:
        """Tell whether a quarantined row, which may have any shape, holds a forgotten recipe.

        It does if it has the recipe's id, much of its text, or two of its source id, URL, title and a clause.
        """
        if not self.recipe_ids:
            return False
        texts = list(_texts(content))
        cells = {cell for text in texts for cell in _cells(text)}
        found = clauses("\n".join(texts))
        letters, matches = Counter[str](), Counter[str]()
        for mark, length in found.items():
            letters.update(dict.fromkeys(self._owners.get(mark, ()), length))
        matches.update(letters.keys())
        for mark, cell in {name_mark(cell): cell for cell in cells}.items():
            # A title is enough in a row that says nothing else.
            is_all_there_is = TITLE.fullmatch(cell) and found.keys() <= clauses(cell).keys()
            matches.update(dict.fromkeys(self._owners.get(mark, ()), 2 if is_all_there_is else 1))
        enough = min(IDENTIFYING_LETTERS, sum(found.values()) / 2)
        return (
            not self.recipe_ids.isdisjoint(cells)
            or any(count >= enough for count in letters.values())
            or any(count >= 2 for count in matches.values())
        )


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        # In a table without a header, the first recipe's cells are the keys.
        yield from _texts([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def _cells(text: str) -> Iterator[str]:
    """Yield all that may be a cell of the text, since a row that did not parse is kept as written."""
    yield text
    for quoted in JSON_STRING.findall(text):
        with suppress(ValueError):
            yield json.loads(quoted)
    for separator in SEPARATORS:
        yield from (cell.strip("\"' ") for cell in separator.split(text))
