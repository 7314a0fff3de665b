import click

from rezeptwerk.app.context import Context, set_option


@click.command()
@click.argument("version")
@click.option("--reason", metavar="TEXT", help="Why a blocked version is fit after all. It is recorded.")
@set_option
@click.pass_obj
def publish(context: Context, version: str, reason: str | None, assignments: tuple[str, ...]) -> None:
    """Make a stored version the latest, and print its id. One that is blocked needs a reason."""
    from rezeptwerk.app.gate import publish_version

    if reason is not None and not reason.strip():
        raise click.BadParameter("say why the version is fit to be published.", param_hint="--reason")
    settings = context.settings(assignments)
    chosen = context.version(version, settings)
    publish_version(context.home, chosen, settings.checks, reason and reason.strip())
    click.echo(chosen.id)
