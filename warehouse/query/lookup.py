"""Finds recipes by what a user knows of them: an id, the source's id, a URL or a title."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.tables import IMAGES, INGREDIENT_LINES, RECIPES, REJECTS
from rezeptwerk.warehouse.crawl.state import read_fetches
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstones, name_mark
from rezeptwerk.warehouse.storage.database import Database, chunks, connect, read_files
from rezeptwerk.warehouse.versions.store import VersionStore

Row = dict[str, Any]

# A URL is the same without its scheme, `www.`, fragment and last slash; a title, in any case and
# with any punctuation, since the text stage tidies it.
MACROS = r"""
    CREATE MACRO bare_url(url) AS regexp_replace(url, '^https?://(www\.)?|/?(#.*)?$', '', 'g');
    CREATE MACRO bare_title(title) AS
        coalesce(nullif(regexp_replace(lower(nfc_normalize(title)), '[^\pL\pN]', '', 'g'), ''), title);
"""
BY_ID = "recipe_id = $text"
BY_ADDRESS = "(source_id = $text OR bare_url(url) = bare_url($text))"
BY_NAME = f"{BY_ADDRESS} OR bare_title(title) = bare_title($text)"
BY_PART_OF_TITLE = "contains(bare_title(title), bare_title($text))"


@dataclass(frozen=True)
class FoundRecipe:
    recipe_id: str
    title: str | None = None
    url: str | None = None


def find_recipes(
    home: Home, reference: str, *, partly: bool = False, pulled: bool = False
) -> list[FoundRecipe]:
    """Find the best kind of match among all revisions, forgotten recipes and crawled pages.

    With `pulled`, also among the recipes of pulled versions.
    """
    home.require_data()
    # An argument that is not UTF-8 arrives with lone surrogates, which DuckDB refuses.
    text = reference.encode(errors="replace").decode()
    if not text.strip():
        raise InputError("Give a recipe's id, its id at the source, its URL or its title.")
    raw, stones = RawStore(home), Tombstones(home).all()
    if any(stone.recipe_id == text for stone in stones):
        return [FoundRecipe(text)]
    forgotten = [FoundRecipe(stone.recipe_id) for stone in stones if name_mark(text) in stone.names]
    with connect() as database:
        database.execute(MACROS)
        raw.revisions(database, raw.all_parts()).create_view("revisions")

        def search(condition: str, rows: str = "revisions") -> list[FoundRecipe]:
            query = f"""
                SELECT recipe_id, arg_max(title, part), arg_max(url, part) FROM {rows}
                WHERE {condition} GROUP BY recipe_id ORDER BY recipe_id
            """
            return [FoundRecipe(*row) for row in database.execute(query, {"text": text}).fetchall()]

        def search_pages() -> list[FoundRecipe]:
            database.register("fetches", read_fetches(home))
            pages = """(
                SELECT source || ':' || source_id AS recipe_id, source_id, url, NULL::TEXT AS title, 0 AS part
                FROM fetches WHERE kind = 'page'
            )"""
            return search(f"{BY_ID} OR {BY_ADDRESS}", pages)

        def search_pulled() -> list[FoundRecipe]:
            view_pulled(database, home)
            return search(BY_ID, "pulled") or search(BY_NAME, "pulled")

        found = (
            search(BY_ID)
            or list({match.recipe_id: match for match in [*forgotten, *search(BY_NAME)]}.values())
            or search_pages()
            or (search_pulled() if pulled else [])
            or (search(BY_PART_OF_TITLE) if partly else [])
        )
    if not found:
        raise InputError(f"{home.root} knows no recipe with the id, URL or title {reference!r}.")
    return found


def revisions_of(home: Home, recipe_ids: Collection[str]) -> list[Row]:
    """Return all raw rows of the recipes, oldest first, those of retracted batches too."""
    raw = RawStore(home)
    with connect() as database:
        raw.revisions(database, raw.all_parts()).create_view("revisions")
        rows = database.sql("FROM revisions WHERE recipe_id IN ? ORDER BY part", params=[list(recipe_ids)])
        return [row for chunk in chunks(rows) for row in chunk.to_pylist()]


def view_pulled(database: Database, home: Home) -> None:
    """Define `pulled`: the recipes of the pulled versions, as far as these tell their raw rows."""
    versions = [each for each in VersionStore(home).all() if each.is_pulled and not each.is_withdrawn]
    for table in (RECIPES, REJECTS, INGREDIENT_LINES, IMAGES):
        files = [path for version in versions for path in version.table_files(table) if path.is_file()]
        read_files(database, table, files).create_view(f"pulled_{table.name}")
    database.execute("""
        CREATE VIEW pulled AS
        SELECT recipe_id, source_id, url, title, instructions, []::TEXT[] AS ingredients, 0 AS part
        FROM pulled_recipes
        UNION ALL SELECT recipe_id, NULL, NULL, '', '', [], -1 FROM pulled_rejects
    """)


def pulled_rows(home: Home, recipe_ids: Collection[str]) -> list[Row]:
    """Return what a tombstone needs of recipes whose raw rows are in another home."""
    if not recipe_ids:
        return []
    with connect() as database:
        view_pulled(database, home)
        query = """
            SELECT DISTINCT pulled.* REPLACE (coalesce(lines, []) AS ingredients),
                coalesce(photos, []) AS photos
            FROM pulled LEFT JOIN (
                SELECT recipe_id, list(line ORDER BY position) AS lines FROM (
                    SELECT DISTINCT recipe_id, position, line FROM pulled_ingredient_lines
                    WHERE recipe_id IN $ids
                ) GROUP BY ALL
            ) USING (recipe_id) LEFT JOIN (
                SELECT recipe_id, list(DISTINCT {'sha256': sha256, 'origin': ''}) AS photos FROM pulled_images
                WHERE recipe_id IN $ids GROUP BY ALL
            ) USING (recipe_id) WHERE recipe_id IN $ids ORDER BY part
        """
        rows = database.sql(query, params={"ids": list(recipe_ids)})
        return [row for chunk in chunks(rows) for row in chunk.to_pylist()]
