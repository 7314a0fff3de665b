"""Time every command, Python call and route on a built home. It trains in the home, and tags a version.

python -m benchmarks.commands HOME

The home needs recipes with photos, and two versions. `benchmarks.scale` makes one, and times the commands
that bring recipes in or take them out. The peer of all that read a version is the time to read its tables.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from httpx import Response

from rezeptwerk.warehouse.home import Home
from tests.serving.browser.support import address_of
from tests.serving.support import post, serving
from tests.support.measuring import Command, measure, rezeptwerk

EXPORTS = ("parquet", "jsonl", "csv", "webdataset", "recipe1m")
RECIPES = """
    SELECT recipe_id, any_value(sha256) AS photo FROM recipes JOIN images USING (recipe_id)
    WHERE status = 'ok' GROUP BY recipe_id ORDER BY md5(recipe_id) LIMIT 5
"""
READ_TABLES = """
import pathlib, sys, pyarrow.parquet as pq
for path in pathlib.Path(sys.argv[1]).glob("*.parquet"):
    for _ in pq.ParquetFile(path).iter_batches(): pass
"""
CALLS = (
    "load(home=home)",
    "load(home=home).table('recipes')",
    "load(home=home).sql('SELECT name, sum(grams) FROM ingredient_lines GROUP BY name')",
    "load(home=home).dataset('train')[0]",
    "normalize('2 EL Vollrahm')",
    "normalize('2 EL Quarzolini', home=home)",
)
PAGES = (
    *("/", "/health", "/api/model", "/history", "/reports/", "/foods", "/foods/Käse", "/review"),
    *("/recipes", "/recipes?q=schneller+Kuchen+Zimt", "/recipes?q=hobeln&instructions=on"),
    *("/recipes?ingredient=Käse", "/recipes?diet=vegan&course=soup&without=nuts&page=3", "/rejects?q=suppe"),
)


def commands(home: Home, folder: Path, recipe: str, photo: Path) -> Iterator[Command]:
    yield from (
        [name] for name in ("status", "settings", "batches", "versions", "history", "review", "build")
    )
    versions = [
        row["id"] for row in json.loads(measure(rezeptwerk(home.root, "versions", "--format", "json")).output)
    ]
    yield from (
        ["report"],
        ["diff", *versions[-2:]],
        ["why", recipe],
        ["normalize", "2 EL Vollrahm"],
        ["verify"],
    )
    yield ["sql", "SELECT name, sum(grams) FROM ingredient_lines GROUP BY name ORDER BY 2 DESC LIMIT 9"]
    yield from (["tag", "timed", "--force"], ["gc", "--dry-run"])
    for kind in EXPORTS:
        yield ["export", "--format", kind, folder / "export"]
        shutil.rmtree(folder / "export")
    yield ["push", folder / "remote"]
    yield ["pull", folder / "remote", "--home", folder / "pulled"]
    yield from (["train", "--preset", "tiny"], ["runs"], ["evaluate", "latest"], ["predict", photo])
    yield from (["compare", "latest"], ["promote", "latest", "--force"])
    yield from (["publish", versions[-1]], ["rebuild", versions[-1]])
    yield from (["retract", "1"], ["retract", "1", "--undo"])


def time_commands(root: Path) -> None:
    home = Home.open(root)
    recipes = json.loads(measure(rezeptwerk(root, "sql", RECIPES, "--format", "json")).output)
    photos = [home.photos.path(row["photo"]) for row in recipes]
    peer = measure([sys.executable, "-c", READ_TABLES, root / "latest/default"])
    print(f"{'reading the tables':<50} {peer}")

    def report(name: str, command: Command) -> None:
        cost = measure(command)
        print(f"{name[:50]:<50} {cost}; {cost.seconds / peer.seconds:.1f} times the reading", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        for arguments in commands(home, Path(folder), recipes[0]["recipe_id"], photos[0]):
            report(
                " ".join(each for each in arguments if isinstance(each, str)), rezeptwerk(root, *arguments)
            )
    for call in CALLS:
        report(
            call,
            [sys.executable, "-Pc", f"import rezeptwerk, sys; home = sys.argv[1]; rezeptwerk.{call}", root],
        )
    with serving(home, browser=True, max_bytes=10**7) as site:
        for page in PAGES:
            time_requests(page, [partial(site.get, page, follow_redirects=True)] * len(recipes))
        ids = [row["recipe_id"] for row in recipes]
        time_requests("a recipe's page", [partial(site.get, address_of(each)) for each in ids])
        time_requests("a photo", [partial(site.get, f"/photos?recipe={each}") for each in ids])
        time_requests("/api/recipe", [partial(post, site, photo.read_bytes()) for photo in photos])


def time_requests(name: str, requests: list[Callable[[], Response]]) -> None:
    seconds = []
    for request in requests:
        started = time.perf_counter()
        request().raise_for_status()
        seconds.append(time.perf_counter() - started)
    print(f"{name[:50]:<50} {statistics.median(seconds):.2f} s, and {seconds[0]:.2f} s at first", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path)
    time_commands(parser.parse_args().home)


if __name__ == "__main__":
    main()
