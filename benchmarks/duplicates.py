"""Measure duplicates, splits and the growth of a home on real recipes, through the command line.

python -m benchmarks.duplicates ../shared/data [--keep DIR] [--set K=V]
"""

import argparse
import gzip
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tests.support.growing import SENTENCE_END, Recipe
from tests.support.measuring import rezeptwerk

PLANTED = 1000


@dataclass(frozen=True)
class Bench:
    folder: Path
    assignments: list[str]

    def run(self, *arguments: str) -> str:
        options = [f"--set={assignment}" for assignment in self.assignments]
        command = rezeptwerk(self.folder / "home", *options, *arguments)
        done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=False)
        # The gate may well object to a week that is nothing but copies.
        if done.returncode not in (0, 3):
            sys.exit(done.returncode)
        return done.stdout.strip()

    def add(self, name: str, recipes: list[Recipe]) -> str:
        """Import the recipes, and return the id of the next version."""
        path = self.folder / f"{name}.jsonl"
        path.write_text("".join(json.dumps(recipe) + "\n" for recipe in recipes))
        self.run("import", str(path))
        return self.run("build")

    def pairs(self, version: str, query: str) -> dict[str, Any]:
        rows = json.loads(self.run("sql", query, "--version", version, "--format", "json"))
        return dict(tuple(row.values()) for row in rows)

    def size(self) -> int:
        files = (path.stat() for path in (self.folder / "home").rglob("*") if path.is_file())
        return sum({file.st_ino: file.st_size for file in files}.values())


def read_recipes(bench: Bench, *paths: Path) -> list[Recipe]:
    """In a seeded random order, with their photos copied to where the bench's files will be."""
    recipes = []
    for path in paths:
        name = path.parent.name
        if (path.parent / "images").is_dir():
            shutil.copytree(path.parent / "images", bench.folder / name / "images")
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            for recipe in map(json.loads, file):
                recipes.append({**recipe, "images": [f"{name}/{i}" for i in recipe.get("images", [])]})
    random.Random(1).shuffle(recipes)
    return recipes


def recipe_id(recipe: Recipe) -> str:
    return f"{recipe['source']}:{recipe['id']}"


def near_duplicate(original: Recipe, stranger: Recipe, chance: random.Random) -> Recipe:
    """With a stranger's title, rescaled amounts, and one sentence exchanged for one of the stranger's."""
    factor = chance.choice([0.5, 1.5, 2, 3])

    def rescaled(amount: re.Match[str]) -> str:
        return f"{int(amount[0]) * factor:g}".replace(".", ",")

    sentences = SENTENCE_END.split(original["instructions"].strip())
    sentences[chance.randrange(len(sentences))] = chance.choice(SENTENCE_END.split(stranger["instructions"]))
    return {
        "source": "planted",
        "id": recipe_id(original),
        "title": stranger["title"],
        "ingredients": [re.sub(r"^\d+(?= )", rescaled, line) for line in original["ingredients"]],
        "instructions": re.sub(r"\d+(?= ?(?:g|ml|EL|TL)\b)", rescaled, " ".join(sentences)),
    }


def highest_jaccard(tests: list[str], trainings: list[str]) -> np.ndarray:
    """For each test text, over all training texts and their word 3-grams. No index, no estimate."""
    numbers: dict[tuple[str, ...], int] = {}
    columns, starts = [], [0]
    for text in [*tests, *trainings]:
        words = re.findall(r"\w+", text.lower())
        grams = set(zip(words, words[1:], words[2:], strict=False))
        columns += [numbers.setdefault(gram, len(numbers)) for gram in grams]
        starts.append(len(columns))
    matrix = csr_array((np.ones(len(columns), np.int32), columns, starts))
    sizes, training = np.diff(starts), matrix[len(tests) :].T.tocsr()
    highest = []
    for start in range(0, len(tests), 250):
        rows = slice(start, min(start + 250, len(tests)))
        shared = (matrix[rows] @ training).toarray()
        highest += list((shared / np.maximum(sizes[rows, None] + sizes[len(tests) :] - shared, 1)).max(1))
    return np.array(highest)


def measure_splits(bench: Bench, recipes: list[Recipe]) -> str:
    cut = round(len(recipes) / 1.1)
    first, second = bench.add("first", recipes[:cut]), bench.add("second", recipes[cut:])
    before, after = (bench.pairs(each, "SELECT recipe_id, split FROM recipes") for each in (first, second))
    moved = sum(after.get(key, split) != split for key, split in before.items())
    print(f"After 10% more recipes: {moved} of {len(before):,} moved, {len(before.keys() - after)} left")
    texts = bench.pairs(second, "SELECT recipe_id, instructions FROM recipes")
    highest = highest_jaccard(*([texts[k] for k in texts if after[k] == s] for s in ("test", "train")))
    print(
        f"Test recipes at Jaccard 0.8 or more to a training recipe: {(highest >= 0.8).sum()} of "
        f"{len(highest):,}; the highest is {highest.max():.2f}"
    )
    copies = bench.pairs(second, "SELECT recipe_id, kept_id FROM duplicates")
    print(f"Dropped as copies: {len(copies)} of {len(recipes):,} (version {second})")
    return second


def measure_planted(bench: Bench, recipes: list[Recipe], version: str) -> None:
    kept = bench.pairs(version, "SELECT recipe_id, split FROM recipes")
    chance = random.Random(2)
    # With a single sentence exchanged, nothing of a one-sentence text would be left.
    fitting = [r for r in recipes if recipe_id(r) in kept and SENTENCE_END.search(r["instructions"].strip())]
    planted = [near_duplicate(r, chance.choice(fitting), chance) for r in chance.sample(fitting, PLANTED)]
    version = bench.add("planted", planted)
    groups = bench.pairs(
        version, "SELECT recipe_id, group_id FROM recipes UNION SELECT recipe_id, group_id FROM duplicates"
    )
    reasons = bench.pairs(version, "SELECT recipe_id, reason FROM rejects")
    joined = sum(groups.get(recipe_id(copy)) == groups[copy["id"]] for copy in planted)
    dropped = sum(reasons.get(recipe_id(copy)) == "duplicate" for copy in planted)
    print(f"Of {PLANTED:,} planted copies: {joined} join their original's group, {dropped} are dropped")


def measure_growth(bench: Bench, recipes: list[Recipe]) -> None:
    cut = round(len(recipes) / 1.01)
    bench.add("first", recipes[:cut])
    before = bench.size()
    bench.add("second", recipes[cut:])
    growth = bench.size() / before - 1
    print(f"1% more of {cut:,} recipes with photos: {before / 1e6:.0f} MB grow by {growth:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with `corpus` and `photos`")
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the homes")
    parser.add_argument("--set", action="append", default=[], metavar="K=V", help="a setting for all builds")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        photos = Bench(folder / "photos", ["text.language=any", "images.min_side=160", *arguments.set])
        measure_growth(photos, read_recipes(photos, *sorted(data.glob("photos/*/recipes.jsonl"))))
        bench = Bench(folder / "corpus", arguments.set)
        corpus = read_recipes(
            bench, data / "corpus/chefkoch.jsonl.gz", data / "photos/eigenmann/recipes.jsonl"
        )
        measure_planted(bench, corpus, measure_splits(bench, corpus))


if __name__ == "__main__":
    main()
