"""The command `history`."""

import json
import shutil
import textwrap
from dataclasses import astuple, fields

import click

from rezeptwerk.cli.advice import advise
from rezeptwerk.cli.commands.warehouse import format_option, print_rows
from rezeptwerk.common.messages import percent, printable
from rezeptwerk.pipeline.context import Context

LEADING_COLUMNS = ("published", "version", "profile", "verdict", "source")


@click.command()
@format_option
@click.option(
    "--events", is_flag=True, help="List the imports, crawls, builds, retractions and runs instead."
)
@click.option("--page", is_flag=True, help="Write a page with the events and plots, and print its path.")
@click.pass_obj
def history(context: Context, output_format: str, events: bool, page: bool) -> None:
    """Show the published versions' figures by source, or all that has happened.

    Both are listed oldest first, and outlast `gc` and `forget`. The table has the main figures, and JSON and
    CSV have all.
    """
    from rezeptwerk.reports.history.figures import (
        COVERAGE_FIGURES,
        MAIN_FIGURES,
        published_history,
        source_rows,
    )
    from rezeptwerk.reports.history.page import write_history

    # This takes the lock that keeps `gc` from deleting a version that is being read.
    context.versions()
    if page:
        context.home.require_data()
        click.echo(write_history(context.home))
        return
    if events:
        _print_events(context, output_format)
        return
    entries = published_history(context.home)
    rows = [row for entry in entries for row in source_rows(entry)]
    if not entries:
        advise(f"{context.home.root} has no published version yet. Run `build`.", err=True)
    if output_format == "json":
        click.echo(json.dumps(entries, ensure_ascii=False, indent=2))
    elif output_format == "csv":
        columns = list(dict.fromkeys([*LEADING_COLUMNS, *(key for row in rows for key in row)]))
        print_rows(columns, ([row.get(key) for key in columns] for row in rows), "csv")
    elif rows:
        is_crawled = any(row.get("found") is not None for row in rows)
        figures = [*MAIN_FIGURES, *(COVERAGE_FIGURES if is_crawled else ())]
        cells = (
            [
                (row["published"] or "unknown")[:10],
                *(row[key] or "unknown" for key in LEADING_COLUMNS[1:]),
                *(_shown(row.get(figure.name), is_share=figure.is_share) for figure in figures),
                row["f1"],
                "yes" if row["current"] else "",
            ]
            for row in rows
        )
        print_rows(
            [*LEADING_COLUMNS, *(each.label for each in figures), "model's F1", "current"], cells, "table"
        )


def _print_events(context: Context, output_format: str) -> None:
    from rezeptwerk.reports.history.timeline import Entry, timeline

    context.home.require_data()
    entries = timeline(context.home)
    if output_format != "table":
        print_rows([each.name for each in fields(Entry)], map(astuple, entries), output_format)
        return
    for entry in entries:
        start = f"{entry.time[:16].replace('T', ' ') or 'unknown':16}  {entry.event:10}  "
        text = entry.text + (f" Reason: {entry.reason}" if entry.reason else "")
        text += " (current)" if entry.current else ""
        width = max(shutil.get_terminal_size().columns, 60)
        click.echo(
            textwrap.fill(printable(text), width, initial_indent=start, subsequent_indent=" " * len(start))
        )


def _shown(value: float | None, *, is_share: bool) -> str:
    return "unknown" if value is None else percent(value) if is_share else f"{value:,}"
