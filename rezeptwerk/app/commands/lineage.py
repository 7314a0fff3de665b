import click

from rezeptwerk.app.commands.warehouse import format_option, print_rows
from rezeptwerk.app.context import Context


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
    from rezeptwerk.app.diff_text import COLUMNS, describe_diff, diff_rows
    from rezeptwerk.schemas.cells import to_json
    from rezeptwerk.warehouse.diff.summary import summarise

    settings = context.settings()
    if examples is None and output_format == "table":
        examples = 10
    summary = summarise(
        context.home, context.version(old, settings), context.version(new, settings), examples
    )
    if output_format == "csv":
        print_rows(COLUMNS, diff_rows(summary), output_format)
    else:
        click.echo(to_json(summary) if output_format == "json" else describe_diff(summary))
