"""Extracts the recipe on a page: it reads the markup, and completes that from the visible text."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from itertools import zip_longest

from rezeptwerk.common.errors import InputError
from rezeptwerk.crawlers.extraction.decoding import decode_page
from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.authors import without_authors
from rezeptwerk.crawlers.extraction.fields.dates import parse_day
from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import GroupedLine
from rezeptwerk.crawlers.extraction.fields.ingredients import with_ingredients
from rezeptwerk.crawlers.extraction.fields.photos import PagePhoto, distinct_photos
from rezeptwerk.crawlers.extraction.fields.steps import unnumbered
from rezeptwerk.crawlers.extraction.fields.text import count_mojibake, one_line, squashed
from rezeptwerk.crawlers.extraction.fields.titles import shown_title
from rezeptwerk.crawlers.extraction.markup.embedded import embedded_json
from rezeptwerk.crawlers.extraction.markup.lenient_json import BrokenJsonError, read_json
from rezeptwerk.crawlers.extraction.markup.microdata import microdata_recipes
from rezeptwerk.crawlers.extraction.markup.schema_org import Markup, language_code, read_markup
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.extraction.reconcile import ingredients as reconcile_ingredients
from rezeptwerk.crawlers.extraction.reconcile import steps as reconcile_steps
from rezeptwerk.crawlers.extraction.shown import shown_ingredients, shown_steps
from rezeptwerk.crawlers.extraction.splitting import recipe_pages
from rezeptwerk.crawlers.portals.portal import Portal
from rezeptwerk.crawlers.portals.registry import PORTALS, portal_of
from rezeptwerk.schemas.settings.crawl import MAX_PAGE_BYTES

logger = logging.getLogger(__name__)


class NoRecipeError(InputError):
    """The page yields no recipe. The message names the page and the cause."""

    def __init__(self, url: str, cause: str) -> None:
        super().__init__(url, cause)
        self.url, self.cause = url, cause

    def __str__(self) -> str:
        return f"No recipe found on {self.url or 'the page'}: {self.cause}."


class PaidRecipeError(NoRecipeError):
    """The site holds the recipe back on purpose, so this is no sign that it has changed."""


def extract_recipe(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    portal: str | None = None,
    max_bytes: int | None = MAX_PAGE_BYTES,
) -> ExtractedRecipe:
    """Return the page's main recipe, or raise a NoRecipeError.

    `url` may be empty for a saved file. `portal` names the rules for a host that is not a portal's own.
    """
    with _reading(body, url, content_type, max_bytes) as document:
        known = PORTALS.get(portal or "") or portal_of(url) or portal_of(document.canonical)
        return _extract(document, known, *_stated_recipes(document))


def extract_recipes(
    body: bytes, url: str, *, content_type: str | None = None
) -> Sequence[ExtractedRecipe | NoRecipeError]:
    """Return every recipe of a page that holds several, with an error in place of each unreadable one."""
    with _reading(body, url, content_type, MAX_PAGE_BYTES) as document:
        portal = portal_of(url) or portal_of(document.canonical)
        stated, fault = _stated_recipes(document)
        found = (
            [] if portal else _each_stated(stated, document) or list(map(_shown_only, recipe_pages(document)))
        )
        # A page may also state its one recipe twice, under two names or for two numbers of portions.
        whole = [recipe for recipe in found if isinstance(recipe, ExtractedRecipe) and recipe.instructions]
        if len({recipe.title for recipe in whole}) > 1 and len({recipe.ingredients for recipe in whole}) > 1:
            return found
        return [_extract(document, portal, stated, fault)]


def with_gallery(recipe: ExtractedRecipe, body: bytes, url: str, portal: str) -> ExtractedRecipe:
    """Add the photos on the page that `recipe.gallery` names."""
    rule = PORTALS[portal].with_gallery if portal in PORTALS else None
    return rule(recipe, Document(decode_page(body, None), url)) if rule else recipe


@contextmanager
def _reading(body: bytes, url: str, content_type: str | None, max_bytes: int | None) -> Iterator[Document]:
    if max_bytes and len(body) > max_bytes:
        raise NoRecipeError(url, f"it is larger than the limit of {max_bytes / 1e6:g} MB")
    try:
        yield Document(decode_page(body, content_type), url)
    except NoRecipeError:
        raise
    except Exception as error:
        # One odd page must not end a crawl of a million.
        logger.debug("Extraction failed on %s", url, exc_info=True)
        raise NoRecipeError(url, f"reading it failed ({type(error).__name__}: {error})") from error


def _each_stated(stated: list[Markup], document: Document) -> list[ExtractedRecipe | NoRecipeError]:
    return [
        PaidRecipeError(document.canonical, f"its recipe {recipe.title!r} is for paying members")
        if markup.paid
        else replace(
            recipe, url=recipe.url or document.canonical, instructions=unnumbered(recipe.instructions)
        )
        for markup in stated
        if (recipe := markup.recipe).ingredients
    ]


def _shown_only(part: Document) -> ExtractedRecipe | NoRecipeError:
    try:
        return _extract(part, None, [], None)
    except NoRecipeError:
        return NoRecipeError(
            part.canonical, f"its part {part.root.findtext('head/title')!r} is no whole recipe"
        )


def _extract(
    document: Document, portal: Portal | None, stated: list[Markup], fault: str | None
) -> ExtractedRecipe:
    markup = _main_recipe(stated, document)
    if not (portal or document.canonical):
        # A saved page without an address still names its portal in the markup's links.
        portal = next(filter(None, map(portal_of, (markup.recipe.url, *markup.recipe.images[:1]))), None)
    markup = replace(markup, recipe=_in_context(markup.recipe, document))
    page_rule = portal.page_rule if portal else None
    if page_rule:
        markup = page_rule(markup, document)
    recipe = _completed(markup.recipe, document, is_paid=markup.paid)
    url = document.fetched_from or recipe.url
    if markup.paid and not (recipe.instructions and document.shows(recipe.instructions[-1])):
        raise PaidRecipeError(url, "it is for paying members, and the page does not show it")
    # Without recipe markup, half a recipe is more likely an article.
    if not recipe.ingredients or not (recipe.instructions or markup.recipe.title):
        raise NoRecipeError(url, _cause(document, stated, fault))
    if (mojibake := count_mojibake(document.source)) and mojibake > sum(map(document.source.count, "äöüß")):
        recipe = replace(recipe, garbled=True)
    recipe = replace(recipe, title=shown_title(recipe.title, document, trust_h1=page_rule is not None))
    return without_authors(recipe, [*markup.authors, *filter(None, [one_line(document.meta("author"))])])


def _stated_recipes(document: Document) -> tuple[list[Markup], str | None]:
    """Return the recipes in the page's markup, and what was wrong with JSON-LD that could not be read."""
    scripts = document.scripts("type", "ld+json")
    if not any("recipeIngredient" in script for script in scripts):
        # Some sites keep it in their state, and write the JSON-LD only in the browser.
        scripts += [state for state in document.scripts("type", "/json") if '"@type"' in state]
    values, fault = [], None
    for script in scripts:
        try:
            values += read_json(script)
        except BrokenJsonError as error:
            fault = f"its JSON-LD {error}"
    stated = read_markup(values, document.base_url)
    if not any(markup.recipe.ingredients and markup.recipe.instructions for markup in stated):
        stated += read_markup(microdata_recipes(document.root), document.base_url)
    if not any(markup.recipe.ingredients for markup in stated):
        stated += read_markup(embedded_json(document.scripts("type", "")), document.base_url)
    return stated, fault


