"""The commands `normalize` and `review`."""

import codecs
import io
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import cast, get_args

import click

from rezeptwerk.cli.options import profile_option, version_option
from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.context import Context
from rezeptwerk.schemas.normalized import Region

BATCH_BYTES = 2**20


@click.command()
@version_option
@profile_option
@click.option("--explain", is_flag=True, help="Add the steps that led to each name, with their evidence.")
@click.option(
    "--region",
    type=click.Choice(get_args(Region), case_sensitive=False),
    default="de",
    show_default=True,
    help="Where the lines were written: in `ch`, Peperoni is Paprikaschote.",
)
@click.option("--recipe", is_flag=True, help="Read the lines as one recipe, with its headings and `oder`.")
@click.argument("lines", nargs=-1)
@click.pass_obj
def normalize(
    context: Context,
    version: str | None,
    profile: str | None,
    explain: bool,
    region: str,
    recipe: bool,
    lines: tuple[str, ...],
) -> None:
    """Print the foods of ingredient lines as JSON Lines.

    The LINES are arguments, such as "200 g Mehl". Without any, they are read from stdin.
    """
    from rezeptwerk.pipeline.normalizer import Normalizer
    from rezeptwerk.pipeline.normalizer_workers import json_lines

    stream = _as_stream(lines) if lines not in ((), ("-",)) else cast(io.BufferedReader, sys.stdin.buffer)
    normalizer = Normalizer.for_home(context, context.settings({"profile": profile}), version)
    if stream.isatty():
        click.echo("Type ingredient lines, such as `2 EL Vollrahm`. Ctrl-D ends.", err=True)
    batches: Iterable[list[str]] = _input_batches(stream)
    if recipe:
        batches = [list(chain.from_iterable(batches))]
    for output in json_lines(normalizer, batches, explain=explain, region=region, recipe=recipe):
        sys.stdout.buffer.write(output)
        # Whoever writes to a pipe may wait for each answer before sending the next line.
        sys.stdout.buffer.flush()


def _as_stream(arguments: tuple[str, ...]) -> io.BytesIO:
    for argument in arguments:
        # Its name would pass for an unknown food. `Path.is_file` raises for a long line.
        if os.path.isfile(argument):  # noqa: PTH113
            raise InputError(f"{argument} is a file. Read it with `normalize < {shlex.quote(argument)}`.")
    return io.BytesIO(b"".join(os.fsencode(argument) + b"\n" for argument in arguments))


def _input_batches(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """Yield the lines that have arrived. They are UTF-8, or the Windows-1252 or UTF-16 that Windows saves."""
    from rezeptwerk.crawlers.extraction.decoding import decode

    while arrived := stream.read1(BATCH_BYTES):
        if arrived.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            lines: Iterable[str] = io.StringIO(decode(arrived + stream.read(), "utf-16"))
        else:
            arrived += b"" if arrived.endswith(b"\n") else stream.readline()
            lines = (decode(line, "utf-8") for line in io.BytesIO(arrived))
        yield [line.rstrip("\r\n") for line in lines]


@click.command()
@version_option
@click.option("--limit", type=click.IntRange(min=1), default=30, show_default=True, help="Rows in each list.")
@click.pass_obj
def review(context: Context, version: str | None, limit: int) -> None:
    """List unknown names and doubtful merges, ready for overrides.toml."""
    from rezeptwerk.reports.review import review_text

    click.echo(review_text(context.version(version, context.settings()), limit))
