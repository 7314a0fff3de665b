"""Reads the files of an import, yields their recipes, and counts what could not be imported.

Each file gets a *layout*, which says which column holds which field of a recipe. A row that cannot be read is
*set aside* for the user to fix. The rows of a large file are shared with worker processes.
"""

import logging
from array import array
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.messages import printable
from rezeptwerk.importing import advice
from rezeptwerk.importing.accounts import NUMBERS_PER_ROW, Account, FileReader
from rezeptwerk.importing.fields import photos
from rezeptwerk.importing.files import InputFile, find_files
from rezeptwerk.importing.formats import registry, tables
from rezeptwerk.importing.layouts import Layout, Options
from rezeptwerk.importing.rows import BadRow, Entry, Item, NoLayoutError, Reason, Row, UnreadableError
from rezeptwerk.importing.workers import Job, Workers
from rezeptwerk.warehouse.raw.writer import BatchWriter

log = logging.getLogger(__name__)

MAX_ROWS_BEFORE_RECIPE = 10_000
# Worker processes help with a file only after it has given this many recipes.
RECIPES_BEFORE_WORKERS = 2000
ROWS_AT_ONCE = 200


class Refusal(NamedTuple):
    """Why a file gave no recipe."""

    reason: Reason
    cause: str
    message: str


class Summary(Account):
    """The counts and problems of a whole import."""

    batch: BatchWriter

    def __init__(self) -> None:
        super().__init__()
        self.set_aside = self.clashes = self.forgotten_rows = 0
        self.examples: list[str] = []  # The first rows that were set aside.
        self.refusals: list[Refusal] = []  # The files that gave no recipe.
        # These count the recipes by format and layout, and the skipped files by suffix.
        self.layouts, self.passed_over = Counter[str](), Counter[str]()


class Reading:
    def __init__(
        self,
        options: Options,
        summary: Summary,
        set_aside: Callable[..., None],
        workers: Workers | None = None,
    ) -> None:
        self._options, self._summary, self._set_aside = options, summary, set_aside
        # The file and the line of each row, indexed by the row's number. Line 0 means that it has none.
        self._files, self._lines = list[str](), array("Q")
        self._workers = workers

    def place_of(self, number: int) -> tuple[str, int | None]:
        """Give the file and the line of the recipe with this number."""
        return self._files[number // NUMBERS_PER_ROW], self._lines[number // NUMBERS_PER_ROW] or None

    def entries(self, paths: Sequence[Path]) -> Generator[Entry]:
        """Yield the recipes that this process reads. Workers add theirs to the batch without yielding them.

        At the end, raise an InputError if no file had a recipe.
        """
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

    def _read(self, file: InputFile) -> Iterator[Entry]:
        # In a folder, a text file may be just a note, and a browser saves a page's assets in `NAME_files`.
        # Neither counts as an error if it has no recipe.
        is_plain, passed_over = file.suffix in ("", ".txt"), self._summary.passed_over
        is_of_page = file.path.parent.name.endswith(("_files", "-Dateien"))
        is_known = is_plain or any(file.suffix in each.suffixes.split() for each in registry.FORMATS)
        if file.folder and not is_known:
            passed_over.update([] if is_of_page or file.suffix in photos.SUFFIXES else [file.suffix])
            return
        try:
            kind = registry.recognize(file)
            for part in kind.parts(file) if kind.parts else ():
                yield from self._read(part)
            if kind.read:
                yield from self._read_rows(file, kind, kind.read(file))
            return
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

    def _read_rows(self, file: InputFile, kind: registry.Format, items: Iterator[Item]) -> Iterator[Entry]:
        total = Account()
        yield from self._share_out(file, *_choose_layout(items, file, kind.is_table), total)
        if not total.recipes:
            for line, cause, _ in total.bad_rows:
                raise UnreadableError(cause, Reason.BAD_ROWS, line)
            raise UnreadableError("it has no row with a recipe", Reason.NO_RECIPES)
        self._summary.layouts[", ".join([kind.name, *file.notes])] += total.recipes
        if not total.has_steps:
            log.warning("%s: found no instructions. If it has some, add --map instructions=COLUMN.", file)
        for text, rows in total.warnings.items():
            log.warning("%s", file.describe(total.first_lines[text], f"{text} (rows like this: {rows:,})"))

    def _share_out(
        self, file: InputFile, layout: Layout, items: Iterator[Item], total: Account
    ) -> Iterator[Entry]:
        """Read the rows here or hand them to a worker, and add up their counts in the file's order."""
        reader, numbered = FileReader(layout, file.photos, file.stem), self._numbered(items, file)
        waiting, start = deque[Account | Job](), len(self._lines)
        fault: Exception | None = None
        # Workers get no saved pages, which are parsed already, and no file that needs an app's list of
        # photos, which is too large to copy to them.
        may_share = layout.fits and not layout.app.photo_list
        try:
            for first in numbered:
                rest, workers = chain([first], numbered), self._workers
                if workers and may_share and total.recipes >= RECIPES_BEFORE_WORKERS and workers.have_room():
                    waiting.append(workers.submit(reader, rest))
                else:
                    waiting.append(account := Account())
                    yield from reader.entries(islice(rest, ROWS_AT_ONCE if may_share else 1), account)
                while waiting and (isinstance(waiting[0], Account) or waiting[0].is_done()):
                    self._settle(waiting.popleft(), total, file)
                if not total.recipes and len(self._lines) - start > MAX_ROWS_BEFORE_RECIPE:
                    cause = "no recipe up to here, so the rest was not read"
                    raise UnreadableError(cause, line=self._lines[-1])
        except (UnreadableError, OSError, RecursionError) as error:
            fault = error
        # The rows before an error are still imported, including those that workers have read.
        for work in waiting:
            self._settle(work, total, file)
        self._summary.add(total)
        if fault:
            raise fault

    def _numbered(self, items: Iterable[Item], file: InputFile) -> Iterator[tuple[int, Item]]:
        for number, item in enumerate(items, len(self._lines)):
            self._files.append(file.portable_name)
            self._lines.append(item.line or 0)
            yield number, item

    def _settle(self, work: Account | Job, total: Account, file: InputFile) -> None:
        """Add some rows' counts to the file's total, and set the bad rows aside. The total keeps one."""
        account = work.finish() if isinstance(work, Job) else work
        total.add(account)
        total.bad_rows = total.bad_rows or account.bad_rows[:1]
        for row in account.bad_rows:
            self._set_aside(file.describe(row.line, row.cause), file.portable_name, row)


def _choose_layout(items: Iterator[Any], file: InputFile, is_table: bool) -> tuple[Layout, Iterator[Any]]:
    """Choose the layout by the first row that fits one, and return it with all rows from the start.

    Where a recipe spans several rows of a table, these are joined into one.
    """
    first, layout = [], Layout({}, file.options)
    for item in islice(items, MAX_ROWS_BEFORE_RECIPE):
        first.append(item)
        if isinstance(item, Entry):
            break
        if isinstance(item, Row) and (layout := Layout(item.values, file.options, is_table=is_table)).fits:
            file.notes.append(f"by {layout}")
            if isinstance(item.values.get(layout.columns.single.get("ingredients"), []), str | None):
                return layout, chain(first[:-1], tables.join_rows(chain([item], items), layout.columns))
            break
    return layout, chain(first, items)
