"""The command `history`."""

import json

import click

from rezeptwerk.cli.commands.warehouse import format_option, print_rows
from rezeptwerk.common.messages import percent
from rezeptwerk.pipeline.context import Context

LEADING_COLUMNS = ("published", "version", "profile", "verdict", "source")


@click.command()
@format_option
@click.option("--page", is_flag=True, help="Write the page that plots them, and print its path.")
@click.pass_obj
def history(context: Context, output_format: str, page: bool) -> None:
    """Print each published version's measures by source, oldest first. They outlast `gc` and `forget`.

    The table has the main ones, and JSON and CSV have all.
    """
    from rezeptwerk.reports.history.figures import MAIN_FIGURES, published_history, source_rows
    from rezeptwerk.reports.history.page import write_history

    # This takes the lock that keeps `gc` from deleting a version that is being read.
    context.versions()
    if page:
        context.home.require_data()
        click.echo(write_history(context.home))
        return
    entries = published_history(context.home)
    rows = [row for entry in entries for row in source_rows(entry)]
    if not entries:
        click.echo(f"{context.home.root} has no published version yet. Run `build`.", err=True)
    if output_format == "json":
        click.echo(json.dumps(entries, ensure_ascii=False, indent=2))
    elif output_format == "csv":
        columns = list(dict.fromkeys([*LEADING_COLUMNS, *(key for row in rows for key in row)]))
        print_rows(columns, ([row.get(key) for key in columns] for row in rows), "csv")
    elif rows:
        cells = (
            [
                (row["published"] or "unknown")[:10],
                *(row[key] or "unknown" for key in LEADING_COLUMNS[1:]),
                *(_shown(row.get(figure.name), is_share=figure.is_share) for figure in MAIN_FIGURES),
                row["f1"],
            ]
            for row in rows
        )
        print_rows(
            [*LEADING_COLUMNS, *(figure.label for figure in MAIN_FIGURES), "model's F1"], cells, "table"
        )


def _shown(value: float | None, *, is_share: bool) -> str:
    return "unknown" if value is None else percent(value) if is_share else f"{value:,}"
