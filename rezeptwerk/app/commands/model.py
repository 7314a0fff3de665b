"""`train`, `evaluate`, `promote` and `predict`."""

import json
from pathlib import Path

import click

from rezeptwerk.app.context import Context, set_option, version_option


@click.command()
@version_option
@click.option("--preset", metavar="NAME", help="tiny or small. Default: the setting train.preset.")
@set_option
@click.pass_obj
def train(context: Context, version: str | None, preset: str | None, assignments: tuple[str, ...]) -> None:
    """Train the photo-to-recipe model, and print the run's id."""
    from rezeptwerk.app.training import train_version

    settings = context.settings(assignments, {"train.preset": preset})
    click.echo(train_version(context.home, context.version(version, settings), settings))


@click.command()
@click.argument("run")
@click.option("--split", type=click.Choice(["validation", "test"]), default="validation", show_default=True)
@click.option("--format", "style", type=click.Choice(["table", "json"]), default="table", show_default=True)
@click.pass_obj
def evaluate(context: Context, run: str, split: str, style: str) -> None:
    """Score a run beside the frequency baseline.

    RUN is an id that `train` printed, or a unique prefix.
    """
    from rezeptwerk.app.training import evaluate_run, scores_table

    scores = evaluate_run(context.home, run, split, context.settings().train.device)
    click.echo(json.dumps(scores, indent=2) if style == "json" else scores_table(scores))


@click.command()
@click.argument("run")
@click.option("--force", is_flag=True, help="Promote it whatever its scores, as for a rollback.")
@click.pass_obj
def promote(context: Context, run: str, force: bool) -> None:
    """Make a run the one that predicts, and print its id.

    On the validation split of its version, its ingredient F1 must beat the frequency baseline and be no
    worse than that of the run that is promoted now. If not, the exit code is 3.
    """
    from rezeptwerk.app.promotion import promote_run

    click.echo(promote_run(context.home, run, context.settings(), force=force).id)


@click.command()
@click.argument("photo", type=click.Path(path_type=Path))
@click.option("--run", metavar="RUN", help="An id or a prefix. Default: the promoted run, else the newest.")
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.pass_obj
def predict(context: Context, photo: Path, run: str | None, style: str) -> None:
    """Write a recipe for the photo of a dish."""
    from rezeptwerk.app.training import predict_photo

    recipe = predict_photo(context.home, photo, run, context.settings().train.device)
    if style == "json":
        click.echo(json.dumps(recipe, ensure_ascii=False, indent=2))
    else:
        lines = [recipe["title"], "", *(f"- {name}" for name in recipe["ingredients"]), ""]
        for line in lines + recipe["instructions"].splitlines():
            # The model can write any byte, and must not steer the terminal.
            click.echo("".join(character if character.isprintable() else " " for character in line))
