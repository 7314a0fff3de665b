"""The commands `report` and `publish`."""

import click

from rezeptwerk.cli.options import version_option
from rezeptwerk.pipeline.context import Context


@click.command()
@version_option
@click.option(
    "--output",
    type=click.Path(),
    metavar="PATH",
    help="Copy the report to this file, or into this folder (end a new one in /), with its JSON beside it.",
)
@click.pass_obj
def report(context: Context, version: str | None, output: str | None) -> None:
    """Print the path of a version's quality report, one HTML file that needs no network."""
    from rezeptwerk.pipeline.building.gate import report_on
    from rezeptwerk.reports.quality.writing import copy_report

    settings = context.settings()
    page = report_on(context.home, context.version(version, settings), settings.checks)
    click.echo(page if output is None else copy_report(page, output))


@click.command()
@click.argument("version")
@click.option("--reason", metavar="TEXT", help="Why a blocked version is fit after all. It is recorded.")
@click.pass_obj
def publish(context: Context, version: str, reason: str | None) -> None:
    """Make a stored version the latest, and print its id. One that is blocked needs a reason."""
    from rezeptwerk.pipeline.building.gate import publish_version

    if reason is not None and not reason.strip():
        raise click.BadParameter("say why the version is fit to be published.", param_hint="--reason")
    settings = context.settings()
    chosen = context.version(version, settings)
    publish_version(context.home, chosen, settings.checks, reason and reason.strip())
    click.echo(chosen.id)
