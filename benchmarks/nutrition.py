"""Measure weights, nutrients, courses and step links against the yardsticks in the shared folder.

python -m benchmarks.nutrition ../shared [--half tuning] [--every 10] [--bls FILE] [--links 200]

Recipes fall into two halves by a hash of their id. Rules and tables are tuned on the half `tuning` alone.
"""

import argparse
import csv
import gzip
import hashlib
import json
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from rezeptwerk.cleaning.courses import CourseFinder
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.readers import RecipeReader
from rezeptwerk.cleaning.ingredients.step_links import step_linker
from rezeptwerk.cleaning.nutrition.bls import read_bls
from rezeptwerk.cleaning.nutrition.foods import FoodTable
from rezeptwerk.cleaning.nutrition.forms import Line
from rezeptwerk.cleaning.nutrition.recipes import Estimator
from rezeptwerk.cleaning.text.repeats import is_copy, repeated_start
from rezeptwerk.cleaning.text.stated import read_stated
from rezeptwerk.cleaning.text.steps import list_steps

# The collector's listings that name a course, with the courses that agree with each.
LISTINGS = {
    "Hauptspeise": {"main"},
    "Vorspeise": {"starter"},
    "Beilage": {"side"},
    "Suppe": {"soup"},
    "Eintopf": {"soup", "main"},
    "Salat": {"salad"},
    "Saucen": {"sauce"},
    "Backen-Kuchen": {"cake"},
    "Backen-Torte": {"cake"},
    "Backen-Kekse": {"biscuit"},
    "Backen-Brot-oder-Broetchen": {"bread"},
    "Haltbarmachen": {"preserve"},
    "Dessert": {"dessert"},
    "Eis": {"dessert"},
    "Getraenk": {"drink"},
}
READER = RecipeReader(load_lexicon())


class Recipe(NamedTuple):
    record: dict[str, Any]
    lines: list[Line]
    headings: list[str | None]

    @property
    def foods(self) -> list[str]:
        return [line.name for line in self.lines]

    @property
    def text(self) -> str:
        return str(self.record["instructions"])


def parse(record: dict[str, Any]) -> Recipe:
    """Read the list as a build does, without the lines that a scraper has doubled."""
    texts = record["ingredients"]
    repeated = repeated_start(texts, ())
    texts = texts[repeated:] if is_copy(repeated, len(texts)) else texts
    found = [
        (
            Line(food.name, food.amount, food.amount_max, food.unit, food.note, food.optional, text),
            line.heading,
        )
        for text, line in zip(texts, READER.read(texts), strict=True)
        for food in line.mentions
    ]
    return Recipe(record, [line for line, _ in found], [heading for _, heading in found])


