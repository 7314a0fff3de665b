"""The recipes of all files of an import, and an account of everything else in them."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field

from rezeptwerk.common.errors import InputError
from rezeptwerk.importing.fields.columns import Columns
from rezeptwerk.importing.file_entries import EMPTY, read_file
from rezeptwerk.importing.files import InputFile, Inputs
from rezeptwerk.importing.formats.registry import format_names
from rezeptwerk.importing.formats.rows import BadRow, Entry
from rezeptwerk.importing.unused import UnusedColumns

log = logging.getLogger(__name__)

MAX_ROWS_BEFORE_RECIPE = 10_000
_KINDS = {"published": "certain day, such as 2021-03-04", "kcal_per_serving": "number for a portion"}


def describe(file: InputFile, row: BadRow) -> str:
    place = f"{file}, line {row.line}" if row.line else file
    return f"{place}: {row.cause}."


@dataclass
class Reading:
    inputs: Inputs
    columns: Columns
    encoding: str | None
    set_aside: Callable[[InputFile, BadRow], None]
    without_recipes: list[str] = field(default_factory=list)
    """Files and sheets that hold something else, each with why it was not taken."""
    unused: UnusedColumns = field(default_factory=UnusedColumns)
    _refusals: list[tuple[tuple[bool, ...], str]] = field(default_factory=list)
    """Each with its rank: the least tells most about why there is no recipe."""

    def entries(self) -> Generator[tuple[InputFile, Entry]]:
        """Raises an InputError at the end if there was no recipe at all."""
        count = 0
        for file in self.inputs.files:
            for entry in self._entries_of(file):
                count += 1
                yield file, entry
        if not count:
            raise InputError(self._why_nothing())

    def _entries_of(self, file: InputFile) -> Iterator[Entry]:
        # Until a file shows a recipe, its rows may be no bad recipes but something else altogether.
        held: list[BadRow] = []
        notes = _Notes()
        for item in read_file(file, self.columns, self.encoding):
            if isinstance(item, Entry):
                self._release(file, held)
                notes.take(item)
                self.unused.take(item)
                yield item
            elif notes.recipes:
                self.set_aside(file, item)
            elif len(held) < MAX_ROWS_BEFORE_RECIPE:
                held.append(item)
            else:
                held.append(BadRow(item.line, "no recipe up to here, so the rest was not read", foreign=True))
                break
        if notes.recipes:
            notes.report(file)
        else:
            self._refuse(file, held)

    def _release(self, file: InputFile, held: list[BadRow]) -> None:
        for row in held:
            self.set_aside(file, row)
        held.clear()

    def _refuse(self, file: InputFile, rows: list[BadRow]) -> None:
        first = rows[0] if rows else BadRow(None, "it has no row with a recipe")
        rank = (file.may_be_unrelated, first.foreign or not rows, first.cause == EMPTY)
        self._refusals.append((rank, describe(file, first)))
        if file.may_be_unrelated and all(row.foreign or row.line is None for row in rows):
            return
        if not all(row.foreign for row in rows):
            self._release(file, rows)
        elif file.sheet is not None and not rows:
            return
        elif file.folder or file.sheet is not None:
            self.without_recipes.append(describe(file, first))
        else:
            self.set_aside(file, BadRow(first.line, first.cause))

    def _why_nothing(self) -> str:
        if not self._refusals:
            others = f", only {', '.join(self.inputs.passed_over)}" if self.inputs.passed_over else ""
            return f"Found no file to import{others}. Give files in {format_names()}."
        _, reason = min(self._refusals, key=lambda refusal: refusal[0])
        others = f" The other {len(self._refusals) - 1:,} files have none either." * (len(self._refusals) > 1)
        advice = "" if "--" in reason else " `rezeptwerk import --help` says what is read."
        return f"Found no recipe. {reason}{others}{advice}"


class _Notes:
    """What a user should know about a file whose recipes did land."""

    def __init__(self) -> None:
        self.recipes = 0
        self._has_steps = False
        self._without_ingredients = 0
        self._unread = Counter[str]()
        self._first_unread: dict[str, int | None] = {}

    def take(self, entry: Entry) -> None:
        self.recipes += 1
        self._has_steps |= bool(entry.recipe.instructions)
        self._without_ingredients += not entry.recipe.ingredients
        for name in entry.unread:
            self._unread[name] += 1
            self._first_unread.setdefault(name, entry.line)

    def report(self, file: InputFile) -> None:
        if not self._has_steps:
            log.warning("%s: found no instructions. If it has some, add --map instructions=COLUMN.", file)
        if self._without_ingredients:
            message = "%s: %s of its %s recipes have no ingredients. They land, and a build rejects them."
            log.warning(message, file, f"{self._without_ingredients:,}", f"{self.recipes:,}")
        for name, count in self._unread.items():
            message = "%s, line %s: %s is no %s, and was left empty (rows like this: %s)."
            log.warning(
                message, file, self._first_unread[name], name, _KINDS.get(name, "number"), f"{count:,}"
            )
