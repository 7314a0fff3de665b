"""`extract`: the recipe on a saved page."""

import json
from dataclasses import asdict
from typing import BinaryIO

import click


@click.command()
@click.argument("page", type=click.File("rb"))
@click.option("--url", default="", metavar="URL", help="The page's address. Default: its canonical link.")
def extract(page: BinaryIO, url: str) -> None:
    """Print the recipe on a saved PAGE as JSON."""
    from rezeptwerk.crawlers.extraction.page import extract_recipe

    click.echo(json.dumps(asdict(extract_recipe(page.read(), url)), ensure_ascii=False, indent=2))
