"""The commands `build` and `rebuild`."""

import json

import click

from rezeptwerk.cli.options import profile_option
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.pipeline.context import Context


@click.command()
@profile_option
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Processes. Default: all cores.")
@click.option("--fresh", is_flag=True, help="Ignore the splits and label ids of earlier versions.")
@click.option("--no-publish", is_flag=True, help="Store the version, but leave `latest` where it is.")
@click.option(
    "--snapshot",
    type=click.IntRange(min=1),
    metavar="N",
    help="Use the raw data up to part N, as a manifest names it. Default: all.",
)
@click.option("--until", metavar="STAGE", help="Only fill the cache, up to this stage, and print its counts.")
@click.pass_obj
def build(
    context: Context,
    profile: str | None,
    workers: int | None,
    fresh: bool,
    no_publish: bool,
    snapshot: int | None,
    until: str | None,
) -> None:
    """Clean the raw recipes into a version, check it, and print its id.

    A version that a check blocks is kept but not published, and the exit code is 3.
    """
    from rezeptwerk.cleaning.stages import STAGE_MODULES
    from rezeptwerk.pipeline.building.build import Build, build_version
    from rezeptwerk.warehouse.versions.verdicts import Blocked

    settings = context.settings({"profile": profile, "build.workers": workers})
    if until is None:
        try:
            version = build_version(
                context.home, settings, snapshot=snapshot, fresh=fresh, publish=not no_publish
            )
        except Blocked as blocked:
            click.echo(blocked.version.id)
            raise
        click.echo(version.id)
    elif until in STAGE_MODULES:
        with context.home.shared_lock("versions"):
            runner = Build.prepare(context.home, settings, snapshot, fresh=fresh).run_stages(until)
        click.echo(json.dumps(runner.facts[until], ensure_ascii=False))
    else:
        raise click.BadParameter(f"choose one of {', '.join(STAGE_MODULES)}.", param_hint="--until")


@click.command()
@click.argument("version")
@click.pass_obj
def rebuild(context: Context, version: str) -> None:
    """Build a version again from its own inputs, and print the id. It publishes nothing.

    It fails if that is another id, as it is after most upgrades.
    """
    from rezeptwerk.pipeline.building.build import Build

    settings = context.settings()
    original = context.version(version, settings)
    rebuilt = Build.repeating(context.home, original, settings).complete()
    click.echo(rebuilt.id)
    if rebuilt != original:
        raise RezeptwerkError(f"That is not {original.id}: its raw data, the code or a library has changed.")
