"""Gathers what a recipe's page shows, whether the version has kept or dropped it."""

from functools import lru_cache
from pathlib import PurePosixPath

from duckdb import ColumnExpression, ConstantExpression

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.nutrition.forms import Line
from rezeptwerk.cleaning.nutrition.recipes import Estimator
from rezeptwerk.cleaning.nutrition.tables import Nutrients
from rezeptwerk.schemas import tables
from rezeptwerk.serving.browser.changes import compare_texts
from rezeptwerk.serving.browser.names import lexicon_of
from rezeptwerk.serving.browser.photos import is_stored
from rezeptwerk.serving.browser.tables import Row, among, open_tables, view_revisions
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.batches import BatchLog
from rezeptwerk.warehouse.storage.database import Database, read_files, records
from rezeptwerk.warehouse.versions.own_tables import own_tables
from rezeptwerk.warehouse.versions.store import Version

MAX_SIMILAR = 20
TABLES = (
    tables.RECIPES,
    tables.REJECTS,
    tables.INGREDIENT_LINES,
    tables.FOODS,
    tables.NUTRITION,
    tables.EDITS,
    tables.IMAGES,
    tables.SIMILAR_PAIRS,
    tables.DUPLICATES,
)


def read_recipe(home: Home, version: Version, recipe_id: str) -> Row | None:
    """Return the values of a recipe's page, or None if the version does not know the id."""
    with open_tables(version, *TABLES) as database:

        def rows(table: str, order: str = "recipe_id") -> list[Row]:
            return records(database, f"FROM {table} WHERE recipe_id = ? ORDER BY {order}", recipe_id)

        def row(table: str, order: str = "recipe_id") -> Row | None:
            return next(iter(rows(table, order)), None)

        clean = row("recipes")
        reject = None if clean else row("rejects")
        if not clean and not reject:
            return None
        pairs = _read_pairs(database, recipe_id)
        shown = pairs[:MAX_SIMILAR]
        view_revisions(database, home, version, [recipe_id, *(pair["recipe_id"] for pair in shown)])
        raw = _read_raw(database, recipe_id)
        lines = rows("ingredient_lines", "position, slot")
        return {
            "recipe_id": recipe_id,
            "clean": clean,
            "reject": reject,
            "raw": raw,
            "batch": raw and _describe_batch(home, raw["batch"]),
            "lines": _with_nutrients(database, version, lines, clean["instructions"]) if clean else [],
            "nutrition": row("nutrition"),
            "edits": rows("edits", "position"),
            "compared": _compare(raw, clean, lines) if raw and clean else None,
            "images": [each | {"is_stored": is_stored(home, each)} for each in rows("images", "position")],
            "own_tables": _own_rows(database, version, recipe_id),
            "similar": _with_titles(database, shown),
            "similar_count": len(pairs),
        }


def _read_raw(database: Database, recipe_id: str) -> Row | None:
    found = records(database, "FROM revisions WHERE recipe_id = ?", recipe_id)
    return max(found, key=lambda row: row["part"], default=None)


def _describe_batch(home: Home, number: int) -> Row:
    """Describe a crawl or an import. Of an imported file, visitors see the name but not the folder."""
    batch = BatchLog(home).get(number)
    files = [PurePosixPath(origin).name for origin in batch.origins] if batch.kind == "import" else []
    return {**vars(batch), "origins": files}


@lru_cache(maxsize=4)
def _estimator(lexicon: Lexicon) -> Estimator:
    return Estimator(lexicon)


def _with_nutrients(database: Database, version: Version, lines: list[Row], instructions: str) -> list[Row]:
    """Add to each line whether its food is known, and the nutrients of its grams."""
    named = [line for line in lines if line["name"]]
    names = [line["name"] for line in named]
    foods = {
        row["name"]: row for row in records(database, f"FROM foods WHERE {among('name', names)}", *names)
    }
    for line in lines:
        is_unknown = bool(version.manifest["counts"].get("foods")) and line["name"] not in foods
        line |= {"is_unknown": is_unknown, "form": None, "nutrients": Nutrients()}
    if any(line["grams"] is not None for line in named):
        # The table `foods` has a food's usual form only, and a line may mean cooked rice or stock powder.
        given = [Line(*(line[name] for name in Line._fields)) for line in named]
        weighed = _estimator(lexicon_of(version)).weigh(given, instructions)
        for line, (food, _) in zip(named, weighed, strict=True):
            stored = None if food.form else foods.get(line["name"])
            values = [stored[name] for name in Nutrients._fields] if stored else food.nutrients
            if (grams := line["grams"]) is not None:
                line["nutrients"] = Nutrients(*(each and each * grams / 100 for each in values))
                line["form"] = food.form
    return lines


def _compare(raw: Row, clean: Row, lines: list[Row]) -> Row:
    kept = {line["position"]: line["line"] for line in lines}
    return {
        "title": compare_texts(raw["title"], clean["title"]),
        "ingredients": compare_texts("\n".join(raw["ingredients"]), "\n".join(kept.values())),
        "instructions": compare_texts(raw["instructions"], clean["instructions"]),
    }


def _read_pairs(database: Database, recipe_id: str) -> list[Row]:
    """List the recipes that resemble it. A copy that was dropped for it, or it for, comes first."""
    return records(
        database,
        """
        SELECT * FROM (
            SELECT if(recipe_id = $1, other_id, recipe_id) AS recipe_id,
                text_similarity, food_similarity, shares_photo, is_copy
            FROM similar_pairs WHERE recipe_id = $1 OR other_id = $1
        ) FULL JOIN (
            SELECT if(recipe_id = $1, kept_id, recipe_id) AS recipe_id, true AS is_duplicate
            FROM duplicates WHERE recipe_id = $1 OR kept_id = $1
        ) USING (recipe_id) ORDER BY is_duplicate NULLS LAST, text_similarity DESC, recipe_id
        """,
        recipe_id,
    )


def _with_titles(database: Database, pairs: list[Row]) -> list[Row]:
    """Add each recipe's title, and its split if it was kept."""
    ids = [pair["recipe_id"] for pair in pairs]
    found: dict[str, Row] = {}
    for query in (
        f"SELECT recipe_id, title FROM revisions WHERE {among('recipe_id', ids)} ORDER BY part",
        f"SELECT recipe_id, title, split FROM recipes WHERE {among('recipe_id', ids)}",
    ):
        found |= {row["recipe_id"]: row for row in (records(database, query, *ids) if ids else [])}
    return [{"title": None, "split": None, **pair, **found.get(pair["recipe_id"], {})} for pair in pairs]


def _own_rows(database: Database, version: Version, recipe_id: str) -> dict[str, list[Row]]:
    """Return the recipe's rows in each of the user's tables that has a `recipe_id`."""
    is_recipe = ColumnExpression("recipe_id") == ConstantExpression(recipe_id)
    return {
        table.name: read_files(database, table, version.table_files(table))
        .filter(is_recipe)
        .to_arrow_table()
        .drop_columns("recipe_id")
        .to_pylist()
        for table in own_tables(version)
        if "recipe_id" in table.schema.names
    }
