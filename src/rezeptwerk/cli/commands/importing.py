"""`import`: recipes from files."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rezeptwerk.common.messages import counted, printable
from rezeptwerk.importing.rows import Reason
from rezeptwerk.pipeline.context import Context

if TYPE_CHECKING:
    from rezeptwerk.importing.reading import Summary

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
    from rezeptwerk.importing.fields.photos import OUTSIDE
    from rezeptwerk.importing.importer import open_import
    from rezeptwerk.importing.layouts import Options
    from rezeptwerk.pipeline.migrations import migrate
    from rezeptwerk.warehouse.raw.quarantine import Quarantine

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
    for line in _refusals("Did not read", summary, Reason.NOT_READ):
        click.echo(printable(line).encode(), err=True)
    for line in _report(summary, None if dry_run else Quarantine(home).path):
        click.echo(printable(line).encode(), err=dry_run)
    if outside := summary.photos[OUTSIDE]:
        advice = "Name their folder with --photo-folder DIR, and import again."
        click.echo(f"Left out {counted(outside, 'photo')} outside the imported folder. {advice}", err=True)


def _report(summary: "Summary", set_aside_file: Path | None) -> Iterator[str]:
    batch = summary.batch
    recipes = counted(batch.recipes + batch.forgotten, "recipe")
    if set_aside_file is None:
        yield f"Read {recipes}. This was a dry run: nothing was stored."
    elif batch.stored:
        stored, known = batch.stored, max(0, batch.recipes - batch.stored)
        yield f"Read {recipes}: {stored:,} new or changed (batch {batch.number}), {known:,} already there."
    else:
        yield f"Read {recipes}: 0 new or changed{'' if batch.forgotten else ', all already there'}."
    for layout, count in summary.layouts.most_common(_LAYOUTS_SHOWN):
        yield f"Layout of {counted(count, 'row')}: {layout}."
    if (further := len(summary.layouts) - _LAYOUTS_SHOWN) > 0:
        yield f"The other rows have {counted(further, 'further layout')}."
    if summary.kept:
        yield f"Kept in `extra`, for example: {summary.kept[:200]}"
    if batch.reserved:
        yield f"Left out {counted(batch.reserved, 'recipe')} whose page is reserved against training."
    if batch.renamed:
        yield f"Stored under another id, since theirs is an unrelated recipe's: {batch.renamed:,}."
    if batch.forgotten:
        yield f"Left out {counted(batch.forgotten, 'forgotten recipe')}."
    if batch.number and not batch.stored:
        yield f"They are noted as batch {batch.number}, and stay if an earlier batch is retracted."
    if summary.forgotten_rows:
        yield f"Left out {counted(summary.forgotten_rows, 'bad row')} with the text of a forgotten recipe."
    if repeats := batch.offered - batch.recipes - batch.forgotten - summary.clashes:
        yield f"Left out {counted(repeats, 'exact repeat')} of other rows."
    if summary.photos:
        errors = "".join(f"; {n:,} not: {cause}" for cause, n in summary.photos.most_common() if cause)
        yield f"Photos: {summary.photos[None]:,} read{errors}."
    if summary.set_aside:
        clashes = f", {summary.clashes:,} because a later row has the same id" if summary.clashes else ""
        where = f" See {set_aside_file}" if set_aside_file else ""
        yield f"{counted(summary.set_aside, 'row')} set aside{clashes}.{where}"
    yield from _not_taken(summary)


def _refusals(heading: str, summary: "Summary", *reasons: Reason) -> Iterator[str]:
    """Name each cause once, with its first file."""
    files, refusals = defaultdict(list), [each for each in summary.refusals if each.reason in reasons]
    for refusal in sorted(refusals, key=lambda refusal: refusal.reason):
        files[refusal.cause].append(refusal.message)
    if files:
        shown = f", with the first {_CAUSES_SHOWN} causes" if len(files) > _CAUSES_SHOWN else ""
        yield f"{heading} {counted(len(refusals), 'file')}{shown}:"
    for first, *others in list(files.values())[:_CAUSES_SHOWN]:
        yield f"  {first}" + (f" The same goes for {counted(len(others), 'other file')}." if others else "")


def _not_taken(summary: "Summary") -> Iterator[str]:
    from rezeptwerk.importing.advice import describe_unused

    yield from _refusals("No recipes in", summary, Reason.NO_LAYOUT, Reason.NO_RECIPES, Reason.EMPTY)
    if suffixes := summary.passed_over.most_common():
        yield f"Passed over files of other formats: {', '.join(f'{n:,} {suffix}' for suffix, n in suffixes)}."
    if unused := list(summary.unused):
        yield "Columns and keys that were not used:"
    for name in unused[:_COLUMNS_SHOWN]:
        yield f"  {describe_unused(name, summary.unused[name], summary.first_values[name])}"
    if further := unused[_COLUMNS_SHOWN:]:
        yield f"  Also {', '.join(further)}."
