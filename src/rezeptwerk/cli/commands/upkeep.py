"""The commands that look after a home: `tag`, `verify`, `gc`, `batches`, `retract` and `forget`."""

import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from rezeptwerk.cli.advice import advise
from rezeptwerk.cli.commands.warehouse import format_option, print_rows
from rezeptwerk.cli.output.why import some_of
from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.messages import printable
from rezeptwerk.pipeline.context import Context

if TYPE_CHECKING:
    from rezeptwerk.warehouse.upkeep.forget_plan import Takedown


@click.command()
@click.argument("name")
@click.argument("version", required=False)
@click.option("--force", is_flag=True, help="Move the tag if it is on another version.")
@click.option("--delete", is_flag=True, help="Remove the tag.")
@click.pass_obj
def tag(context: Context, name: str, version: str | None, force: bool, delete: bool) -> None:
    """Give a version (default: the latest) a name, which also keeps it from `gc`."""
    if delete and version:
        raise click.UsageError("--delete takes the tag alone.")
    store = context.versions()
    if delete:
        store.untag(name)
        click.echo(f"Removed the tag {name}.")
        return
    store.check_tag(name)
    chosen = context.version(version, context.settings())
    store.tag(name, chosen, move=force)
    click.echo(f"{name} is {chosen.id}.")


