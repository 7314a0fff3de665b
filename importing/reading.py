"""Reads the recipes of all files of an import, and keeps an account of everything else in them."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.messages import printable
from rezeptwerk.importing import advice
from rezeptwerk.importing.fields import photos, recipes
from rezeptwerk.importing.files import InputFile, find_files
from rezeptwerk.importing.formats import registry, tables
from rezeptwerk.importing.layouts import Layout, Options
from rezeptwerk.importing.rows import BadRow, Entry, NoLayoutError, Reason, Row, UnreadableError
from rezeptwerk.warehouse.raw.writer import BatchWriter

log = logging.getLogger(__name__)

MAX_ROWS_BEFORE_RECIPE = 10_000
MAX_UNUSED = 500


class Refusal(NamedTuple):
    reason: Reason
    cause: str
    message: str


class Summary:
    batch: BatchWriter

    def __init__(self) -> None:
        self.set_aside = self.clashes = self.forgotten_rows = self.photos = self.photos_outside = 0
        self.examples: list[str] = []  # The first rows that were set aside.
        self.kept: str | None = None  # The first recipe's own columns.
        self.refusals: list[Refusal] = []  # The files that gave no recipe.
        self.unused: dict[str, advice.UnusedColumn] = {}
        # Rows by how they were read, photos by cause, and the files of no known format by suffix.
        self.layouts, self.photo_errors, self.passed_over = Counter[str](), Counter[str](), Counter[str]()


class Reading:
    def __init__(self, options: Options, summary: Summary, set_aside: Callable[..., None]) -> None:
        self._options, self._summary, self._set_aside = options, summary, set_aside

    def entries(self, paths: Sequence[Path]) -> Generator[tuple[InputFile, Entry]]:
        """Yield each recipe with its file. At the end, raise an InputError if there was none."""
        for path, folder in find_files(paths):
            yield from self._read(InputFile(path, self._options, folder))
        refusals, suffixes = self._summary.refusals, ", ".join(self._summary.passed_over)
        if self._summary.layouts:
            return
        if not refusals:
            others = f", only {suffixes}" if suffixes else ""
            raise InputError(f"Found no file to import{others}. Give files in {registry.format_names()}.")
        # A folder's recipes need not be in its first file, so each likely reason gets an example.
        first = {each.reason: each.message for each in reversed(refusals)}
        shown = [first[reason] for reason in sorted(first) if reason <= max(Reason.NO_LAYOUT, min(first))]
        if rest := len(refusals) - len(shown):
            shown.append(f"The other {rest:,} files have none either.")
        raise InputError(printable(f"Found no recipe. {' '.join(shown)}"))

    def _read(self, file: InputFile) -> Iterator[tuple[InputFile, Entry]]:
        # Plain files are as often notes as data, and those that a browser saved with a page are neither.
        is_plain, passed_over = file.suffix in ("", ".txt"), self._summary.passed_over
        is_of_page = file.path.parent.name.endswith(("_files", "-Dateien"))
        is_known = is_plain or any(file.suffix in each.suffixes.split() for each in registry.FORMATS)
        if file.folder and not is_known:
            passed_over.update([] if is_of_page or file.suffix in photos.SUFFIXES else [file.suffix])
            return
        try:
            return (yield from self._read_as(registry.recognize(file), file))
        except NoLayoutError as error:
            reason, line, cause = error.reason, error.line, advice.describe_refusal(error.record, file)
        except UnreadableError as error:
            reason, line, cause = error.reason, error.line, str(error)
        except (OSError, RecursionError) as error:
            reason, line, cause = Reason.DAMAGED, None, f"it cannot be read ({error})"
        if file.folder and (is_of_page or (is_plain and reason >= Reason.NO_LAYOUT)):
            reason = Reason.UNRELATED
            passed_over.update([] if is_of_page else [file.suffix or "without a suffix"])
        self._summary.refusals.append(Refusal(reason, cause, file.describe(line, cause)))
        if reason is Reason.DAMAGED:
            self._set_aside(file.describe(line, cause), file.portable_name, BadRow(line, cause))

    def _read_as(self, kind: registry.Format, file: InputFile) -> Iterator[tuple[InputFile, Entry]]:
        if not kind.read:
            raise UnreadableError(f"it is {kind.name}, which is not read. {kind.advice}", Reason.NOT_READ)
        count, has_steps, has_parts, first_bad, unused = 0, False, False, None, self._summary.unused
        warnings, first_lines = Counter[str](), dict[str, int | None]()
        for number, item in enumerate(_by_one_layout(iter(kind.read(file)), file, kind.is_table)):
            if isinstance(item, Entry):
                count, has_steps = count + 1, has_steps or bool(item.facts.get("instructions"))
                for warning in item.warnings:
                    warnings[warning] += 1
                    first_lines.setdefault(warning, item.line)
                for name, value in item.unused.items():
                    if name in unused:
                        unused[name].recipes += 1
                    elif len(unused) < MAX_UNUSED:
                        unused[name] = advice.describe_unused(name, value, item)
                yield file, item
            elif has_parts := isinstance(item, InputFile):
                yield from self._read(item)
            elif not count and number >= MAX_ROWS_BEFORE_RECIPE:
                raise UnreadableError("no recipe up to here, so the rest was not read", line=item.line)
            else:
                first_bad = first_bad or UnreadableError(item.cause, Reason.BAD_ROWS, item.line)
                self._set_aside(file.describe(item.line, item.cause), file.portable_name, item)
        if has_parts:
            return
        if not count:
            raise first_bad or UnreadableError("it has no row with a recipe", Reason.NO_RECIPES)
        self._summary.layouts[", ".join([kind.name, *file.notes])] += count
        if not has_steps:
            log.warning("%s: found no instructions. If it has some, add --map instructions=COLUMN.", file)
        for warning, rows in warnings.items():
            log.warning("%s", file.describe(first_lines[warning], f"{warning} (rows like this: {rows:,})"))


def _by_one_layout(items: Iterator[Any], file: InputFile, is_table: bool) -> Iterator[Any]:
    """Read all rows by the layout of the first one that fits any. Other items pass unchanged."""
    for item in items:
        if not isinstance(item, Row):
            yield item
        elif not (layout := Layout(item.values, file.options, is_table=is_table)).fits:
            yield from recipes.read_row(item, layout, file.photos)
        else:
            file.notes.append(f"by {layout}")
            rows: Iterator[Any] = chain([item], items)
            if isinstance(item.values.get(layout.columns.single.get("ingredients"), []), str | None):
                rows = tables.join_rows(rows, layout.columns)
            for row in rows:
                yield from recipes.read_row(row, layout, file.photos) if isinstance(row, Row) else [row]
