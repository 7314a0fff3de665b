"""The commands `diff` and `why`."""

import click

from rezeptwerk.cli.commands.warehouse import format_option, print_rows
from rezeptwerk.cli.options import version_option
from rezeptwerk.pipeline.context import Context


@click.command()
@click.argument("old", metavar="A")
@click.argument("new", metavar="[B]", required=False)
@format_option
@click.option(
    "--examples",
    type=click.IntRange(min=0),
    metavar="N",
    help="Rows for each kind of change. Default: 10 in a table, else all.",
)
@click.pass_obj
def diff(context: Context, old: str, new: str | None, output_format: str, examples: int | None) -> None:
    """Show what changed from version A to B (default: the latest), and why."""
    from rezeptwerk.cleaning.stages import load_stages
    from rezeptwerk.cli.output.diff import COLUMNS, describe_diff, diff_rows
    from rezeptwerk.common.cells import to_json
    from rezeptwerk.warehouse.query.diff.summary import summarise
    from rezeptwerk.warehouse.versions.intact import require_intact

    settings = context.settings()
    if examples is None and output_format == "table":
        examples = 10
    before, after = context.version(old, settings), context.version(new, settings)
    for version in (before, after):
        require_intact(version, version.manifest["counts"])
    summary = summarise(context.home, before, after, examples, stages=load_stages())
    if output_format == "csv":
        print_rows(COLUMNS, diff_rows(summary), output_format)
    else:
        click.echo(to_json(summary) if output_format == "json" else describe_diff(summary))


@click.command()
@click.argument("recipe")
@version_option
@click.option(
    "--format", "output_format", type=click.Choice(["table", "json"]), default="table", show_default=True
)
@click.pass_obj
def why(context: Context, recipe: str, version: str | None, output_format: str) -> None:
    """Trace a recipe from its page to its shard, or to the stage that dropped it.

    RECIPE is an id, the id at its source, a URL, or a title or part of one.
    """
    from dataclasses import asdict, astuple

    from rezeptwerk.cli.output.why import describe_story
    from rezeptwerk.common.cells import to_json
    from rezeptwerk.warehouse.query.lineage import trace
    from rezeptwerk.warehouse.query.lookup import find_recipes

    chosen = context.optional_version(version, context.settings())
    matches = find_recipes(context.home, recipe, partly=True)
    if len(matches) == 1:
        story = trace(context.home, matches[0].recipe_id, chosen)
        click.echo(to_json(story) if output_format == "json" else describe_story(story))
    elif output_format == "json":
        click.echo(to_json({"status": "ambiguous", "matches": [*map(asdict, matches)]}))
    else:
        print_rows(("recipe_id", "title", "url"), map(astuple, matches), output_format)
        click.echo(f"{len(matches):,} recipes match. Give one of these ids.", err=True)
