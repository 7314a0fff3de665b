"""Defines the rows that the readers of file formats yield, their errors, and their size limits."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

MAX_ROW_CHARS = 16 * 2**20
TOO_LONG = f"the row is longer than {MAX_ROW_CHARS:,} characters"
TOO_DEEP = "the row is nested too deeply"

Values = Mapping[Any, Any]
Fields = Mapping[str, str]


class Reason(IntEnum):
    """Why a file gave no recipe. The lower the value, the likelier it is that the file does hold recipes."""

    DAMAGED, BAD_ROWS, NOT_READ, NO_LAYOUT, NO_RECIPES, EMPTY, UNRELATED = range(7)


class UnreadableError(Exception):
    """A file, a row or a photo cannot be read. The message is the cause alone, without the place."""

    def __init__(
        self,
        cause: str,
        reason: Reason = Reason.DAMAGED,
        line: int | None = None,
        mapping: Fields | None = None,
    ) -> None:
        super().__init__(f"{cause}. Try {as_flags(mapping)}" if mapping else cause)
        self.reason, self.line, self.mapping = reason, line, mapping or {}


def as_flags(mapping: Fields) -> str:
    return " ".join(f"--map {shlex.quote(f'{name}={column}')}" for name, column in mapping.items())


class NoLayoutError(UnreadableError):
    """No layout fits the file, of which `record` is the first record."""

    def __init__(self, record: Values, line: int | None = None) -> None:
        super().__init__("no layout fits", Reason.NO_LAYOUT, line)
        self.record = record


class Row(NamedTuple):
    """Values under the file's own column names. In Parquet, `line` counts rows."""

    line: int
    values: Values
    is_whole_file: bool = False
    continues: bool = False
    """The row belongs to the recipe above it, as a merged title cell shows."""


class BadRow(NamedTuple):
    line: int | None
    cause: str
    content: object = None


class ImportedPhoto(NamedTuple):
    origin: str
    load: Callable[[], bytes]
    """Raises UnreadableError."""


@dataclass(slots=True)
class Entry:
    """A recipe in a file, with whatever the file says about its identity."""

    line: int | None
    facts: dict[str, Any]
    """The arguments of `RawRecipe`. The importer adds the source, the id and the photos."""
    photos: tuple[ImportedPhoto, ...] = ()
    source: str | None = None
    own_id: str | None = None
    is_whole_file: bool = True
    warnings: list[str] = field(default_factory=list)
    unused: dict[str, object] = field(default_factory=dict)
    """The columns and keys that have a value and went into no field."""
    number: int = 0
    """It rises through an import. Of two rows of one recipe, the later counts."""
    is_id_certain: bool = False


Item = Row | Entry | BadRow
