"""Time the data browser's pages on a large version.

python -m benchmarks.browsing HOME [--recipes 921875]

The version is not built by the pipeline. The tables of HOME's latest version and its raw parts are repeated
under new ids into a scratch home, in the same format, order and size of row groups. So it has no more
distinct names than HOME. The recipes that lack a photo borrow one, as nearly all crawled recipes have one.
"""

import argparse
import itertools
import math
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from rezeptwerk.common.files import write_document
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import IMAGES, RAW_RECIPES, VERSION_TABLES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.sql import view_version
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import Database, chunks, connect
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, Version, VersionStore
from tests.serving.browser.support import address_of
from tests.serving.support import serving

ID_COLUMNS = ("recipe_id", "other_id", "kept_id", "group_id")
REPEATS = 5
SEARCHES = (
    "/recipes",
    "/recipes?q=kuchen",
    "/recipes?q=schneller+Kuchen+Zimt",
    "/recipes?ingredient=Käse",
    "/recipes?diet=vegan&course=soup&without=nuts",
    "/recipes?q=suppe&ingredient=Salz&diet=vegetarian&page=20",
    "/rejects?q=suppe",
)
OTHERS = ("/recipes?q=hobeln&instructions=on", "/foods", "/foods/Käse", "/review")


def repeated(table: Table, copy: int) -> str:
    """Select a table's rows under new ids. The ids of a later copy sort later."""
    ids = [f"'c{copy:02}' || {name} AS {name}" for name in ID_COLUMNS if name in table.schema.names]
    return f"SELECT * REPLACE ({', '.join(ids)})"


def multiply(source: Home, home: Home, recipes: int) -> Version:
    original = VersionStore(source).resolve(None, "default")
    home.create()
    version = Version(VersionStore(home).folder / original.id)
    shutil.copytree(original.path, version.path, ignore=shutil.ignore_patterns("shards"))
    shutil.copytree(source.photos.root, home.photos.root)
    shutil.copytree(RawStore(source).batches.folder, RawStore(home).batches.folder)
    each, counts = original.manifest["counts"]["recipes"], dict(original.manifest["counts"])
    copies = math.ceil(recipes / each)
    with connect() as database:
        view_version(database, original)
        _lend_photos(database)
        query = f"SELECT recipe_id FROM recipes ORDER BY 1 LIMIT 1 OFFSET {(recipes - 1) % each}"
        [(last,)] = database.execute(query).fetchall()
        for table in show_progress("Repeating", VERSION_TABLES, unit="tables"):
            if "recipe_id" in table.schema.names and original.has(table):
                name = "lent" if table is IMAGES else table.name
                parts = (
                    database.sql(
                        f"{repeated(table, copy)} FROM {name} WHERE {copy < copies - 1} OR recipe_id <= ?",
                        params=[last],
                    )
                    for copy in range(copies)
                )
                rows = itertools.chain.from_iterable(map(chunks, parts))
                counts[table.name] = table.write(version.table_file(table), rows)
        numbers, listed = itertools.count(1), []
        for copy, part in itertools.product(range(copies), RawStore(source).parts_of(original.manifest)):
            raw = RawStore(source).revisions(database, [part])
            table = raw.query("part", f"{repeated(RAW_RECIPES, copy)} FROM part").to_arrow_table()
            listed.append({"part": RawStore(home).write_part(next(numbers), part.batch, table).number})
    manifest = original.manifest | {"counts": counts, "inputs": {"parts": listed}}
    write_document(version.manifest_file, manifest, format_version=VERSION_FORMAT)
    print(f"{counts['recipes']:,} recipes, {counts['ingredient_lines']:,} lines, {len(listed)} raw parts")
    return version


def _lend_photos(database: Database) -> None:
    database.execute("""
        CREATE TABLE lent AS FROM images UNION ALL BY NAME
        SELECT recipe_id, photo.* FROM recipes ANTI JOIN images USING (recipe_id),
            (SELECT * EXCLUDE (recipe_id) FROM images WHERE status = 'ok' LIMIT 1) AS photo
        ORDER BY recipe_id, position
    """)


def measure(home: Home, version: Version) -> None:
    ids = _ids(version)
    pages = {
        **{path: [path] * REPEATS for path in SEARCHES},
        "a recipe's page": [address_of(each) for each in ids],
        "a photo": [f"/photos?recipe={each}" for each in ids],
        **{path: [path] for path in OTHERS},
    }
    with serving(home, browser=True) as site:

        def seconds(path: str) -> tuple[float, float]:
            start, used = time.perf_counter(), time.process_time()
            site.get(f"{path}{'&' if '?' in path else '?'}version={version.id}").raise_for_status()
            return time.perf_counter() - start, time.process_time() - used

        print(f"The first request, which loads the lexicon: {seconds(address_of(ids[0]))[0]:.2f} s")
        print(f"{'seconds':<60} median  slowest  median CPU")
        for name, paths in pages.items():
            walls, cpus = zip(*map(seconds, paths), strict=True)
            figures = (statistics.median(walls), max(walls), statistics.median(cpus))
            print(f"{name:<60}", *(f"{figure:7.2f}" for figure in figures), flush=True)


def _ids(version: Version) -> list[str]:
    with connect() as database:
        view_version(database, version)
        query = "SELECT recipe_id FROM recipes ORDER BY md5(recipe_id) LIMIT 20"
        return [recipe_id for (recipe_id,) in database.execute(query).fetchall()]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.browsing", description=__doc__.splitlines()[0]
    )
    parser.add_argument("home", type=Path, help="a built home with some photos; it is only read")
    parser.add_argument("--recipes", type=int, default=921_875)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        measure(home, multiply(Home.open(arguments.home), home, arguments.recipes))


if __name__ == "__main__":
    main()