def _main_recipe(stated: list[Markup], document: Document) -> Markup:
    """Return the recipe that the page is about, with its gaps filled from other markup of that name."""
    if not stated:
        return Markup(ExtractedRecipe())
    headings = [squashed(heading) for heading in document.main_headings]

    def rank(markup: Markup) -> tuple[bool, ...]:
        recipe, name = markup.recipe, squashed(markup.recipe.title)
        return (
            bool(recipe.ingredients),
            name in headings,
            markup.main_entity,
            bool(recipe.url) and recipe.url == document.canonical,
            bool(name) and any(name in heading for heading in headings),
            bool(recipe.instructions),
        )

    main = max(stated, key=rank)
    for other in stated:
        names = {squashed(other.recipe.title), squashed(main.recipe.title)} - {""}
        if other is not main and len(names) < 2:
            gaps = [field.name for field in fields(main.recipe) if not getattr(main.recipe, field.name)]
            filling = {name: getattr(other.recipe, name) for name in gaps if name != "ingredient_groups"}
            main = Markup(
                replace(main.recipe, **filling), main.authors + other.authors, main.paid or other.paid
            )
    return main


def _in_context(recipe: ExtractedRecipe, document: Document) -> ExtractedRecipe:
    rows = [GroupedLine(*row) for row in zip_longest(recipe.ingredients, recipe.ingredient_groups)]
    shown = reconcile_ingredients.as_shown(rows, document)
    if len(shown) > len(rows):
        # The page's own amounts may be for another number of portions.
        recipe = replace(recipe, servings=shown_ingredients.shown_servings(document.flat) or recipe.servings)
    return replace(
        with_ingredients(recipe, shown),
        url=document.canonical or recipe.url,
        published=recipe.published or parse_day(document.meta("article:published_time")),
        language=recipe.language or language_code(document.root.get("lang") or document.meta("og:locale")),
        images=recipe.images or distinct_photos([PagePhoto(document.meta("og:image"))], document.base_url),
    )