@click.command()
@click.option("--version", metavar="VERSION", help="Check this version alone.")
@format_option
@click.pass_obj
def verify(context: Context, version: str | None, output_format: str) -> None:
    """Find every changed, missing or stray file in the home. Exits 1 if there is one."""
    from rezeptwerk.warehouse.upkeep.verify import verify as verify_home

    home = context.home
    chosen = None if version is None else context.versions().find(version, context.settings().profile)
    checked, problems = verify_home(home, chosen)
    if problems or output_format != "table":
        rows = [(found.path.relative_to(home.root).as_posix(), found.problem) for found in problems]
        print_rows(("file", "problem"), rows, output_format)
    else:
        click.echo(f"All {checked:,} files are intact.")
    if problems:
        raise RezeptwerkError(f"Problems in {home.root}: {len(problems):,}, in {checked:,} files checked.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
@click.option(
    "--keep",
    type=click.IntRange(min=0),
    default=3,
    show_default=True,
    metavar="N",
    help="Keep the N newest versions, beside those that are latest, tagged or trained on.",
)
@click.option(
    "--grace",
    type=click.FloatRange(min=0),
    default=24,
    show_default=True,
    metavar="HOURS",
    help="Keep cache entries used this recently: a scheduled build may be between two stages.",
)
@click.pass_obj
def gc(context: Context, dry_run: bool, keep: int, grace: float) -> None:
    """Delete old versions, and the shards, caches and scratch files that nothing needs."""
    from rezeptwerk.pipeline.building.publishing import save_before_deleting
    from rezeptwerk.warehouse.upkeep.gc import find_garbage

    if not dry_run:
        save_before_deleting(context.home)
    with find_garbage(context.home, keep, grace) as garbage:
        sizes = {kind: garbage.size(kind) for kind, paths in garbage.paths.items() if paths}
        if not dry_run:
            garbage.delete()
    for reason in garbage.skipped:
        advise(f"Skipped: {reason}. Run `gc` again later.", err=True)
    verb = "would delete" if dry_run else "deleted"
    outcomes = [(path.name, verb) for path in garbage.paths.get("versions", ())]
    outcomes += [(version_id, f"kept: {some_of(reasons)}") for version_id, reasons in garbage.kept.items()]
    amounts = [(kind, len(garbage.paths[kind]), f"{size / 1e6:,.1f}") for kind, size in sizes.items()]
    for columns, rows in ((("version", "outcome"), outcomes), ((verb, "count", "MB"), amounts)):
        if rows:
            print_rows(columns, rows, "table")
            click.echo()
    total = f"{'Would free' if dry_run else 'Freed'} {sum(sizes.values()) / 1e6:,.1f} MB."
    click.echo(total if sizes else "Nothing to delete.")


@click.command()
@format_option
@click.pass_obj
def batches(context: Context, output_format: str) -> None:
    """List the crawls and imports that were stored, oldest first.

    The table names the first files of an import. JSON and CSV have them all, with their folders.
    """
    from rezeptwerk.cli.output.batches import format_batches
    from rezeptwerk.warehouse.upkeep.retract import list_batches

    context.home.require_data()
    listed = list_batches(context.home)
    if output_format == "table":
        click.echo(format_batches(listed, shutil.get_terminal_size().columns))
    else:
        rows = [(b.number, b.kind, b.started, count, b.origins, b.retracted, b.reason) for b, count in listed]
        print_rows(
            ("batch", "kind", "started", "rows", "origins", "retracted", "reason"), rows, output_format
        )


@click.command()
@click.argument("batch", type=click.IntRange(1, 2**31))
@click.option("--reason", metavar="TEXT", help="Why, for `batches` to show.")
@click.option("--undo", is_flag=True, help="Let a retracted batch count again.")
@click.pass_obj
def retract(context: Context, batch: int, reason: str | None, undo: bool) -> None:
    """Leave a batch out of later builds. Nothing is deleted."""
    from rezeptwerk.warehouse.upkeep import retract as retraction

    if undo:
        retraction.reinstate(context.home, batch)
        advise(f"Batch {batch} counts again. Run `build` for a version with it.")
        return
    result = retraction.retract(context.home, batch, reason)
    repeated = f", {result.repeated:,} kept as another batch delivered them too" if result.repeated else ""
    advise(
        f"Batch {batch} is retracted. Recipes: {result.gone:,} left out, {result.reverted:,} back at an "
        f"earlier revision, {result.superseded:,} revised since{repeated}. "
        "Run `build` for a version without it."
    )
    if result.unknown_repeats and result.gone + result.reverted:
        click.echo(
            f"Warning: the later batches {some_of([*map(str, result.unknown_repeats)])} are of release "
            "0.1.0, which did not note the rows that an import repeated. To keep such rows, import their "
            "files again, in order.",
            err=True,
        )


@click.command()
@click.argument("recipes", metavar="RECIPE...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.pass_obj
def forget(context: Context, recipes: tuple[str, ...], yes: bool) -> None:
    """Erase a recipe and its copies for good, and withdraw the versions that held it.

    RECIPE is an id, the id at its source, a URL or a whole title.
    """
    from rezeptwerk.pipeline.building.publishing import save_before_deleting
    from rezeptwerk.warehouse.query.lookup import find_recipes
    from rezeptwerk.warehouse.upkeep.copies import find_copies
    from rezeptwerk.warehouse.upkeep.forget import forget as forget_recipes
    from rezeptwerk.warehouse.upkeep.forget_plan import plan_takedown

    recipe_ids = set()
    for reference in recipes:
        found = [match.recipe_id for match in find_recipes(context.home, reference, pulled=True)]
        if len(found) > 1:
            raise InputError(printable(f"{reference!r} fits {some_of(found)}. Give the ids to forget."))
        recipe_ids.update(found)
    if copies := find_copies(context.home, recipe_ids):
        click.echo(printable(f"Copies, which are erased too: {', '.join(sorted(copies))}."), err=True)
        recipe_ids |= copies
    if not yes:
        click.echo(
            "\n".join(map(printable, _describe_takedown(plan_takedown(context.home, recipe_ids)))), err=True
        )
        try:
            click.confirm("Erase for good? This cannot be undone", abort=True, err=True)
        except click.Abort:
            raise RezeptwerkError("Nothing was forgotten. Answer y, or give --yes.") from None
    save_before_deleting(context.home)
    click.echo("\n".join(map(printable, _describe_takedown(forget_recipes(context.home, recipe_ids)))))
    advise("Forgotten. Run `build` for a new version.")


def _describe_takedown(takedown: "Takedown") -> Iterator[str]:
    from rezeptwerk.warehouse.export.records import PUSH

    titles = {row["recipe_id"]: row["title"] for row in takedown.revisions}
    for recipe_id in sorted(takedown.recipe_ids):
        yield f"Recipe {recipe_id}  {titles.get(recipe_id, '')}".rstrip()
    yield f"Revisions: {len(takedown.revisions):,}. Photos of its own: {len(takedown.photos):,}."
    yield f"Versions withdrawn: {', '.join(version.id for version in takedown.versions) or 'none'}."
    if takedown.runs:
        yield f"Runs made from these versions, which stay: {', '.join(run.id for run in takedown.runs)}."
    for export in takedown.exports:
        if export.kind != PUSH:
            yield f"Export that may hold it, for you to delete: {export.path} (version {export.version})."
    for remote in sorted({export.path for export in takedown.exports if export.kind == PUSH}):
        yield f"Remote that may hold it, until your next `push` there: {remote}"
    if takedown.alike:
        yield f"Recipes with the same instructions or photo, which stay: {some_of(takedown.alike)}."
