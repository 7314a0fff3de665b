"""Invented recipes. Each dish has a word of its own, by which its text and its photo can be found."""

import base64
import io
import random
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from PIL import Image

FOODS = "Mehl Zucker Butter Milch Sahne Reis Linsen Tomaten Zwiebeln Karotten Lauch Quark Honig Spinat"
VERBS = "waschen schneiden rühren kochen braten dünsten mischen würzen backen kneten hacken pürieren"
MANNERS = "langsam kurz kräftig vorsichtig gründlich zügig sanft gleichmäßig"
DISHES, STOCK_PHOTOS = 24, 3
OWN_WORD = re.compile(rb"zwirbel([a-z])", re.IGNORECASE)


def dishes_in(content: bytes) -> set[int]:
    return {ord(letter.lower()) - ord("a") for letter in OWN_WORD.findall(content)}


@cache
def picture(name: str) -> bytes:
    file = io.BytesIO()
    noise = Image.frombytes("RGB", (8, 8), random.Random(name).randbytes(192))
    noise.resize((32, 32), Image.Resampling.BICUBIC).save(file, "JPEG", comment=name)
    return file.getvalue()


def sentence(seed: str) -> str:
    pick = random.Random(seed).choice
    food, manner, verb, side, last = (pick(words.split()) for words in (FOODS, MANNERS, VERBS, FOODS, VERBS))
    return f"Die {food} {manner} {verb} und mit {side} {last}."


@dataclass(frozen=True)
class Recipe:
    """The own word is in every field, also where cleaning has something to fix and may keep a record."""

    dish: int
    revision: int = 0
    retired: bool = False

    @property
    def word(self) -> str:
        return f"Zwirbel{chr(ord('a') + self.dish)}"

    @property
    def title(self) -> str:
        return f"{self.word} im Topf!!! 😋"

    @property
    def ingredients(self) -> list[str]:
        first, *others = random.Random(self.dish).sample(FOODS.split(), 4)
        return [f"200 g {first} (für {self.word})", *(f"100 g {food}" for food in others)]

    @property
    def instructions(self) -> str:
        """A revision has one other sentence."""
        steps = [sentence(f"{self.dish} {step}") for step in (*"abcdef", self.revision)]
        return " ".join([*steps, f"Das {self.word} ganz heiß servieren!!! 😋"])

    @property
    def photo(self) -> bytes | None:
        """Some revisions take a stock photo, which ties them to other dishes, also of another split."""
        if self.dish % 3 == 0:
            return picture(self.word)
        return picture(f"stock {self.dish % STOCK_PHOTOS}") if (self.dish + self.revision) % 8 == 7 else None

    def row(self, **identity: str) -> dict[str, Any]:
        images = [f"data:image/jpeg;base64,{base64.b64encode(self.photo).decode()}"] if self.photo else []
        text = {"title": self.title, "ingredients": self.ingredients, "instructions": self.instructions}
        return {**identity, **text, "images": images}
