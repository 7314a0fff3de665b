"""Searches a version's recipes, and counts what each further filter would leave."""

import shlex
from collections.abc import Mapping

from rezeptwerk.schemas.diets import ALLERGENS
from rezeptwerk.schemas.tables import FOODS, IMAGES, INGREDIENT_LINES, NAMES, RECIPES
from rezeptwerk.serving.browser.filters import (
    FACETS,
    HAS_PHOTO,
    UNKNOWN,
    Condition,
    Facet,
    Query,
    all_of,
    has_ingredient,
    has_word,
    in_title,
)
from rezeptwerk.serving.browser.names import find_name
from rezeptwerk.serving.browser.photos import first_photos
from rezeptwerk.serving.browser.tables import Row, among, open_tables
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import Version

PAGE_SIZE = 24
MAX_OPTIONS = 50
WIDER_FOODS = "SELECT DISTINCT parent FROM foods WHERE parent IS NOT NULL ORDER BY parent"


def search_recipes(home: Home, version: Version, query: Query, page: int) -> Row:
    with open_tables(version, RECIPES, INGREDIENT_LINES, IMAGES, FOODS, NAMES) as database:
        words = " ".join(query.get("q", ())).split()
        foods = {text: find_name(database, version, text) for text in query.get("ingredient", ())}
        conditions = [
            *(
                has_word(word, find_name(database, version, word), in_instructions="instructions" in query)
                for word in words
            ),
            *(has_ingredient(name or text) for text, name in foods.items()),
        ]
        _store_matches(database, all_of(conditions), all_of(map(in_title, words)))
        chosen = {facet: query[facet.key] for facet in FACETS if facet.key in query}
        filters = {facet: _on_matches(facet, query) for facet in chosen}
        where = all_of(filters.values())
        [total] = records(
            database, f"SELECT coalesce(sum(recipes), 0) AS n FROM counts WHERE {where.sql}", *where.values
        )
        on_page = f"""
            SELECT recipe_id FROM matches WHERE {where.sql}
            ORDER BY in_title DESC, photo DESC, recipe_id LIMIT {PAGE_SIZE} OFFSET {(page - 1) * PAGE_SIZE}
        """
        ids = [row["recipe_id"] for row in records(database, on_page, *where.values)]
        whole = all_of([*conditions, *(facet.condition(values) for facet, values in chosen.items())])
        return {
            "total": total["n"],
            "recipes": read_cards(database, home, ids),
            "foods": foods,
            "facets": {facet: _options(database, facet, filters) for facet in FACETS},
            "where": _for_shell(whole.spelt_out()) if conditions or chosen else None,
            "wider_foods": [row["parent"] for row in records(database, WIDER_FOODS)],
            "lacks": [
                name for name in ("diet", "course") if name not in version.as_stored(RECIPES).schema.names
            ],
        }


def read_cards(database: Database, home: Home, ids: list[str]) -> list[Row]:
    """Read what a list shows of each recipe, in the order of `ids`."""
    query = f"""
        SELECT recipe_id, title, ingredients, source, split, diet, course
        FROM recipes WHERE {among("recipe_id", ids)}
    """
    rows = {row["recipe_id"]: row for row in records(database, query, *ids)}
    photos = first_photos(database, home, ids)
    return [rows[each] | {"photo": photos.get(each)} for each in ids]


def _store_matches(database: Database, where: Condition, is_in_title: Condition) -> None:
    """Store the recipes that have the words and foods as `matches`, and their numbers as `counts`."""
    columns = ", ".join(dict.fromkeys(facet.column for facet in FACETS))
    database.execute(
        f"""
        CREATE TABLE matches AS SELECT recipe_id, {is_in_title.sql} AS in_title, {columns}
        FROM (SELECT *, {HAS_PHOTO} AS photo FROM recipes WHERE {where.sql})
        """,
        [*is_in_title.values, *where.values],
    )
    database.execute(
        f"CREATE TABLE counts AS SELECT {columns}, count(*) AS recipes FROM matches GROUP BY ALL"
    )


def _on_matches(facet: Facet, query: Query) -> Condition:
    if facet.key == "photo":
        return Condition(f"photo IN ({', '.join(str(value == 'yes') for value in query['photo'])})")
    return facet.condition(query[facet.key])


def _options(database: Database, facet: Facet, filters: Mapping[Facet, Condition]) -> dict[str, int]:
    """Count, for each value of a facet, the recipes that have it and pass the other filters."""
    where = all_of(each for other, each in filters.items() if other != facet or facet.is_list)
    if facet.is_negated:
        absent = f"list_filter({list(ALLERGENS)}, lambda each: NOT list_contains({facet.column}, each))"
        value, order = f"unnest({absent})", "value"
    elif facet.is_list:
        value, order = f"unnest({facet.column})", "value"
    elif facet.key == "photo":
        value, order = "if(photo, 'yes', 'no')", "value DESC"
    else:
        value, order = f"coalesce({facet.column}, '{UNKNOWN}')", f"value = '{UNKNOWN}', 2 DESC, value"
    query = f"""
        SELECT value, sum(recipes) FROM (SELECT {value} AS value, recipes FROM counts WHERE {where.sql})
        GROUP BY value ORDER BY {order} LIMIT {MAX_OPTIONS}
    """
    return dict(database.execute(query, where.values).fetchall())


def _for_shell(condition: str) -> str:
    """Quote SQL as an argument. Its many single quotes read better between double ones, where that is
    safe."""
    return shlex.quote(condition) if set(condition) & set('"$`\\!') else f'"{condition}"'
