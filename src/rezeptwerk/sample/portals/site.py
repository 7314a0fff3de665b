"""Holds the pieces of HTML and XML that the imitated portals share.

A page's links and photos are relative, so that the page and its ETag are the same on any port.
Only robots.txt and sitemaps, which need full URLs, hold the address.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Any

from rezeptwerk.sample.records import SampleLine, SamplePhoto, SampleRecipe

HTML = "text/html; charset=utf-8"
AUTHOR = "Musterküche"
NOTICE = "Synthetische Seite aus den Beispieldaten von Rezeptwerk. Die Rezepte sind nicht erprobt."


@dataclass(frozen=True)
class ServedPage:
    text: str
    content_type: str = HTML


@dataclass(frozen=True)
class SampleSite:
    pages: Mapping[str, ServedPage]
    """By path. The query is part of the key where it selects the page."""
    photo_path: str
    """The pattern of a photo's path. Its group is a key of `photos`."""
    photos: Mapping[str, SamplePhoto]
    listing: Callable[[str], ServedPage | None] = lambda target: None
    """Makes the listing at a path and query, if there is one."""


def photos_by_seed(recipes: Iterable[SampleRecipe]) -> dict[str, SamplePhoto]:
    return {str(photo.seed): photo for recipe in recipes for photo in recipe.photos}


def html_page(title: str, path: str, body: str, *, head: str = "", language: str = "de") -> ServedPage:
    return ServedPage(
        f'<!DOCTYPE html>\n<html lang="{language}"><head><meta charset="utf-8">'
        f'<title>{escape(title)}</title><link rel="canonical" href="{escape(path)}">{head}</head>\n'
        f"<body><main>{body}</main>\n<footer>{NOTICE}</footer></body></html>\n"
    )


def text_page(title: str, path: str, links: Iterable[str] = (), *, language: str = "de") -> ServedPage:
    """Render a page without a recipe."""
    body = tag("h1", title) + "".join(tag("a", link, href=link) for link in links)
    return html_page(title, path, body, language=language)


def tag(name: str, text: str, css: str | None = None, **attributes: str) -> str:
    """Render an element around plain text."""
    written = "".join(
        f' {key}="{escape(value)}"' for key, value in {"class": css, **attributes}.items() if value
    )
    return f"<{name}{written}>{escape(text)}</{name}>"


def tags(name: str, texts: Iterable[str]) -> str:
    return "".join(tag(name, text) for text in texts)


def pictures(urls: Iterable[str]) -> str:
    return "".join(f'<img src="{escape(url)}" alt="Gezeichnetes Gericht">' for url in urls)


def script(data: Any, attributes: str = 'type="application/ld+json"') -> str:
    # With no "<" in it, no text can end the script element.
    content = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")
    return f"<script {attributes}>{content}</script>"


def nuxt_state(data: Any) -> str:
    """Render Nuxt's flat array, in which lists and objects hold the indexes of their values."""
    flat: list[Any] = []

    def add(value: Any) -> int:
        index = len(flat)
        flat.append(value)
        if isinstance(value, dict):
            flat[index] = {key: add(item) for key, item in value.items()}
        elif isinstance(value, list):
            flat[index] = [add(item) for item in value]
        return index

    flat.append(["ShallowReactive", 1])
    add({"data": data})
    return script(flat, 'type="application/json" id="__NUXT_DATA__"')


def schema_recipe(recipe: SampleRecipe, path: str, **own: Any) -> dict[str, Any]:
    """Build a schema.org Recipe. A portal's own properties replace the usual ones, and None removes one."""
    usual = {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "name": recipe.title,
        "url": path,
        "description": NOTICE,
        "author": {"@type": "Organization", "name": AUTHOR},
        "datePublished": recipe.published,
        "prepTime": f"PT{recipe.minutes}M",
        "recipeYield": recipe.servings,
        "recipeCategory": list(recipe.categories),
        "recipeIngredient": list(recipe.ingredients),
        "recipeInstructions": [{"@type": "HowToStep", "text": step} for step in recipe.steps],
    }
    return {key: value for key, value in {**usual, **own}.items() if value is not None}


def grouped_lines(recipe: SampleRecipe) -> list[tuple[str | None, list[SampleLine]]]:
    return [(group, list(lines)) for group, lines in groupby(recipe.lines, lambda line: line.group)]


def robots(*disallowed: str, sitemap: str | None = None) -> ServedPage:
    rules = ["User-agent: *", *(f"Disallow: {path}" for path in disallowed)]
    rules += ["", f"Sitemap: {sitemap}"] if sitemap else []
    return ServedPage("\n".join(rules) + "\n", "text/plain; charset=utf-8")


def sitemap(base_url: str, changes: Mapping[str, str | None], *, index: bool = False) -> ServedPage:
    """Render a sitemap of these paths, each with the day of its last change if that is known."""
    root, entry = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(
        f"<{entry}>{tag('loc', base_url + path)}{tag('lastmod', day) if day else ''}</{entry}>\n"
        for path, day in changes.items()
    )
    return ServedPage(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</{root}>\n',
        "application/xml",
    )
