"""Loads a folder of exports as a stranger would, and prints what each library finds as JSON."""

import json
import os
import re
import sys
from datetime import date
from pathlib import Path

# Any import of it now fails.
sys.modules["rezeptwerk"] = None

import datasets  # noqa: E402
import duckdb  # noqa: E402
import mlcroissant  # noqa: E402
import webdataset  # noqa: E402

folder = Path(sys.argv[1])
found = {"duckdb": {}, "datasets": {}}
for kind in ("parquet", "jsonl", "csv"):
    found["duckdb"][kind] = dict(
        duckdb.sql(f"SELECT recipe_id, title FROM '{folder}/{kind}/recipes/*.{kind}'").fetchall()
    )
    found["datasets"][kind] = {
        name: {
            split: rows.to_list() for split, rows in datasets.load_dataset(str(folder / kind), name).items()
        }
        for name in datasets.get_dataset_config_names(str(folder / kind))
    }

found["datasets"]["webdataset"] = {
    split: [[row["json"]["recipe_id"], row["jpg"].size] for row in rows]
    for split, rows in datasets.load_dataset(str(folder / "webdataset")).items()
}
shards = webdataset.WebDataset([*map(str, folder.glob("webdataset/*.tar"))], shardshuffle=False)
found["webdataset"] = [[text, photo.size] for photo, text in shards.decode("pil").to_tuple("jpg", "json")]

manual = (Path(__file__).parents[3] / "docs/reference/export.md").read_text(encoding="utf-8")
[example] = re.findall(r"(?s)```python\n(import glob.*?)```", manual)
example = example.replace("paper-photos", str(folder / "webdataset"))
found["hosts"] = []
for rank in "01":
    os.environ.update(RANK=rank, WORLD_SIZE="2")
    exec(example.replace("...", "seen.append(recipe['recipe_id'])"), {"seen": (seen := [])})
    found["hosts"].append(seen)

croissant = mlcroissant.Dataset(folder / "parquet/croissant.json")
found["mlcroissant"] = {each.id: list(croissant.records(each.id)) for each in croissant.metadata.record_sets}


def plain(value):
    if isinstance(value, date):
        return str(value)[:10]
    return value.decode() if isinstance(value, bytes) else value.item()


json.dump(found, sys.stdout, default=plain)
