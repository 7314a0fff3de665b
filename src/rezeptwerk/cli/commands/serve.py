"""`serve`."""

import click

from rezeptwerk.cli.options import run_option
from rezeptwerk.pipeline.context import Context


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
    "--reports", is_flag=True, help="Also serve the history and the reports, read-only, at /reports/."
)
@click.pass_obj
def serve(context: Context, run: str | None, host: str, port: int, max_upload: int, reports: bool) -> None:
    """Serve a page and a JSON route that write recipes for photos, and print their address."""
    from rezeptwerk.serving.model_holder import ModelHolder
    from rezeptwerk.serving.server import listen, run_server

    holder = ModelHolder(context.home, run, context.settings().train.device)
    with listen(host, port) as listener:
        run_server(holder, listener, max_upload * 10**6, click.echo, context.home if reports else None)
