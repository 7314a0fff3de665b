"""Small invented pages."""

import json

from rezeptwerk.crawlers.extraction.page import extract_recipe

URL = "https://kueche.example/rezepte/suppe"
TITLE = "Kürbissuppe"
LINES = ("800 g Kürbis", "0,5 l Brühe", "Salz")
STEPS = ("Den Kürbis würfeln.", "In der Brühe garen und pürieren.")
PHOTO = "https://kueche.example/fotos/suppe.jpg"


def soup(**changes):
    recipe = {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "name": TITLE,
        "image": PHOTO,
        "recipeIngredient": list(LINES),
        "recipeInstructions": [{"@type": "HowToStep", "text": step} for step in STEPS],
    }
    return {key: value for key, value in (recipe | changes).items() if value is not None}


def page(*blocks, body="", head=""):
    texts = (block if isinstance(block, str) else json.dumps(block, ensure_ascii=False) for block in blocks)
    scripts = "".join(f'<script type="application/ld+json">{text}</script>' for text in texts)
    return f'<!DOCTYPE html><html lang="de"><head>{head}{scripts}</head><body>{body}</body></html>'


def extract(*blocks, body="", head="", url=URL, portal=None):
    return extract_recipe(page(*blocks, body=body, head=head).encode(), url, portal=portal)


def items(texts):
    return "".join(f"<li>{text}</li>" for text in texts)


def core(recipe):
    return recipe.title, recipe.ingredients, recipe.instructions, recipe.images


SOUP = (TITLE, LINES, STEPS, (PHOTO,))
SHOWN = f"<h1>{TITLE}</h1><h2>Zutaten</h2><ul>{items(LINES)}</ul><h2>Zubereitung</h2><ol>{items(STEPS)}</ol>"
