"""The commands `demo` and `run`, which go from a crawl to a scored model."""

import click

from rezeptwerk.cli.options import is_home_given, profile_option
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.pipeline.context import Context


@click.command()
@click.pass_context
def demo(click_context: click.Context) -> None:
    """Run the whole flow on a synthetic sample, served on loopback.

    The sample goes into the folder `demo` of the home, or into an empty --home itself.
    """
    from rezeptwerk.cli.demo import demo_home, run_demo

    context: Context = click_context.obj
    settings = context.settings()
    click.echo(run_demo(demo_home(context.home, is_chosen=is_home_given(click_context)), settings))


@click.command()
@profile_option
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Crawl at most N recipes a portal.")
@click.option("--preset", metavar="NAME", help="The model to train.")
@click.pass_obj
def run(context: Context, profile: str | None, limit: int | None, preset: str | None) -> None:
    """Crawl the configured portals, then build, train and evaluate."""
    from rezeptwerk.pipeline.flow import build_and_train, crawl_portals
    from rezeptwerk.warehouse.raw.store import RawStore

    settings = context.settings({"profile": profile, "train.preset": preset})
    context.home.prepare_for_real_data()
    failures = list(crawl_portals(context.home, settings, limit).values())
    if not failures or RawStore(context.home).parts():
        click.echo(build_and_train(context.home, settings).summary)
    if failures:
        kind = (
            type(failures[0])
            if all(f.exit_code == failures[0].exit_code for f in failures)
            else RezeptwerkError
        )
        raise kind(" ".join(dict.fromkeys(map(str, failures))))
