"""A recipe as a crawl or an import delivers it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from rezeptwerk.common.files import json_sha256


@dataclass(frozen=True)
class RawPhoto:
    """A photo in the store (`sha256`), or the reason why it could not be had (`error`)."""

    origin: str
    sha256: str | None = None
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class RecipeFacts:
    """What passes unchanged from a page or a row into the raw store."""

    title: str = ""
    ingredients: tuple[str, ...] = ()
    ingredient_groups: tuple[str | None, ...] = ()
    servings: float | None = None
    prep_minutes: float | None = None
    cook_minutes: float | None = None
    total_minutes: float | None = None
    categories: tuple[str, ...] = ()
    rating: float | None = None
    rating_count: int | None = None
    published: str | None = None
    """A valid day as `2021-03-04`. It is text here, since a recipe waits as JSON until it lands."""
    kcal_per_serving: float | None = None
    protein_per_serving: float | None = None
    fat_per_serving: float | None = None
    carbohydrate_per_serving: float | None = None
    extra: str | None = None
    """The user's own columns, as a JSON object with sorted keys."""
    language: str | None = None
    garbled: bool | None = None
    """True if the text arrived as mojibake and was mended. Never False, which would count as content."""


@dataclass(frozen=True, kw_only=True)
class RawRecipe(RecipeFacts):
    """The fields are documented as the columns of `raw_recipes`."""

    source: str
    source_id: str | None = None
    url: str | None = None
    instructions: str = ""
    photos: tuple[RawPhoto, ...] = ()
    retired: bool = False
    reserved: bool | None = None
    """Never False, which would count as content."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "RawRecipe":
        """Read a row of `raw_recipes`, or its JSON."""
        values = {field.name: row[field.name] for field in fields(cls) if field.name in row}
        values["photos"] = [RawPhoto(**photo) for photo in row["photos"]]
        values["published"] = row.get("published") and str(row["published"])
        frozen: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in values.items()}
        return cls(**frozen)

    @property
    def recipe_id(self) -> str:
        """The source and its own id, else a checksum of the URL, else of the text."""
        if self.source_id:
            local_id = self.source_id
        elif self.url:
            local_id = "url-" + json_sha256(self.url)[:16]
        else:
            local_id = "text-" + json_sha256([self.title, self.ingredients, self.instructions])[:16]
        return f"{self.source.replace(':', '%3A')}:{local_id}"