def _completed(recipe: ExtractedRecipe, document: Document, *, is_paid: bool) -> ExtractedRecipe:
    """Take from the page what neither the markup nor a portal's rules gave."""
    if len(recipe.ingredients) <= 1:
        rows = shown_ingredients.rows_under_heading(document.flat)
        # One stated line may be the whole list run together.
        shown = squashed("".join(row.line for row in rows))
        if not recipe.ingredients or (len(rows) > 1 and shown == squashed(recipe.ingredients[0])):
            recipe = with_ingredients(recipe, rows)
    steps = reconcile_steps.completed(reconcile_steps.as_shown(recipe.instructions, document), document)
    if not steps:
        shown_only = shown_steps.steps_under_heading(document.lines)
        # Behind a paywall, the text that is left is a teaser.
        if not shown_only and recipe.ingredients and not is_paid:
            unheaded = _unheaded_steps(recipe.ingredients, document) if recipe.title else []
            shown_only = max(unheaded, shown_steps.numbered_steps(document.lines), key=len)
        steps = reconcile_steps.as_shown(shown_only, document)
    servings = recipe.servings or shown_ingredients.shown_servings(document.flat)
    return replace(recipe, instructions=steps, servings=servings)


def _unheaded_steps(ingredients: tuple[str, ...], document: Document) -> list[str]:
    """Find steps that have no heading, after the ingredients or else after the title."""
    texts = [squashed(line.text) for line in document.lines]
    for above in map(squashed, (ingredients[-1], *document.main_headings[:1])):
        below = document.lines[texts.index(above) + 1 :] if above in texts else []
        if steps := shown_steps.steps_without_heading(below, ingredients):
            return steps
    return []


def _cause(document: Document, stated: list[Markup], fault: str | None) -> str:
    if not document.source.strip():
        return "it is empty"
    if "<" not in document.source or "\0" in document.source[:200]:
        return "it is not HTML"
    if document.too_deep:
        return "its elements are nested too deep to read"
    if document.ends_in_script:
        return "it breaks off inside a script"
    if fault:
        return fault
    if len(stated) > 1:
        return f"it lists {len(stated)} recipes, none with ingredients"
    if stated:
        return "its recipe markup has no ingredients"
    if len(squashed(document.flat)) < 100 and document.meta("refresh"):
        return "it is a blank page that reloads itself or redirects, as sites send to turn away programs"
    if not squashed(document.flat):
        return "it shows no text without JavaScript"
    return "it has no schema.org Recipe and no ingredient list with steps"
