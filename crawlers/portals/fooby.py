"""Declares fooby.ch.

One sitemap holds all languages, whose recipes share their ids. robots.txt forbids the search.
"""

from dataclasses import replace

from rezeptwerk.crawlers.extraction.document import Document
from rezeptwerk.crawlers.extraction.fields.ingredients import read_ingredients
from rezeptwerk.crawlers.extraction.markup.graph import Graph
from rezeptwerk.crawlers.extraction.markup.schema_org import Markup
from rezeptwerk.crawlers.extraction.portal_rules import (
    json_values,
    objects_with,
    with_rows,
)
from rezeptwerk.crawlers.extraction.shown.layout import Line, text_of
from rezeptwerk.crawlers.portals.paging import PageInQuery
from rezeptwerk.crawlers.portals.portal import Portal


def _page_rule(markup: Markup, document: Document) -> Markup:
    row = "recipe-ingredientlist__ingredient-wrapper"
    # A second list is the copy for small screens.
    parts = document.root.xpath(
        "(//div[contains(concat(' ', @class, ' '), ' recipe-ingredientlist ')][.//*[contains(@class, $row)]])"
        "[1]//*[contains(@class, $row) or contains(@class, 'heading--h3')]",
        row=row,
    )
    lines = [Line(text, heading=row not in part.get("class")) for part in parts if (text := text_of(part))]
    return replace(markup, recipe=with_rows(markup.recipe, lines or _calculator(document)))


def _calculator(document: Document) -> list[Line]:
    data = json_values(document.root.xpath("(//@data-portion-calculator-initial-all-ingredients)[1]"))
    rows = [
        {"amount": row.get("quantity"), "unit": row.get("measure"), "name": row["desc"]}
        for row in objects_with("desc", data)
    ]
    graph = Graph(rows)
    return [Line(row.line) for row in read_ingredients(graph, graph.root)]


PORTAL = Portal(
    name="fooby",
    host="fooby.ch",
    recipe_paths=(r"/de/rezepte/(\d+)(?:/[^/]+)?/?",),
    known_size=8_800,
    start_pages=("/de/rezepte.html", "/"),
    listing_patterns=(r"^/de/rezepte(/[^?]*)?\.html(\?page=\d+)?$",),
    paging=PageInQuery(first=1),
    page_rule=_page_rule,
)
