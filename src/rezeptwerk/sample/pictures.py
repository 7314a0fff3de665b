"""Draws the sample's photos: a plate on a table, with a shape and a colour for each visible food."""

import io
import math
from functools import cache
from random import Random

from PIL import Image, ImageColor, ImageDraw

from rezeptwerk.sample.dishes import data_file
from rezeptwerk.sample.records import SamplePhoto

SIZE = (320, 240)
TINY_SIZE = (96, 72)
TABLES = ("#8d7156", "#7b6a5a", "#9a8f84", "#6f7780")
PLATES = ("#dfe6ec", "#d5dee6", "#e3e5e8")
PLATE_RADIUS = 116
FOOD_RADIUS = 84

Point = tuple[float, float]
Colour = tuple[int, ...]


def _round(radius: float, lobes: int = 0) -> list[Point]:
    angles = [math.tau * step / 30 for step in range(30)]
    reaches = [radius * (0.8 + 0.2 * math.cos(lobes * angle)) for angle in angles]
    return [(r * math.cos(angle), r * math.sin(angle)) for r, angle in zip(reaches, angles, strict=True)]


def _bar(length: float, width: float) -> list[Point]:
    return [(x * length / 2, y * width / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


WAVE: list[Point] = [(x, 5 * math.sin(x / 7)) for x in range(-36, 37, 4)]

# For each shape its outline and the number of pieces. They are drawn in this order, so small ones lie on top.
SHAPES: dict[str, tuple[list[Point], int]] = {
    "strand": (WAVE + [(x, y + 6) for x, y in reversed(WAVE)], 7),
    "egg": (_round(21), 3),
    "disc": (_round(17), 5),
    "stick": (_bar(46, 13), 5),
    "floret": (_round(19, lobes=5), 5),
    "wedge": (_round(22)[:16], 5),
    "cube": (_bar(23, 23), 5),
    "leaf": ([(-21, 0), (-10, -9), (5, -10), (21, 0), (5, 10), (-10, 9)], 6),
    "ring": (_round(16), 5),
    "bead": (_round(7), 14),
    "grain": (_bar(10, 4), 36),
}


def draw(photo: SamplePhoto) -> bytes:
    """Return the photo as a JPEG file, or as a broken file if it is meant to have a fault."""
    if photo.fault == "no image":
        return f"Bild {photo.seed} ist gerade nicht abrufbar.\n".encode()
    picture = _plate(photo.foods, Random(photo.seed))
    file = io.BytesIO()
    (picture.resize(TINY_SIZE) if photo.fault == "tiny" else picture).save(file, "JPEG", quality=80)
    content = file.getvalue()
    return content[: len(content) // 3] if photo.fault == "truncated" else content


def _plate(foods: tuple[str, ...], random: Random) -> Image.Image:
    picture = Image.new("RGB", SIZE, random.choice(TABLES))
    pen = ImageDraw.Draw(picture)
    centre = (SIZE[0] / 2 + random.uniform(-10, 10), SIZE[1] / 2 + random.uniform(-3, 3))
    pen.circle((centre[0] + 5, centre[1] + 5), PLATE_RADIUS, fill="#4a4038")
    pen.circle(centre, PLATE_RADIUS, fill=random.choice(PLATES), outline="#aab4bd", width=2)
    for layer, colour in enumerate(_colours("base", foods)):
        pen.circle(centre, PLATE_RADIUS - 10 - 28 * layer, fill=colour)
    pieces = [
        (shape, colour) for shape, (_, count) in SHAPES.items() for colour in _colours(shape, foods) * count
    ]
    for shape, colour in pieces:
        reach, angle = FOOD_RADIUS * math.sqrt(random.random()), random.uniform(0, math.tau)
        place = (centre[0] + reach * math.cos(angle), centre[1] + reach * math.sin(angle))
        _piece(pen, shape, colour, place, random)
    return picture


def _piece(pen: ImageDraw.ImageDraw, shape: str, colour: Colour, place: Point, random: Random) -> None:
    size, angle = random.uniform(0.85, 1.1), random.uniform(0, math.tau)
    cos, sin = size * math.cos(angle), size * math.sin(angle)
    outline = [(place[0] + x * cos - y * sin, place[1] + x * sin + y * cos) for x, y in SHAPES[shape][0]]
    edge = tuple(channel * 2 // 3 for channel in colour)
    if shape == "ring":
        pen.line([*outline, outline[0]], fill=colour, width=5, joint="curve")
    elif shape == "egg":
        pen.polygon(outline, fill="white", outline=edge)
        pen.circle(place, 10 * size, fill=colour)
    else:
        pen.polygon(outline, fill=colour, outline=edge)


@cache
def _colours(shape: str, foods: tuple[str, ...]) -> list[Colour]:
    looks = data_file("looks")[shape]
    return [ImageColor.getrgb(looks[food]) for food in foods if food in looks]
