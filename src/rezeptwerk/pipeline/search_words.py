"""Hands the lexicon's names to the crawlers, which may not import it."""

from collections import Counter

from rezeptwerk.cleaning.ingredients.lexicon.entries import read_products


def search_words() -> tuple[str, ...]:
    """Return the one-word names of foods. Those with many kinds and spellings come first."""
    products = read_products()
    kinds = Counter(product.parent for product in products)
    ranked = sorted(products, key=lambda product: -kinds[product.name] - len(product.aliases))
    return tuple(product.name for product in ranked if product.name.isalpha())