def records(path: Path, half: str = "both") -> Iterator[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        for record in map(json.loads, file):
            digest = hashlib.sha256(record.get("id", "").encode()).digest()
            if half in ("both", ("tuning", "held-out")[digest[0] % 2]):
                yield record


def report_coverage(recipes: Sequence[Recipe], estimator: Estimator) -> None:
    start = time.process_time()
    estimates = [estimator.estimate(recipe.lines, recipe.text) for recipe in recipes]
    seconds = time.process_time() - start
    origins = Counter(weight.grams_from for estimate in estimates for weight in estimate.weights)
    complete = sum(estimate.complete for estimate in estimates) / len(recipes)
    print(f"{origins.total():,} lines of {len(recipes):,} recipes in {seconds:.1f} CPU s")
    print(f"  with grams: {1 - origins[None] / origins.total():.1%}; complete recipes: {complete:.1%}")
    print("  " + ", ".join(f"{origin} {n / origins.total():.1%}" for origin, n in origins.most_common()))


def report_foods(recipes: Sequence[Recipe], folder: Path) -> None:
    table, bls = FoodTable(load_lexicon()), read_bls(folder / "bls.tsv")
    frequent = Counter(food for recipe in recipes for food in recipe.foods).most_common(500)
    foods = [table.get(name) for name, _ in frequent]
    pairs = [(food.nutrients.kcal or 0, bls[food.bls_code].kcal or 0) for food in foods if food.bls_code]
    near = sum(abs(ours - theirs) <= 0.15 * theirs for ours, theirs in pairs)
    print(f"Of the 500 most frequent foods {len(pairs)} have a BLS code; {near} are within 15% of its energy")
    with (folder / "swiss.tsv").open(encoding="utf-8") as file:
        swiss = {row["name_de"].removesuffix(", roh"): row for row in csv.DictReader(file, delimiter="\t")}
    ratios = [
        (table.get(name).nutrients.kcal or 0) / float(row["kcal"])
        for name, row in swiss.items()
        if table.lexicon.find(name) and float(row["kcal"])
    ]
    near = sum(abs(ratio - 1) <= 0.15 for ratio in ratios)
    print(f"Of {len(ratios)} foods that the Swiss table calls by one of our names, {near} are within 15%")


def report_pieces(folder: Path, estimator: Estimator) -> None:
    """Hide the weight that an author gave beside a count, and compare it with the estimate."""
    errors = []
    for record in records(folder / "line_grams.jsonl"):
        for line in parse({"ingredients": [record["line"]]}).lines[:1]:
            words = [part for part in (line.note or "").split(", ") if not any(map(str.isdigit, part))]
            if grams := estimator.estimate([line._replace(note=", ".join(words))]).weights[0].grams:
                errors.append(abs(grams / record["grams"] - 1))
    print(
        f"Pieces against their authors' gross weights, {len(errors)} lines: median error {median(errors):.1%}"
    )


def with_stated_calories(corpus: Path, half: str) -> Iterator[dict[str, Any]]:
    """Yield the recipes whose text states both the servings and their calories."""
    for record in records(corpus, half):
        if "kcal" in record["instructions"].lower():
            servings, kcal, *_ = read_stated(record["instructions"])
            if servings and kcal:
                yield record | {"servings": servings, "kcal_per_serving": kcal}


def report_calories(label: str, recipes: Sequence[Recipe], estimator: Estimator) -> None:
    totals = [estimator.estimate(recipe.lines, recipe.text).nutrients.kcal or 0 for recipe in recipes]
    stated = [recipe.record["servings"] * recipe.record["kcal_per_serving"] for recipe in recipes]
    ratios = [ours / theirs for ours, theirs in zip(totals, stated, strict=True)]
    error = median(abs(ratio - 1) for ratio in ratios)
    print(f"{label}, {len(ratios)} recipes: median error {error:.1%}, median ratio {median(ratios):.2f}")


def expected_courses(listings: Sequence[str]) -> set[str]:
    names = ["Getraenk" if "Getraenk" in listing else listing for listing in listings]
    return {course for name in names for course in LISTINGS.get(name, ())}


def report_courses(recipes: Sequence[Recipe], folder: Path, half: str) -> None:
    """The finder is not shown the categories."""
    finder, start = CourseFinder(load_lexicon()), time.process_time()
    found = {
        each.record["id"]: finder.find(each.record["title"], each.foods, (), each.text) for each in recipes
    }
    share = sum(map(bool, found.values())) / len(found)
    print(f"Recipes with a course: {share:.1%}, in {time.process_time() - start:.1f} CPU s")
    pairs = [
        (found[record["id"]], expected)
        for record in records(folder / "categories.jsonl.gz", half)
        if found.get(record["id"]) and (expected := expected_courses(record["categories"]))
    ]
    print(f"  agree with a listing: {sum(ours in theirs for ours, theirs in pairs) / len(pairs):.1%}", end="")
    print(f" of {len(pairs):,}")
    for course in sorted({course for _, theirs in pairs for course in theirs}):
        hits = [ours in theirs for ours, theirs in pairs if course in theirs]
        print(f"    listed as {course}: {sum(hits) / len(hits):.0%} of {len(hits):,}")


def report_links(recipes: Sequence[Recipe], shown: int, seed: int) -> None:
    """Count the linked lines, and print some with their steps. No yardstick exists, so they are to be
    read."""
    steps = [list_steps(recipe.text) for recipe in recipes]
    linker, start = step_linker(load_lexicon()), time.process_time()
    links = [linker.link(each.foods, own, each.headings) for each, own in zip(recipes, steps, strict=True)]
    share = sum(bool(numbers) for each in links for numbers in each) / sum(map(len, links))
    print(f"Lines with a step: {share:.1%}, in {time.process_time() - start:.1f} CPU s")
    rng = random.Random(seed)
    for index in rng.sample([index for index, each in enumerate(links) if len(each) >= 4], shown // 4):
        print("\n" + "; ".join(f"#{place} {food}" for place, food in enumerate(recipes[index].foods)))
        print(*(f"  {number}: {step}" for number, step in enumerate(steps[index])), sep="\n")
        for place in sorted(rng.sample(range(len(links[index])), 4)):
            print(f"  => #{place} {recipes[index].foods[place]}: {links[index][place]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the corpus and the yardsticks")
    parser.add_argument("--half", choices=("tuning", "held-out", "both"), default="held-out")
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="use every Nth recipe of the corpus"
    )
    parser.add_argument("--bls", type=Path, help="a copy of BLS, whose values then count")
    parser.add_argument("--links", type=int, default=0, metavar="N", help="print N lines with their steps")
    parser.add_argument("--seed", type=int, default=0, help="for the lines that are printed")
    options = parser.parse_args()
    folder, corpus = options.shared / "data/nutrition", options.shared / "data/corpus/chefkoch.jsonl.gz"
    recipes = [parse(record) for number, record in enumerate(records(corpus)) if number % options.every == 0]
    estimator = Estimator(load_lexicon(), read_bls(options.bls) if options.bls else None)
    report_coverage(recipes, estimator)
    report_foods(recipes, folder)
    report_pieces(folder, estimator)
    published = list(map(parse, records(folder / "calories.jsonl", options.half)))
    report_calories("Chefkoch's calories", published, estimator)
    # Chefkoch's figures imply that coconut milk has about twice the fat that BLS gives.
    report_calories(
        "  without coconut milk", [r for r in published if "Kokosmilch" not in r.foods], estimator
    )
    stated = list(map(parse, with_stated_calories(corpus, options.half)))
    report_calories("Calories that authors state", stated, estimator)
    report_courses(recipes, folder, options.half)
    report_links(recipes, options.links, options.seed)


if __name__ == "__main__":
    main()
