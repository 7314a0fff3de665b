"""Generates the sample's recipes from the dishes, with a fixed seed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from random import Random

from rezeptwerk.sample.dishes import Dish, Food, dishes
from rezeptwerk.sample.oddities import plant_oddities
from rezeptwerk.sample.records import SamplePhoto, SampleRecipe
from rezeptwerk.sample.wording import Author

__all__ = ["SampleRecipe", "sample_recipes"]

# Every dish is written once for each entry.
AUTHORS = ("chefkoch", "kochbar", "bettybossi", "chefkoch", "fooby", "kochbar", "daskochrezept", "chefkoch")
FIRST_IDS = {
    "chefkoch": 9_000_000_000_000_000,
    "kochbar": 900_000,
    "daskochrezept": 90_000,
    "bettybossi": 90_000_000,
    "fooby": 90_000,
}
PORTALS_WITH_GALLERIES = ("chefkoch", "kochbar", "bettybossi")
FIRST_DAY = date(2024, 1, 1)

Selection = tuple[Food | None, ...]


def sample_recipes() -> list[SampleRecipe]:
    """Return the same recipes, in the same order, in every process."""
    return list(_generate())


@cache
def _generate() -> tuple[SampleRecipe, ...]:
    recipes: list[SampleRecipe] = []
    for dish in dishes():
        # A seed for each dish keeps an edit to one from rewording the others.
        random = Random(dish.titles[0])
        for portal, selection in zip(AUTHORS, _selections(dish, random), strict=False):
            recipes.append(_recipe(len(recipes), portal, dish, selection, random))
    return tuple(map(_with_portal_id, plant_oddities(recipes)))


def _with_portal_id(recipe: SampleRecipe) -> SampleRecipe:
    """Give the recipe its portal's kind of id.

    DasKochrezept's URLs hold no number, so there it is the slug.
    """
    return (
        replace(recipe, id=f"{recipe.slug.lower()}-{recipe.id}")
        if recipe.portal == "daskochrezept"
        else recipe
    )


def _selections(dish: Dish, random: Random) -> Iterator[Selection]:
    """Choose a food or none for each slot, preferring selections unlike the earlier ones."""
    taken: list[Selection] = []

    def distance(selection: Selection) -> int:
        return min((sum(a != b for a, b in zip(selection, other, strict=True)) for other in taken), default=0)

    def draw() -> Selection:
        return tuple(
            None if slot.optional and random.random() < 0.45 else random.choice(slot.choices)
            for slot in dish.slots
        )

    while True:
        taken.append(max((draw() for _ in range(8)), key=distance))
        yield taken[-1]


def _recipe(number: int, portal: str, dish: Dish, selection: Selection, random: Random) -> SampleRecipe:
    author = Author(portal, random)
    foods = [food for food in selection if food]
    names = {
        slot.choices[0].name: food.name if food else None
        for slot, food in zip(dish.slots, selection, strict=True)
    }
    # A cake has to fill its tin, so it is not scaled.
    servings, scale = (
        (12, 1.0) if dish.course == "Kuchen" else random.choice(((2, 0.5), (4, 1), (4, 1), (6, 1.5)))
    )
    weights = (10, 70, 14, 6) if portal in PORTALS_WITH_GALLERIES else (5, 95, 0, 0)
    [photo_count] = random.choices(range(4), weights)
    shown = tuple(food.name for food in foods)
    return SampleRecipe(
        portal=portal,
        id=str(FIRST_IDS[portal] + number),
        title=author.title(dish.titles, names),
        lines=tuple(author.line(food, scale) for food in foods),
        steps=author.steps(dish.steps, names),
        photos=tuple(SamplePhoto(number * 10 + index, shown) for index in range(photo_count)),
        course=dish.course,
        servings=servings,
        minutes=random.randrange(15, 50, 5),
        published=(FIRST_DAY + timedelta(days=random.randrange(700))).isoformat(),
    )
