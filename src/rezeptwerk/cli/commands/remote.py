"""The commands `push` and `pull`."""

import click

from rezeptwerk.cli.options import version_option
from rezeptwerk.pipeline.context import Context

remote_argument = click.argument("remote", required=False)
run_option = click.option(
    "--run", metavar="RUN", help="A run's id or its start. Without --version, only the run is copied."
)


@click.command()
@remote_argument
@version_option
@run_option
@click.option(
    "--new", "is_new", is_flag=True, help="Start a remote where one that this home has used is gone."
)
@click.option("--force", is_flag=True, help="Move tags and `latest` there even off another home's versions.")
@click.pass_obj
def push(
    context: Context, remote: str | None, version: str | None, run: str | None, is_new: bool, force: bool
) -> None:
    """Copy a version or a run to a remote, and print its id.

    REMOTE is a folder or a URL such as s3://bucket/path. Default: the setting remote.url. Versions that
    hold a forgotten recipe are withdrawn there.
    """
    from rezeptwerk.pipeline import sharing

    for copied in sharing.push(
        context.home, remote, context.settings(), version, run, is_new=is_new, force=force
    ):
        click.echo(copied)


@click.command()
@remote_argument
@version_option
@run_option
@click.pass_obj
def pull(context: Context, remote: str | None, version: str | None, run: str | None) -> None:
    """Copy a version or a run from a remote, and print its id.

    REMOTE is what `push` was given, or a copy of a version's folder. Default: the setting remote.url. Pulled
    versions that hold a forgotten recipe are withdrawn here.
    """
    from rezeptwerk.pipeline import sharing

    for copied in sharing.pull(context.home, remote, context.settings(), version, run):
        click.echo(copied)
