"""`import`: recipes from files."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rezeptwerk.common.messages import counted, printable
from rezeptwerk.pipeline.context import Context

if TYPE_CHECKING:
    from rezeptwerk.importing.importer import Summary
    from rezeptwerk.importing.reading import Refusal

_LAYOUTS_SHOWN = 5
_CAUSES_SHOWN = 15
_COLUMNS_SHOWN = 25


class _ImportCommand(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # The readers are slow to load, so only this command's own help asks them.
        from rezeptwerk.importing.apps import APPS
        from rezeptwerk.importing.formats.registry import format_names

        with formatter.section("Formats"):
            formatter.write_text(f"{format_names()}, compressed or not.")
        with formatter.section("Exports and data sets"):
            formatter.write_text(", ".join(app.name for app in APPS if not app.refusal) + ".")


@click.command("import", cls=_ImportCommand)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(path_type=Path))
@click.option(
    "--source",
    metavar="NAME",
    help="The source of all recipes. Default: a row's own, else the portal of its URL, else the file's name "
    "for a table with ids, else `import`.",
)
@click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="FIELD=COLUMN",
    help="The column that holds a field, such as title=Speise. May be repeated.",
)
@click.option(
    "--keep",
    multiple=True,
    metavar="COLUMN",
    help="A column of your own, such as cuisine, to carry into the column `extra`. May be repeated.",
)
@click.option("--encoding", metavar="NAME", help="Such as cp1250. Default: told from each file's bytes.")
@click.option(
    "--photo-folder",
    "photo_folders",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that photos may be taken from, besides the imported one. May be repeated.",
)
@click.option("--dry-run", is_flag=True, help="Print the recipes as JSON Lines, and store nothing.")
@click.pass_obj
def import_files(
    context: Context,
    paths: tuple[Path, ...],
    source: str | None,
    mapping: tuple[str, ...],
    keep: tuple[str, ...],
    encoding: str | None,
    photo_folders: tuple[Path, ...],
    dry_run: bool,
) -> None:
    """Land recipes from files, folders or archives.

    A recipe needs a title and ingredients; photo paths are relative to its file. A file in an unknown
    layout is refused, with the --map that would read it. A bad row is set aside and the rest land. The
    summary names the layout and what was not used. Importing twice adds nothing.
    """
    from rezeptwerk.importing.importer import open_import
    from rezeptwerk.importing.layouts import Options
    from rezeptwerk.pipeline.migrations import migrate
    from rezeptwerk.warehouse.raw.set_aside import SetAsideStore

    home = context.home
    with open_import(paths, Options(source, mapping, encoding, photo_folders, keep)) as job:
        if dry_run:
            # As bytes, because JSON is UTF-8 in every locale.
            summary = job.preview(lambda line: click.echo(line.encode(), nl=False), home)
        else:
            home.prepare_for_real_data()
            migrate(home)
            summary = job.land(home)
    for example in summary.examples:
        click.echo(printable(f"Set aside: {example}").encode(), err=True)
    for line in _refusals("Did not read", summary.not_read):
        click.echo(printable(line).encode(), err=True)
    for line in _report(summary, None if dry_run else SetAsideStore(home).path):
        click.echo(printable(line).encode(), err=dry_run)
    if outside := summary.photos_outside:
        advice = "Name their folder with --photo-folder DIR, and import again."
        click.echo(f"Left out {counted(outside, 'photo')} outside the imported folder. {advice}", err=True)


def _report(summary: "Summary", set_aside_file: Path | None) -> Iterator[str]:
    recipes = counted(summary.recipes, "recipe")
    if set_aside_file is None:
        yield f"Read {recipes}. This was a dry run: nothing was stored."
    elif summary.stored:
        stored, known = summary.stored, max(0, summary.recipes - summary.stored - summary.forgotten)
        yield f"Read {recipes}: {stored:,} new or changed (batch {summary.batch}), {known:,} already there."
    else:
        yield f"Read {recipes}: 0 new or changed{'' if summary.forgotten else ', all already there'}."
    for layout, count in summary.layouts.most_common(_LAYOUTS_SHOWN):
        yield f"Layout of {counted(count, 'row')}: {layout}."
    if (further := len(summary.layouts) - _LAYOUTS_SHOWN) > 0:
        yield f"The other rows have {counted(further, 'further layout')}."
    if summary.kept:
        yield f"Kept in `extra`, for example: {summary.kept[:200]}"
    if summary.reserved:
        yield f"Left out {counted(summary.reserved, 'recipe')} whose page is reserved against training."
    if summary.renamed:
        yield f"Stored under another id, since theirs is an unrelated recipe's: {summary.renamed:,}."
    if summary.forgotten:
        yield f"Left out {counted(summary.forgotten, 'forgotten recipe')}."
    if summary.batch and not summary.stored:
        yield f"They are noted as batch {summary.batch}, and stay if an earlier batch is retracted."
    if summary.forgotten_rows:
        yield f"Left out {counted(summary.forgotten_rows, 'bad row')} with the text of a forgotten recipe."
    if summary.repeats:
        yield f"Left out {counted(summary.repeats, 'exact repeat')} of other rows."
    if summary.photos or summary.photo_errors:
        errors = "".join(f"; {count:,} not: {cause}" for cause, count in summary.photo_errors.most_common())
        yield f"Photos: {summary.photos:,} read{errors}."
    if summary.set_aside:
        clashes = f", {summary.clashes:,} because a later row has the same id" if summary.clashes else ""
        where = f" See {set_aside_file}" if set_aside_file else ""
        yield f"{counted(summary.set_aside, 'row')} set aside{clashes}.{where}"
    yield from _not_taken(summary)


def _refusals(heading: str, refusals: "list[Refusal]") -> Iterator[str]:
    """Name each cause once, with its first file."""
    files = defaultdict(list)
    for refusal in sorted(refusals, key=lambda refusal: refusal.reason):
        files[refusal.cause].append(refusal.message)
    if files:
        shown = f", with the first {_CAUSES_SHOWN} causes" if len(files) > _CAUSES_SHOWN else ""
        yield f"{heading} {counted(len(refusals), 'file')}{shown}:"
    for first, *others in list(files.values())[:_CAUSES_SHOWN]:
        yield f"  {first}" + (f" The same goes for {counted(len(others), 'other file')}." if others else "")


def _not_taken(summary: "Summary") -> Iterator[str]:
    yield from _refusals("No recipes in", summary.without_recipes)
    if suffixes := summary.passed_over.most_common():
        yield f"Passed over files of other formats: {', '.join(f'{n:,} {suffix}' for suffix, n in suffixes)}."
    if summary.unused:
        yield "Columns and keys that were not used:"
        yield from (f"  {column}" for column in summary.unused[:_COLUMNS_SHOWN])
    if further := summary.unused[_COLUMNS_SHOWN:]:
        yield f"  Also {', '.join(column.name for column in further)}."
