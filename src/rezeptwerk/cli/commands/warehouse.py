"""The commands `sql`, `versions` and `settings`, and the output of rows that others share."""

import csv
import sys
from collections.abc import Iterable, Sequence

import click

from rezeptwerk.cli.advice import advise
from rezeptwerk.cli.options import profile_option, version_option
from rezeptwerk.pipeline.context import Context

VERSION_COLUMNS = (
    "id",
    "profile",
    "created",
    "recipes",
    "rejects",
    "vocabulary",
    "state",
    "checks",
    "latest",
    "tags",
)

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    show_default=True,
)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], output_format: str) -> None:
    from rezeptwerk.common.cells import csv_cell, to_json
    from rezeptwerk.reports.terminal import format_table

    if output_format == "table":
        click.echo(format_table(columns, rows))
    elif output_format == "csv":
        writer = csv.writer(sys.stdout)
        writer.writerow(map(csv_cell, columns))
        writer.writerows(map(csv_cell, row) for row in rows)
    else:
        # An object holds each key once, and a join often repeats a column's name.
        keys = [name if name not in columns[:i] else f"{name}_{i}" for i, name in enumerate(columns)]
        sys.stdout.write("[")
        for number, row in enumerate(rows):
            sys.stdout.write((",\n " if number else "") + to_json(dict(zip(keys, row, strict=True))))
        sys.stdout.write("]\n")


@click.command()
@click.argument("query")
@version_option
@format_option
@click.pass_obj
def sql(context: Context, query: str, version: str | None, output_format: str) -> None:
    """Query the raw data and a version, read-only. `SHOW TABLES` lists the tables."""
    from rezeptwerk.warehouse.query.sql import query as run_query

    with run_query(context.home, query, context.optional_version(version, context.settings())) as answer:
        print_rows(answer.columns, answer.rows, output_format)


@click.command()
@format_option
@click.pass_obj
def versions(context: Context, output_format: str) -> None:
    """List the versions, oldest first."""
    from rezeptwerk.warehouse.versions.verdicts import VerdictStore

    store, verdicts = context.versions(), VerdictStore(context.home)
    latest, tags = store.latest().values(), store.tags()
    published = {version for history in store.histories().values() for version in history}
    rows = []
    for version in store.all():
        checks = verdicts.state(version.id)
        state = "published" if version in published else "blocked" if checks == "blocked" else "unpublished"
        names = [name for name, tagged in tags.items() if tagged == version]
        rows.append(
            (
                version.id,
                version.manifest["settings"]["profile"],
                version.manifest["created"],
                *(version.manifest["counts"][table] for table in ("recipes", "rejects", "vocabulary")),
                "withdrawn" if version.is_withdrawn else state,
                checks,
                version in latest,
                ", ".join(names) if output_format == "table" else names,
            )
        )
    if not rows:
        advise(f"{context.home.root} has no version yet. Import or crawl recipes, and run `build`.", err=True)
    if rows or output_format != "table":
        print_rows(VERSION_COLUMNS, rows, output_format)


@click.command()
@profile_option
@format_option
@click.pass_obj
def settings(context: Context, profile: str | None, output_format: str) -> None:
    """List every setting with the value that it has here."""
    from functools import reduce

    from rezeptwerk.schemas.settings.loading import setting_fields

    values = context.settings({"profile": profile}).model_dump(mode="json")
    rows = [
        (key, reduce(dict.__getitem__, key.split("."), values), " ".join((field.description or "").split()))
        for key, field in setting_fields().items()
    ]
    print_rows(("key", "value", "meaning"), rows, output_format)
