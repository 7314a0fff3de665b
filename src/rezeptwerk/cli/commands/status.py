"""The command `status`."""

import json
import shutil

import click

from rezeptwerk.cli.options import profile_option
from rezeptwerk.pipeline.context import Context


@click.command()
@profile_option
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.pass_obj
def status(context: Context, profile: str | None, style: str) -> None:
    """Show what state the home is in, and which command comes next."""
    from rezeptwerk.cli.output.status import format_status, status_json
    from rezeptwerk.pipeline.status import read_status

    # This takes the lock that keeps `gc` from deleting a version that is being read.
    context.versions()
    options = [
        *(["--profile", profile] if profile else []),
        *(f"--set={each}" for each in context.assignments),
    ]
    found = read_status(context.home, context.settings({"profile": profile}), options)
    if style == "json":
        click.echo(json.dumps(status_json(context.home, found), ensure_ascii=False, indent=2))
    else:
        click.echo(format_status(context.home, found, shutil.get_terminal_size().columns))
