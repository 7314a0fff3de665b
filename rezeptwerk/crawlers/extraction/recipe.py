"""A recipe as a page states it, before its photos are fetched."""

from dataclasses import dataclass

from rezeptwerk.schemas.records import RawPhoto, RawRecipe


@dataclass(frozen=True, kw_only=True)
class ExtractedRecipe:
    url: str = ""
    title: str = ""
    ingredients: tuple[str, ...] = ()
    ingredient_groups: tuple[str | None, ...] = ()
    """The heading above each line; empty if the recipe has none."""
    instructions: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    """One URL a photo, the main photo first."""
    servings: float | None = None
    prep_minutes: float | None = None
    cook_minutes: float | None = None
    total_minutes: float | None = None
    categories: tuple[str, ...] = ()
    rating: float | None = None
    rating_count: int | None = None
    language: str | None = None

    def to_raw(self, source: str, source_id: str | None, photos: tuple[RawPhoto, ...]) -> RawRecipe:
        return RawRecipe(
            source=source,
            source_id=source_id,
            url=self.url or None,
            title=self.title,
            ingredients=self.ingredients,
            ingredient_groups=self.ingredient_groups,
            instructions="\n".join(self.instructions),
            servings=self.servings,
            prep_minutes=self.prep_minutes,
            cook_minutes=self.cook_minutes,
            total_minutes=self.total_minutes,
            categories=self.categories,
            rating=self.rating,
            rating_count=self.rating_count,
            language=self.language,
            photos=photos,
        )
