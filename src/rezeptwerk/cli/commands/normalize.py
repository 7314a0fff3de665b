"""The commands `normalize` and `review`."""

import codecs
import gc
import io
import json
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO, get_args

import click

from rezeptwerk.cli.options import profile_option, version_option
from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.context import Context
from rezeptwerk.schemas.normalized import Region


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

    stream = _as_stream(lines) if lines not in ((), ("-",)) else sys.stdin.buffer
    normalizer = Normalizer.for_home(context, context.settings({"profile": profile}), version)
    if stream.isatty():
        click.echo("Type ingredient lines, such as `2 EL Vollrahm`. Ctrl-D ends.", err=True)
    # The parser's caches hold millions of objects without cycles.
    gc.set_threshold(100_000)
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    # Whoever writes to a pipe may wait for each answer before sending the next line.
    is_awaited = not stream.seekable() or stream.isatty()
    for result in normalizer.normalize_lines(
        _input_lines(stream), explain=explain, region=region, recipe=recipe
    ):
        sys.stdout.buffer.write(f"{encode(result)}\n".encode())
        if is_awaited:
            sys.stdout.buffer.flush()
    sys.stdout.buffer.flush()


def _as_stream(arguments: tuple[str, ...]) -> BinaryIO:
    for argument in arguments:
        # Its name would pass for an unknown food. `Path.is_file` raises for a long line.
        if os.path.isfile(argument):  # noqa: PTH113
            raise InputError(f"{argument} is a file. Read it with `normalize < {shlex.quote(argument)}`.")
    return io.BytesIO(b"".join(os.fsencode(argument) + b"\n" for argument in arguments))


def _input_lines(stream: BinaryIO) -> Iterator[str]:
    """Yield each line as it arrives. It is UTF-8, or the Windows-1252 or UTF-16 that Windows saves."""
    from rezeptwerk.crawlers.extraction.decoding import decode

    first = stream.readline()
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        lines: Iterable[str] = io.StringIO(decode(first + stream.read(), "utf-16"))
    else:
        # One short line is too little to tell a code page by.
        lines = (decode(line, "utf-8") for line in chain([first], stream) if line)
    return (line.rstrip("\r\n") for line in lines)


@click.command()
@version_option
@click.option("--limit", type=click.IntRange(min=1), default=30, show_default=True, help="Rows in each list.")
@click.pass_obj
def review(context: Context, version: str | None, limit: int) -> None:
    """List unknown names and doubtful merges, ready for overrides.toml."""
    from rezeptwerk.reports.review import review_text

    click.echo(review_text(context.version(version, context.settings()), limit))
