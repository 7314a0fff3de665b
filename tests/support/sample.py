"""Lands the embedded sample in a home without a crawl."""

from rezeptwerk.sample.pictures import draw
from rezeptwerk.sample.recipes import sample_recipes
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.warehouse.raw.writer import open_batch


def land_sample(home, recipes=None):
    """Store these sample recipes (by default all) and their photos as one batch, and return the batch."""
    with open_batch(home, "import", ["sample"]) as batch:
        for recipe in sample_recipes() if recipes is None else recipes:
            batch.add(_raw_recipe(recipe, home))
    return batch


def _raw_recipe(recipe, home):
    return RawRecipe(
        source=recipe.portal,
        source_id=recipe.id,
        title=recipe.title,
        ingredients=recipe.ingredients,
        ingredient_groups=tuple(line.group for line in recipe.lines),
        instructions="\n".join(recipe.steps),
        servings=recipe.servings,
        prep_minutes=recipe.minutes,
        categories=recipe.categories,
        photos=tuple(RawPhoto(f"{photo.seed}.jpg", home.photos.put(draw(photo))) for photo in recipe.photos),
    )
