"""Converts microdata and RDFa to the objects that JSON-LD would give."""

import html
from collections.abc import Iterator

from rezeptwerk.crawlers.extraction.markup.graph import term
from rezeptwerk.crawlers.extraction.shown.layout import Element, lines_of, text_of
from rezeptwerk.crawlers.extraction.shown.shown_steps import steps_among

_INGREDIENTS = ("recipeingredient", "ingredients", "ingredient")
_STEPS = ("recipeinstructions", "instructions", "itemlistelement", "text")
_LINKS = ("url", "image", "photo", "contenturl", "thumbnailurl")
_MAX_NESTING = 6


def microdata_recipes(root: Element) -> list[dict[str, list[object]]]:
    scopes = root.xpath("(//@itemtype | //@typeof)[contains(., 'ecipe')]/..")
    recipes = [_item(scope, 0) for scope in scopes if "recipe" in _terms(scope, "itemtype", "typeof")]
    if len(recipes) == 1 and not (recipes[0].keys() & _INGREDIENTS and recipes[0].keys() & _STEPS):
        # A stray end tag closes the scope early, and leaves the rest of the recipe outside.
        outside = _item(root, 0)
        recipes[0] = {key: outside[key] for key in (*_INGREDIENTS, *_STEPS[:2]) if key in outside} | recipes[
            0
        ]
    return recipes


def _terms(element: Element, microdata: str, rdfa: str) -> list[str]:
    return [term(name) for name in (element.get(microdata) or element.get(rdfa) or "").split()]


def _is_scope(element: Element) -> bool:
    return any(element.get(name) is not None for name in ("itemscope", "itemtype", "typeof"))


def _item(scope: Element, depth: int) -> dict[str, list[object]]:
    item: dict[str, list[object]] = {"@type": list(_terms(scope, "itemtype", "typeof"))}
    for element in _properties(scope):
        for name in _terms(element, "itemprop", "property"):
            item.setdefault(name, []).append(_value(element, name, depth))
    return item


def _properties(scope: Element) -> Iterator[Element]:
    waiting = [(child, 0) for child in reversed(scope)]
    while waiting:
        element, nesting = waiting.pop()
        names = _terms(element, "itemprop", "property")
        if names:
            yield element
        if not _is_scope(element) and nesting < _MAX_NESTING and not _repeats_inside(element, names):
            waiting.extend((child, nesting + bool(names)) for child in reversed(element))


def _repeats_inside(element: Element, names: list[str]) -> bool:
    """Return whether a list and its items both carry the property, which must count only once."""
    inside = (
        name for child in element.iterdescendants("*") for name in _terms(child, "itemprop", "property")
    )
    return bool(names) and names[0] in (*_INGREDIENTS, *_STEPS) and names[0] in inside


def _value(element: Element, name: str, depth: int) -> object:
    if _is_scope(element) and name not in _INGREDIENTS and depth < _MAX_NESTING:
        item = _item(element, depth + 1)
        if len(item) > 1 and (name not in _STEPS or item.keys() & {*_STEPS, "description", "step"}):
            return item
    if stated := element.get("content") or element.get("datetime"):
        return stated
    if name in _LINKS:
        return _link(element)
    # The texts are escaped because they are read as JSON-LD strings, which may hold HTML.
    if name in _STEPS:
        steps = [html.escape(step) for step in steps_among(lines_of(element))]
        return steps if name != "text" else "\n".join(steps)
    if (
        name in _INGREDIENTS
        and element.tag not in ("li", "tr")
        and element.xpath(".//li | .//tr | .//br | p[2]")
    ):
        return "\n".join(html.escape(line.text + ":" * line.heading) for line in lines_of(element)).replace(
            "::", ":"
        )
    return html.escape(text_of(element)) or element.get("value")


def _link(element: Element) -> str | None:
    """Return an element's URL, which a lazily loaded image has in a data attribute."""
    for holder in (element, *element.iter("img")):
        for attribute in ("data-src", "data-lazy-src", "data-original", "src", "href"):
            if (link := holder.get(attribute)) and not link.startswith("data:"):
                return str(link)
    return None
