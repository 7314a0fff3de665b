"""Small corpora, and ways to look into what was built from them."""

import io
import itertools
import os

from PIL import Image

from rezeptwerk.pipeline.building.build import build_version
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.warehouse.query.sql import query
from rezeptwerk.warehouse.raw.writer import open_batch

STEPS = (
    "Die Zwiebeln schälen und in der Pfanne anbraten. Dann alles mit der Brühe ablöschen, "
    "zehn Minuten köcheln lassen und mit Salz abschmecken."
)

_numbers = itertools.count()


def recipe(source_id=None, ingredients=("2 Zwiebeln", "1 TL Salz"), **fields):
    source_id = source_id or f"r{next(_numbers)}"
    fields = {"source": "test", "title": f"Gericht {source_id}", "instructions": STEPS, **fields}
    return RawRecipe(source_id=source_id, ingredients=tuple(ingredients), **fields)


def land(home, recipes):
    with open_batch(home, "import", ["test"]) as batch:
        for each in recipes:
            batch.add(each)
    return batch


def picture(size=(300, 200), image_format="JPEG", mode="RGB", color="red", **options):
    file = io.BytesIO()
    Image.new(mode, size, color).save(file, image_format, **options)
    return file.getvalue()


def stored_photo(home, content):
    return RawPhoto("photo.jpg", home.photos.put(content))


def build(home, *assignments, **options):
    return build_version(home, load_settings(None, os.environ, ["build.workers=1", *assignments]), **options)


def rows(home, version, sql):
    with query(home, sql, version) as answer:
        return list(answer.rows)


def column(home, version, sql):
    return [value for (value,) in rows(home, version, sql)]
