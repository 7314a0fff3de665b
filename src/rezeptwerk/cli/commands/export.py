"""The command `export`."""

from pathlib import Path

import click

from rezeptwerk.cli.options import version_option
from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.context import Context
from rezeptwerk.warehouse.export.formats import WRITERS


@click.command()
@click.argument("folder", type=click.Path())
@version_option
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(WRITERS)),
    default="parquet",
    show_default=True,
    help="parquet, jsonl and csv hold the tables; webdataset and recipe1m hold the photos.",
)
@click.option("--where", metavar="SQL", help="Only the recipes for which this condition on `recipes` holds.")
@click.pass_obj
def export(context: Context, folder: str, version: str | None, kind: str, where: str | None) -> None:
    """Write a version and its data card into a new or empty FOLDER, and print its path."""
    from rezeptwerk.warehouse.export import exporting
    from rezeptwerk.warehouse.remote.object_store import is_url

    if is_url(folder):
        raise InputError(
            "An export goes into a folder, not to a URL. Copy that folder with the store's own tools, or "
            "share the version with `rezeptwerk push URL`."
        )
    path, settings = Path(folder).expanduser().resolve(), context.settings()
    chosen = context.version(version, settings)
    exporting.export(context.home, chosen, kind, path, where=where, settings=settings.export)
    click.echo(path)
