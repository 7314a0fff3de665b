"""`import`: recipes from files."""

from pathlib import Path

import click

from rezeptwerk.app.context import Context


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--source", metavar="NAME", help="Default: each row's own source, else `import`.")
@click.pass_obj
def import_files(context: Context, paths: tuple[Path, ...], source: str | None) -> None:
    """Land recipes from files."""
    from rezeptwerk.crawlers.importing.importer import import_paths

    context.home.prepare_for_real_data()
    batch = import_paths(context.home, paths, source)
    click.echo(f"Read {batch.offered:,} recipes: {batch.stored:,} new or changed.")
