"""Removes authors' names from a recipe's text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe

_BY = r"(?:(?:ein )?rezept )?(?:von|by)"
_DASH = " [-–—|] "
_GREETING = r"lg|(?:liebe|viele) grü(?:ß|ss)e|gruß|eure|euer|deine?|wünscht(?: euch| dir)?|rezept(?: von|:)"
_USER_NAME = re.compile(r"[^\W\d_]{2,}[\w.-]*[\d_][\w.-]*")
_MAX_AUTHORS = 10


def without_authors(recipe: ExtractedRecipe, authors: Sequence[str]) -> ExtractedRecipe:
    """Drop bylines and signatures, and user names such as `koch7` wherever they stand.

    A name of letters alone stays inside the text, since users also call themselves `Zimt`.
    """
    title, steps = recipe.title, recipe.instructions
    for author in authors[:_MAX_AUTHORS]:
        name = re.escape(author)
        byline = rf"(?:,? |{_DASH}){_BY} {name}(?:{_DASH}.*)?$| \((?:{_BY} )?{name}\)|{_DASH}{name}$"
        title = _without(byline, author, title)
        signature = rf"(?:^| )(?:(?:{_GREETING}),? ){{1,3}}{name}\W*$|^{name}$"
        steps = (*steps[:-1], *filter(None, (_without(signature, author, last) for last in steps[-1:])))
        if _USER_NAME.fullmatch(author):
            mention = rf"(?:^| )(?:{_BY} )?@?{name}(?:['’]?s)?(?!\w)"
            title = _without(mention, author, title).strip() or title
            steps = tuple(filter(None, (_without(mention, author, step).strip() for step in steps)))
    if not authors:
        # Only a dash tells a byline from `Suppe von gestern`.
        title = re.sub(rf"{_DASH}{_BY} \S+$", "", title, flags=re.I)
    categories = tuple(category for category in recipe.categories if category not in authors)
    return replace(recipe, title=title, instructions=steps, categories=categories)


def _without(pattern: str, author: str, text: str) -> str:
    # Most texts lack the name, and compiling a pattern for each author is slow.
    return re.sub(pattern, "", text, flags=re.I) if author.lower() in text.lower() else text
