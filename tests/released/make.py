"""Pack a tiny synthetic home and its remote, with all that this release stores. A released archive stays.

python -m tests.released.make
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from rezeptwerk.sample.server import serve_sample
from rezeptwerk.schemas.fetches import FETCHES
from rezeptwerk.schemas.tables import RAW_RECIPES, VERSION_TABLES

SETTINGS = """\
build.workers = 1
images.max_per_recipe = 1
shards.photo_side = 64
train.preset = "tiny"
train.pretrained = false
train.epochs = 40
train.overrides.backbone = { architecture = "test_efficientnet", image_size = 64, grid = 2 }
train.overrides.network = { width = 16, feed_forward = 16, detector_width = 16, text_vocabulary = 300 }
train.overrides.writer = { layers = 1, width = 64, vocabulary = 400 }
rules.reject.rum.sql = "SELECT recipe_id FROM ingredient_lines WHERE name = 'Rum'"
rules.tables.sizes.sql = "SELECT recipe_id, count(*) AS lines FROM ingredient_lines GROUP BY ALL"
"""
OVERRIDES = """\
format = 1
not_food = ["Liebe"]
rename = { Karotte = "Möhre" }
products.Haggis = { parent = "Wurst", grams = { "Stück" = 450 } }
"""


def own_recipe(name, *lines):
    steps = (
        f"Für {name} alles klein schneiden. Das {name} in einem Topf weich kochen, dann {name} würzen. " * 2
    )
    row = {"source": "own", "id": name, "title": name, "ingredients": lines, "instructions": steps}
    return json.dumps(row | {"Heft": 7}) + "\n"


def fill(folder):
    """Returns what the commands that only read have to say about the home."""

    def rezeptwerk(*arguments):
        command = [sys.executable, "-P", "-m", "rezeptwerk", "--home", "home", *arguments]
        return subprocess.check_output(command, cwd=folder, text=True).strip()

    def land(text):
        (folder / "own.jsonl").write_text(text)
        rezeptwerk("import", "own.jsonl", "--keep=Heft")

    (folder / "home").mkdir()
    (folder / "home/rezeptwerk.toml").write_text(SETTINGS)
    (folder / "home/overrides.toml").write_text(OVERRIDES, encoding="utf-8")
    with serve_sample() as base_urls:
        rezeptwerk("crawl", "fooby", "--limit=14", "--base-url", base_urls["fooby"])
    land(
        own_recipe("Geheimsuppe", "1 Lauch", "Salz")
        + own_recipe("Mus", "2 Karotten", "Salz", "Liebe")
        + own_recipe("Schmaus", "1 Haggis", "2 Karotten", "Salz")
        + own_recipe("Grog", "4 cl Rum", "Zucker", "Wasser")
        + "{\n"
    )
    rezeptwerk("build")
    rezeptwerk("push", "remote")
    rezeptwerk("forget", "own:Geheimsuppe", "--yes")
    rezeptwerk("tag", "paper", rezeptwerk("build"))
    land(own_recipe("Irrtum", "1 Ei", "Salz"))
    rezeptwerk("retract", "3", "--reason", "a wrong file")
    land(own_recipe("Mus", "3 Karotten", "1 EL Butter", "Salz"))
    rezeptwerk("build")
    rezeptwerk("export", "export")
    run = rezeptwerk("train")
    rezeptwerk("evaluate", run, "--no-report")
    rezeptwerk("promote", run, "--force")
    rezeptwerk("push", "remote", "--version=latest", "--run", run)

    def rows_of(table):
        return [
            "sql",
            f"SELECT {', '.join(table.schema.names)} FROM {table.name} ORDER BY {', '.join(table.key)}",
        ]

    questions = [
        *map(rows_of, (RAW_RECIPES, FETCHES, *VERSION_TABLES)),
        ["sql", "SELECT recipe_id, ingredients, split FROM recipes ORDER BY recipe_id", "--version=paper"],
        ["sql", "FROM sizes ORDER BY recipe_id"],
        ["versions"],
        ["batches"],
        ["compare", run],
        *(["why", f"own:{name}"] for name in ("Geheimsuppe", "Irrtum")),
    ]
    return [[question, json.loads(rezeptwerk(*question, "--format=json"))] for question in questions]


def main():
    target = Path(__file__).with_name(f"{version('rezeptwerk')}.tar.xz")
    if target.exists():
        sys.exit(f"{target} exists. Raise the version in pyproject.toml to pack another home.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "answers.json").write_text(json.dumps(fill(folder)))
        # The logs name the host that trained.
        for unwanted in [folder / "home/cache", folder / "home/scratch", *folder.glob("home/runs/**/logs")]:
            shutil.rmtree(unwanted)
        with tarfile.open(target, "w:xz") as archive:
            for name in ("home", "remote", "answers.json"):
                archive.add(folder / name, name)


if __name__ == "__main__":
    main()
