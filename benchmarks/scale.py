"""Build the thesis's number of recipes, then a week, an override and a `forget`, and perhaps a larger corpus.

python -m benchmarks.scale ../shared [--size N] [--larger 5000000]
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from tests.support.growing import Grower, grown_lines, real_recipes
from tests.support.measuring import Cost, disk_use, measure, rezeptwerk

THESIS_RECIPES = 921_875
# A grown recipe has the sentences of others, and the gate notices.
BUILD = ("build", "--set", "checks.text_fit=warn")
# A food of about one recipe in 500.
OVERRIDE = '[merge]\n"Pastinake" = "Petersilienwurzel"\n'


def grow(home: Path, grower: Grower, start: int, stop: int) -> None:
    path = home.with_suffix(".jsonl")
    with path.open("w", encoding="utf-8") as file:
        file.writelines(grown_lines(grower, start, stop))
    print(f"Import of {stop - start:,}: {measure(rezeptwerk(home, 'import', path))}", flush=True)
    path.unlink()


def compare_rebuilds(home: Path, grower: Grower, size: int, first: Cost) -> None:
    """Time a build after 1% more recipes, after one override, and after one recipe is forgotten.

    The home has built `size` recipes, at the cost `first`.
    """
    grow(home, grower, size, size + size // 100)
    week = measure(rezeptwerk(home, *BUILD))
    print(f"1% more: {week}, which is {week.seconds / first.seconds:.1%} of the first build", flush=True)

    (home / "overrides.toml").write_text(OVERRIDE, encoding="utf-8")
    override = measure(rezeptwerk(home, *BUILD))
    print(f"One override: {override}, {override.seconds / week.seconds:.2f} times the week", flush=True)

    query = "SELECT recipe_id FROM raw_recipes ORDER BY part, md5(recipe_id) LIMIT 1"
    [row] = json.loads(measure(rezeptwerk(home, "sql", query, "--format", "json")).output)
    print(f"forget: {measure(rezeptwerk(home, 'forget', row['recipe_id'], '--yes'))}", flush=True)
    cold = shutil.copytree(
        home, home.with_name("cold"), symlinks=True, ignore=shutil.ignore_patterns("cache")
    )
    after = measure(rezeptwerk(home, *BUILD))
    print(f"The build after it: {after}, {after.seconds / week.seconds:.2f} times the week", flush=True)

    # This last build rests on the cache entries of all the earlier ones.
    again = measure(rezeptwerk(cold, *BUILD))
    print(f"The same without the cache: {again}", flush=True)
    assert again.output == after.output, f"The cache gave {after.output}, and no cache {again.output}"
    shutil.rmtree(cold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    parser.add_argument("--size", type=int, default=THESIS_RECIPES)
    parser.add_argument("--larger", type=int, metavar="N", help="also build this many recipes")
    arguments = parser.parse_args()
    grower, size = Grower(real_recipes(arguments.shared), seed=1), arguments.size
    with tempfile.TemporaryDirectory() as temporary:
        imported = Path(temporary) / "imported"
        grow(imported, grower, 0, size)
        home = shutil.copytree(imported, imported.with_name("home"))
        first = measure(rezeptwerk(home, *BUILD))
        print(f"{size:,} recipes: {first}", flush=True)
        compare_rebuilds(home, grower, size, first)
        if arguments.larger:
            shutil.rmtree(home)
            grow(imported, grower, size, arguments.larger)
            larger = measure(rezeptwerk(imported, *BUILD))
            ratio = larger.seconds / first.seconds
            print(f"{arguments.larger:,} recipes: {larger}; {ratio:.1f} times as long")
            print(disk_use(imported))


if __name__ == "__main__":
    main()
