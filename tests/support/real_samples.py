"""Real recipes for the checks: the sample's are too much alike to show that they raise no false alarm."""

import random
from collections import defaultdict

import pytest

from rezeptwerk.common.named_lines import STEM_LETTERS
from rezeptwerk.warehouse.checks.features import Recipe, Sample
from rezeptwerk.warehouse.home import Home
from tests.support.corpus import build, land, recipe
from tests.support.growing import real_recipes

QUICK = [f"{stage}.enabled=false" for stage in ("compounds", "nouns", "synonyms")]
PUBLISHED = 400
FOODS = """Mehl Zucker Butter Milch Sahne Salz Pfeffer Zwiebel Knoblauch Tomate Käse Brühe Kartoffel Zitrone
    Essig Paprika Petersilie Möhre Mandel Honig Senf Reis Nudel Speck Joghurt Quark Zimt Backpulver"""
STEMS = frozenset(food.lower()[:STEM_LETTERS] for food in FOODS.split())


@pytest.fixture(scope="session")
def real(shared):
    return random.Random(1).sample(real_recipes(shared), 2000)


@pytest.fixture(scope="session")
def real_home(real, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("real"))
    land(home, raw(real[:PUBLISHED]))
    build(home, *QUICK)
    return home


def raw(recipes, **more):
    return [
        recipe(str(r["id"]), r["ingredients"], title=r["title"], instructions=r["instructions"], **more)
        for r in recipes
    ]


def sample(recipes, usual=None):
    """Without a build, so what that would have made of them is unknown."""
    return Sample([Recipe(defaultdict(lambda: None, each), STEMS) for each in recipes], usual)
