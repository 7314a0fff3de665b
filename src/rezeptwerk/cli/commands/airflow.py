"""`rezeptwerk airflow`."""

import signal
import time
from contextlib import ExitStack, suppress
from importlib.util import find_spec

import click

from rezeptwerk.cli.options import is_home_given
from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.context import Context


@click.command()
@click.option("--sample", is_flag=True, help="Serve the synthetic portals, and work in the demo's home.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Default: 8080, or a free one if that is taken.",
)
@click.option(
    "--reports-port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="For the history and the reports. Default: 8081, or a free one if that is taken.",
)
@click.pass_context
def airflow(click_context: click.Context, sample: bool, port: int | None, reports_port: int | None) -> None:
    """Start a local Airflow with the DAGs and a server for the reports, and print the addresses and login.

    It listens on loopback only, keeps its state in the home's folder `airflow`, and runs until Ctrl-C.
    """
    if not find_spec("airflow"):
        raise InputError("Airflow is not installed. Install Rezeptwerk's extra `airflow`.")

    from rezeptwerk.cli.airflow.api import USER
    from rezeptwerk.cli.airflow.local import as_variables, local_airflow, sample_variables
    from rezeptwerk.cli.demo import demo_home
    from rezeptwerk.pipeline.airflow_names import CRAWL_DAG

    context: Context = click_context.obj
    settings = context.settings()
    home, variables = context.home, as_variables(context.assignments)
    with ExitStack() as stack:
        if sample:
            home = demo_home(home, is_chosen=is_home_given(click_context))
            variables = stack.enter_context(sample_variables(settings.models)) | variables
        else:
            home.prepare_for_real_data()
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        local = stack.enter_context(
            local_airflow(
                home, variables, port, reports_port=reports_port, reports_url=settings.airflow.reports_url
            )
        )
        click.echo(f"Airflow is ready at {local.api.url}\nUser: {USER}\nPassword: {local.api.password}")
        click.echo(f"History and reports: {local.reports_url.rstrip('/')}/reports/")
        click.echo(
            f"\nTrigger the crawl at {local.api.url}/dags/{CRAWL_DAG}; build and training follow.\n"
            f"The data is in {home.root}. Ctrl-C stops Airflow.",
            err=True,
        )
        with suppress(KeyboardInterrupt):
            while True:
                local.services.require_alive()
                time.sleep(1)
        click.echo("Stopping Airflow", err=True)
