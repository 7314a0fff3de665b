"""Reads recipes in schema.org data, whether it came as JSON-LD or as microdata."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rezeptwerk.crawlers.extraction.fields.authors import without_authors
from rezeptwerk.crawlers.extraction.fields.calories import is_per_portion, parse_kcal
from rezeptwerk.crawlers.extraction.fields.dates import parse_day
from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import UNIT_CODES
from rezeptwerk.crawlers.extraction.fields.ingredients import read_ingredients, with_ingredients
from rezeptwerk.crawlers.extraction.fields.nutrients import parse_grams
from rezeptwerk.crawlers.extraction.fields.photos import absolute, distinct_photos, read_photos
from rezeptwerk.crawlers.extraction.fields.steps import read_steps, unnumbered
from rezeptwerk.crawlers.extraction.fields.text import one_line
from rezeptwerk.crawlers.extraction.fields.values import (
    parse_count,
    parse_minutes,
    parse_number,
    parse_servings,
)
from rezeptwerk.crawlers.extraction.markup.graph import Graph, Object, is_a
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe

_INGREDIENTS = ("recipeingredient", "recipeingredients", "ingredients", "ingredient", "supply")
_STEPS = ("recipeinstructions", "recipeinstruction", "instructions", "step", "steps")
_NUTRITION = ("calories", "proteincontent", "fatcontent", "carbohydratecontent")
PROPERTIES_READ = frozenset(
    "context type id graph mainentity itemlistelement name headline url mainentityofpage image "
    "photo thumbnailurl recipeyield yield preptime cooktime performtime totaltime recipecategory "
    "aggregaterating inlanguage datepublished datecreated nutrition".split()
).union(_INGREDIENTS, _STEPS)


@dataclass(frozen=True)
class Markup:
    """A recipe as its markup states it, with the authors and flags that extraction needs besides."""

    recipe: ExtractedRecipe
    authors: tuple[str, ...] = ()
    paid: bool = False
    main_entity: bool = False


def recipes_in(document: object, base_url: str = "") -> list[ExtractedRecipe]:
    """Return every recipe in parsed schema.org JSON, complete or not."""
    return [
        replace(
            markup.recipe,
            url=markup.recipe.url or base_url,
            instructions=unnumbered(markup.recipe.instructions),
        )
        for markup in read_markup(document, base_url)
    ]


def read_markup(document: object, base_url: str) -> list[Markup]:
    graph = Graph(document)
    nodes = list(_outer_nodes(graph.root))
    subjects = {id(subject) for node in nodes for subject in graph.items(node.get("mainentity"))}
    articles = [node for node in nodes if is_a(node, "article", "newsarticle", "blogposting", "webpage")]
    page_day = (
        _day(graph, [article.get("datepublished") for article in articles]) if len(articles) < 3 else None
    )
    return [
        replace(_markup(graph, node, base_url, page_day), main_entity=id(node) in subjects)
        for node in _merged(map(_with_swallowed, filter(_is_recipe, nodes)))
    ]


def language_code(tag: str) -> str | None:
    """Return a tag's two-letter language, such as `de` for `de-CH` and `de_DE`."""
    match = re.match(r"\s*([A-Za-z]{2})(?:[-_]|\s*$)", tag)
    return match[1].lower() if match else None


def _is_recipe(node: Object) -> bool:
    return is_a(node, "recipe") or bool(node.get("recipeingredient"))


def _outer_nodes(value: object) -> Iterator[Object]:
    """Yield every node but those inside a recipe, where another recipe is only mentioned."""
    if isinstance(value, Object):
        yield value
        value = [] if _is_recipe(value) else list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _outer_nodes(item)


def _with_swallowed(node: Object) -> Object:
    """Move the recipe's properties back out of its author or rating, where a forgotten brace has put them."""
    for inner in list(node.values()) if not node.keys() & set(_INGREDIENTS) else ():
        if isinstance(inner, Object) and inner.get("recipeingredient") and not is_a(inner, "recipe"):
            node.update(
                {key: value for key, value in inner.items() if key not in {*node, "name", "url", "id"}}
            )
    return node


