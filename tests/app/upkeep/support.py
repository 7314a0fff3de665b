"""Small homes with a history, for the tests of the commands that look after a home."""

import io
import json
import os
import random
import shutil

from PIL import Image

from rezeptwerk.app.building import Build
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions import VersionStore
from tests.support import recipe, stored_photo

WORDS = (
    "die der und mit in dann alles kurz Pfanne Topf Ofen Schüssel rühren braten kochen schneiden würzen "
    "backen lassen Minuten heiß fein langsam servieren"
)
HOSTILE_TITLE = "=1+1 <script>'\"\x1b[2J"
# These stages load large libraries, and have nothing to do on so few recipes.
QUICK = ["build.workers=1", "synonyms.enabled=false", "filters.min_count=2"]


def dish(name, *foods, **fields):
    """A recipe whose instructions are like no other's."""
    text = " ".join(random.Random(name).choices(WORDS.split(), k=40))
    return recipe(name, ["2 Zwiebeln", "1 TL Salz", *foods], **{"instructions": text, **fields})


def photo(home, seed):
    file = io.BytesIO()
    noise = Image.frombytes("RGB", (8, 8), random.Random(seed).randbytes(192))
    noise.resize((200, 200), Image.Resampling.BICUBIC).save(file, "JPEG")
    return stored_photo(home, file.getvalue())


def publish(home, *assignments, **options):
    """Build and publish, whatever the gate would say about so few recipes."""
    version = Build.prepare(
        home, load_settings(None, os.environ, [*QUICK, *assignments]), **options
    ).complete()
    VersionStore(home).publish(version)
    return version


def copy_home(original: Home, home: Home):
    shutil.copytree(original.root, home.root)


def answer(outcome):
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def contents(home):
    """Every file but the locks, with its bytes."""
    files = (path for path in home.root.rglob("*") if path.is_file() and path.parent.name != "locks")
    return {path: path.read_bytes() for path in files}
