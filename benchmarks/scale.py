"""Time all that a user waits for, at the real corpus's size and the thesis's, on recipes that were not tuned
on.

python -m benchmarks.scale ../shared [--size N]... [--larger 5000000]

Each size gets an import, a first build, a week, a `forget` and an override, and then `benchmarks.commands`.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.commands import time_commands
from benchmarks.photos import make_photos
from rezeptwerk.warehouse.home import Home
from tests.support.growing import Grower, grown_lines, real_recipes
from tests.support.measuring import Cost, disk_use, measure, rezeptwerk

REAL_RECIPES, THESIS_RECIPES = 71_962, 921_875
PHOTOS = 2000
# A grown recipe has the sentences of others, and the gate notices.
SETTINGS = '[checks]\ntext_fit = "warn"\n'
# A food of about one recipe in 500.
OVERRIDE = '[merge]\n"Pastinake" = "Petersilienwurzel"\n'


def grow(home: Path, grower: Grower, start: int, stop: int) -> None:
    path = home.with_suffix(".jsonl")
    with path.open("w", encoding="utf-8") as file:
        file.writelines(grown_lines(grower, start, stop))
    print(f"Import of {stop - start:,}: {measure(rezeptwerk(home, 'import', path))}", flush=True)
    path.unlink()
    Home.open(home).settings_file.write_text(SETTINGS, encoding="utf-8")


def compare_rebuilds(home: Path, grower: Grower, size: int, first: Cost) -> None:
    """Time a build after 1% more recipes, after one recipe is forgotten, and after one override.

    The home has built `size` recipes, at the cost `first`.
    """
    grow(home, grower, REAL_RECIPES + size, REAL_RECIPES + size + size // 100)
    week = measure(rezeptwerk(home, "build"))
    print(f"1% more: {week}, which is {week.seconds / first.seconds:.1%} of the first build", flush=True)

    query = "SELECT recipe_id FROM raw_recipes ORDER BY part, md5(recipe_id) LIMIT 1"
    [row] = json.loads(measure(rezeptwerk(home, "sql", query, "--format", "json")).output)
    print(f"forget: {measure(rezeptwerk(home, 'forget', row['recipe_id'], '--yes'))}", flush=True)
    after = measure(rezeptwerk(home, "build"))
    print(f"The build after it: {after}, {after.seconds / week.seconds:.2f} times the week", flush=True)

    (home / "overrides.toml").write_text(OVERRIDE, encoding="utf-8")
    cold = shutil.copytree(
        home, home.with_name("cold"), symlinks=True, ignore=shutil.ignore_patterns("cache")
    )
    after = measure(rezeptwerk(home, "build"))
    print(f"One override: {after}, {after.seconds / week.seconds:.2f} times the week", flush=True)

    # This last build rests on the cache entries of all the earlier ones.
    again = measure(rezeptwerk(cold, "build"))
    print(f"The same without the cache: {again}", flush=True)
    assert again.output == after.output, f"The cache gave {after.output}, and no cache {again.output}"
    shutil.rmtree(cold)


def first_build(shared: Path, home: Path, grower: Grower, size: int) -> Cost:
    """Import and build grown recipes, of which the first have a photo."""
    start, with_photo = REAL_RECIPES, min(PHOTOS, size // 10)
    with tempfile.TemporaryDirectory() as folder:
        photos = make_photos(shared, Path(folder), with_photo)
        rows = (grower.recipe(start + n) | {"images": [photo]} for n, photo in enumerate(photos))
        (path := Path(folder, "photos.jsonl")).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        print(f"Import of {with_photo:,} with a photo: {measure(rezeptwerk(home, 'import', path))}")
    grow(home, grower, start + with_photo, start + size)
    first = measure(rezeptwerk(home, "build"))
    print(f"{size:,} recipes: {first}; {disk_use(home)}", flush=True)
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    parser.add_argument("--size", type=int, action="append", help="0 for none")
    parser.add_argument("--larger", type=int, metavar="N", help="also import and build this many recipes")
    arguments = parser.parse_args()
    grower = Grower(real_recipes(arguments.shared), seed=2)
    for size in filter(None, [*(arguments.size or (REAL_RECIPES, THESIS_RECIPES)), arguments.larger]):
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder, "home")
            first = first_build(arguments.shared, home, grower, size)
            if size != arguments.larger:
                compare_rebuilds(home, grower, size, first)
                time_commands(home)


if __name__ == "__main__":
    main()
