"""Writes Recipe1M's layer files and photo folders, for the code that was written for that data set."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.export.recipe1m_steps import fit_steps
from rezeptwerk.warehouse.export.samples import count_photos, locate_photos, with_lines
from rezeptwerk.warehouse.export.tables import Subset, progress, write_side_tables
from rezeptwerk.warehouse.storage.database import Database
from rezeptwerk.warehouse.versions.store import Version

PARTITIONS = {"train": "train", "validation": "val", "test": "test"}
ID_DIGITS = 10


class ShortIds:
    """Makes ids of ten hex digits. Among a million, two are likely to collide, and one is then rehashed."""

    def __init__(self, database: Database, keys: str) -> None:
        database.execute(f"""
            CREATE OR REPLACE TABLE _ids AS SELECT key, sha256(key)[:{ID_DIGITS}] AS id FROM ({keys}) k (key)
        """)
        self._exceptions: dict[str, str] = {}
        while yielded := database.execute(f"""
            UPDATE _ids SET id = sha256(id || key)[:{ID_DIGITS}] WHERE key IN (
                SELECT key FROM _ids WHERE id IN (SELECT id FROM _ids GROUP BY id HAVING count(*) > 1)
                QUALIFY row_number() OVER (PARTITION BY id ORDER BY key) > 1
            ) RETURNING key, id
        """).fetchall():
            self._exceptions.update(yielded)
        database.execute("DROP TABLE _ids")

    def __call__(self, key: str) -> str:
        return self._exceptions.get(key) or hashlib.sha256(key.encode()).hexdigest()[:ID_DIGITS]


def write_recipe1m(database: Database, version: Version, folder: Path) -> list[Subset]:
    # Among all recipes, so that each has the same id in every subset.
    short = ShortIds(database, "SELECT recipe_id FROM all_recipes")
    recipes, (with_photo, photos) = len(database.table("recipes")), count_photos(database)
    rows = database.sql("SELECT recipe_id, title, url, split, instructions, steps FROM recipes")
    with _array(folder / "layer1.json") as layer1, _array(folder / "det_ingrs.json") as detections:
        for recipe in with_lines(database, rows, ["line", "vocabulary_name"]):
            # The versions of release 0.1.0 have no steps.
            steps = fit_steps(recipe["steps"] or recipe["instructions"].splitlines())
            labels = [line["vocabulary_name"] for line in recipe["lines"]]
            layer1(
                {
                    "id": short(recipe["recipe_id"]),
                    "recipe_id": recipe["recipe_id"],
                    "title": recipe["title"],
                    "url": recipe["url"] or "",
                    "partition": PARTITIONS[recipe["split"]],
                    "ingredients": [{"text": line["line"]} for line in recipe["lines"]],
                    "instructions": [{"text": step} for step in steps],
                }
            )
            detections(
                {
                    "id": short(recipe["recipe_id"]),
                    "ingredients": [{"text": label or ""} for label in labels],
                    "valid": [label is not None for label in labels],
                }
            )
    shards = ShardFolder.open(version.shards)
    _write_photos(database, shards, short, folder)
    files = {
        "layer1.json": ("Title, ingredient lines, steps and partition of each recipe.", recipes),
        "det_ingrs.json": ("The label of each ingredient line.", recipes),
        "layer2.json": ("The photos of each recipe that has one.", with_photo),
        "images/": ("The photos, by partition.", photos),
    }
    layers = [Subset(name, doc, {}, rows) for name, (doc, rows) in files.items()]
    return [*layers, *write_side_tables(database, version, folder)]


def _write_photos(database: Database, shards: ShardFolder, short: ShortIds, folder: Path) -> None:
    short_photo = ShortIds(
        database,
        """SELECT recipe_id || '/' || row_number() OVER (PARTITION BY recipe_id)
        FROM all_images SEMI JOIN all_recipes USING (recipe_id) WHERE status = 'ok'""",
    )
    with _array(folder / "layer2.json") as layer2:
        for split, partition in PARTITIONS.items():
            (folder / "images" / partition).mkdir(parents=True)
            found = locate_photos(database, shards, split)
            with progress(len(found), f"{split} recipes with photos") as bar:
                for recipe_id, photos in found.items():
                    images = []
                    for number, photo in enumerate(photos, 1):
                        digits = short_photo(f"{recipe_id}/{number}")
                        path = Path("images", partition, *digits[:4], f"{digits}.jpg")
                        (folder / path).parent.mkdir(parents=True, exist_ok=True)
                        (folder / path).write_bytes(photo.read())
                        images.append({"id": path.name, "url": path.as_posix()})
                    layer2({"id": short(recipe_id), "images": images})
                    bar.update()


@contextmanager
def _array(path: Path) -> Iterator[Callable[[object], None]]:
    """Yield a function that appends to a JSON array. It is ASCII, as Recipe1M's readers name no encoding."""
    with path.open("w", encoding="ascii") as file:
        separator = "\n"

        def append(item: object) -> None:
            nonlocal separator
            file.write(separator + json.dumps(item))
            separator = ",\n"

        file.write("[")
        yield append
        file.write("\n]\n")
