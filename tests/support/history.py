"""Small homes with a history, for the tests of the commands that look after a home."""

import gzip
import io
import json
import os
import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from rezeptwerk.common.files import file_sha256, timestamp, write_document
from rezeptwerk.pipeline.building import publishing
from rezeptwerk.pipeline.building.build import Build
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.home import Home
from tests.support.corpus import recipe, stored_photo

WORDS = (
    "die der und mit in dann alles kurz Pfanne Topf Ofen Schüssel rühren braten kochen schneiden würzen "
    "backen lassen Minuten heiß fein langsam servieren"
)
HOSTILE_TITLE = "=1+1 <script>'\"\x1b[2J"
SECRET = {
    "title": "Quixotes Festmahl",
    "url": "https://example.org/quixote-festmahl",
    "instructions": "Die Quixotenknollen in der Pfanne anbraten und dann mit dem Salz und den Zwiebeln "
    "so lange schmoren lassen, bis sie weich sind.",
}
# FastText is slow to load, and has nothing to learn from so few recipes.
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
    publishing.publish(home, version, fresh=options.get("fresh", False))
    return version


def copy_home(original: Home, home: Home):
    shutil.copytree(original.root, home.root, symlinks=True)


def answer(outcome):
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def contents(home):
    """Every file but the locks, with its bytes."""
    files = (path for path in home.root.rglob("*") if path.is_file() and path.parent.name != "locks")
    return {path: path.read_bytes() for path in files}


def files_naming(home, word):
    """The files that hold the word in any case, once they are unpacked."""

    def decoded(path, content):
        if path.suffix == ".parquet":
            return repr(pq.read_table(pa.BufferReader(content)).to_pylist()).encode()
        return gzip.decompress(content) if path.suffix == ".gz" else content

    return [
        path for path, content in contents(home).items() if word.encode() in decoded(path, content).lower()
    ]


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def fake_run(home, version):
    """A run folder with what upkeep reads of one."""
    run = home.runs / "0123456789ab"
    run.mkdir(parents=True)
    (run / "network.safetensors").write_bytes(b"weights")
    (run / "logs").mkdir()
    (run / "logs" / "events.out.tfevents.1").touch()
    (run / "report-validation.html").touch()
    checksums = {"network.safetensors": file_sha256(run / "network.safetensors")}
    record = {"created": timestamp(), "version": version.id, "checksums": checksums}
    write_document(run / "run.json", record, format_version=1)
    return run


def fake_features(home, version):
    """Write a file for each of the version's shards, named as the model names it. Give them by recipe id."""
    files, shards = {}, ShardFolder.open(version.shards)
    for shard in shards.shards:
        path = home.features / "backbone" / f"{shard.sha256}.0123.safetensors"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"features")
        files |= {sample.recipe_id: [path] for sample in shards.read(shard)}
    return files
