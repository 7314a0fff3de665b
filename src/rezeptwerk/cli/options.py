"""Options that several commands share."""

from dataclasses import replace
from pathlib import Path

import click

from rezeptwerk.cli.advice import NAMED_HOME
from rezeptwerk.pipeline.context import DEFAULT_HOME, Context

HOME_GIVEN = "rezeptwerk.home_given"

profile_option = click.option(
    "--profile",
    type=click.Choice(["default", "thesis"]),
    help="Our best cleaning, or the thesis's as written.",
)
run_option = click.option(
    "--run", metavar="RUN", help="An id, its start, or `latest`. Default: the promoted run, else the latest."
)
version_option = click.option(
    "--version", metavar="VERSION", help="An id, its start, or a tag. Default: the latest published one."
)


def global_options() -> list[click.Option]:
    """`--home` and `--set`, which go before or after any command, and change the `Context` that it gets."""
    return [
        click.Option(
            ["--home"],
            type=click.Path(path_type=Path),
            metavar="DIR",
            help=f"The folder for all data. Default: $REZEPTWERK_HOME, else ./{DEFAULT_HOME}.",
            callback=_take_home,
            expose_value=False,
        ),
        click.Option(
            ["--set"],
            multiple=True,
            metavar="KEY=VALUE",
            help="Change a setting. May be repeated.",
            callback=_take_assignments,
            expose_value=False,
        ),
    ]


def is_home_given(click_context: click.Context) -> bool:
    """Whether `--home` named the home, and not the environment or the default."""
    return HOME_GIVEN in click_context.meta


def _take_home(click_context: click.Context, _: click.Parameter, home: Path | None) -> None:
    if home is not None:
        click_context.obj = replace(_context(click_context), root=home)
        click_context.meta[HOME_GIVEN] = True
        is_default = home.expanduser().absolute() == Context.from_environment().root.expanduser().absolute()
        NAMED_HOME.set(None if is_default else home)


def _take_assignments(click_context: click.Context, _: click.Parameter, assignments: tuple[str, ...]) -> None:
    context = _context(click_context)
    click_context.obj = replace(context, assignments=(*context.assignments, *assignments))


def _context(click_context: click.Context) -> Context:
    return click_context.find_object(Context) or Context.from_environment()
