"""What the readers of the formats yield, and the limits they keep."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe

MAX_ROW_CHARS = 16 * 2**20
MAX_PHOTO_BYTES = 64 * 2**20
MAX_WHOLE_FILE = 2**30
TOO_LONG = f"the row is longer than {MAX_ROW_CHARS:,} characters"
TOO_DEEP = f"the row is nested more than {MAX_DEPTH} levels deep"


class UnreadableError(Exception):
    """A file, a row or a photo cannot be read. The message is the cause alone, without the place."""


@dataclass(frozen=True)
class Row:
    """Values under the file's own column names. In Parquet and WARC, `line` counts records."""

    line: int
    values: Mapping[str, object]
    alone: bool = False
    """The row is its whole file."""


@dataclass(frozen=True)
class BadRow:
    line: int | None
    cause: str
    content: object = None
    foreign: bool = False
    """Nothing is broken: it just does not look like a recipe."""


@dataclass(frozen=True)
class ImportedPhoto:
    origin: str
    load: Callable[[], bytes]
    """Raises UnreadableError."""


@dataclass(frozen=True)
class Entry:
    """A recipe in a file, with whatever the file says about its identity."""

    line: int | None
    recipe: ExtractedRecipe
    photos: tuple[ImportedPhoto, ...] = ()
    source: str | None = None
    own_id: str | None = None
    alone: bool = True
    unread: tuple[str, ...] = ()
    """Fields that hold something other than the number or the day they should."""
    unused: Mapping[str, object] = field(default_factory=dict)
    """The columns and keys that have a value and went into no field."""
