"""Plants the flaws that real portals have, so that every cleaning stage has work to do."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, get_args

from rezeptwerk.sample.dishes import data_file, read_food
from rezeptwerk.sample.records import PhotoFault, SamplePhoto, SampleRecipe
from rezeptwerk.sample.wording import Author

Edit = Callable[[SampleRecipe], SampleRecipe]


def plant_oddities(recipes: Sequence[SampleRecipe]) -> list[SampleRecipe]:
    """Overwrite some recipes with flawed ones, which keep their portal and id."""
    planted = list(recipes)
    random = Random("oddities")
    untouched = [index for index, recipe in enumerate(recipes) if recipe.photos]
    random.shuffle(untouched)

    def take(portal: str) -> int:
        index = next(index for index in untouched if recipes[index].portal == portal)
        untouched.remove(index)
        return index

    def plant(oddity: str, portal: str, edit: Edit) -> None:
        index = take(portal)
        planted[index] = replace(edit(recipes[index]), planted=oddity)

    for odd in data_file("oddities")["recipe"]:
        plant(odd["oddity"], odd["portal"], partial(_rewritten, odd))
    for source, portal in (("chefkoch", "kochbar"), ("fooby", "chefkoch"), ("kochbar", "daskochrezept")):
        plant("exact duplicate", portal, partial(_copy, recipes[take(source)]))
        plant("near duplicate", portal, partial(_retold, recipes[take(source)]))
    for portal in ("chefkoch", "kochbar"):
        plant(
            "short instructions", portal, lambda recipe: replace(recipe, steps=("Siehe Foto, geht fix :-)",))
        )
        for fault in get_args(PhotoFault):
            plant(f"{fault} photo", portal, partial(_spoilt, fault))
    return planted


def _rewritten(odd: dict[str, Any], recipe: SampleRecipe) -> SampleRecipe:
    author = Author(recipe.portal, Random(odd["title"]))
    foods = [read_food(line) for line in odd["ingredients"]]
    return replace(
        recipe,
        title=odd["title"],
        course=odd["course"],
        servings=4,
        lines=tuple(author.line(food, 1) for food in foods),
        steps=tuple(odd["steps"]),
        photos=(SamplePhoto(recipe.photos[0].seed, tuple(food.name for food in foods)),),
    )


def _copy(original: SampleRecipe, recipe: SampleRecipe) -> SampleRecipe:
    return replace(original, portal=recipe.portal, id=recipe.id, photos=original.photos[:1])


def _retold(original: SampleRecipe, recipe: SampleRecipe) -> SampleRecipe:
    return replace(
        _copy(original, recipe),
        title=f"{original.title} wie bei uns daheim",
        steps=(*original.steps, "Gelingt immer!"),
        photos=(replace(original.photos[0], seed=recipe.photos[0].seed),),
    )


def _spoilt(fault: PhotoFault, recipe: SampleRecipe) -> SampleRecipe:
    return replace(recipe, photos=(replace(recipe.photos[0], fault=fault), *recipe.photos[1:]))
