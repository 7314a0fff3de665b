"""The commands `train`, `runs`, `evaluate`, `compare`, `promote` and `predict`."""

import json
import os
from pathlib import Path
from typing import Any

import click

from rezeptwerk.cli.advice import advise
from rezeptwerk.cli.options import run_option, version_option
from rezeptwerk.common.errors import InputError
from rezeptwerk.common.messages import printable
from rezeptwerk.pipeline.context import Context

split_option = click.option(
    "--split", type=click.Choice(["validation", "test"]), default="validation", show_default=True
)
table_option = click.option(
    "--format", "style", type=click.Choice(["table", "json"]), default="table", show_default=True
)
shards_option = click.option(
    "--shards",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="A copy of a version's shards folder, on a host that lacks the version.",
)


@click.command()
@version_option
@shards_option
@click.option(
    "--preset",
    metavar="NAME",
    help="tiny, small, medium, default, show-and-tell, or thesis-a to thesis-g. Default: train.preset.",
)
@click.pass_obj
def train(
    context: Context,
    version: str | None,
    shards: Path | None,
    preset: str | None,
) -> None:
    """Train the photo-to-recipe model, and print the run's id.

    Repeating the command resumes a run that was interrupted.
    """
    from rezeptwerk.pipeline.models.training import train_on_shards

    if version and shards:
        raise click.UsageError("Give --version or --shards, not both.")
    settings = context.settings({"train.preset": preset})
    run = train_on_shards(context.home, shards or context.version(version, settings).shards, settings)
    # Under torchrun, one process speaks for all.
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["RANK"] == "0":
        click.echo(run)


@click.command()
@table_option
@click.pass_obj
def runs(context: Context, style: str) -> None:
    """List the trained models, oldest first.

    The table has the ingredient F1 on the validation split, beside that of the best baseline. JSON has all
    scores.
    """
    from rezeptwerk.reports.history.runs import describe_runs, runs_table

    described = describe_runs(context.home)
    if not described:
        advise(f"{context.home.root} holds no run yet. Train one with `rezeptwerk train`.", err=True)
    if style == "json":
        click.echo(json.dumps(described, indent=2))
    elif described:
        click.echo(runs_table(described))


@click.command()
@click.argument("run", required=False)
@click.option(
    "--predictions",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help=(
        "Score another model in place of a run: JSON Lines with recipe_id, ingredients, title and "
        "instructions."
    ),
)
@version_option
@split_option
@table_option
@shards_option
@click.option("--report/--no-report", default=True, show_default=True, help="Write the HTML report.")
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    default=100,
    show_default=True,
    help="The recipes on which the report compares beam sizes and makes its ceiling analysis.",
)
@click.pass_obj
def evaluate(
    context: Context,
    run: str | None,
    predictions: Path | None,
    version: str | None,
    split: str,
    style: str,
    shards: Path | None,
    report: bool,
    sample: int,
) -> None:
    """Score a run beside three baselines, and write its report.

    RUN is an id that `runs` lists, its start, or `latest`. With --predictions, another model is scored
    instead.
    """
    from rezeptwerk.pipeline.models.training import evaluate_predictions, evaluate_run
    from rezeptwerk.reports.score_tables import scores_table

    home, settings = context.home, context.settings()
    if predictions and not run:
        folder = shards or context.version(version, settings).shards
        scores = evaluate_predictions(home, predictions, folder, split, settings)
    elif run and not predictions and not version:
        sample_size = sample if report else None
        scores = evaluate_run(
            home, run, split, settings.train.device, shards=shards, report_sample=sample_size
        )
    else:
        raise click.UsageError("Give a RUN, which is scored on its own version, or --predictions FILE.")
    click.echo(json.dumps(scores, indent=2) if style == "json" else scores_table(scores))


@click.command()
@click.argument("references", metavar="RUNS...", nargs=-1, required=True)
@split_option
@table_option
@click.pass_obj
def compare(context: Context, references: tuple[str, ...], split: str, style: str) -> None:
    """Put the scores of runs on one version side by side."""
    from rezeptwerk.pipeline.models.training import compare_runs
    from rezeptwerk.reports.score_tables import comparison_table

    compared = compare_runs(context.home, references, split, context.settings().train.device)
    click.echo(json.dumps(compared, indent=2) if style == "json" else comparison_table(compared))


@click.command()
@click.argument("run")
@click.option("--force", is_flag=True, help="Promote it whatever its scores, as for a rollback.")
@click.pass_obj
def promote(context: Context, run: str, force: bool) -> None:
    """Make a run the one that predicts, and print its id.

    On the validation split of its version, its ingredient F1 must beat the frequency baseline. It must
    neither find ingredients nor write worse than the run that is promoted now. Otherwise the exit code is 3.
    """
    from rezeptwerk.pipeline.models.promotion import promote_run

    click.echo(promote_run(context.home, run, context.settings(), force=force).id)


@click.command()
@click.argument("photos", metavar="PHOTO...", nargs=-1, required=True, type=click.Path(path_type=Path))
@run_option
@click.option(
    "--beam",
    default=1,
    show_default=True,
    help="From 1 to 8: the beam size, or for the writer how many times eight drafts it samples.",
)
@click.option("--rerank", is_flag=True, help="Choose among the beam's texts by similarity and coherence too.")
@click.option(
    "--ingredient",
    "ingredients",
    multiple=True,
    metavar="NAME",
    help="Write for these ingredients, not for predicted ones. May be repeated.",
)
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.pass_obj
def predict(
    context: Context,
    photos: tuple[Path, ...],
    run: str | None,
    beam: int,
    rerank: bool,
    ingredients: tuple[str, ...],
    style: str,
) -> None:
    """Write a recipe for each photo of a dish.

    If no written recipe passes the checks, a real one that fits the photo is shown. JSON has one line for
    each photo. One that cannot be read does not stop the others.
    """
    from rezeptwerk.common.processes import collect_garbage_rarely
    from rezeptwerk.model.config import Search
    from rezeptwerk.pipeline.models.prediction import Predictor

    collect_garbage_rarely()
    device, is_alone = context.settings().train.device, len(photos) == 1
    predictor, unread = Predictor(context.home, run, device, Search(beam, rerank), ingredients), 0
    for photo, recipe in predictor.predict(photos):
        if isinstance(recipe, InputError):
            if is_alone:
                raise recipe
            unread += 1
            click.echo(printable(str(recipe)), err=True)
        elif style == "json":
            click.echo(json.dumps({**recipe, "photo": click.format_filename(photo)}, ensure_ascii=False))
        else:
            lines = _recipe_lines(recipe)
            for line in lines if is_alone else [f"# {click.format_filename(photo)}", *lines, ""]:
                # The model can write any byte, and must not steer the terminal.
                click.echo(printable(line))
    if unread:
        raise InputError(f"{unread:,} of the {len(photos):,} photos could not be read. The others are done.")


def _recipe_lines(recipe: dict[str, Any]) -> list[str]:
    origin = "Written by the model."
    if source := recipe["source"]:
        origin = (
            f"A training recipe from {source['url'] or source['source']}, since no written one was good "
            "enough."
        )
    lines = [
        recipe["title"],
        origin,
        *(f"Warning: {fault}" for fault in recipe["problems"] + recipe["unmet"]),
    ]
    lines += ["", *(f"- {line['text']}" for line in recipe["lines"]), "", *recipe["steps"]]
    if recipe["similar"]:
        lines += ["", "Similar training recipes:"]
        lines += [f"- {other['title']} ({other['url'] or other['source']})" for other in recipe["similar"]]
    return lines
