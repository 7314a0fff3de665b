"""Hide a fifth of the lexicon's aliases, and count the lines that the corpus stages bring back.

python -m benchmarks.hidden_aliases ../shared [--seeds 0 1 2] [--errors]
"""

import argparse
import gzip
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import duckdb

from benchmarks.ablation import STAGES, print_row
from benchmarks.cleaning import CORPUS
from rezeptwerk.cleaning.ingredients.lexicon import catalog
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product, read_products
from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.pipeline.building import resources
from rezeptwerk.pipeline.building.build import Build
from rezeptwerk.pipeline.normalizer import Normalizer
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.warehouse.home import Home
from tests.support.measuring import rezeptwerk

HIDDEN_SHARE = 0.2


def prepare(home: Home, *assignments: str) -> Build:
    """In this process, since a worker would read the whole lexicon."""
    return Build.prepare(home, load_settings(None, os.environ, ["build.workers=1", *assignments]), fresh=True)


def hide_aliases(seed: int) -> list[Product]:
    rng, products = random.Random(seed), []
    for product in read_products():
        kept = tuple(alias for alias in product.aliases if rng.random() >= HIDDEN_SHARE)
        regions = tuple(pair for pair in product.regions if pair[0] in kept)
        products.append(replace(product, aliases=kept, regions=regions))
    return products


def outcomes(home: Home, truth: list[str], *assignments: str) -> list[tuple[str, str, str | None, int]]:
    """For each phrase that became unknown: its right name, the product that it was merged into, its lines."""
    files = prepare(home, *assignments).run_stages("synonyms").files
    query = """
        SELECT hidden.phrase, truth.phrase, if(naming.known, naming.name, NULL), count(*) AS lines
        FROM read_parquet(?) truth JOIN read_parquet(?) hidden USING (revision, position, slot)
        JOIN read_parquet(?) naming ON naming.phrase = hidden.phrase
        WHERE truth.known AND NOT hidden.known GROUP BY ALL ORDER BY lines DESC
    """
    paths = [[str(file.path) for file in files[table]] for table in ("mentions", "naming")]
    return duckdb.execute(query, [truth, *paths]).fetchall()


def tally(rows: list[tuple[str, str, str | None, int]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _, right, merged, lines in rows:
        counts.update(unknown=lines, merged=lines * bool(merged), right=lines * (merged == right))
    return counts


def named_on_kochbar(shared: Path, home: Home) -> Counter[str]:
    """How many foods the parser leaves unknown, and how many of those each stage then names."""
    normalizer = Normalizer(Settings(), OverridesFile(), prepare(home).complete())
    counts: Counter[str] = Counter()
    with gzip.open(shared / "data/other/kochbar-lines.txt.gz", "rt", encoding="utf-8") as file:
        for line in normalizer.normalize_lines(file.read().splitlines(), explain=True):
            for food in line["ingredients"]:
                stages = [step["stage"] for step in food["steps"] if step["stage"] in STAGES]
                counts.update(foods=1, unknown=int(bool(stages) or not food["known"]))
                counts.update(stages[-1:] if food["known"] else [])
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the corpus")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="each hides another fifth")
    parser.add_argument("--errors", action="store_true", help="list the wrong merges and the largest misses")
    parser.add_argument("--keep", type=Path, metavar="HOME", help="a home to use again, with its cache")
    options = parser.parse_args()
    variants = {"all five": [], **{f"without `{stage}`": [f"{stage}.enabled=false"] for stage in STAGES}}
    totals: dict[str, Counter[str]] = {title: Counter() for title in variants}
    with tempfile.TemporaryDirectory() as folder:
        home = Home.open(options.keep or Path(folder) / "home")
        corpus = [options.shared / name for name in CORPUS]
        subprocess.run(rezeptwerk(home.root, "import", *corpus), stdout=sys.stderr, check=True)
        kochbar = named_on_kochbar(options.shared, home)
        truth = [str(file.path) for file in prepare(home).run_stages("parse").files["mentions"]]
        for seed in options.seeds:
            lexicon = catalog.Lexicon(hide_aliases(seed))
            with (
                patch.object(resources, "_load_lexicon", return_value=lexicon),
                patch.object(resources, "word_lists_checksum", return_value=f"hidden {seed}"),
            ):
                results = {title: outcomes(home, truth, *changes) for title, changes in variants.items()}
            for title, rows in results.items():
                totals[title] += tally(rows)
            print(f"Seed {seed}:", dict(tally(results["all five"])), flush=True)
            if options.errors:
                print("  wrong:", [row for row in results["all five"] if row[2] not in (None, row[1])])
                print("  missed:", [row for row in results["all five"] if not row[2]][:40], flush=True)
    print(f"Of {kochbar['foods']:,} foods on Kochbar, the parser leaves {kochbar['unknown']:,} unknown.")
    print_row("Stages", "Lines brought back", "Precision", "Kochbar foods that the stage names")
    print_row("---", *["--:"] * 3)
    named = [sum(kochbar[stage] for stage in STAGES), *(kochbar[stage] for stage in STAGES)]
    for (title, counts), foods in zip(totals.items(), named, strict=True):
        shares = counts["right"] / counts["unknown"], counts["right"] / max(1, counts["merged"])
        print_row(title, *(f"{share:.1%}" for share in shares), f"{foods:,}")


if __name__ == "__main__":
    main()
