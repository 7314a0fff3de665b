"""Works out the diet and allergens of a compound that the lexicon lacks, from its parts."""

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.diets.foods import FoodFacts, food_facts
from rezeptwerk.cleaning.ingredients.lexicon.ancestry import split_head, wider_product
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import HARMLESS_MODIFIERS, STYLES
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, classify
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.matcher import Matcher
from rezeptwerk.cleaning.names.tables import PHRASE_NAMES
from rezeptwerk.schemas.diets import DIETS
from rezeptwerk.schemas.stage import StepResult, reduce_step
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import TEXT, TEXTS

UNLISTED_FOODS = Table(
    "unlisted_foods",
    "The names that the lexicon lacks, but whose parts tell their diet.",
    (
        Column("name", TEXT, "The food's final name."),
        Column("diet", TEXT, "The strictest diet that allows all its parts."),
        Column("allergens", TEXTS, "Those of its parts.", nullable=True),
    ),
    key=("name",),
)

UNKNOWN = FoodFacts(None, None)
# A word before one of these names a variety or an origin, and adds no ingredient.
_UNMIXED = {
    *("fruit", "vegetables", "herbs", "legumes", "mushrooms", "nuts", "fish", "seafood", "poultry", "cheese"),
    *("Salz", "Pfeffer", "Zucker", "Honig", "Essig", "Tee", "Reis", "Schnaps", "Wein", "Schinken", "Speck"),
}
# These also end the names of dishes.
_DISHES = {"Salat", "Gemüse", "Gemüsemischung", "Obst", "Milchreis"}


@reduce_step(inputs=[PHRASE_NAMES], outputs=[UNLISTED_FOODS])
def list_unlisted_foods(database: Database, phrase_names: Relation, lexicon: Lexicon | None) -> StepResult:
    """List the diet and allergens of each unlisted name that has them."""
    rows = []
    if lexicon:
        for (name,) in phrase_names.select("name").distinct().order("name").fetchall():
            if name and name not in food_facts(lexicon) and (facts := unlisted_facts(name, lexicon)).diet:
                rows.append({"name": name, **facts._asdict()})
    return StepResult({UNLISTED_FOODS: UNLISTED_FOODS.from_rows(rows)})


def unlisted_facts(name: str, lexicon: Lexicon) -> FoodFacts:
    """Return the facts of "Walnussbrot" or "Camarguereis". In doubt they are unknown."""
    matcher, facts = lexicon.matcher, food_facts(lexicon)
    if name.startswith("vegetarisch"):
        return FoodFacts("vegetarian", None)
    found = split_head(name, matcher)
    if not found or wider_product(name, matcher) is not found[1]:
        return UNKNOWN
    keys, head = found
    kinds = {head.category, head.name, *lexicon.lineage(head)}
    is_unmixed = head.name not in _DISHES and not _UNMIXED.isdisjoint(kinds)
    parts = [part for key in keys for part in _products_in(key, matcher)]
    if None in parts and not is_unmixed:
        return UNKNOWN
    own, *added = [facts[product.name] for product in (head, *parts) if product]
    ranks = [DIETS.index(each.diet) for each in (own, *added) if each.diet]
    if len(ranks) <= len(added):
        return UNKNOWN
    # No goat is in Ziegenbutter, and no butter in a Butterkürbis.
    if max(ranks) > ranks[0] and (is_unmixed or DIETS[max(ranks)] != "vegetarian"):
        return UNKNOWN
    lists = [each.allergens for each in (own, *added)]
    allergens = None if None in lists else tuple(sorted({each for listed in lists for each in listed or ()}))
    return FoodFacts(DIETS[max(ranks)], allergens)


def _products_in(key: str, matcher: Matcher) -> list[Product | None]:
    """Return the products that the first part of a compound names, with None for an unknown word."""
    if entry := matcher.compounds.modifier(key):
        return [entry.product]
    if key in HARMLESS_MODIFIERS or key in STYLES or classify(key).kind is not Kind.NOUN:
        return []
    for first, last in matcher.compounds.splits(key):
        if entry := matcher.compounds.modifier(last):
            return [*_products_in(first, matcher), entry.product]
    starts = (matcher.compounds.modifier(key[:end]) for end in range(len(key) - 1, 3, -1))
    return [*[entry.product for entry in starts if entry][:1], None]
