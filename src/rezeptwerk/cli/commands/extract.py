"""Defines the command `rezeptwerk extract`, which prints the recipe on a saved page."""

import json
import re
from dataclasses import asdict
from typing import BinaryIO

import click


@click.command()
@click.argument("page", type=click.File("rb"))
@click.option("--url", default="", metavar="URL", help="The page's address. Default: its canonical link.")
def extract(page: BinaryIO, url: str) -> None:
    """Print the recipe on a saved PAGE as JSON.

    PAGE is an HTML file, or - for standard input. Nothing is fetched or stored.
    """
    from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipe, extract_recipes
    from rezeptwerk.schemas.settings.crawl import MAX_PAGE_BYTES

    if url and not re.match(r"https?://[^/\s]", url, re.IGNORECASE):
        raise click.BadParameter(f"{url!r} does not start with http:// or https://.", param_hint="--url")
    try:
        recipe = extract_recipe(body := page.read(MAX_PAGE_BYTES + 1), url)
        count = len(extract_recipes(body, url))
    except NoRecipeError as error:
        name = getattr(page, "name", "<stdin>")
        raise NoRecipeError(f"{error.url} ({name})" if error.url else name, error.cause) from error
    if count > 1:
        click.echo(f"The page has {count} recipes. `rezeptwerk import` takes them all.", err=True)
    if not recipe.instructions:
        click.echo("The page has ingredients, but no steps were found. A build would reject it.", err=True)
    first = dict.fromkeys(("url", "title", "ingredients", "ingredient_groups", "instructions", "images"))
    # JSON is UTF-8 whatever the terminal's locale.
    click.echo(json.dumps(first | asdict(recipe), ensure_ascii=False, indent=2).encode(errors="replace"))