def _merged(nodes: Iterator[Object]) -> list[Object]:
    """Merge the nodes that share an id, unless their names differ, and drop bare references."""
    recipes: list[Object] = []
    by_id: dict[str, Object] = {}
    for node in nodes:
        identifier = node.get("id")
        known = by_id.setdefault(identifier, node) if isinstance(identifier, str) and identifier else node
        if known is node or (known.get("name") and node.get("name") not in (None, known["name"])):
            recipes.append(node)
        else:
            known.update({key: value for key, value in node.items() if not known.get(key)})
    return [node for node in recipes if node.keys() & {"name", "headline", *_INGREDIENTS, *_STEPS}]


def _markup(graph: Graph, node: Object, base_url: str, page_day: str | None) -> Markup:
    addresses = graph.texts([node.get("url"), node.get("mainentityofpage")], keys=("url", "id"))
    url = next(filter(None, (absolute(address, base_url) for address in addresses)), "")
    authors = tuple(graph.texts([node.get("author"), node.get("creator")]))
    rating = next(
        (item for item in graph.items(node.get("aggregaterating")) if isinstance(item, Object)), Object()
    )
    photos = read_photos(graph, graph.first(node, "image", "photo", "thumbnailurl"))
    kcal, protein, fat, carbohydrate = _nutrition(graph, node)
    recipe = ExtractedRecipe(
        url=url,
        title=graph.text(graph.first(node, "name", "headline")),
        instructions=tuple(read_steps(graph, graph.first(node, *_STEPS))),
        images=distinct_photos(photos, base_url or (url if "://" in url else "")),
        servings=parse_servings(_quantities(graph, graph.first(node, "recipeyield", "yield"))),
        prep_minutes=_minutes(graph, node.get("preptime")),
        cook_minutes=_minutes(graph, graph.first(node, "cooktime", "performtime")),
        total_minutes=_minutes(graph, node.get("totaltime")),
        categories=_categories(graph, node.get("recipecategory")),
        rating=parse_number(graph.text(rating.get("ratingvalue"))) or None,
        rating_count=parse_count(graph.text(graph.first(rating, "ratingcount", "reviewcount"))) or None,
        published=_day(graph, [node.get("datepublished"), node.get("datecreated")]) or page_day,
        kcal_per_serving=kcal,
        protein_per_serving=protein,
        fat_per_serving=fat,
        carbohydrate_per_serving=carbohydrate,
        language=language_code(graph.text(node.get("inlanguage"))),
    )
    ingredients = next(filter(None, (read_ingredients(graph, node.get(key)) for key in _INGREDIENTS)), [])
    paid = str(node.get("isaccessibleforfree")).lower().endswith("false")
    return Markup(without_authors(with_ingredients(recipe, ingredients), authors), authors, paid)


def _minutes(graph: Graph, value: object) -> float | None:
    return next(map(parse_minutes, graph.texts(value, keys=("value", "minvalue", "maxvalue"))), None)


def _day(graph: Graph, values: list[object]) -> str | None:
    return next(filter(None, map(parse_day, graph.texts(values))), None)


def _quantities(graph: Graph, value: object) -> list[str]:
    """Return the values as text. A `QuantitativeValue` becomes its number followed by its unit."""
    texts = []
    for item in graph.items(value):
        if isinstance(item, Object):
            unit = UNIT_CODES.get(graph.text(item.get("unitcode")), "") or graph.text(item.get("unittext"))
            numbers = graph.texts([item.get(key) for key in ("value", "minvalue", "name")])
            texts += [f"{number} {unit}".strip() for number in numbers[:1]]
        else:
            texts.append(one_line(str(item)))
    return texts


def _nutrition(graph: Graph, node: Object) -> list[float | None]:
    """Return a portion's kilocalories, protein, fat and carbohydrate."""
    # Microdata often lacks the object around the values.
    for item in (*graph.items(node.get("nutrition")), node):
        stated = item if isinstance(item, Object) else {"calories": item}
        calories, *nutrients = (next(iter(_quantities(graph, stated.get(key))), "") for key in _NUTRITION)
        if is_per_portion(graph.text(stated.get("servingsize"))) and is_per_portion(calories):
            values = [parse_kcal(calories), *map(parse_grams, nutrients)]
            # Templates write zeros for what is unknown.
            if any(values):
                return values if any(values[1:]) else [values[0], None, None, None]
    return [None] * len(_NUTRITION)


def _categories(graph: Graph, value: object) -> tuple[str, ...]:
    names = graph.texts(value)
    if len(names) == 1:
        names = [name.strip() for name in names[0].split(",")]
    return tuple(dict.fromkeys(filter(None, names)))
