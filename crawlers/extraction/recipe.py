"""Defines a recipe as a page states it, before its photos are fetched."""

from dataclasses import dataclass, fields

from rezeptwerk.schemas.records import RawPhoto, RawRecipe, RecipeFacts

_FACTS = [field.name for field in fields(RecipeFacts)]


@dataclass(frozen=True, kw_only=True)
class ExtractedRecipe(RecipeFacts):
    url: str = ""
    instructions: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    """One URL a photo, the main photo first."""
    gallery: str | None = None
    """The URL of a page that shows more of its photos."""

    def to_raw(self, source: str, source_id: str | None, photos: tuple[RawPhoto, ...]) -> RawRecipe:
        return RawRecipe(
            source=source,
            source_id=source_id,
            url=self.url or None,
            instructions="\n".join(self.instructions),
            photos=photos,
            **{name: getattr(self, name) for name in _FACTS},
        )
