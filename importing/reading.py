"""Reads the recipes of all files of an import, and keeps an account of everything else in them."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.messages import printable
from rezeptwerk.importing.advice import UnusedColumn, describe_refusal, describe_unused
from rezeptwerk.importing.fields import photos
from rezeptwerk.importing.fields.recipes import read_row
from rezeptwerk.importing.files import InputFile, find_files
from rezeptwerk.importing.formats import registry, tables
from rezeptwerk.importing.layouts import Layout, Options
from rezeptwerk.importing.rows import BadRow, Entry, NoLayoutError, Reason, Row, UnreadableError

log = logging.getLogger(__name__)

MAX_ROWS_BEFORE_RECIPE = 10_000
MAX_UNUSED = 500
# These are as often notes as data, so one without recipes is only counted.
_PLAIN_SUFFIXES = ("", ".txt")


class Refusal(NamedTuple):
    """Why a file gave no recipe."""

    reason: Reason
    cause: str
    message: str


class Reading:
    def __init__(self, options: Options, set_aside: Callable[[str, str, BadRow], None]) -> None:
        """`set_aside` takes the message, the file's portable name and the row."""
        self._options, self._set_aside = options, set_aside
        self.layouts = Counter[str]()
        """How many recipes were read in each way."""
        self.refusals: list[Refusal] = []
        self.passed_over = Counter[str]()
        """The suffixes of the files that are of no known format, and no photos."""
        self.unused: dict[str, UnusedColumn] = {}

    def entries(self, paths: Sequence[Path]) -> Generator[tuple[InputFile, Entry]]:
        """Yield each recipe with its file. At the end, raise an InputError if there was none."""
        for path, folder in find_files(paths):
            yield from self._read(InputFile(path, self._options, folder))
        if self.layouts:
            return
        if not self.refusals:
            others = f", only {', '.join(self.passed_over)}" if self.passed_over else ""
            raise InputError(f"Found no file to import{others}. Give files in {registry.format_names()}.")
        # A folder's recipes need not be in its first file, so each likely reason gets an example.
        examples = {each.reason: each.message for each in reversed(self.refusals)}
        reasons = [each for each in sorted(examples) if each <= Reason.NO_LAYOUT] or [min(examples)]
        others = (
            f" The other {rest:,} files have none either."
            if (rest := len(self.refusals) - len(reasons))
            else ""
        )
        raise InputError(
            printable(f"Found no recipe. {' '.join(examples[each] for each in reasons)}{others}")
        )

    def _read(self, file: InputFile) -> Iterator[tuple[InputFile, Entry]]:
        is_plain, is_of_page = (
            file.suffix in _PLAIN_SUFFIXES,
            file.path.parent.name.endswith(("_files", "-Dateien")),
        )
        if (
            file.folder
            and not is_plain
            and not any(file.suffix in each.suffixes.split() for each in registry.FORMATS)
        ):
            self.passed_over.update([] if is_of_page or file.suffix in photos.SUFFIXES else [file.suffix])
            return
        try:
            yield from self._read_as(registry.recognize(file), file)
        except (UnreadableError, OSError, RecursionError) as error:
            reason, line, cause = (
                getattr(error, "reason", Reason.DAMAGED),
                getattr(error, "line", None),
                str(error),
            )
            if isinstance(error, NoLayoutError):
                cause = describe_refusal(error.record, file)
            elif not isinstance(error, UnreadableError):
                cause = f"it cannot be read: {getattr(error, 'strerror', None) or 'it is nested too deeply'}"
            if file.folder and (is_of_page or (is_plain and reason >= Reason.NO_LAYOUT)):
                reason = Reason.UNRELATED
                self.passed_over.update([] if is_of_page else [file.suffix or "without a suffix"])
            self.refusals.append(Refusal(reason, cause, file.describe(line, cause)))
            if reason is Reason.DAMAGED:
                self._set_aside(file.describe(line, cause), file.portable_name, BadRow(line, cause))

    def _read_as(self, file_format: registry.Format, file: InputFile) -> Iterator[tuple[InputFile, Entry]]:
        if not file_format.read:
            raise UnreadableError(
                f"it is {file_format.name}, which is not read. {file_format.advice}", Reason.NOT_READ
            )
        recipes, with_steps, parts, bad_rows = 0, 0, 0, list[BadRow]()
        warnings, first_lines = Counter[str](), dict[str, int | None]()
        for number, item in enumerate(
            _by_one_layout(iter(file_format.read(file)), file, file_format.is_table)
        ):
            if isinstance(item, Entry):
                recipes, with_steps = recipes + 1, with_steps + bool(item.facts.get("instructions"))
                for warning in item.warnings:
                    warnings[warning] += 1
                    first_lines.setdefault(warning, item.line)
                self._note_unused(item)
                yield file, item
            elif isinstance(item, InputFile):
                parts += 1
                yield from self._read(item)
            elif not recipes and number >= MAX_ROWS_BEFORE_RECIPE:
                raise UnreadableError("no recipe up to here, so the rest was not read", line=item.line)
            else:
                bad_rows = bad_rows or [item]
                self._set_aside(file.describe(item.line, item.cause), file.portable_name, item)
        if not recipes:
            if bad_rows:
                raise UnreadableError(bad_rows[0].cause, Reason.BAD_ROWS, bad_rows[0].line)
            if not parts:
                raise UnreadableError("it has no row with a recipe", Reason.NO_RECIPES)
            return
        self.layouts[", ".join([file_format.name, *file.notes])] += recipes
        if not with_steps:
            log.warning("%s: found no instructions. If it has some, add --map instructions=COLUMN.", file)
        for warning, count in warnings.items():
            log.warning("%s", file.describe(first_lines[warning], f"{warning} (rows like this: {count:,})"))

    def _note_unused(self, entry: Entry) -> None:
        for name, value in entry.unused.items():
            if name not in self.unused and len(self.unused) < MAX_UNUSED:
                self.unused[name] = describe_unused(name, value, entry)
            if name in self.unused:
                self.unused[name].recipes += 1


def _by_one_layout(
    items: Iterator[Any], file: InputFile, is_table: bool
) -> Iterator[Entry | BadRow | InputFile]:
    """Read all rows by the layout of the first one that fits any."""
    for item in items:
        if not isinstance(item, Row):
            yield item
        elif not (layout := Layout(item.values, file.options, is_table=is_table)).fits:
            yield from read_row(item, layout, file.photos)
        else:
            file.notes.append(f"by {layout}")
            rows: Iterator[Any] = chain([item], items)
            if isinstance(item.values.get(layout.columns.single.get("ingredients"), []), str | None):
                rows = tables.join_rows(rows, layout.columns)
            for row in rows:
                yield from read_row(row, layout, file.photos) if isinstance(row, Row) else [row]
