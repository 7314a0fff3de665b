"""Defines a recipe of the sample, as its portal shows it."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

CATEGORY = "synthetisch"
PhotoFault = Literal["tiny", "truncated", "no image"]
GERMAN_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


@dataclass(frozen=True)
class SampleLine:
    name: str
    amount: str = ""
    unit: str = ""
    note: str = ""
    usage: str = ""
    """Chefkoch shows this after the food, with no comma between."""
    group: str | None = None

    @property
    def value(self) -> float:
        """The amount as a number: the lower end of a range, or 0 for none."""
        lower = self.amount.partition("-")[0].replace(",", ".")
        parts = unicodedata.normalize("NFKC", lower).replace("\N{FRACTION SLASH}", "/").split()
        return float(sum(map(Fraction, parts)))

    @property
    def quantity(self) -> str:
        return f"{self.amount} {self.unit}".strip()

    @property
    def food(self) -> str:
        return f"{self.name}, {self.note}" if self.note else self.name

    @property
    def description(self) -> str:
        return f"{self.food} {self.usage}".strip()

    def __str__(self) -> str:
        return f"{self.quantity} {self.description}".strip()


@dataclass(frozen=True)
class SamplePhoto:
    """What `pictures.draw` needs. Equal photos give equal files."""

    seed: int
    foods: tuple[str, ...]
    fault: PhotoFault | None = None


@dataclass(frozen=True, kw_only=True)
class SampleRecipe:
    portal: str
    id: str
    title: str
    lines: tuple[SampleLine, ...]
    steps: tuple[str, ...]
    photos: tuple[SamplePhoto, ...]
    course: str
    servings: int
    minutes: int
    published: str
    planted: str | None = None
    """What is odd about this recipe on purpose, if anything."""

    @property
    def ingredients(self) -> tuple[str, ...]:
        return tuple(map(str, self.lines))

    @property
    def categories(self) -> tuple[str, str]:
        return self.course, CATEGORY

    @property
    def slug(self) -> str:
        letters = unicodedata.normalize("NFKD", self.title.translate(GERMAN_LETTERS))
        return "-".join(re.findall(r"[A-Za-z0-9]+", letters.encode("ascii", "ignore").decode()))
