"""`serve`."""

import shlex

import click

from rezeptwerk.cli.options import run_option
from rezeptwerk.pipeline.context import DEFAULT_HOME, Context


@click.command()
@run_option
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="The app has no login: mind who can reach it."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option(
    "--max-upload",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="MB",
    help="For one photo.",
)
@click.option(
    "--browse/--no-browse",
    default=None,
    help="Serve the data browser, with the history and the reports. Default: on a loopback --host only.",
)
@click.option("--reports", is_flag=True, help="Serve the history and the reports even without the browser.")
@click.pass_obj
def serve(
    context: Context,
    run: str | None,
    host: str,
    port: int,
    max_upload: int,
    browse: bool | None,
    reports: bool,
) -> None:
    """Serve the data browser, the reports and the photo app, and print their address."""
    from rezeptwerk.serving.model_holder import ModelHolder
    from rezeptwerk.serving.server import is_loopback, listen, run_server
    from rezeptwerk.serving.site import Site

    home, settings = context.home, context.settings()
    holder = ModelHolder(home, run, settings.train.device)
    is_default = context.root == DEFAULT_HOME
    command = "rezeptwerk" if is_default else f"rezeptwerk --home {shlex.quote(str(context.root))}"
    with listen(host, port) as listener:
        has_browser = is_loopback(listener) if browse is None else browse
        local_parts = frozenset(() if browse else ["browser"] if reports else ["browser", "reports"])
        site = Site(home, has_browser, reports or has_browser, settings.profile, command, local_parts)
        run_server(site, holder, listener, max_upload * 10**6, click.echo)
